//! The running state of a convolution, and the order of work in a block.

use std::ops::Range;

use super::ImpulseResponse;
use super::level::{Level, LevelState};
use super::ring::Ring;
use super::routing::{Routing, Source, Wiring};
use crate::buffer::{Aligned, common_len};
use crate::fft::Complex;
use crate::simd::Vector;
use crate::{Error, FlushDenormals};

/// Convolves a stream with an [`ImpulseResponse`], with no delay.
///
/// Calls may have any length. Each call, or part of one, that falls within a
/// [block](ImpulseResponse::block) pays for one transform there and back; the rest of the work is
/// done once a block. Silence costs less as the tail drains, and almost nothing after it. Input
/// that is not finite counts as silence. The error against exact arithmetic is below -120 dB.
///
/// ```
/// use roomtone_kernels::{Convolver, ImpulseResponse, ResponseOptions, Routing};
///
/// // True stereo: LL, LR, RL, RR.
/// let ir = ImpulseResponse::with_options(&[[1.0], [0.5], [0.0], [1.0]], ResponseOptions::new(64))?;
/// let mut convolver = Convolver::with_routing(&ir, Routing::Matrix(2))?;
/// let mut outputs = [[0.0], [0.0]];
/// convolver.process_channels(&[[1.0], [2.0]], &mut outputs);
/// assert!((outputs[1][0] - 2.5).abs() < 1e-6);
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Convolver {
    response: ImpulseResponse,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    levels: Vec<LevelState>,
    /// Frames of the current block that have been taken.
    filled: usize,
    /// Whether the outputs' `past` is up to date for the current block.
    prepared: bool,
    /// While this is false, all state is zero.
    awake: bool,
    sum: Aligned,
    samples: Aligned,
    scratch: Aligned,
}

#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// The last block, then the current one.
    window: Aligned,
    spectrum: Aligned,
    pub(super) history: Ring,
    /// Frames since the last that was not zero.
    silent_frames: usize,
    /// How many of the newest spectra in `history` are zero.
    pub(super) silent_blocks: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub(super) sources: Vec<Source>,
    /// What the levels have made for this block and later ones.
    pub(super) coming: Ring,
    /// The spectrum of all that earlier blocks contribute to this one.
    past: Aligned,
}

impl Convolver {
    /// A convolver with one input, and an output for each channel of the response.
    pub fn new(response: &ImpulseResponse) -> Self {
        Self::with_routing(response, Routing::FanOut).expect("any response can fan out")
    }

    /// A convolver with several inputs.
    ///
    /// # Errors
    /// If the response has the wrong number of channels for `routing`.
    pub fn with_routing(response: &ImpulseResponse, routing: Routing) -> Result<Self, Error> {
        let plan = &*response.0;
        let Wiring { inputs, outputs } = routing.wire(plan.channels)?;
        let spectrum = || Aligned::zeroed(2 * plan.block);
        let history = plan.levels.last().map_or(plan.head.taps - 1, Level::history_blocks);
        let coming = plan.levels.last().map_or(0, |level| level.span.start);
        let input = |_| Input {
            window: spectrum(),
            spectrum: spectrum(),
            history: Ring::new(history, plan.block),
            silent_frames: usize::MAX,
            silent_blocks: usize::MAX,
        };
        let output =
            |sources| Output { sources, coming: Ring::new(coming, plan.block), past: spectrum() };
        let level = |level| LevelState::new(level, plan.simd.lanes(), inputs, outputs.len());
        Ok(Self {
            response: response.clone(),
            levels: plan.levels.iter().map(level).collect(),
            inputs: (0..inputs).map(input).collect(),
            outputs: outputs.into_iter().map(output).collect(),
            filled: 0,
            prepared: false,
            awake: false,
            sum: spectrum(),
            samples: Aligned::zeroed(plan.block),
            scratch: spectrum(),
        })
    }

    /// The response that it applies.
    pub fn response(&self) -> &ImpulseResponse {
        &self.response
    }

    /// How many channels it takes.
    pub fn inputs(&self) -> usize {
        self.inputs.len()
    }

    /// How many channels it gives.
    pub fn outputs(&self) -> usize {
        self.outputs.len()
    }

    /// Convolves mono `input`, overwriting `output`.
    ///
    /// # Panics
    /// If the lengths differ, or the convolver is not mono.
    pub fn process(&mut self, input: &[f32], output: &mut [f32]) {
        self.process_channels(&[input], &mut [output]);
    }

    /// Convolves planar `inputs`, overwriting `outputs`.
    ///
    /// # Panics
    /// If the lengths differ, or the channel counts are not those of the convolver.
    pub fn process_channels(
        &mut self,
        inputs: &[impl AsRef<[f32]>],
        outputs: &mut [impl AsMut<[f32]>],
    ) {
        assert_eq!(inputs.len(), self.inputs(), "wrong number of inputs");
        assert_eq!(outputs.len(), self.outputs(), "wrong number of outputs");
        let frames = common_len(inputs, outputs);
        let _mode = FlushDenormals::enable();
        let mut done = 0;
        while done < frames {
            let len = (frames - done).min(self.response.block() - self.filled);
            let (call, block) = (done..done + len, self.filled..self.filled + len);
            for (index, input) in inputs.iter().enumerate() {
                self.take(index, &input.as_ref()[call.clone()]);
            }
            for (index, output) in outputs.iter_mut().enumerate() {
                self.give(index, block.clone(), &mut output.as_mut()[call.clone()]);
            }
            self.advance(len);
            done += len;
        }
    }

