//! Spreads a level's work evenly over its period.
//!
//! With many bands, several take a whole turn in each block. With few, one turn is cut into
//! slices that take several blocks.

use std::iter::{StepBy, successors};
use std::ops::Range;

use crate::convolve::plan::{Span, turn_blocks};
use crate::fft::first_radix;

/// One pass over the points of a turn.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pass {
    /// Reads the input's history, through the first butterflies.
    Gather,
    Forward {
        residues: usize,
    },
    /// The last butterflies, the products, and the first inverse butterflies.
    Multiply,
    Inverse {
        residues: usize,
    },
    /// Adds to the coming output, through the last inverse butterflies.
    Scatter,
}

#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub pass: Pass,
    pub butterflies: Range<usize>,
}

pub(super) struct Schedule {
    pub turn_blocks: usize,
    period: usize,
    bands: usize,
    /// The work in each block of a turn.
    slices: Vec<Vec<Slice>>,
}

impl Schedule {
    pub fn new(span: Span, bands: usize) -> Self {
        let points = 2 * span.period;
        let radix = first_radix(points);
        let inner: Vec<usize> =
            successors(Some(radix), |n| Some(n * 4)).take_while(|&n| n < points / 4).collect();
        // Weights are rough times: passes that reach out to memory are the dear ones.
        let mut passes = vec![(Pass::Gather, points / radix, 3)];
        passes.extend(inner.iter().map(|&residues| (Pass::Forward { residues }, points / 4, 1)));
        passes.push((Pass::Multiply, points / 4, 2 + 3 * span.segments));
        passes.extend(
            inner.iter().rev().map(|&residues| (Pass::Inverse { residues }, points / 4, 1)),
        );
        passes.push((Pass::Scatter, points / radix, 2));

        let turn_blocks = turn_blocks(span.period, bands);
        let total: usize = passes.iter().map(|&(_, _, weight)| weight).sum();
        let slices_of = |block: usize| {
            let mut before = 0;
            let slice = |&(pass, butterflies, weight): &(Pass, usize, usize)| {
                let done_by = |block: usize| {
                    let progress = (block * total) as f64 / turn_blocks as f64 - before as f64;
                    ((progress / weight as f64).clamp(0.0, 1.0) * butterflies as f64) as usize
                };
                let butterflies = done_by(block)..done_by(block + 1);
                before += weight;
                (!butterflies.is_empty()).then_some(Slice { pass, butterflies })
            };
            passes.iter().filter_map(slice).collect()
        };
        let slices = (0..turn_blocks).map(slices_of).collect();
        Self { turn_blocks, period: span.period, bands, slices }
    }

    /// The bands at work in block `phase` of the period. They are far apart in frequency, which
    /// evens out the lengths that a threshold leaves.
    #[inline(always)]
    pub fn bands_at(&self, phase: usize) -> StepBy<Range<usize>> {
        (phase >> self.turn_blocks.trailing_zeros()..self.bands).step_by(self.period)
    }

    /// How far into their turn those bands are, and what they do.
    #[inline(always)]
    pub fn work_at(&self, phase: usize) -> (usize, &[Slice]) {
        let block = phase & (self.turn_blocks - 1);
        (block, &self.slices[block])
    }

    pub fn bands_in_order(&self) -> impl Iterator<Item = usize> {
        (0..self.period).step_by(self.turn_blocks).flat_map(|phase| self.bands_at(phase))
    }
}
