//! What is fixed when an engine is made.

use std::sync::Arc;

use roomtone_kernels::Panner;

use crate::error::check_count;
use crate::limits::{MAX_BLOCK, MAX_BUSES, MAX_REVERBS, MAX_VOICES};
use crate::{Hrtf, Result, Scheduler, Simd, Speakers, Tier};

/// Gains and pitches take a new target no more often than this, or their ramps would click.
const MIN_PERIOD_SECONDS: f64 = 0.005;

/// One bit each in a `u32`.
pub(crate) const MAX_BATCHES: usize = 32;
const MIN_BATCH_SIZE: usize = 32;

/// The settings of an [`Engine`](crate::Engine).
///
/// ```
/// use roomtone::{Config, Speakers, Tier};
///
/// let config = Config::default().rate(44_100).speakers(Speakers::Surround51).tier(Tier::Best);
/// assert_eq!(config.block, 512);
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// Frames a second, from 8,000 to 384,000. Default 48,000.
    pub rate: u32,
    /// Frames rendered at a time, from 16 up. Commands take effect between blocks. Default 512.
    pub block: usize,
    /// The output layout. Default stereo.
    pub speakers: Speakers,
    /// Renders binaurally, for headphones. The layout must be stereo.
    pub hrtf: Option<Hrtf>,
    /// The tier to start in. Default [`Tier::detect`].
    pub tier: Tier,
    /// The SIMD back end. Default the widest.
    pub simd: Simd,
    /// Lends threads to the engine. With none, everything runs on the thread that calls.
    pub scheduler: Option<Arc<dyn Scheduler>>,
    /// The most voices rendered at once; the rest go virtual. Default 256.
    pub max_voices: usize,
    /// The most rooms and zones whose reverb runs at once. Default 16.
    pub max_reverbs: usize,
    /// The most buses, apart from the master. Default 128.
    pub max_buses: usize,
    /// Whether a limiter holds the output's peaks under 1. Default true.
    pub limiter: bool,
    /// Seeds the random variation of sounds. Default 0.
    pub seed: u64,
    /// For rendering to a file: `update` decodes streams itself and waits for propagation, so that
    /// the output does not depend on timing. Default false.
    pub offline: bool,
    /// Records when each job runs, for [`Engine::job_spans`](crate::Engine::job_spans). Default false.
    pub trace_jobs: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            rate: 48_000,
            block: 512,
            speakers: Speakers::Stereo,
            hrtf: None,
            tier: Tier::detect(),
            simd: Simd::default(),
            scheduler: None,
            max_voices: 256,
            max_reverbs: 16,
            max_buses: 128,
            limiter: true,
            seed: 0,
            offline: false,
            trace_jobs: false,
        }
    }
}

setters!(Config {
    rate: u32,
    block: usize,
    speakers: Speakers,
    hrtf: Hrtf => Some,
    tier: Tier,
    simd: Simd,
    max_voices: usize,
    max_reverbs: usize,
    max_buses: usize,
    limiter: bool,
    seed: u64,
    offline: bool,
    trace_jobs: bool,
});

impl Config {
    /// Sets [`scheduler`](#structfield.scheduler).
    #[must_use]
    pub fn scheduler(mut self, scheduler: impl Scheduler + 'static) -> Self {
        self.scheduler = Some(Arc::new(scheduler));
        self
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_count("sample rate", self.rate as usize, 8_000..=384_000)?;
        check_count("block size", self.block, 16..=MAX_BLOCK)?;
        check_count("the voice cap", self.max_voices, 1..=MAX_VOICES)?;
        check_count("the reverb budget", self.max_reverbs, 1..=MAX_REVERBS)?;
        check_count("the number of buses", self.max_buses, 0..=MAX_BUSES)?;
        if self.hrtf.is_some() && self.speakers != Speakers::Stereo {
            let message = format!("headphones need stereo output, not {}", self.speakers);
            return Err(crate::Error::invalid(message));
        }
        Ok(())
    }

    pub(crate) fn panner(&self) -> Panner {
        if self.hrtf.is_some() { Panner::virtual_speakers() } else { Panner::new(self.speakers) }
    }

    pub(crate) fn format(&self) -> Format {
        Format {
            rate: self.rate,
            block: self.block,
            channels: self.panner().channels(),
            simd: self.simd,
        }
    }

    /// A voice that is displaced keeps its slot while it fades out.
    pub(crate) fn voice_slots(&self) -> usize {
        2 * self.max_voices + 32
    }

    /// Voice slots in each of the renderer's batches.
    pub(crate) fn batch_size(&self) -> usize {
        self.voice_slots().div_ceil(MAX_BATCHES).max(MIN_BATCH_SIZE)
    }

    pub(crate) fn lanes(&self) -> usize {
        self.scheduler.as_ref().map_or(1, |scheduler| scheduler.threads().clamp(1, 32))
    }

    /// Reverbs that were replaced keep their nodes while their tails ring.
    pub(crate) fn node_slots(&self) -> usize {
        32 + 6 * self.max_buses + 24 * self.max_reverbs
    }
}

/// The shape of the audio on a bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Format {
    /// Frames a second.
    pub rate: u32,
    /// Frames in every block.
    pub block: usize,
    /// Those of the speakers, or 16 virtual speakers on headphones.
    pub channels: usize,
    /// The engine's SIMD back end.
    pub simd: Simd,
}

impl Format {
    pub(crate) fn frames(self, seconds: impl Into<f64>) -> u64 {
        (seconds.into() * f64::from(self.rate)).round() as u64
    }

    /// Blocks from one new target for the gains to the next.
    pub(crate) fn period_blocks(self) -> usize {
        (self.frames(MIN_PERIOD_SECONDS) as usize).div_ceil(self.block)
    }

    /// Frames after which a change has been taken up and has finished gliding.
    pub(crate) fn settling_frames(self) -> u64 {
        (4 * self.period_blocks() * self.block) as u64
    }
}
