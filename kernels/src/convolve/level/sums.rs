//! Sums the products that make up one output of a level.

use std::ops::Range;

use super::Level;
use super::line::{DelayLine, Products, SWEEP_TURNS};
use crate::buffer::Aligned;
use crate::convolve::routing::Source;
use crate::fft::{BAND_VECTORS, BANDS, Complex, Spectrum};
use crate::simd::{Vector, prefetch_ahead};

#[derive(Clone, Debug)]
pub(super) struct Sums {
    sources: Vec<Source>,
    /// What sweeps have made, by tile and then by turn. A level of few segments makes none.
    swept: Aligned,
}

/// The work in hand.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub level: &'a Level,
    pub lines: &'a [DelayLine],
    /// Turns taken, modulo [`SWEEP_TURNS`].
    pub turn: usize,
    pub tile: usize,
}

type Swept<V> = [Spectrum<V>; SWEEP_TURNS];

impl Sums {
    pub fn new(level: &Level, sources: &[Source]) -> Self {
        let turns = if level.filter.layout.sweeps() { SWEEP_TURNS } else { 0 };
        Self { sources: sources.to_vec(), swept: Aligned::zeroed(2 * level.span.period * turns) }
    }

    pub fn bytes(&self) -> usize {
        self.swept.bytes()
    }

    /// As [`DelayLine::sounding`], for all its sources together.
    #[inline(always)]
    pub fn sounding(&self, lines: &[DelayLine]) -> u64 {
        self.sources.iter().fold(0, |all, source| all | lines[source.input].sounding)
    }

    /// Asks for the memory that [`make`](Self::make) reads, and that [`sweep`](Self::sweep) starts with.
    #[inline(always)]
    pub fn prefetch<V: Vector>(&self, task: Task) {
        let swept = self.swept.view::<Swept<V>>().get(task.tile);
        let Some(swept) = swept else { return };
        prefetch_ahead(&swept[task.turn], 0);
        for source in &self.sources {
            for band in 0..BANDS {
                task.products::<V>(source, band).prefetch_newest(task.unswept(band));
            }
            task.products::<V>(source, task.band_due()).prefetch_sweep();
        }
    }

    /// Writes this turn's spectrum.
    #[inline(always)]
    pub fn make<V: Vector>(&self, task: Task, spectrum: &mut Spectrum<V>) {
        let sounding = self.sounding(task.lines);
        let swept = self.swept.view::<Swept<V>>().get(task.tile);
        for band in 0..BANDS {
            let unswept = if swept.is_some() { task.unswept(band) } else { SWEEP_TURNS };
            // With nothing older sounding, the last sweep may have been skipped.
            let mut sum = match swept {
                Some(swept) if sounding >> unswept != 0 => swept[task.turn][band],
                _ => [Complex::zero(); BAND_VECTORS],
            };
            for source in &self.sources {
                task.products(source, band).add_newest(unswept, &mut sum);
            }
            spectrum[band] = sum;
        }
    }

    /// Makes the sums of coming turns, for some `vectors` of the band that is due.
    #[inline(always)]
    pub fn sweep<V: Vector>(&mut self, task: Task, vectors: Range<usize>) {
        let swept = &mut self.swept.view_mut::<Swept<V>>()[task.tile];
        let (band, next) = (task.band_due(), Task { tile: task.tile + 1, ..task });
        let start = |task: Task| task.level.filter.layout.place(task.tile, task.band_due()).start;
        let to_next_tile = (start(next) - start(task)) * BAND_VECTORS;
        for vector in vectors {
            let ahead =
                if vector + 1 < BAND_VECTORS { 1 } else { to_next_tile.saturating_sub(vector) };
            let mut coming = [Complex::zero(); SWEEP_TURNS];
            for source in &self.sources {
                let products = task.products(source, band);
                products.sweep(vector, ahead * size_of::<Complex<V>>(), &mut coming);
            }
            for later in 0..SWEEP_TURNS {
                swept[(task.turn + 1 + later) % SWEEP_TURNS][band][vector] = coming[later];
            }
        }
    }
}

impl<'a> Task<'a> {
    #[inline(always)]
    fn products<V: Vector>(self, source: &Source, band: usize) -> Products<'a, V> {
        self.lines[source.input].products(self.level, source.channel, (self.tile, band))
    }

    /// The band that sweeps in this turn. It differs between tiles, which evens out the lengths
    /// that a threshold leaves.
    #[inline(always)]
    fn band_due(self) -> usize {
        (self.turn + self.tile) % BANDS
    }

    /// How many spectra have come since a band last swept, this turn's included.
    #[inline(always)]
    fn unswept(self, band: usize) -> usize {
        (self.band_due() + BANDS - 1 - band) % BANDS + 1
    }
}
