//! Mono convolvers, each with a response and an input of its own.

use anyhow::Result;
use roomtone::Simd;
use roomtone::kernels::{Convolver, ImpulseResponse, ResponseOptions};

use crate::{Workload, signals};

/// The input repeats after this many blocks: few enough to stay in cache, as a bus would.
const INPUT_BLOCKS: usize = 17;

/// What to convolve. Its output is one block for each response, end to end.
#[derive(Clone)]
pub struct Convolution {
    /// One for each instance.
    pub responses: Vec<Vec<f32>>,
    /// Frames in a block.
    pub block: usize,
    /// The lengths of the calls that make up a block.
    pub calls: Vec<usize>,
}

/// Hands out each block's input for all instances, end to end.
pub struct Inputs {
    noise: Vec<f32>,
    block: usize,
    turn: usize,
}

impl Inputs {
    /// The next block.
    pub fn advance(&mut self) -> &[f32] {
        self.turn = (self.turn + 1) % INPUT_BLOCKS;
        &self.noise[self.turn * self.block..][..self.noise.len() - INPUT_BLOCKS * self.block]
    }
}

impl Convolution {
    /// Synthetic responses of `seconds` at 48 kHz, and a call for each block.
    pub fn new(instances: usize, seconds: f64, block: usize) -> Self {
        let response = |seed| signals::response(seed as u64, (seconds * 48_000.0) as usize);
        Self { responses: (0..instances).map(response).collect(), block, calls: vec![block] }
    }

    /// Cuts each block into four calls of odd lengths, as hosts that split at events do.
    #[must_use]
    pub fn in_odd_calls(self) -> Self {
        let [first, second] = [self.block / 14, self.block * 3 / 7].map(|frames| frames | 1);
        Self { calls: vec![first, second, 1, self.block - first - second - 1], ..self }
    }

    /// The input, from its start.
    pub fn inputs(&self) -> Inputs {
        let noise = signals::noise(1, (self.responses.len() + INPUT_BLOCKS) * self.block);
        Inputs { noise, block: self.block, turn: 0 }
    }

    /// Blocks until the whole of every response is at work.
    pub fn blocks_to_fill(&self) -> usize {
        self.responses.iter().map(Vec::len).max().unwrap_or(0).div_ceil(self.block)
    }

    /// The work on Roomtone's convolver, which has had no input yet.
    ///
    /// # Errors
    /// If a response or the block is out of range.
    pub fn roomtone(&self, simd: Simd, threshold_db: Option<f32>) -> Result<Box<dyn Workload>> {
        let options = ResponseOptions { block: self.block, threshold_db, simd };
        let build =
            |taps: &[f32]| Ok(Convolver::new(&ImpulseResponse::with_options(&[taps], options)?));
        self.on(build, Convolver::process)
    }

    /// The work on any mono convolver.
    ///
    /// # Errors
    /// Those of `build`.
    pub fn on<C: 'static>(
        &self,
        build: impl Fn(&[f32]) -> Result<C>,
        process: impl Fn(&mut C, &[f32], &mut [f32]) + 'static,
    ) -> Result<Box<dyn Workload>> {
        Ok(Box::new(Bank {
            convolvers: self.responses.iter().map(|taps| build(taps)).collect::<Result<_>>()?,
            process,
            inputs: self.inputs(),
            calls: self.calls.clone(),
            output: vec![0.0; self.responses.len() * self.block],
        }))
    }

    /// Runs `workload` until the whole of every response is at work.
    pub fn filled(&self, mut workload: Box<dyn Workload>) -> Box<dyn Workload> {
        for _ in 0..self.blocks_to_fill() {
            workload.render();
        }
        workload
    }
}

struct Bank<C, F> {
    convolvers: Vec<C>,
    process: F,
    inputs: Inputs,
    calls: Vec<usize>,
    output: Vec<f32>,
}

impl<C, F: Fn(&mut C, &[f32], &mut [f32])> Workload for Bank<C, F> {
    fn render(&mut self) -> &[f32] {
        let (input, mut start) = (self.inputs.advance(), 0);
        for convolver in &mut self.convolvers {
            for &len in &self.calls {
                (self.process)(convolver, &input[start..][..len], &mut self.output[start..][..len]);
                start += len;
            }
        }
        &self.output
    }
}
