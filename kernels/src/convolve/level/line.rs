//! One input's spectra, of this turn and of earlier ones, and their products with a filter.

use std::array;

use super::Level;
use crate::buffer::Aligned;
use crate::fft::{BAND_VECTORS, BANDS, Band, Complex};
use crate::simd::{Vector, prefetch_ahead};

/// How many coming turns a band makes sums for in one *sweep* through its spectra. Memory is the
/// bottleneck, and this reads it that many times less often. One band of a tile sweeps each turn.
pub(super) const SWEEP_TURNS: usize = BANDS;

/// It is laid out like its level's filter. In each band, the spectra form a ring.
#[derive(Clone, Debug)]
pub(super) struct DelayLine {
    pub spectra: Aligned,
    /// Where each band has this turn's spectrum. Older ones follow it.
    pub newest: [usize; BANDS],
    /// Bit `n` is set if the spectrum of `n` turns ago has sound. The others are never used.
    pub sounding: u64,
}

/// One band of one tile: its ring of spectra, and the segments that they meet.
#[derive(Clone, Copy)]
pub(super) struct Products<'a, V> {
    ring: &'a [Band<V>],
    segments: &'a [Band<V>],
    newest: usize,
    sounding: u64,
}

impl DelayLine {
    pub fn new(level: &Level) -> Self {
        Self { spectra: level.filter.layout.allocate(&level.fft), newest: [0; BANDS], sounding: 0 }
    }

    /// Makes every spectrum one turn older, and gives up the oldest.
    pub fn start_turn(&mut self, level: &Level) {
        self.sounding = (self.sounding << 1) & (u64::MAX >> (64 - level.span.segments));
        self.newest = array::from_fn(|band| match self.newest[band] {
            0 => level.filter.layout.segments(band).saturating_sub(1),
            newest => newest - 1,
        });
    }

    #[inline(always)]
    pub fn products<'a, V: Vector>(
        &'a self,
        level: &'a Level,
        channel: usize,
        (tile, band): (usize, usize),
    ) -> Products<'a, V> {
        let place = level.filter.layout.place(tile, band);
        Products {
            ring: &self.spectra.view()[place.clone()],
            segments: &level.filter.channels[channel].view()[place],
            newest: self.newest[band],
            sounding: self.sounding,
        }
    }
}

impl<V: Vector> Products<'_, V> {
    /// Asks for what [`add_newest`](Self::add_newest) will read. It is too scattered for the CPU
    /// to foresee.
    #[inline(always)]
    pub fn prefetch_newest(self, count: usize) {
        let mut slot = self.newest;
        for segment in self.segments.iter().take(count) {
            prefetch_ahead(segment, 0);
            prefetch_ahead(&self.ring[slot], 0);
            slot = self.after(slot);
        }
    }

    /// Asks for what the [`sweep`](Self::sweep) of the first vector will read.
    #[inline(always)]
    pub fn prefetch_sweep(self) {
        for (spectrum, segment) in self.ring.iter().zip(self.segments) {
            prefetch_ahead(&spectrum[0], 0);
            prefetch_ahead(&segment[0], 0);
        }
    }

    /// Adds to `sum` what the newest `count` spectra give in this turn.
    #[inline(always)]
    pub fn add_newest(self, count: usize, sum: &mut Band<V>) {
        let mut slot = self.newest;
        for (age, segment) in self.segments.iter().enumerate().take(count) {
            if self.sounding >> age & 1 != 0 {
                for vector in 0..BAND_VECTORS {
                    sum[vector] = self.ring[slot][vector].mul_add(segment[vector], sum[vector]);
                }
            }
            slot = self.after(slot);
        }
    }

    /// Adds to `sums` what all the spectra will give in each coming turn, for one `vector` of the
    /// band. Meanwhile it asks for the next sweep's memory, which lies `ahead` bytes on.
    #[inline(always)]
    pub fn sweep(self, vector: usize, ahead: usize, sums: &mut [Complex<V>; SWEEP_TURNS]) {
        let mut slot = self.newest;
        // The oldest spectra run out of segments before the last turn. They have a loop of their
        // own, so that the first has no such checks.
        let young = self.segments.len().saturating_sub(SWEEP_TURNS);
        for age in 0..young {
            let segments = &self.segments[age + 1..][..SWEEP_TURNS];
            self.add_coming((slot, age), (vector, ahead), segments, sums);
            slot = self.after(slot);
        }
        for age in young..self.segments.len().saturating_sub(1) {
            self.add_coming((slot, age), (vector, ahead), &self.segments[age + 1..], sums);
            slot = self.after(slot);
        }
    }

    #[inline(always)]
    fn add_coming(
        self,
        (slot, age): (usize, usize),
        (vector, ahead): (usize, usize),
        segments: &[Band<V>],
        sums: &mut [Complex<V>; SWEEP_TURNS],
    ) {
        let spectrum = &self.ring[slot][vector];
        prefetch_ahead(spectrum, ahead);
        prefetch_ahead(&segments[0][vector], ahead);
        if self.sounding >> age & 1 != 0 {
            for turn in 0..SWEEP_TURNS {
                if let Some(segment) = segments.get(turn) {
                    sums[turn] = segment[vector].mul_add(*spectrum, sums[turn]);
                }
            }
        }
    }

    #[inline(always)]
    fn after(self, slot: usize) -> usize {
        if slot + 1 == self.ring.len() { 0 } else { slot + 1 }
    }
}
