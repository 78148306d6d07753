//! Band-limited interpolation: a dot product for each frame, summed a vector of frames at a time.

use std::f64::consts::PI;
use std::fmt;
use std::sync::OnceLock;

use super::Cursor;
use super::walk::{RUN, Walk};
use crate::buffer::Aligned;
use crate::simd::{MAX_LANES, Stretches, Vector};

pub(super) const MAX_TAPS: usize = 320;
const FILTERS_PER_OCTAVE: f32 = 8.0;
/// As few as keep the error down: every voice may need another table, and they must stay in cache.
const PHASES: f64 = 96.0;
const KAISER_BETA: f64 = 8.6;

/// A filter for each eighth of an octave of speed.
pub(super) struct Bank(Vec<Filter>);

pub(super) struct Filter {
    fastest_step: f32,
    taps: usize,
    phases: usize,
    /// For each phase, its taps and then their differences to the next phase's.
    table: Aligned,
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
    pub fn for_step(&self, step: f32) -> &Filter {
        let index = self.0.partition_point(|filter| filter.fastest_step < step);
        &self.0[index.min(self.0.len() - 1)]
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
        let phases = (PHASES / stretch).ceil() as usize;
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
        Self { fastest_step, taps, phases, table }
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

impl Filter {
    #[inline(always)]
    pub fn read<V: Vector>(
        &self,
        input: &[f32],
        cursor: Cursor,
        fastest_step: f32,
        output: &mut [f32],
    ) {
        let walk = Walk::new(cursor, fastest_step, self.taps);
        // The usual lengths get loops of their own, which the compiler unrolls.
        match self.taps {
            16 => self.read_with::<V>(16, input, walk, output),
            32 => self.read_with::<V>(32, input, walk, output),
            48 => self.read_with::<V>(48, input, walk, output),
            taps => self.read_with::<V>(taps, input, walk, output),
        }
    }

    #[inline(always)]
    fn read_with<V: Vector>(&self, taps: usize, input: &[f32], mut walk: Walk, output: &mut [f32]) {
        let (mut entries, mut spare) = (Stretches::new(&self.table, 2 * taps), None);
        let mut between = [0.0; RUN];
        for run in output.chunks_mut(RUN) {
            let mut samples = Stretches::new(walk.window(input, run.len(), &mut spare), taps);
            walk.run(
                run.len(),
                #[inline(always)]
                |frame, starts, fractions: V| {
                    samples.set(frame, starts);
                    let phases = fractions * V::splat(self.phases as i32 as f32);
                    entries.set(frame, phases.trunc() * V::splat(2.0 * taps as f32));
                    (phases - phases.trunc()).store(&mut between[frame..]);
                },
            );
            for (vector, frames) in run.chunks_mut(V::LANES).enumerate().take(RUN / V::LANES) {
                let products = Products {
                    entries: &entries,
                    samples: &samples,
                    between: &between,
                    first: vector * V::LANES,
                    taps,
                };
                let sums: V = match V::LANES {
                    4 => products.of_four(0),
                    8 => products.of_eight(0),
                    _ => products.of_eight::<V>(0).add_pairs(products.of_eight(8)),
                };
                sums.store_some(frames);
            }
        }
    }
}

/// The dot products of a vector of frames. Adding pairs brings each down to one lane.
struct Products<'a> {
    entries: &'a Stretches<'a, RUN>,
    samples: &'a Stretches<'a, RUN>,
    between: &'a [f32; RUN],
    /// The frame of the run that is in the first lane.
    first: usize,
    taps: usize,
}

impl Products<'_> {
    #[inline(always)]
    fn of_eight<V: Vector>(&self, lane: usize) -> V {
        self.of_four::<V>(lane).add_pairs(self.of_four(lane + 4))
    }

    #[inline(always)]
    fn of_four<V: Vector>(&self, lane: usize) -> V {
        let first_two = self.of::<V>(lane).add_pairs(self.of(lane + 1));
        first_two.add_pairs(self.of::<V>(lane + 2).add_pairs(self.of(lane + 3)))
    }

    #[inline(always)]
    fn of<V: Vector>(&self, lane: usize) -> V {
        let frame = self.first + lane;
        let (entry, samples) = (self.entries.of(frame), self.samples.of(frame));
        let (between, mut sum) = (V::splat(self.between[frame]), V::zero());
        for n in (0..self.taps / V::LANES).map(|vector| vector * V::LANES) {
            let tap = V::load(&entry[self.taps + n..]).mul_add(between, V::load(&entry[n..]));
            let sample = V::load(&samples[n..]);
            sum = if n == 0 { tap * sample } else { tap.mul_add(sample, sum) };
        }
        sum
    }
}
