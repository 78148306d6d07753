//! Changes response while running.

use super::Convolver;
use crate::Error;
use crate::buffer::common_len;

/// A convolver that can be replaced while it runs, with no click and no allocation.
///
/// The input crossfades from the old convolver to the new, and the old one's tail rings on. A
/// swap that comes before that tail has ended fades it out first.
///
/// ```
/// use roomtone_kernels::{Convolver, ImpulseResponse, SwappableConvolver};
///
/// let gain = |gain| ImpulseResponse::new(&[gain], 64).map(|ir| Convolver::new(&ir));
/// let mut reverb = SwappableConvolver::new(gain(1.0)?, 256)?;
/// assert!(reverb.swap(gain(0.5)?).is_none());
/// let mut output = [0.0; 512];
/// reverb.process(&[1.0; 512], &mut output);
/// assert!(output[0] > 0.99 && (output[511] - 0.5).abs() < 1e-5);
/// assert!(reverb.take_retired().is_some()); // Drop this off the audio thread.
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Debug)]
pub struct SwappableConvolver {
    current: Convolver,
    outgoing: Option<Convolver>,
    waiting: Option<Convolver>,
    retired: Option<Convolver>,
    stage: Stage,
    fade_frames: usize,
    /// Scratch, resized within its capacity to each chunk of a call.
    inputs: Vec<Vec<f32>>,
    outputs: Vec<Vec<f32>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// This many frames into the crossfade of the input.
    Crossfading(usize),
    Ringing,
    /// This many frames into fading out the old tail.
    Cutting(usize),
    Settled,
}

impl SwappableConvolver {
    /// Starts with `first`. Swaps will fade over `fade_frames`; 10 ms is enough to hide them.
    ///
    /// # Errors
    /// If `fade_frames` is 0 or over a million.
    pub fn new(first: Convolver, fade_frames: usize) -> Result<Self, Error> {
        Error::check_range("fade length", fade_frames as f64, 1.0..=1e6)?;
        let scratch = |channels| vec![vec![0.0; first.response().block()]; channels];
        Ok(Self {
            inputs: scratch(first.inputs()),
            outputs: scratch(first.outputs()),
            current: first,
            outgoing: None,
            waiting: None,
            retired: None,
            stage: Stage::Settled,
            fade_frames,
        })
    }

    /// Changes to `next`, as soon as any earlier swap is out of the way. Returns a convolver that
    /// is no longer needed, if there is one, so that it can be dropped off the audio thread.
    /// `next` starts from silence, whatever it heard before.
    ///
    /// # Panics
    /// If `next` has other channel counts.
    #[must_use = "dropping a convolver frees memory"]
    pub fn swap(&mut self, mut next: Convolver) -> Option<Convolver> {
        let channels = (self.inputs.len(), self.outputs.len());
        assert_eq!((next.inputs(), next.outputs()), channels, "channel counts differ");
        // One that was retired may still hold the tail that was cut short.
        next.reset();
        self.waiting.replace(next).or_else(|| self.retired.take())
    }

    /// Hands back a replaced convolver once it has fallen silent.
    pub fn take_retired(&mut self) -> Option<Convolver> {
        self.retired.take().or_else(|| self.outgoing.take_if(|_| self.stage == Stage::Settled))
    }

    /// As [`Convolver::process`].
    pub fn process(&mut self, input: &[f32], output: &mut [f32]) {
        self.process_channels(&[input], &mut [output]);
    }

    /// As [`Convolver::process_channels`].
    pub fn process_channels(
        &mut self,
        inputs: &[impl AsRef<[f32]>],
        outputs: &mut [impl AsMut<[f32]>],
    ) {
        if self.stage == Stage::Settled && self.waiting.is_none() {
            return self.current.process_channels(inputs, outputs);
        }
        assert_eq!(inputs.len(), self.inputs.len(), "wrong number of inputs");
        assert_eq!(outputs.len(), self.outputs.len(), "wrong number of outputs");
        let (frames, chunk) = (common_len(inputs, outputs), self.inputs[0].capacity());
        for start in (0..frames).step_by(chunk) {
            let range = start..frames.min(start + chunk);
            self.start_next_stage();
            let (stage, fade_frames) = (self.stage, self.fade_frames);
            let faded = |done: usize| {
                let t = (done as f32 / fade_frames as f32).min(1.0);
                t * t * (3.0 - 2.0 * t)
            };
            let new_share = |frame| match stage {
                Stage::Crossfading(done) => faded(done + frame),
                _ => 1.0,
            };
            let outgoing = self.outgoing.as_mut().filter(|_| stage != Stage::Settled);
            for (is_new, convolver) in [(true, Some(&mut self.current)), (false, outgoing)] {
                let Some(convolver) = convolver else { continue };
                for (scratch, input) in self.inputs.iter_mut().zip(inputs) {
                    let share =
                        |frame| if is_new { new_share(frame) } else { 1.0 - new_share(frame) };
                    let samples = input.as_ref()[range.clone()].iter().enumerate();
                    scratch.clear();
                    scratch.extend(samples.map(|(frame, sample)| sample * share(frame)));
                }
                self.outputs.iter_mut().for_each(|scratch| scratch.resize(range.len(), 0.0));
                convolver.process_channels(&self.inputs, &mut self.outputs);
                for (output, wet) in outputs.iter_mut().zip(&self.outputs) {
                    for (frame, sample) in output.as_mut()[range.clone()].iter_mut().enumerate() {
                        *sample = match stage {
                            _ if is_new => wet[frame],
                            Stage::Cutting(done) => {
                                *sample + wet[frame] * (1.0 - faded(done + frame))
                            }
                            _ => *sample + wet[frame],
                        };
                    }
                }
            }
            if let Stage::Crossfading(done) | Stage::Cutting(done) = &mut self.stage {
                *done += range.len();
            }
        }
        self.start_next_stage();
    }

    /// Frames of output still to come if the input stays silent.
    pub fn remaining_tail(&self) -> usize {
        let ringing = self.outgoing.iter().filter(|_| self.stage != Stage::Settled);
        ringing.map(Convolver::remaining_tail).fold(self.current.remaining_tail(), usize::max)
    }

    /// Forgets all input, and completes any swap at once.
    pub fn reset(&mut self) {
        self.current.reset();
        self.stage = Stage::Settled;
        self.start_next_stage();
        self.stage = Stage::Settled;
    }

    fn start_next_stage(&mut self) {
        let rung_out = self.outgoing.as_ref().is_none_or(|old| old.remaining_tail() == 0);
        self.stage = match self.stage {
            Stage::Crossfading(done) if done >= self.fade_frames && !rung_out => Stage::Ringing,
            Stage::Crossfading(done) | Stage::Cutting(done) if done >= self.fade_frames => {
                Stage::Settled
            }
            Stage::Ringing if rung_out => Stage::Settled,
            Stage::Ringing if self.waiting.is_some() => Stage::Cutting(0),
            stage => stage,
        };
        if let Some(next) = self.waiting.take_if(|_| self.stage == Stage::Settled) {
            // `swap` emptied `retired` when it filled `waiting`, so nothing is dropped here.
            self.retired = self.outgoing.replace(std::mem::replace(&mut self.current, next));
            self.stage = Stage::Crossfading(0);
        }
    }
}
