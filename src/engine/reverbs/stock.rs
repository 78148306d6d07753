//! Keeps a few reverb nodes that have come back, since making one maps megabytes.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use crate::Format;
use crate::engine::outbox::Outbox;
use crate::protocol::NodeSlot;
use crate::render::Node;
use crate::reverb::Preset;

const MAX_SPARES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Channel(usize),
    Link,
}

type Kind = (Weak<Preset>, Role);

#[derive(Default)]
pub(super) struct Stock {
    lent: HashMap<NodeSlot, Kind>,
    spares: VecDeque<(Kind, Box<Node>)>,
}

impl Stock {
    pub fn install(
        &mut self,
        preset: &Arc<Preset>,
        role: Role,
        format: Format,
        outbox: &mut Outbox,
    ) -> Option<NodeSlot> {
        let kind = (Arc::downgrade(preset), role);
        let slot = outbox.install(|| {
            let spare = self
                .spares
                .iter()
                .position(|(other, _)| other.0.ptr_eq(&kind.0) && other.1 == role);
            match (spare.and_then(|index| self.spares.remove(index)), role) {
                (Some((_, node)), _) => Some(node),
                (None, Role::Channel(index)) => Some(Node::reverb(format, preset.unit(index))),
                (None, Role::Link) => Some(Node::reverb(format, preset.link()?)),
            }
        })?;
        self.lent.insert(slot, kind);
        Some(slot)
    }

    pub fn reclaim(&mut self, slot: NodeSlot, mut node: Box<Node>) {
        if let Some(kind) = self.lent.remove(&slot) {
            node.reset();
            self.spares.push_front((kind, node));
            self.spares.truncate(MAX_SPARES);
        }
    }

    /// Spares would keep the spectra of an old tier in memory.
    pub fn discard_stale(&mut self) {
        self.spares.retain(|((preset, _), _)| preset.strong_count() > 0);
    }
}
