//! The `fft-convolver` crate.

use fft_convolver::{FFTConvolver, TwoStageFFTConvolver};
use roomtone_workloads::Convolution;

use crate::Candidate;

const MAX_TAIL: usize = 1 << 16;

/// The blocks after which every candidate's work has come round.
pub fn cycle(work: &Convolution) -> usize {
    (4 * balanced_tail(work)).min(MAX_TAIL).div_ceil(work.block)
}

/// Two stages at each tail size near the best in theory, and one stage if the response is short.
pub fn candidates(work: &Convolution) -> Vec<Candidate<'_>> {
    let block = work.block.next_power_of_two();
    let heads = if work.calls == [block] { vec![block] } else { vec![block / 4, block / 2, block] };
    let tails = [2, 4, 8, 16].map(|quarters| balanced_tail(work) * quarters / 4);
    let mut candidates: Vec<Candidate> = Vec::new();
    for head in heads {
        for tail in tails.into_iter().filter(|tail| (2 * head..=MAX_TAIL).contains(tail)) {
            let build = move |taps: &[f32]| {
                let mut convolver = TwoStageFFTConvolver::default();
                convolver.init(head, tail, taps)?;
                Ok(convolver)
            };
            let build = move || {
                work.on(build, |it, input, output| {
                    it.process(input, output).expect("equal lengths")
                })
            };
            candidates.push((format!("two-stage, {head} and {tail}"), Box::new(build)));
        }
        if work.blocks_to_fill() <= 64 {
            let build = move |taps: &[f32]| {
                let mut convolver = FFTConvolver::default();
                convolver.init(head, taps)?;
                Ok(convolver)
            };
            let build = move || {
                work.on(build, |it, input, output| {
                    it.process(input, output).expect("equal lengths")
                })
            };
            candidates.push((format!("uniform, {head}"), Box::new(build)));
        }
    }
    candidates
}

/// The two stages have about as many partitions each when the tail is this long.
fn balanced_tail(work: &Convolution) -> usize {
    (work.block * work.blocks_to_fill().isqrt()).next_power_of_two() / 2
}
