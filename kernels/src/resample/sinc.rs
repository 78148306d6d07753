//! Band-limited interpolation: a dot product for each frame, summed a vector of frames at a time.

use std::f64::consts::PI;
use std::fmt;
use std::sync::OnceLock;

use super::{Cursor, Interpolator};
use crate::buffer::Aligned;
use crate::simd::{MAX_LANES, Vector};

pub(super) const MAX_TAPS: usize = 320;
const FILTERS_PER_OCTAVE: f32 = 8.0;
const KAISER_BETA: f64 = 8.6;

/// A filter for each eighth of an octave of speed.
pub(super) struct Bank(Vec<Filter>);

struct Filter {
    fastest_step: f32,
    taps: usize,
    phase_bits: u32,
    /// For each phase, its taps and then their differences to the next phase's.
    table: Aligned,
}

pub(super) struct Sinc<'a> {
    filter: &'a Filter,
    window: usize,
}

impl Bank {
    pub fn shared() -> &'static Self {
        static BANK: OnceLock<Bank> = OnceLock::new();
        BANK.get_or_init(|| {
            let last = (Cursor::MAX_STEP.log2() as f32 * FILTERS_PER_OCTAVE) as usize;
            Self((0..=last).map(|n| Filter::new((n as f32 / FILTERS_PER_OCTAVE).exp2())).collect())
        })
    }

    #[inline(always)]
    pub fn for_step(&self, step: f32, lanes: usize) -> Sinc<'_> {
        let index = self.0.partition_point(|filter| filter.fastest_step < step);
        let filter = &self.0[index.min(self.0.len() - 1)];
        Sinc { filter, window: (step * lanes as f32) as usize + 2 + filter.taps }
    }
}

impl fmt::Debug for Bank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Sinc")
    }
}

impl Filter {
    fn new(fastest_step: f32) -> Self {
        let stretch = f64::from(fastest_step);
        let taps = if stretch > 1.0 { (20.0 * stretch).ceil() as usize } else { 16 };
        let taps = taps.next_multiple_of(MAX_LANES).min(MAX_TAPS);
        // A stretched filter is smoother, so fewer phases describe it as well.
        let phase_bits = 7 - stretch.log2() as u32;
        let phases = 1 << phase_bits;
        let row = |phase: usize| -> Vec<f64> {
            let centre = (taps / 2 - 1) as f64 + phase as f64 / phases as f64;
            let tap = |n: usize| windowed_sinc(n as f64 - centre, stretch, (taps / 2) as f64);
            let row: Vec<f64> = (0..taps).map(tap).collect();
            let gain: f64 = row.iter().sum();
            row.into_iter().map(|tap| tap / gain).collect()
        };
        let mut table = Aligned::zeroed(2 * taps * phases);
        let mut current = row(0);
        for (phase, entry) in table.chunks_exact_mut(2 * taps).enumerate() {
            let next = row(phase + 1);
            for n in 0..taps {
                (entry[n], entry[taps + n]) = (current[n] as f32, (next[n] - current[n]) as f32);
            }
            current = next;
        }
        Self { fastest_step, taps, phase_bits, table }
    }
}

fn windowed_sinc(distance: f64, stretch: f64, half_width: f64) -> f64 {
    let angle = PI * distance / stretch;
    let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
    // The Bessel function I0, by its power series.
    let quarter_square =
        KAISER_BETA.powi(2) * (1.0 - (distance / half_width).powi(2)).max(0.0) / 4.0;
    let bessel =
        (1..=18).rev().fold(1.0, |sum, k| 1.0 + sum * quarter_square * (1.0 / f64::from(k * k)));
    sinc * bessel
}

impl Interpolator for Sinc<'_> {
    #[inline(always)]
    fn window(&self) -> (usize, usize) {
        (self.filter.taps / 2 - 1, self.window)
    }

    #[inline(always)]
    fn interpolate<V: Vector>(&self, window: &[f32], cursor: Cursor) -> V {
        // The usual lengths get loops of their own, which the compiler unrolls.
        match self.filter.taps {
            16 => self.with_taps(16, window, cursor),
            32 => self.with_taps(32, window, cursor),
            48 => self.with_taps(48, window, cursor),
            taps => self.with_taps(taps, window, cursor),
        }
    }
}

impl Sinc<'_> {
    #[inline(always)]
    fn with_taps<V: Vector>(&self, taps: usize, window: &[f32], cursor: Cursor) -> V {
        let (table, vectors) = (self.filter.table.view::<V>(), taps / V::LANES);
        let (bits, last_offset) = (self.filter.phase_bits, window.len() - taps);
        let mut cursor = cursor.shifted(-cursor.frame());
        let mut sums = [V::zero(); MAX_LANES];
        for sum in &mut sums[..V::LANES] {
            let fraction = cursor.position as u32;
            let entry = &table[(fraction >> (32 - bits)) as usize * 2 * vectors..][..2 * vectors];
            // The bits below the phase, as the mantissa of a float from 1 to 2.
            let between =
                V::splat(f32::from_bits(0x3f80_0000 | (fraction << bits) >> 9)) - V::splat(1.0);
            let samples = &window[(cursor.frame() as usize).min(last_offset)..][..taps];
            for n in 0..vectors {
                let (tap, sample) = (
                    entry[vectors + n].mul_add(between, entry[n]),
                    V::load(&samples[n * V::LANES..]),
                );
                *sum = if n == 0 { tap * sample } else { tap.mul_add(sample, *sum) };
            }
            cursor = cursor.advanced_briefly(1);
        }
        let mut count = V::LANES;
        while count > 1 {
            count /= 2;
            for n in 0..count {
                sums[n] = sums[2 * n].add_pairs(sums[2 * n + 1]);
            }
        }
        sums[0]
    }
}
