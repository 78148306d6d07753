//! A convolution reverb that keeps the direction of its input.

use super::Decorrelator;
use crate::buffer::common_len;
use crate::{Convolver, Error, ImpulseResponse, Speakers};

/// One mono reverb for each speaker of a layout, so that a sound on the left has its reverb on
/// the left. A channel that has no input and no tail is skipped.
///
/// Pan sounds into it with a [`Panner`](crate::Panner) of the same layout. Four channels are
/// enough for any speakers: follow it with a [`Remix`](crate::Remix).
///
/// ```
/// use roomtone_kernels::{DirectionalReverb, ImpulseResponse, Speakers};
///
/// let room = ImpulseResponse::new(&[0.0, 0.5], 64)?;
/// let mut reverb = DirectionalReverb::new(&[room], Speakers::Quad, 48_000)?;
/// let mut outputs = [[0.0; 2]; 4];
/// reverb.process(&[[1.0, 0.0], [0.0; 2], [0.0; 2], [0.0; 2]], &mut outputs);
/// assert!((outputs[0][1] - 0.5).abs() < 1e-6 && outputs[1] == [0.0; 2]);
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DirectionalReverb {
    channels: Vec<(Convolver, Option<Decorrelator>)>,
}

impl DirectionalReverb {
    /// Deals mono `responses` to the channels in turn, so a left and a right response go by side.
    /// Channels that repeat a response are decorrelated from it.
    ///
    /// # Errors
    /// If there is no response, one is not mono, or the rate is out of range.
    pub fn new(
        responses: &[ImpulseResponse],
        speakers: Speakers,
        rate: u32,
    ) -> Result<Self, Error> {
        Error::check_rate(rate)?;
        let channel = |index: usize| {
            let response =
                responses.get(index % responses.len().max(1)).ok_or(Error::EmptyResponse)?;
            if response.channels() != 1 {
                return Err(Error::Routing { channels: response.channels(), needs: "one" });
            }
            let repeats = index >= responses.len();
            let decorrelator = repeats.then(|| Decorrelator::new(response.simd(), rate, index));
            Ok((Convolver::new(response), decorrelator.transpose()?))
        };
        Ok(Self { channels: (0..speakers.channels()).map(channel).collect::<Result<_, _>>()? })
    }

    /// Reverberates each of `inputs`, overwriting `outputs`.
    ///
    /// # Panics
    /// If the lengths differ, or the channel counts are not that of the layout.
    pub fn process(&mut self, inputs: &[impl AsRef<[f32]>], outputs: &mut [impl AsMut<[f32]>]) {
        assert_eq!(inputs.len(), self.channels.len(), "wrong number of inputs");
        assert_eq!(outputs.len(), self.channels.len(), "wrong number of outputs");
        common_len(inputs, outputs);
        for (((convolver, decorrelator), input), output) in
            self.channels.iter_mut().zip(inputs).zip(outputs)
        {
            convolver.process(input.as_ref(), output.as_mut());
            if let Some(decorrelator) = decorrelator {
                decorrelator.process(output.as_mut());
            }
        }
    }

    /// Frames of output still to come from one channel if its input stays silent.
    ///
    /// # Panics
    /// If there is no such channel.
    pub fn remaining_tail(&self, channel: usize) -> usize {
        let (convolver, decorrelator) = &self.channels[channel];
        match (convolver.remaining_tail(), decorrelator) {
            (tail, None) => tail,
            (0, Some(decorrelator)) => decorrelator.remaining_tail(),
            // The convolver's last frame will set the decorrelator ringing afresh.
            (tail, Some(decorrelator)) => tail + decorrelator.tail_frames(),
        }
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        for (convolver, decorrelator) in &mut self.channels {
            convolver.reset();
            decorrelator.iter_mut().for_each(Decorrelator::reset);
        }
    }
}
