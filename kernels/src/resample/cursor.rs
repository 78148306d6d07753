//! A place in a signal, and its speed.

const ONE: f64 = (1u64 << 32) as f64;

/// A position and the step to the next frame, in 32.32 fixed point so that they never drift and
/// come out the same on every back end. Positions reach 2^31 frames either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub(super) position: i64,
    pub(super) step: i64,
    /// Added to the step after each frame.
    pub(super) acceleration: i64,
}

impl Cursor {
    /// The largest step: four octaves up.
    pub const MAX_STEP: f64 = 16.0;

    /// A cursor at `position` that moves `step` samples a frame. The step is clamped to
    /// `0..=MAX_STEP`, and NaN is 0.
    #[inline]
    pub fn new(position: f64, step: f64) -> Self {
        Self { position: (position * ONE) as i64, step: fixed_step(step), acceleration: 0 }
    }

    /// Makes the step change evenly to `step` over the next call, which must be `frames` long.
    /// After that call it stays put.
    #[inline]
    #[must_use]
    pub fn gliding_to(mut self, step: f64, frames: usize) -> Self {
        let (target, frames) = (fixed_step(step), frames.max(1) as i64);
        self.acceleration = (target - self.step) / frames;
        // The remainder goes in at once, so that the glide ends exactly on its target.
        self.step = target - self.acceleration * frames;
        self
    }

    /// Where it will be after a call of `frames`.
    #[inline]
    #[must_use]
    pub fn advanced(self, frames: usize) -> Self {
        let moved = self.advanced_briefly(frames as i64);
        Self { step: moved.step.clamp(0, fixed_step(Self::MAX_STEP)), acceleration: 0, ..moved }
    }

    #[inline(always)]
    pub(super) fn advanced_briefly(self, frames: i64) -> Self {
        let gained = self.acceleration.wrapping_mul(frames.wrapping_mul(frames - 1) / 2);
        Self {
            position: self
                .position
                .wrapping_add(self.step.wrapping_mul(frames))
                .wrapping_add(gained),
            step: self.step.wrapping_add(self.acceleration.wrapping_mul(frames)),
            acceleration: self.acceleration,
        }
    }

    /// Moves it by whole samples, as when a loop wraps or a buffer slides.
    #[inline]
    #[must_use]
    pub fn shifted(self, samples: i64) -> Self {
        Self { position: self.position.wrapping_add(samples << 32), ..self }
    }

    /// The position, in samples.
    #[inline]
    pub fn position(self) -> f64 {
        self.position as f64 / ONE
    }

    /// The sample at or before the position.
    #[inline(always)]
    pub fn frame(self) -> i64 {
        self.position >> 32
    }

    /// Samples moved for the next frame.
    #[inline]
    pub fn step(self) -> f64 {
        self.step as f64 / ONE
    }

    /// Whether it reads the samples just as they are, so that resampling can be skipped.
    #[inline]
    pub fn is_verbatim(self) -> bool {
        self.position as u32 == 0 && self.step == 1 << 32 && self.acceleration == 0
    }
}

#[inline]
fn fixed_step(step: f64) -> i64 {
    (step.clamp(0.0, Cursor::MAX_STEP) * ONE + 0.5) as i64
}
