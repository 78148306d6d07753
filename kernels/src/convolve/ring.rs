//! Spectra along block time.

use crate::buffer::Aligned;
use crate::fft::Complex;
use crate::simd::Vector;

/// A ring of spectra with each band's values side by side, as levels read and write them.
#[derive(Clone, Debug)]
pub(super) struct Ring {
    values: Aligned,
    pub len: usize,
    /// The slot of the current block.
    pub now: usize,
}

impl Ring {
    pub fn new(blocks: usize, bins: usize) -> Self {
        // An odd length keeps the bands out of each other's cache sets.
        let len = blocks | 1;
        Self { values: Aligned::zeroed(2 * len * bins), len, now: 0 }
    }

    /// The slot `blocks` after `slot`, for up to one lap.
    #[inline(always)]
    pub fn after(&self, slot: usize, blocks: usize) -> usize {
        wrap(slot + blocks, self.len)
    }

    /// The slot `blocks` before the current one, for up to one lap.
    #[inline(always)]
    pub fn ago(&self, blocks: usize) -> usize {
        self.after(self.now, self.len - blocks)
    }

    pub fn advance(&mut self) {
        self.now = self.after(self.now, 1);
    }

    #[inline(always)]
    pub fn band<V: Vector>(&self, band: usize) -> &[Complex<V>] {
        &self.values.view()[band * self.len..][..self.len]
    }

    #[inline(always)]
    pub fn band_mut<V: Vector>(&mut self, band: usize) -> &mut [Complex<V>] {
        &mut self.values.view_mut()[band * self.len..][..self.len]
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.values)
    }
}

/// `index % len`, for an index less than two laps round.
#[inline(always)]
pub(super) fn wrap(index: usize, len: usize) -> usize {
    if index >= len { index - len } else { index }
}
