//! The first taps of each band's filter, applied directly.

use super::response::Partitions;
use super::ring::Ring;
use crate::buffer::Aligned;
use crate::fft::Complex;
use crate::simd::Vector;

pub(super) struct Head {
    pub taps: usize,
    /// For each channel, the one tap that meets the current block, by band.
    first: Vec<Aligned>,
    /// For each channel, the other taps: by band, then from the oldest input to the newest.
    rest: Vec<Aligned>,
}

impl Head {
    #[inline(always)]
    pub fn new<V: Vector>(partitions: &Partitions, taps: usize) -> Self {
        let bands = partitions.kept.len();
        let mut head = Self { taps, first: Vec::new(), rest: Vec::new() };
        for channel in 0..partitions.channels.len() {
            let mut first = Aligned::zeroed(2 * V::LANES * bands);
            let mut rest = Aligned::zeroed(first.len() * (taps - 1));
            for band in 0..bands {
                first.view_mut()[band] = partitions.tap::<V>(channel, band, 0);
                for tap in 1..taps {
                    let index = (band + 1) * (taps - 1) - tap;
                    rest.view_mut()[index] = partitions.tap::<V>(channel, band, tap);
                }
            }
            head.first.push(first);
            head.rest.push(rest);
        }
        head
    }

    /// Adds to the spectrum `sum` what past blocks of an input contribute to this one.
    #[inline(always)]
    pub fn add_past<V: Vector>(&self, channel: usize, history: &Ring, sum: &mut [V]) {
        let count = self.taps - 1;
        let oldest = history.ago(count);
        for (band, taps) in self.rest[channel].view().chunks_exact(count).enumerate() {
            let inputs = history.band::<V>(band);
            let (mut total, mut slot) = (Complex::load(sum, band), oldest);
            for &tap in taps {
                total = inputs[slot].mul_add(tap, total);
                slot = history.after(slot, 1);
            }
            total.store(sum, band);
        }
    }

    /// Adds to the spectrum `sum` what the current block of an input contributes.
    #[inline(always)]
    pub fn add_current<V: Vector>(&self, channel: usize, spectrum: &[V], sum: &mut [V]) {
        for (band, &tap) in self.first[channel].view().iter().enumerate() {
            Complex::load(spectrum, band).mul_add(tap, Complex::load(sum, band)).store(sum, band);
        }
    }

    pub fn bytes(&self) -> usize {
        self.first.iter().chain(&self.rest).map(|taps| size_of_val(&**taps)).sum()
    }
}
