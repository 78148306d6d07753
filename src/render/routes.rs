//! The routes that leave a voice or a node, gliding towards those that the snapshot asks for.

use roomtone_kernels::{Glide, LowPass, Ramp};

use crate::protocol::{NodeSlot, Route, Wire};

/// Routes past this wait until others have faded out.
pub(crate) const MAX_ROUTES: usize = 128;

/// Where a block lies on the clock, and in its period.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Beat {
    pub frame: u64,
    /// Blocks of the period before this one, and in all.
    pub phase: usize,
    pub period: usize,
}

impl Beat {
    /// Whether gains take new targets in this block.
    #[inline]
    pub fn starts_period(self) -> bool {
        self.phase == 0
    }

    #[inline]
    pub fn ramp(self, gain: Glide) -> Ramp {
        if self.period == 1 {
            return gain.ramp();
        }
        let at = |phase: usize| phase as f32 / self.period as f32;
        gain.ramp().part(at(self.phase), at(self.phase + 1))
    }
}

#[derive(Default)]
pub(super) struct Routes(Vec<(Wire, Glide)>);

impl Routes {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MAX_ROUTES))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Wire, Glide)> {
        self.0.iter().copied()
    }

    /// The gains over one block, of the routes from the channels that are `wanted`.
    #[inline]
    pub fn ramps(
        &self,
        beat: Beat,
        wanted: impl Fn(u8) -> bool,
    ) -> impl Iterator<Item = (Wire, Ramp)> {
        let routes = self.iter().filter(move |(wire, _)| wanted(wire.from));
        routes.map(move |(wire, gain)| (wire, beat.ramp(gain)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Takes `targets` at once, for a signal that was silent until now. A route is left out if its
    /// node is not `allowed`.
    pub fn jump(
        &mut self,
        targets: &[Route],
        gain: f32,
        mut allowed: impl FnMut(NodeSlot) -> bool,
    ) {
        let targets = targets.iter().filter(|target| allowed(target.wire.node)).take(MAX_ROUTES);
        self.0.clear();
        self.0.extend(targets.map(|target| (target.wire, Glide::new(target.gain * gain))));
    }

    /// Starts a period. Routes that are no longer wanted fade out, and new ones fade in once their
    /// node is `allowed`.
    #[inline]
    pub fn retarget(
        &mut self,
        targets: &[Route],
        gain: f32,
        mut allowed: impl FnMut(NodeSlot) -> bool,
    ) {
        // Live routes are kept in the order of their targets, so there is mostly no search.
        let mut matched = 0;
        for target in targets {
            if let Some((_, glide)) = self.0.get_mut(matched).filter(|route| route.0 == target.wire)
            {
                glide.retarget(target.gain * gain);
                matched += 1;
                continue;
            }
            let found = self.0[matched..].iter().position(|&(wire, _)| wire == target.wire);
            let index = match found {
                Some(offset) => matched + offset,
                None if self.0.len() < MAX_ROUTES && allowed(target.wire.node) => {
                    self.0.push((target.wire, Glide::new(0.0)));
                    self.0.len() - 1
                }
                None => continue,
            };
            self.0.swap(matched, index);
            self.0[matched].1.retarget(target.gain * gain);
            matched += 1;
        }
        for index in (matched..self.0.len()).rev() {
            self.0[index].1.retarget(0.0);
            if self.0[index].1.is_silent() {
                self.0.swap_remove(index);
            }
        }
    }
}

/// A low-pass cutoff that moves by octaves, so that a jump sweeps instead of clicking.
#[derive(Clone, Copy)]
pub(super) struct Cutoff(pub f32);

impl Cutoff {
    const OCTAVES_PER_SECOND: f32 = 120.0;

    pub fn new(cutoff: f32) -> Self {
        Self(cutoff.clamp(1e-4, LowPass::OPEN))
    }

    /// Moves towards `target` for one block.
    #[inline]
    pub fn approach(&mut self, target: f32, block_seconds: f32) -> f32 {
        let target = Self::new(target).0;
        if target != self.0 {
            let most = (Self::OCTAVES_PER_SECOND * block_seconds).exp2();
            self.0 = target.clamp(self.0 / most, self.0 * most);
        }
        self.0
    }
}
