//! A reverb, prepared for one engine and tier.

use roomtone_kernels::{
    Convolver, Decorrelator, ImpulseResponse, ResponseOptions, SyntheticReverb, SyntheticSettings,
};

use super::unit::{Kernel, Unit};
use super::{Reverb, ReverbSource, condition, link};
use crate::assets::convert_response;
use crate::{Format, Result, Tier};

/// Enough of a synthetic reverb to show its peaks.
const SAMPLED_SECONDS: f32 = 1.0;

#[derive(Debug)]
pub(crate) struct Preset {
    format: Format,
    sound: Sound,
    /// For what enters from another room. No tier but `Base` does without.
    equaliser: Option<ImpulseResponse>,
    /// How many channels a room has when it is heard from outside: 1 or 2.
    pub sides: usize,
    /// Between those two.
    pub correlation: f32,
    pub volume: f32,
    pub tail_frames: u64,
}

#[derive(Debug)]
enum Sound {
    /// One response for each side.
    Measured(Vec<ImpulseResponse>),
    Synthetic(SyntheticSettings),
}

impl Preset {
    /// Synthetic reverbs that differ in `seed` are uncorrelated.
    pub fn new(reverb: &Reverb, format: Format, tier: Tier, seed: u32) -> Result<Self> {
        reverb.check_settings()?;
        let stereo = tier == Tier::Best && format.channels > 1;
        let options = ResponseOptions { simd: format.simd, ..ResponseOptions::new(format.block) };
        let equaliser = |responses: &[Vec<f32>], gain: f32| {
            ImpulseResponse::with_options(
                &[link::equaliser(responses, gain * reverb.volume, format.rate)],
                options,
            )
        };
        let chains = tier != Tier::Base;
        let (sound, equaliser, sides, correlation, tail) = if let ReverbSource::Synthetic {
            decay,
        } = reverb.source
        {
            let settings = SyntheticSettings {
                variant: seed.wrapping_mul(4),
                ..reverb.synthetic_settings(decay)
            };
            let mut network = SyntheticReverb::new(
                format.simd,
                format.rate,
                SyntheticSettings { predelay: 0.0, ..settings },
            )?;
            let sample = || {
                let mut impulse = vec![0.0; format.frames(decay.min(SAMPLED_SECONDS)) as usize];
                let mut response = [impulse.clone()];
                impulse[0] = 1.0;
                network.process(&impulse, &mut response);
                // A mode rings up in proportion to its decay, of which the sample holds only part.
                equaliser(&response, 1.0 / (1.0 - 1e-3f32.powf(SAMPLED_SECONDS / decay)))
            };
            let equaliser = chains.then(sample).transpose()?;
            let tail = network.tail_frames() as u64 + format.frames(reverb.predelay);
            (Sound::Synthetic(settings), equaliser, 1 + usize::from(stereo), 0.0, tail)
        } else {
            let measured = condition::load(reverb, stereo)?;
            let mut taps: Vec<_> = measured
                .channels
                .iter()
                .map(|taps| convert_response(taps, measured.rate, format.rate))
                .collect();
            let equaliser = chains.then(|| equaliser(&taps, 1.0)).transpose()?;
            let options = ResponseOptions { threshold_db: Some(tier.threshold_db()), ..options };
            let plan = |taps: &mut Vec<f32>| {
                taps.splice(..0, std::iter::repeat_n(0.0, format.frames(reverb.predelay) as usize));
                ImpulseResponse::with_options(&[taps], options)
            };
            let responses = taps.iter_mut().map(plan).collect::<Result<Vec<_>, _>>()?;
            let tail = responses.iter().map(ImpulseResponse::frames).max().unwrap_or(0);
            (Sound::Measured(responses), equaliser, taps.len(), measured.correlation, tail as u64)
        };
        // The rest is for a decorrelator, and the equaliser of a link that leads here.
        let tail_frames = tail + format.frames(0.3);
        Ok(Self {
            format,
            sound,
            equaliser,
            sides,
            correlation,
            volume: reverb.volume,
            tail_frames,
        })
    }

    /// Channel 0 to 3 of the reverb. Even channels are the left, and no two are alike.
    pub fn unit(&self, channel: usize) -> Unit {
        let Format { simd, rate, .. } = self.format;
        const CHECKED: &str = "the preset was built with the same settings";
        match &self.sound {
            Sound::Measured(responses) => {
                let decorrelator = (channel >= responses.len())
                    .then(|| Decorrelator::new(simd, rate, channel).expect(CHECKED));
                let convolver = Convolver::new(&responses[channel % responses.len()]);
                Unit { kernel: Kernel::Convolver(convolver), decorrelator, is_link: false }
            }
            Sound::Synthetic(settings) => {
                let settings =
                    SyntheticSettings { variant: settings.variant + channel as u32, ..*settings };
                let network = SyntheticReverb::new(simd, rate, settings).expect(CHECKED);
                Unit {
                    kernel: Kernel::Network(Box::new(network)),
                    decorrelator: None,
                    is_link: false,
                }
            }
        }
    }

    /// What another room's reverb passes through on its way into this one.
    pub fn link(&self) -> Option<Unit> {
        let kernel = Kernel::Convolver(Convolver::new(self.equaliser.as_ref()?));
        Some(Unit { kernel, decorrelator: None, is_link: true })
    }

    /// The memory that its spectra take.
    pub fn bytes(&self) -> usize {
        let responses =
            if let Sound::Measured(responses) = &self.sound { &responses[..] } else { &[] };
        responses.iter().chain(&self.equaliser).map(ImpulseResponse::bytes).sum()
    }
}
