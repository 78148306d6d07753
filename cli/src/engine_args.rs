//! The options of every command that runs an engine.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use roomtone::limits::MAX_BLOCK;
use roomtone::{Config, Hrtf, Simd, Speakers, Tier};

pub fn count(range: std::ops::RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(*range.start() as u64..=*range.end() as u64)
}

#[derive(clap::Args, Clone)]
pub struct EngineArgs {
    /// auto, base, better or best [default: best to a file, auto to a device]
    #[arg(long)]
    pub tier: Option<Tier>,
    /// mono, stereo, quad, 5.1, 7.1 or 7.1.4 [default: stereo, or the device's]
    #[arg(long)]
    pub speakers: Option<Speakers>,
    /// Render for headphones, through this HRTF
    #[arg(long, value_name = "FILE.sofa")]
    pub hrtf: Option<PathBuf>,
    /// Frames a second [default: 48000, or the device's]
    #[arg(long, value_parser = clap::value_parser!(u32).range(8_000..=384_000))]
    pub rate: Option<u32>,
    /// Frames rendered at a time
    #[arg(long, default_value_t = 512, value_parser = count(16..=MAX_BLOCK))]
    pub block: usize,
    /// Threads to render on; the sound is the same for any number [default: the usable cores]
    #[arg(long, value_parser = count(1..=256))]
    pub threads: Option<usize>,
    /// SIMD back end; `roomtone info` lists this CPU's
    #[arg(long, default_value = "auto")]
    pub simd: Simd,
    /// Leave the master limiter out, so that peaks may pass 1
    #[arg(long)]
    pub no_limiter: bool,
}

impl EngineArgs {
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(roomtone::usable_cores)
    }

    /// `defaults`, with whatever the options say instead.
    pub fn config(&self, defaults: Config) -> Result<Config> {
        let mut config = defaults.block(self.block).simd(self.simd);
        config.tier = self.tier.unwrap_or(config.tier);
        config.speakers = self.speakers.unwrap_or(config.speakers);
        config.rate = self.rate.unwrap_or(config.rate);
        config.limiter &= !self.no_limiter;
        config.hrtf = self.hrtf.as_ref().map(Hrtf::load).transpose()?;
        Ok(match self.threads() {
            1 => config,
            threads => config.scheduler(
                roomtone_rayon::with_threads(threads).context("cannot start the threads")?,
            ),
        })
    }
}
