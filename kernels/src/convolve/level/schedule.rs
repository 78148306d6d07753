//! Cuts a level's turn into one equal slice for each block of its period.

use std::ops::Range;

use super::filter::Layout;
use crate::fft::{BAND_VECTORS, BANDS, Pass, RealFft};

// Rough times for one vector of bins. Work that reaches out to memory is the dear kind.
const OUTER_PASS_COST: f64 = 1.3;
const INNER_PASS_COST: f64 = 0.8;
const FORWARD_COST: f64 = 5.0;
const MULTIPLY_COST: f64 = 2.0;
const SWEEP_COST_PER_SEGMENT: f64 = 0.65;
const INVERSE_COST: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    Pass(Pass),
    Sweep { tile: usize },
}

/// Some of the butterflies of a pass, or some of the vectors of a sweep.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub work: Work,
    pub parts: Range<usize>,
}

pub(super) struct Schedule {
    steps: Vec<Step>,
    /// Where each block's steps start, and where the last block's end.
    starts: Vec<usize>,
}

impl Schedule {
    pub fn new(fft: &RealFft, layout: &Layout, blocks: usize) -> Self {
        let segments = layout.segments_per_tile() as f64 / BANDS as f64;
        // Each piece of work, how many parts it has, and what each costs.
        let mut turn = Vec::new();
        for pass in fft.passes() {
            let (vectors, parts) = fft.extent(pass);
            let cost = match pass {
                Pass::Gather | Pass::Scatter => OUTER_PASS_COST,
                Pass::Split { .. } | Pass::Join { .. } => INNER_PASS_COST,
                Pass::Forward { .. } => FORWARD_COST,
                Pass::Multiply { .. } => MULTIPLY_COST,
                Pass::Inverse { .. } => INVERSE_COST,
            };
            turn.push((Work::Pass(pass), parts, cost * (vectors / parts) as f64));
            if let Pass::Multiply { tile } = pass
                && layout.sweeps()
            {
                let cost = SWEEP_COST_PER_SEGMENT * segments * (vectors / BAND_VECTORS) as f64;
                turn.push((Work::Sweep { tile }, BAND_VECTORS, cost));
            }
        }
        let total: f64 = turn.iter().map(|&(_, parts, cost)| parts as f64 * cost).sum();

        let (mut steps, mut starts, mut spent) = (Vec::new(), vec![0], 0.0);
        for (work, parts, cost) in turn {
            let mut done = 0;
            while done < parts {
                let left = total * starts.len() as f64 / blocks as f64 - spent;
                let fitting = ((left / cost).round() as usize).min(parts - done);
                if fitting == 0 {
                    starts.push(steps.len());
                    continue;
                }
                steps.push(Step { work, parts: done..done + fitting });
                done += fitting;
                spent += fitting as f64 * cost;
            }
        }
        starts.resize(blocks + 1, steps.len());
        Self { steps, starts }
    }

    /// The work in one block of the period.
    pub fn steps(&self, block: usize) -> &[Step] {
        &self.steps[self.starts[block]..self.starts[block + 1]]
    }
}
