//! Delays that are read and written a vector at a time.

use crate::buffer::Aligned;
use crate::simd::{MAX_LANES, Vector};

/// Rings that turn together. Each has its start repeated past its end, so that any vector can be
/// loaded in one piece.
#[derive(Clone, Debug)]
pub(super) struct DelayLines {
    samples: Aligned,
    /// A power of two.
    len: usize,
    next: usize,
}

impl DelayLines {
    pub fn new(lines: usize, longest_delay: usize) -> Self {
        let len = (longest_delay + 2 * MAX_LANES).next_power_of_two();
        Self { samples: Aligned::zeroed(lines * (len + MAX_LANES)), len, next: 0 }
    }

    /// Borrows them for a run of reads and writes, in a form that can stay in registers.
    #[inline(always)]
    pub fn turn(&mut self) -> Turning<'_> {
        Turning { samples: &mut self.samples, len: self.len, next: &mut self.next }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
        self.next = 0;
    }
}

pub(super) struct Turning<'a> {
    samples: &'a mut [f32],
    len: usize,
    next: &'a mut usize,
}

impl Turning<'_> {
    /// The frames from `delay` before the next one to be written.
    #[inline(always)]
    pub fn read<V: Vector>(&self, line: usize, delay: usize) -> V {
        let start =
            line * (self.len + MAX_LANES) + (self.next.wrapping_sub(delay) & (self.len - 1));
        V::load(&self.samples[start..start + V::LANES])
    }

    #[inline(always)]
    pub fn write<V: Vector>(&mut self, line: usize, lanes: V) {
        let start = line * (self.len + MAX_LANES) + *self.next;
        lanes.store(&mut self.samples[start..start + V::LANES]);
    }

    /// Keeps the first `frames` lanes of what was written to each line.
    #[inline(always)]
    pub fn advance(&mut self, frames: usize) {
        if *self.next < MAX_LANES || *self.next + frames > self.len {
            mend_ends(self.samples, self.len, *self.next < MAX_LANES);
        }
        *self.next = (*self.next + frames) & (self.len - 1);
    }
}

#[cold]
fn mend_ends(samples: &mut [f32], len: usize, wrote_start: bool) {
    let (from, to) = if wrote_start { (0, len) } else { (len, 0) };
    for line in samples.chunks_exact_mut(len + MAX_LANES) {
        line.copy_within(from..from + MAX_LANES, to);
    }
}
