//! A reverb, prepared for one engine and tier.

use roomtone_kernels::{
    Convolver, Decorrelator, ImpulseResponse, ResponseOptions, SyntheticReverb, SyntheticSettings,
};

use super::unit::{Kernel, Unit};
use super::{Response, Reverb, ReverbSource, condition, link};
use crate::assets::convert_response;
use crate::{Format, Result, Tier};

/// Enough of a reverb to show its peaks, and how alike its channels are.
const SAMPLED_SECONDS: f32 = 1.0;
const CHECKED: &str = "the preset was built with the same settings";

/// Every two of a room's four channels.
pub(crate) const PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

#[derive(Debug)]
pub(crate) struct Preset {
    format: Format,
    sound: Sound,
    /// For what enters from another room. `Base` has no chains, and so none.
    equaliser: Option<ImpulseResponse>,
    /// How many channels a room has when it is heard from outside: 1 or 2.
    pub sides: usize,
    /// For each of [`PAIRS`].
    pub correlations: [f32; PAIRS.len()],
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
    /// Synthetic reverbs that differ in `seed` are uncorrelated. A measured one reads its response,
    /// unless that has been `read` already.
    pub fn new(
        reverb: &Reverb,
        read: Option<Response>,
        format: Format,
        tier: Tier,
        seed: u32,
    ) -> Result<Self> {
        reverb.check_settings()?;
        let stereo = tier == Tier::Best && format.channels > 1;
        let mut preset = Self {
            format,
            sound: Sound::Measured(Vec::new()),
            equaliser: None,
            sides: 1 + usize::from(stereo),
            correlations: [0.0; PAIRS.len()],
            volume: reverb.volume,
            // For a decorrelator, and the equaliser of a link that leads here.
            tail_frames: format.frames(0.3),
        };
        match reverb.source {
            ReverbSource::Synthetic { decay } => {
                let variant = seed.wrapping_mul(4);
                preset.synthesise(
                    SyntheticSettings { variant, ..reverb.synthetic_settings(decay) },
                    tier,
                )?;
            }
            _ => {
                let response = read.map_or_else(|| condition::read(reverb), Ok)?;
                preset.convolve(response.finished(reverb, stereo), reverb.predelay, tier)?;
            }
        }
        Ok(preset)
    }

    fn synthesise(&mut self, settings: SyntheticSettings, tier: Tier) -> Result<()> {
        let Format { simd, rate, .. } = self.format;
        let mut network =
            SyntheticReverb::new(simd, rate, SyntheticSettings { predelay: 0.0, ..settings })?;
        self.tail_frames += network.tail_frames() as u64 + self.format.frames(settings.predelay);
        self.sound = Sound::Synthetic(settings);
        if tier == Tier::Base {
            return Ok(());
        }
        let mut impulse =
            vec![0.0; self.format.frames(settings.decay.min(SAMPLED_SECONDS)) as usize];
        let mut response = [impulse.clone()];
        impulse[0] = 1.0;
        network.process(&impulse, &mut response);
        // A mode rings up in proportion to its decay, of which the sample holds only part.
        self.equalise(&response, 1.0 / (1.0 - 1e-3f32.powf(SAMPLED_SECONDS / settings.decay)))
    }

    fn convolve(&mut self, measured: Response, predelay: f32, tier: Tier) -> Result<()> {
        let convert = |taps| convert_response(taps, measured.rate, self.format.rate);
        let mut sides: Vec<_> = measured.channels.into_iter().map(convert).collect();
        self.sides = sides.len();
        if tier != Tier::Base {
            self.equalise(&sides, 1.0)?;
            let sampled = sides[0].len().min(self.format.frames(SAMPLED_SECONDS) as usize);
            let channels: [Vec<f32>; 4] = std::array::from_fn(|channel| {
                let mut taps = sides[channel % self.sides][..sampled].to_vec();
                self.decorrelator(channel).iter_mut().for_each(|filter| filter.process(&mut taps));
                taps
            });
            self.correlations = PAIRS.map(condition::correlations(&channels));
        }
        let plan = |taps: &mut Vec<f32>| {
            taps.splice(..0, std::iter::repeat_n(0.0, self.format.frames(predelay) as usize));
            self.plan(taps, Some(tier.threshold_db()))
        };
        let responses = sides.iter_mut().map(plan).collect::<Result<Vec<_>>>()?;
        self.tail_frames += responses.iter().map(ImpulseResponse::frames).max().unwrap_or(0) as u64;
        self.sound = Sound::Measured(responses);
        Ok(())
    }

    fn equalise(&mut self, responses: &[Vec<f32>], gain: f32) -> Result<()> {
        let taps = link::equaliser(responses, gain * self.volume, self.format.rate);
        self.equaliser = Some(self.plan(&taps, None)?);
        Ok(())
    }

    fn plan(&self, taps: &[f32], threshold_db: Option<f32>) -> Result<ImpulseResponse> {
        let Format { block, simd, .. } = self.format;
        Ok(ImpulseResponse::with_options(&[taps], ResponseOptions { block, threshold_db, simd })?)
    }

    /// For a channel that repeats another's response.
    fn decorrelator(&self, channel: usize) -> Option<Decorrelator> {
        let Format { simd, rate, .. } = self.format;
        (channel >= self.sides).then(|| Decorrelator::new(simd, rate, channel).expect(CHECKED))
    }

    /// Channel 0 to 3 of the reverb. Even channels are the left, and no two are alike.
    pub fn unit(&self, channel: usize) -> Unit {
        let Format { simd, rate, .. } = self.format;
        match &self.sound {
            Sound::Measured(responses) => {
                let decorrelator = self.decorrelator(channel);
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
