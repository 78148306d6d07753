//! The game thread's picture of one channel of a running reverb.

use std::sync::Arc;

use super::Setting;
use crate::protocol::NodeSlot;
use crate::reverb::Preset;

pub(super) struct Channel {
    pub node: NodeSlot,
    pub preset: Arc<Preset>,
    pub index: usize,
    /// How much of what rings in it came by direction. The rest came while the room was heard
    /// from afar, and belongs in no corner even once the listener has walked in.
    pub directional: f32,
    /// The loudest input, held and decaying like the tail.
    level: f32,
    is_fed: bool,
    /// When its tail will have ended, once it is no longer fed.
    silent_from: Option<u64>,
}

/// About what is left after `frames` of a tail that lasts `tail_frames`.
pub(super) fn decay(frames: u64, tail_frames: u64) -> f32 {
    1e-5f32.powf(frames as f32 / tail_frames as f32)
}

impl Channel {
    pub fn new(node: NodeSlot, preset: Arc<Preset>, index: usize) -> Self {
        Self { node, preset, index, directional: 1.0, level: 0.0, is_fed: false, silent_from: None }
    }

    pub fn age(&mut self, frames: u64) {
        self.level *= decay(frames, self.preset.tail_frames);
    }

    #[inline]
    pub fn feed(&mut self, level: f32, directional: f32) {
        self.is_fed = true;
        // The channels past the sides are fed by direction or not at all.
        if level > self.level && self.index < self.preset.sides {
            let fresh = 1.0 - (self.level / level).powi(2);
            (self.directional, self.level) =
                (self.directional + fresh * (directional - self.directional), level);
        }
    }

    /// Call it once in each update, after all that feeds it.
    pub fn is_needed(&mut self, setting: &Setting) -> bool {
        let tail_end = setting.now + self.preset.tail_frames + setting.format.settling_frames();
        let is_fed = std::mem::take(&mut self.is_fed);
        self.silent_from = if is_fed { None } else { self.silent_from.or(Some(tail_end)) };
        self.silent_from.is_none_or(|end| setting.now < end)
    }
}
