//! The game thread's end of the protocol: slots, events, and the snapshot being written.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use roomtone_kernels::{Interpolation, LowPass};

use crate::Config;
use crate::protocol::{
    Event, GameEnd, Meters, NodeSlot, NodeTargets, Returned, Route, Snapshot, VoiceSlot,
    VoiceStart, VoiceTargets, Wire,
};
use crate::render::Node;

/// Routes quieter than this (-140 dB) are not worth mixing.
const FAINTEST: f32 = 1e-7;
/// Many large gains in a row must not reach infinity.
const LOUDEST: f32 = 1e12;

pub(super) struct Outbox {
    end: GameEnd,
    /// The one that will be published next.
    snapshot: Snapshot,
    /// By batch.
    free_voices: Vec<Vec<VoiceSlot>>,
    batch_size: usize,
    free_nodes: BinaryHeap<Reverse<NodeSlot>>,
    /// By node slot.
    fed: Vec<bool>,
    /// Where the routes of the voice or node being written begin.
    first_route: usize,
}

impl Outbox {
    pub fn new(end: GameEnd, config: &Config) -> Self {
        let (slots, batch_size) =
            (Vec::from_iter(0..config.voice_slots() as VoiceSlot), config.batch_size());
        Self {
            snapshot: Snapshot { serial: 1, ..end.snapshots.input_buffer().clone() },
            end,
            free_voices: slots
                .chunks(batch_size)
                .map(|slots| slots.iter().rev().copied().collect())
                .collect(),
            batch_size,
            free_nodes: (0..config.node_slots() as NodeSlot).map(Reverse).collect(),
            fed: vec![false; config.node_slots()],
            first_route: 0,
        }
    }

    pub fn meters(&self) -> &Meters {
        &self.end.meters
    }

    pub fn is_awake(&self, node: NodeSlot) -> bool {
        self.meters().awake[usize::from(node)].load(std::sync::atomic::Ordering::Relaxed)
    }

    /// Sends a voice to the renderer, if a slot is free. It plays for as long as it is written.
    /// It goes in the first batch from `home` on that has room.
    pub fn start(
        &mut self,
        home: usize,
        start: impl FnOnce() -> Option<VoiceStart>,
    ) -> Option<VoiceSlot> {
        let batches = self.free_voices.len();
        let batch = (home..home + batches)
            .map(|batch| batch % batches)
            .find(|&batch| !self.free_voices[batch].is_empty())?;
        let (start, slot) = (start()?, self.free_voices[batch].pop()?);
        self.send(Event::Start(slot, start));
        Some(slot)
    }

    /// Sends a node to the renderer, if a slot is free. It stays for as long as it is written.
    pub fn install(&mut self, node: impl FnOnce() -> Option<Box<Node>>) -> Option<NodeSlot> {
        let node = self.free_nodes.peek().and_then(|_| node())?;
        let Reverse(slot) = self.free_nodes.pop()?;
        self.send(Event::Install(slot, node));
        Some(slot)
    }

    fn send(&mut self, event: Event) {
        let sent = self.end.events.push((self.snapshot.serial, event));
        debug_assert!(sent.is_ok(), "the queue has room for every slot");
    }

    pub fn take_returned(&mut self) -> Option<Returned> {
        let returned = self.end.returns.pop().ok()?;
        match returned {
            Returned::Voice { slot, .. } => {
                self.free_voices[usize::from(slot) / self.batch_size].push(slot)
            }
            Returned::Node(slot, _) => self.free_nodes.push(Reverse(slot)),
        }
        Some(returned)
    }

    pub fn begin_snapshot(&mut self, interpolation: Interpolation) {
        let snapshot = &mut self.snapshot;
        snapshot.interpolation = interpolation;
        snapshot.voices.clear();
        snapshot.nodes.clear();
        snapshot.routes.clear();
        self.fed.fill(false);
        self.first_route = 0;
    }

    /// Adds a route to the voice or node that is written next.
    #[inline]
    pub fn route(&mut self, from: usize, node: NodeSlot, channel: usize, gain: f32) {
        if gain > FAINTEST {
            let wire = Wire { from: from as u8, channel: channel as u8, node };
            self.snapshot
                .routes
                .push(Route { wire, gain: if gain < LOUDEST { gain } else { LOUDEST } });
        }
    }

    /// Adds a route to each channel of a node, from the voice that is written next.
    #[inline]
    pub fn feed(&mut self, from: usize, node: NodeSlot, gains: &[f32], scale: f32) {
        let before = self.snapshot.routes.len();
        for (channel, gain) in gains.iter().enumerate() {
            self.route(from, node, channel, scale * gain);
        }
        if self.snapshot.routes.len() > before {
            self.fed[usize::from(node)] = true;
        }
    }

    fn take_routes(&mut self) -> std::ops::Range<usize> {
        let end = self.snapshot.routes.len();
        std::mem::replace(&mut self.first_route, end)..end
    }

    /// Voices are written before nodes.
    #[inline]
    pub fn write_voice(
        &mut self,
        slot: VoiceSlot,
        targets: impl FnOnce(std::ops::Range<usize>) -> VoiceTargets,
    ) {
        let routes = self.take_routes();
        put(&mut self.snapshot.voices, slot, targets(routes));
    }

    pub fn write_node(&mut self, slot: NodeSlot, cutoff: Option<f32>) {
        let (routes, fed) = (self.take_routes(), self.fed[usize::from(slot)]);
        put(
            &mut self.snapshot.nodes,
            slot,
            NodeTargets { fed, cutoff: cutoff.unwrap_or(LowPass::OPEN), routes },
        );
    }

    pub fn publish(&mut self) {
        let next_serial = self.snapshot.serial + 1;
        std::mem::swap(&mut self.snapshot, self.end.snapshots.input_buffer_mut());
        self.end.snapshots.publish();
        self.snapshot.serial = next_serial;
    }
}

#[inline(always)]
fn put<T: Clone>(slots: &mut Vec<Option<T>>, slot: u16, value: T) {
    if slots.len() <= usize::from(slot) {
        slots.resize((usize::from(slot) + 1).next_multiple_of(32), None);
    }
    slots[usize::from(slot)] = Some(value);
}
