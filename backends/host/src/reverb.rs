//! A reverb with two inputs and two outputs, outside any engine.

use roomtone::kernels::{
    Convolver, Error, Glide, ImpulseResponse, Planar, ResponseOptions, Routing, SyntheticReverb,
    SyntheticSettings,
};
use roomtone::limits::MAX_GAIN;
use roomtone::{Clip, Result, Reverb, ReverbSource, Simd};

/// Levels take a new target this many times a second.
const PERIODS_A_SECOND: u32 = 200;

/// A [`Reverb`] that has been read and checked, and can be run at any rate. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Preset {
    sound: Sound,
    volume: f32,
    threshold_db: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
enum Sound {
    Synthetic(SyntheticSettings),
    Measured { response: Clip, predelay: f32 },
}

impl Preset {
    /// Conditions a measured response as the engine does, and keeps all of its tail.
    ///
    /// # Errors
    /// If a setting is out of range, or the response cannot be read or used.
    pub fn new(reverb: &Reverb) -> Result<Self> {
        let Reverb { volume, predelay, damping, .. } = *reverb;
        Error::check_range("volume", volume, 0.0..=MAX_GAIN)?;
        let mut settings = SyntheticSettings { predelay, damping, ..Default::default() };
        let sound = if let ReverbSource::Synthetic { decay } = reverb.source {
            settings.decay = decay;
            Sound::Synthetic(settings)
        } else {
            Sound::Measured { response: reverb.response()?, predelay }
        };
        settings.validate()?;
        Ok(Self { sound, volume, threshold_db: None })
    }

    /// Saves time by cutting each band of a measured response short, so long as the energy lost
    /// stays this far from the whole. [`Tier::threshold_db`](roomtone::Tier::threshold_db) gives
    /// the engine's values.
    ///
    /// # Errors
    /// If `decibels` is not from -400 to 0.
    pub fn with_threshold(self, decibels: f32) -> Result<Self> {
        Error::check_range("threshold", decibels, -400.0..=0.0)?;
        Ok(Self { threshold_db: Some(decibels), ..self })
    }

    fn kernel(&self, rate: u32, block: usize) -> Result<Kernel> {
        match &self.sound {
            Sound::Synthetic(settings) => {
                let side = |variant| {
                    SyntheticReverb::new(
                        Simd::default(),
                        rate,
                        SyntheticSettings { variant, ..*settings },
                    )
                };
                Ok(Kernel::Networks(Box::new([side(0)?, side(1)?])))
            }
            Sound::Measured { response, predelay } => {
                let mut channels = response.to_response(rate)?;
                let silence = (f64::from(*predelay) * f64::from(rate)).round() as usize;
                for taps in &mut channels {
                    taps.splice(..0, std::iter::repeat_n(0.0, silence));
                }
                let options = ResponseOptions {
                    threshold_db: self.threshold_db,
                    ..ResponseOptions::new(block)
                };
                let routing =
                    if channels.len() == 1 { Routing::Shared(2) } else { Routing::Parallel };
                let response = ImpulseResponse::with_options(&channels, options)?;
                Ok(Kernel::Convolver(Box::new(Convolver::with_routing(&response, routing)?)))
            }
        }
    }
}

enum Kernel {
    Convolver(Box<Convolver>),
    Networks(Box<[SyntheticReverb; 2]>),
}

/// The linear gains of an effect's input and of its reverb.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    /// Of the input.
    pub dry: f32,
    /// Of the reverb.
    pub wet: f32,
}

