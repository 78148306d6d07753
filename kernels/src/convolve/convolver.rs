//! The running state of a convolution, and the order of work in a block.

use super::ImpulseResponse;
use super::history::History;
use super::level::LevelState;
use super::routing::Routing;
use crate::buffer::common_len;
use crate::simd::{prefetch, update_from};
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
    outputs: usize,
    history: History,
    /// The head, then the later levels.
    levels: Vec<LevelState>,
    /// While this is false, the history and all levels are silent.
    awake: bool,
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
        let wiring = routing.wire(plan.channels)?;
        let longest = plan.levels.last().map_or(plan.block, |level| level.span.period);
        Ok(Self {
            response: response.clone(),
            outputs: wiring.outputs.len(),
            history: History::new(wiring.inputs, plan.block, longest, plan.first_block),
            levels: plan.levels.iter().map(|level| LevelState::new(level, &wiring)).collect(),
            awake: false,
        })
    }

    /// The response that it applies.
    pub fn response(&self) -> &ImpulseResponse {
        &self.response
    }

    /// How many channels it takes.
    pub fn inputs(&self) -> usize {
        self.history.inputs()
    }

    /// How many channels it gives.
    pub fn outputs(&self) -> usize {
        self.outputs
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
            let filled = self.history.filled();
            let len = (frames - done).min(self.response.block() - filled);
            if self.awake && filled == 0 {
                self.start_block();
            }
            let samples = inputs.iter().map(|input| &input.as_ref()[done..][..len]);
            self.history.take(self.response.simd(), samples, len);
            self.awake |= self.silent_frames() < len;
            if self.awake {
                self.levels[0].run(&self.response.0.levels[0], &self.history);
            }
            for (index, output) in outputs.iter_mut().enumerate() {
                self.give(index, filled, &mut output.as_mut()[done..][..len]);
            }
            self.history.finish_block_if_full();
            if self.silent_frames() >= self.response.frames() {
                self.fall_asleep();
            }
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
        self.history.rewind();
    }

    /// The memory that it holds, apart from the shared [response](ImpulseResponse::bytes).
    pub fn bytes(&self) -> usize {
        self.history.bytes() + self.levels.iter().map(LevelState::bytes).sum::<usize>()
    }

    fn silent_frames(&self) -> usize {
        (0..self.inputs())
            .map(|input| self.history.silent_frames(input))
            .min()
            .unwrap_or(usize::MAX)
    }

    fn fall_asleep(&mut self) {
        if std::mem::take(&mut self.awake) {
            self.history.clear();
            self.levels.iter_mut().for_each(LevelState::reset);
        }
    }

    /// Does the work that does not depend on the block's own input.
    fn start_block(&mut self) {
        for (state, level) in self.levels.iter_mut().zip(&self.response.0.levels) {
            state.start_block(level, &self.history);
            if !level.span.is_head() {
                for heard in (0..self.outputs).filter_map(|output| state.heard(level, output)) {
                    prefetch(
                        &heard[self.history.frames_into(heard.len())..][..self.response.block()],
                    );
                }
                state.run(level, &self.history);
            }
        }
    }

    /// Writes an output from frame `first` of the current block on.
    fn give(&self, output: usize, first: usize, samples: &mut [f32]) {
        dispatch!(self.response.simd(), V => {
            let mut written = false;
            for (state, level) in self.levels.iter().zip(&self.response.0.levels) {
                let Some(period) = state.heard(level, output) else { continue };
                let heard = &period[self.history.frames_into(period.len()) + first..][..samples.len()];
                match std::mem::replace(&mut written, true) {
                    false => samples.copy_from_slice(heard),
                    true => update_from(heard, samples, #[inline(always)] |heard: V, sum| heard + sum),
                }
            }
            if !written {
                samples.fill(0.0);
            }
        });
    }
}
