//! Keeps convolution accurate when the input's strongest frequencies are the response's weakest.

/// The shelf runs from 25 to 400 Hz at 48 kHz, and is 24 dB deep.
const ZERO: f64 = 0.996_7;
const POLE: f64 = 0.949;
/// Taps that the inverse shelf takes to fall below rounding.
const RING: usize = 6_000;
/// The shelf may add this much (1 dB) to a response's energy, and so to the error for any input.
const MOST_GROWTH: f64 = 1.25;

/// A bass cut for the input, which the response undoes.
///
/// Rounding error follows the energies of the input and the response, not of the output. A rumble
/// through a room with no bass leaves so little that the error can rise to -110 dB of it. Moving
/// the bass from the input to the response gives the same output, with up to 24 dB less error.
///
/// ```
/// use roomtone_kernels::{Convolver, Emphasis, ImpulseResponse};
///
/// let mut taps = [vec![1.0, -1.0]];
/// let mut emphasis = Emphasis::offset_in(&mut taps).expect("a difference has no bass");
/// let (mut input, mut output) = ([1.0, 3.0], [0.0; 2]);
/// emphasis.process(&mut input);
/// Convolver::new(&ImpulseResponse::new(&taps[0], 512)?).process(&input, &mut output);
/// assert!((output[1] - 2.0).abs() < 1e-6);
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Emphasis {
    zero: f64,
    pole: f64,
    state: f64,
}

impl Emphasis {
    /// If no channel of a response has much bass, boosts and lengthens them, and returns the
    /// filter that each channel of input must then pass through a copy of.
    pub fn offset_in(channels: &mut [Vec<f32>]) -> Option<Self> {
        let energy = |taps: &[f32]| taps.iter().map(|&tap| f64::from(tap).powi(2)).sum::<f64>();
        let boosted = |taps: &Vec<f32>| {
            let mut boosted = [taps, &[0.0; RING][..]].concat();
            Self { zero: POLE, pole: ZERO, state: 0.0 }.process(&mut boosted);
            // Above the shelf, the boost has a gain of its own.
            let treble = (1.0 + POLE) / (1.0 + ZERO);
            (energy(&boosted) <= MOST_GROWTH * treble * treble * energy(taps)).then_some(boosted)
        };
        let boosted: Vec<_> = channels.iter().map(boosted).collect::<Option<_>>()?;
        channels.iter_mut().zip(boosted).for_each(|(taps, boosted)| *taps = boosted);
        Some(Self { zero: ZERO, pole: POLE, state: 0.0 })
    }

    /// Filters `samples` in place.
    pub fn process(&mut self, samples: &mut [f32]) {
        let _mode = crate::FlushDenormals::enable();
        for sample in samples {
            let input = f64::from(*sample);
            *sample = (input + self.state) as f32;
            self.state = self.pole * self.state + (self.pole - self.zero) * input;
        }
    }
}
