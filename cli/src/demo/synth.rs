//! The few building blocks that the demo's sounds are made of. Times are in seconds.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use roomtone::Simd;
use roomtone::kernels::{LowPass, Planar, Ramp};

pub const RATE: u32 = 48_000;
/// Every CPU has this back end, so the sounds do not depend on which others it has.
static SIMD: LazyLock<Simd> = LazyLock::new(|| "scalar".parse().expect("it is always available"));

/// One channel of sound.
pub struct Wave(Vec<f32>);

fn frames(seconds: f32) -> usize {
    (seconds * RATE as f32).round() as usize
}

/// A sine at time `t`. The phase of a long, high note needs more digits than an `f32` has.
pub fn sine(hz: f32, t: f32) -> f32 {
    (TAU * f64::from(hz) * f64::from(t)).sin() as f32
}

/// Rises over `attack`, and falls by 60 dB over `decay`, where it ends without a step.
pub fn strike(attack: f32, decay: f32) -> impl Fn(f32) -> f32 {
    move |t| (t / attack).min(1.0) * ((-6.91 * t / decay).exp() - 1e-3).max(0.0)
}

impl Wave {
    pub fn silence(seconds: f32) -> Self {
        Self(vec![0.0; frames(seconds)])
    }

    pub fn of(seconds: f32, at: impl Fn(f32) -> f32) -> Self {
        Self((0..frames(seconds)).map(|frame| at(frame as f32 / RATE as f32)).collect())
    }

    /// A band of noise with an RMS of 1, which loops without a seam.
    pub fn noise(rng: &mut Rng, seconds: f32, hz: Range<f32>) -> Self {
        let white: Vec<_> = (0..frames(seconds)).map(|_| rng.f32() - 0.5).collect();
        let mut filters = [hz.end, hz.start].map(|hz| LowPass::new(hz / RATE as f32));
        let mut below = Planar::new(2, white.len());
        // The second time round, the filters start in the state that they end in.
        for _ in 0..2 {
            below.iter_mut().for_each(|channel| channel.copy_from_slice(&white));
            SIMD.low_pass(&mut filters, &mut below);
        }
        let mut band = below[0].to_vec();
        SIMD.mix(&below[1], Ramp::constant(-1.0), &mut band);
        let rms = SIMD.meter(&band).rms;
        Self(band).shaped(|_| 1.0 / rms)
    }

    /// Noise that is struck and dies away.
    pub fn burst(rng: &mut Rng, hz: Range<f32>, attack: f32, decay: f32) -> Self {
        Self::noise(rng, decay, hz).shaped(strike(attack, decay))
    }

    /// A struck object. Each mode is its frequency and decay, as multiples of these, and its level.
    pub fn ring(hz: f32, decay: f32, modes: &[[f32; 3]]) -> Self {
        modes.iter().fold(Self::silence(decay), |wave, &[ratio, length, level]| {
            let mode = Self::of(decay * length, |t| sine(hz * ratio, t));
            wave.with(0.0, level, &mode.shaped(strike(0.002, decay * length)))
        })
    }

    pub fn shaped(mut self, gain: impl Fn(f32) -> f32) -> Self {
        for (frame, sample) in self.0.iter_mut().enumerate() {
            *sample *= gain(frame as f32 / RATE as f32);
        }
        self
    }

    /// Mixes `other` in from `start`, growing to hold it.
    pub fn with(mut self, start: f32, gain: f32, other: &Self) -> Self {
        let span = frames(start)..frames(start) + other.0.len();
        self.0.resize(self.0.len().max(span.end), 0.0);
        SIMD.mix(&other.0, Ramp::constant(gain), &mut self.0[span]);
        self
    }

    /// The samples, scaled to peak at -1 dB.
    pub fn finish(self) -> Vec<f32> {
        let peak = SIMD.meter(&self.0).peak;
        self.shaped(|_| 0.89 / peak).0
    }
}
