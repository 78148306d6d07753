//! A delay that is read and written a vector at a time.

use crate::simd::{MAX_LANES, Vector};

/// A ring whose start is repeated past its end, so that any vector can be loaded in one piece.
#[derive(Clone, Debug)]
pub(super) struct DelayLine {
    samples: Vec<f32>,
    len: usize,
    next: usize,
}

impl DelayLine {
    pub fn new(longest_delay: usize) -> Self {
        let len = (longest_delay + 2 * MAX_LANES).next_multiple_of(MAX_LANES);
        let mut line = Self { samples: Vec::with_capacity(len + 2 * MAX_LANES), len, next: 0 };
        line.samples.resize(len + 2 * MAX_LANES, 0.0);
        line
    }

    /// The frames from `delay` before the next one to be written.
    #[inline(always)]
    pub fn read<V: Vector>(&self, delay: usize) -> V {
        let start =
            if delay > self.next { self.next + self.len - delay } else { self.next - delay };
        V::load(&self.samples[start..])
    }

    /// Appends the first `frames` lanes.
    #[inline(always)]
    pub fn write<V: Vector>(&mut self, lanes: V, frames: usize) {
        lanes.store(&mut self.samples[self.next..]);
        if self.next < MAX_LANES {
            lanes.store(&mut self.samples[self.next + self.len..]);
        }
        self.next += frames;
        if self.next >= self.len {
            self.next -= self.len;
            self.samples.copy_within(self.len..self.len + self.next, 0);
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
        self.next = 0;
    }
}
