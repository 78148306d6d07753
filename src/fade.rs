/// A value that moves in a straight line between two frames of the engine's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    from: f32,
    pub to: f32,
    start: u64,
    pub end: u64,
}

impl Fade {
    pub const fn steady(value: f32) -> Self {
        Self { from: value, to: value, start: 0, end: 0 }
    }

    /// Carries on from its value at `now`, to reach `to` after `frames`.
    pub fn towards(self, to: f32, now: u64, frames: u64) -> Self {
        Self { from: self.at(now), to, start: now, end: now.saturating_add(frames) }
    }

    #[inline]
    pub fn at(self, frame: u64) -> f32 {
        self.shaped(frame, |progress| progress)
    }

    /// Starts and ends gently, as a door swings.
    #[inline]
    pub fn eased_at(self, frame: u64) -> f32 {
        self.shaped(frame, |progress| progress * progress * (3.0 - 2.0 * progress))
    }

    #[inline]
    fn shaped(self, frame: u64, shape: impl Fn(f32) -> f32) -> f32 {
        if frame >= self.end {
            return self.to;
        }
        let progress =
            frame.saturating_sub(self.start) as f32 / (self.end - self.start).max(1) as f32;
        self.from + (self.to - self.from) * shape(progress)
    }
}
