//! Up- and downmixing between layouts.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::buffer::common_len;
use crate::{MAX_CHANNELS, Panner, Ramp, Simd, Speakers};

/// A matrix from one layout to another.
///
/// The front pair and LFE stay where they are if they can, and LFE is dropped if not. Down to
/// stereo, the centre and the surrounds come in at -3 dB, as in ITU-R BS.775; mono is the mean of
/// that pair. Otherwise each channel is panned to where its speaker stood.
///
/// ```
/// use roomtone_kernels::{Remix, Simd, Speakers};
///
/// let mut mono = [[0.0]];
/// Remix::new(Simd::default(), Speakers::Stereo, Speakers::Mono).process(&[[1.0], [0.5]], &mut mono);
/// assert_eq!(mono, [[0.75]]);
/// ```
#[derive(Clone, Debug)]
pub struct Remix {
    simd: Simd,
    /// By input, then by output.
    gains: Vec<[f32; MAX_CHANNELS]>,
    outputs: usize,
}

impl Remix {
    /// The standard matrix between two layouts.
    pub fn new(simd: Simd, from: Speakers, to: Speakers) -> Self {
        let gains = (0..from.channels()).map(|channel| fold(from, channel, to)).collect();
        Self { simd, gains, outputs: to.channels() }
    }

    /// How much of `input` goes to `output`.
    ///
    /// # Panics
    /// If the layouts have no such channels.
    pub fn gain(&self, input: usize, output: usize) -> f32 {
        self.gains[input][..self.outputs][output]
    }

    /// Mixes `inputs`, overwriting `outputs`.
    ///
    /// # Panics
    /// If the lengths differ, or the channel counts are not those of the layouts.
    pub fn process(&self, inputs: &[impl AsRef<[f32]>], outputs: &mut [impl AsMut<[f32]>]) {
        assert_eq!(inputs.len(), self.gains.len(), "wrong number of inputs");
        assert_eq!(outputs.len(), self.outputs, "wrong number of outputs");
        common_len(inputs, outputs);
        for (index, output) in outputs.iter_mut().enumerate() {
            output.as_mut().fill(0.0);
            for (input, gains) in inputs.iter().zip(&self.gains) {
                if gains[index] != 0.0 {
                    self.simd.mix(input.as_ref(), Ramp::constant(gains[index]), output.as_mut());
                }
            }
        }
    }
}

/// Where one channel of `from` goes.
fn fold(from: Speakers, channel: usize, to: Speakers) -> [f32; MAX_CHANNELS] {
    let only =
        |output: usize, gain: f32| std::array::from_fn(|n| if n == output { gain } else { 0.0 });
    let speaker = from.placement()[channel];
    if let Some(same) = to.placement().iter().position(|&other| other == speaker)
        && (to != Speakers::Mono || from == to)
    {
        return only(same, 1.0);
    }
    let Some(direction) = Panner::new(from).direction(channel) else {
        return [0.0; MAX_CHANNELS];
    };
    match to {
        Speakers::Mono => only(0, fold(from, channel, Speakers::Stereo).iter().sum::<f32>() / 2.0),
        _ if direction[0] == 0.0 => Panner::new(to).shares_across(0.0).map(f32::sqrt),
        _ if channel < 2 => only(channel, 1.0),
        Speakers::Stereo => only(usize::from(direction[0] > 0.0), FRAC_1_SQRT_2),
        _ => Panner::new(to).gains([direction[0], 0.0, direction[2]], 0.0),
    }
}