    /// Frames of output still to come if the input stays silent.
    pub fn remaining_tail(&self) -> usize {
        (self.response.frames() - 1).saturating_sub(self.silent_frames())
    }

    /// Forgets all input, as if new.
    pub fn reset(&mut self) {
        self.fall_asleep();
        self.filled = 0;
    }

    /// The memory that it holds, apart from the shared [response](ImpulseResponse::bytes).
    pub fn bytes(&self) -> usize {
        let histories = self.inputs.iter().map(|input| input.history.bytes());
        let coming = self.outputs.iter().map(|output| output.coming.bytes());
        let spectra = (2 * self.inputs() + self.outputs() + 3) * size_of_val(&*self.sum);
        histories.chain(coming).chain(self.levels.iter().map(LevelState::bytes)).sum::<usize>()
            + spectra
    }

    fn silent_frames(&self) -> usize {
        self.inputs.iter().map(|input| input.silent_frames).min().unwrap_or(usize::MAX)
    }

    fn fall_asleep(&mut self) {
        if !std::mem::take(&mut self.awake) {
            return;
        }
        for input in &mut self.inputs {
            input.window.fill(0.0);
            input.history.clear();
            (input.silent_frames, input.silent_blocks) = (usize::MAX, usize::MAX);
        }
        self.outputs.iter_mut().for_each(|output| output.coming.clear());
        self.levels.iter_mut().for_each(LevelState::reset);
        self.prepared = false;
    }

    /// Appends to an input's window, and transforms it as far as it goes.
    fn take(&mut self, index: usize, samples: &[f32]) {
        let (plan, input) = (&*self.response.0, &mut self.inputs[index]);
        let end = plan.block + self.filled + samples.len();
        let taken = &mut input.window[end - samples.len()..end];
        input.silent_frames = match plan.simd.copy_sanitized(samples, taken) {
            true => taken.iter().rev().take_while(|&&sample| sample == 0.0).count(),
            false => input.silent_frames.saturating_add(samples.len()),
        };
        if input.silent_frames < end {
            plan.fft.forward(&input.window, &mut input.spectrum, &mut self.scratch);
            self.awake = true;
        }
    }

    /// Writes the frames `block` of the current block of an output.
    fn give(&mut self, index: usize, block: Range<usize>, samples: &mut [f32]) {
        if !self.awake {
            return samples.fill(0.0);
        }
        let simd = self.response.0.simd;
        if !std::mem::replace(&mut self.prepared, true) {
            dispatch!(simd, V => self.prepare::<V>());
        }
        let (plan, output) = (&*self.response.0, &self.outputs[index]);
        self.sum.copy_from_slice(&output.past);
        for source in &output.sources {
            let input = &self.inputs[source.input];
            if input.silent_frames < plan.block + block.end {
                dispatch!(simd, V => {
                    plan.head.add_current::<V>(source.channel, input.spectrum.view(), self.sum.view_mut())
                });
            }
        }
        plan.fft.inverse(&self.sum, &mut self.samples, &mut self.scratch);
        samples.copy_from_slice(&self.samples[block]);
    }

    /// Does all of a block's work that does not depend on the block's own input.
    #[inline(always)]
    fn prepare<V: Vector>(&mut self) {
        let plan = &*self.response.0;
        if plan.head.taps == 1 {
            return;
        }
        for (state, level) in self.levels.iter_mut().zip(&plan.levels) {
            state.advance::<V>(level, &self.inputs, &mut self.outputs);
        }
        for Output { sources, coming, past } in &mut self.outputs {
            let (now, past) = (coming.now, past.view_mut::<V>());
            for band in 0..past.len() / 2 {
                std::mem::replace(&mut coming.band_mut(band)[now], Complex::zero())
                    .store(past, band);
            }
            coming.advance();
            for source in sources {
                let input = &self.inputs[source.input];
                if input.silent_blocks < plan.head.taps - 1 {
                    plan.head.add_past(source.channel, &input.history, past);
                }
            }
        }
    }

    fn advance(&mut self, frames: usize) {
        let plan = &*self.response.0;
        self.filled = (self.filled + frames) % plan.block;
        if self.awake && self.filled == 0 {
            for input in &mut self.inputs {
                dispatch!(plan.simd, V => input.finish_block::<V>(plan.head.taps > 1));
            }
            self.prepared = false;
        }
        if self.silent_frames() >= plan.frames {
            self.fall_asleep();
        }
    }
}

impl Input {
    #[inline(always)]
    fn finish_block<V: Vector>(&mut self, keeps_history: bool) {
        let silent = self.silent_frames >= self.window.len();
        self.silent_blocks = if silent { self.silent_blocks.saturating_add(1) } else { 0 };
        if keeps_history && self.silent_blocks <= self.history.len {
            let (now, spectrum) = (self.history.now, self.spectrum.view::<V>());
            for band in 0..spectrum.len() / 2 {
                self.history.band_mut(band)[now] =
                    if silent { Complex::zero() } else { Complex::load(spectrum, band) };
            }
        }
        self.history.advance();
        let block = self.window.len() / 2;
        self.window.copy_within(block.., 0);
    }
}