/// A reverb for each side, mixed with the input. It adds no delay.
///
/// ```
/// use roomtone::Reverb;
/// use roomtone_host::{Levels, Preset, StereoReverb};
///
/// let hall = Preset::new(&Reverb::synthetic(2.0))?;
/// let mut reverb = StereoReverb::new(&hall, 48_000, 128, Levels { dry: 0.5, wet: 0.2 })?;
/// let (mut left, mut right) = ([0.0; 128], [0.0; 128]);
/// reverb.process([&[1.0; 128], &[0.0; 128]], [&mut left, &mut right]);
/// assert_eq!((left[0], right[0]), (0.5, 0.0));
/// # Ok::<(), roomtone::Error>(())
/// ```
pub struct StereoReverb {
    kernel: Kernel,
    simd: Simd,
    volume: f32,
    /// Dry, then wet.
    targets: [f32; 2],
    gains: [Glide; 2],
    period: usize,
    /// Frames of the period that have passed.
    phase: usize,
    /// One period of one side of the input, made finite.
    dry: Planar,
}

impl StereoReverb {
    /// A reverb at rest. Calls of any length work, and those of `block` frames cost least.
    ///
    /// # Errors
    /// If the rate or the block size is out of range.
    pub fn new(preset: &Preset, rate: u32, block: usize, levels: Levels) -> Result<Self> {
        let (kernel, period) = (preset.kernel(rate, block)?, (rate / PERIODS_A_SECOND) as usize);
        let mut reverb = Self {
            kernel,
            simd: Simd::default(),
            volume: preset.volume,
            targets: [0.0; 2],
            gains: Default::default(),
            period,
            phase: 0,
            dry: Planar::new(1, period),
        };
        reverb.set_levels(levels);
        reverb.settle();
        Ok(reverb)
    }

    /// Glides to new levels in 10 to 15 ms. A level that is not finite is ignored.
    pub fn set_levels(&mut self, levels: Levels) {
        for (target, level) in self.targets.iter_mut().zip([levels.dry, levels.wet * self.volume]) {
            if level.is_finite() {
                *target = level;
            }
        }
    }

    /// Overwrites `outputs`. It does not allocate. Input that is not finite counts as silence.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn process(&mut self, inputs: [&[f32]; 2], mut outputs: [&mut [f32]; 2]) {
        match &mut self.kernel {
            Kernel::Convolver(convolver) => convolver.process_channels(&inputs, &mut outputs),
            Kernel::Networks(networks) => {
                for ((network, input), output) in networks.iter_mut().zip(inputs).zip(&mut outputs)
                {
                    network.process(input, &mut [output]);
                }
            }
        }
        let mut done = 0;
        while done < inputs[0].len() {
            if self.phase == 0 {
                self.gains.iter_mut().zip(self.targets).for_each(|(gain, to)| gain.retarget(to));
            }
            let len = (self.period - self.phase).min(inputs[0].len() - done);
            let [from, to] =
                [self.phase, self.phase + len].map(|at| at as f32 / self.period as f32);
            let [dry_gain, wet_gain] = self.gains.map(|gain| gain.ramp().part(from, to));
            for (input, output) in inputs.iter().zip(&mut outputs) {
                let output = &mut output[done..][..len];
                self.simd.scale(output, wet_gain);
                if !self.gains[0].is_silent() {
                    let dry = &mut self.dry[0][..len];
                    dry.copy_from_slice(&input[done..][..len]);
                    self.simd.sanitize(dry);
                    self.simd.mix(dry, dry_gain, output);
                }
            }
            self.phase = (self.phase + len) % self.period;
            done += len;
        }
    }

    /// Frames of output still to come if the input stays silent.
    pub fn remaining_tail(&self) -> usize {
        match &self.kernel {
            Kernel::Convolver(convolver) => convolver.remaining_tail(),
            Kernel::Networks(sides) => sides[0].remaining_tail().max(sides[1].remaining_tail()),
        }
    }

    /// Forgets all input, and jumps to the latest levels.
    pub fn reset(&mut self) {
        match &mut self.kernel {
            Kernel::Convolver(convolver) => convolver.reset(),
            Kernel::Networks(networks) => networks.iter_mut().for_each(SyntheticReverb::reset),
        }
        self.settle();
    }

    /// Jumps to the latest levels. Call it for blocks that the host skips as silent.
    pub fn settle(&mut self) {
        self.gains = self.targets.map(Glide::new);
    }
}
