//! From a synthetic reverb's settings to its delays and gains.

use std::f64::consts::TAU;

use crate::Error;
use crate::simd::MAX_LANES;

pub(crate) const LINES: usize = 16;

const SHORTEST_LINE_SECONDS: f64 = 0.011;
const LONGEST_LINE_SECONDS: f64 = 0.053;
const DIFFUSION_SECONDS: f64 = 0.013;
/// Where `damping` sets the decay time.
const HIGH_HZ: f64 = 8_000.0;
const MID_HZ: f64 = 1_000.0;
const MOST_EXTRA_MID_LOSS: f64 = 0.1;
/// Levels are those of a response with unit energy at this rate, whatever the real one.
const REFERENCE_RATE: f64 = 48_000.0;

/// What a [`SyntheticReverb`](super::SyntheticReverb) sounds like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SyntheticSettings {
    /// RT60: seconds for the lows and mids to fall by 60 dB, from 0.05 to 100.
    pub decay: f32,
    /// From 0, where all frequencies decay alike, to 1, where 8 kHz dies up to five times as fast.
    pub damping: f32,
    /// Seconds before the first echo, up to 10.
    pub predelay: f32,
    /// Reverbs with different variants are uncorrelated.
    pub variant: u32,
}

impl Default for SyntheticSettings {
    fn default() -> Self {
        Self { decay: 1.5, damping: 0.3, predelay: 0.0, variant: 0 }
    }
}

impl SyntheticSettings {
    /// Checks the settings without building a reverb.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        Error::check_range("decay", self.decay, 0.05..=100.0)?;
        Error::check_range("damping", self.damping, 0.0..=1.0)?;
        Error::check_range("predelay", self.predelay, 0.0..=10.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    /// Taps off the input that, mixed, give each line a burst of echoes.
    pub taps: [usize; LINES],
    pub tap_gains: [f32; LINES],
    pub delays: [usize; LINES],
    /// Each line's loss is `y = feed * x + pole * y`. The feed includes the mixing matrix's gain.
    pub feeds: [f32; LINES],
    pub poles: [f32; LINES],
}

impl Tuning {
    pub fn new(settings: SyntheticSettings, rate: u32) -> Self {
        let mut tuning = Self::unscaled(settings, f64::from(rate));
        let scale = Self::unscaled(settings, REFERENCE_RATE).energy().sqrt().recip() as f32;
        tuning.tap_gains.iter_mut().for_each(|gain| *gain *= scale);
        tuning
    }

    fn unscaled(settings: SyntheticSettings, rate: f64) -> Self {
        // Damped highs steepen the fall of the whole, so the lows ring a little longer to make up.
        let stretch = 1.0 + 0.06 * (f64::from(settings.damping) / 0.3).min(1.0);
        let decay = stretch * f64::from(settings.decay);
        let mut seed = settings.variant.wrapping_mul(0x9e37_79b9) ^ 0x2545_f491;
        let mut random = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            f64::from(seed >> 8) / f64::from(1 << 24)
        };
        // A short decay is a small room. Long lines would make it fall in steps.
        let size = (decay / 0.8).min(1.0).powf(0.75);
        let high_hz = HIGH_HZ.min(0.4 * rate);
        let extra_high_loss =
            4.0 * f64::from(settings.damping).powi(2) * (high_hz / HIGH_HZ).powi(2);

        let mut tuning = Self {
            taps: [0; LINES],
            tap_gains: [0.0; LINES],
            delays: [0; LINES],
            feeds: [0.0; LINES],
            poles: [0.0; LINES],
        };
        for line in 0..LINES {
            let mut place = || (line as f64 + 0.1 + 0.8 * random()) / LINES as f64;
            let seconds = SHORTEST_LINE_SECONDS
                * (LONGEST_LINE_SECONDS / SHORTEST_LINE_SECONDS).powf(place());
            let delay = ((size * seconds * rate) as usize).max(MAX_LANES + line);
            let tap = f64::from(settings.predelay) + size * DIFFUSION_SECONDS * place();
            let gain = 10f64.powf(-3.0 * delay as f64 / (rate * decay));
            // One pole steep enough for a long line's highs would eat into its mids.
            let steepest = pole_for(gain.powf(MOST_EXTRA_MID_LOSS), MID_HZ.min(high_hz) / rate);
            let pole = pole_for(gain.powf(extra_high_loss), high_hz / rate).min(steepest);
            let sign = |random: f64| if random < 0.5 { -1.0 } else { 1.0 };
            tuning.delays[line] = delay;
            tuning.taps[line] = (tap * rate).round() as usize;
            tuning.tap_gains[line] = sign(random()) as f32;
            tuning.poles[line] = pole as f32;
            tuning.feeds[line] =
                (sign(random()) * gain * (1.0 - pole) / (LINES as f64).sqrt()) as f32;
        }
        tuning
    }

    /// The energy of one output for unit tap gains. Each trip through the lines keeps the mean of
    /// their power gains, and an output hears every trip.
    fn energy(&self) -> f64 {
        const POINTS: usize = 96;
        let at = |point: usize| {
            let frequency = (point as f64 + 0.5) / POINTS as f64 / 2.0;
            let kept = self.feeds.iter().zip(&self.poles).map(|(&feed, &pole)| {
                let (feed, pole) = (f64::from(feed), f64::from(pole));
                let bend = 2.0 * (1.0 - (TAU * frequency).cos());
                feed * feed / ((1.0 - pole).powi(2) + pole * bend)
            });
            let kept: f64 = kept.sum();
            LINES as f64 * kept / (1.0 - kept)
        };
        (0..POINTS).map(at).sum::<f64>() / POINTS as f64
    }
}

/// The pole of the one-pole low-pass that has `gain` at `frequency`, a share of the rate.
fn pole_for(gain: f64, frequency: f64) -> f64 {
    let ratio = (gain.powi(-2) - 1.0) / (2.0 * (1.0 - (TAU * frequency).cos()));
    2.0 * ratio / (1.0 + 2.0 * ratio + (1.0 + 4.0 * ratio).sqrt())
}
