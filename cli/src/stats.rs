//! What a render cost.

use std::time::Duration;

use roomtone::Engine;
use serde::Serialize;

/// Block times are counted in bins this far apart, so that memory does not grow with the render.
const BINS_PER_OCTAVE: f64 = 128.0;

/// The contents of `--stats`. Times are the wall time of one block.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stats {
    pub tier: &'static str,
    pub simd: &'static str,
    pub threads: usize,
    pub rate: u32,
    pub block: usize,
    pub blocks: u64,
    pub mean_us: f64,
    pub p99_us: f64,
    pub max_us: f64,
    pub update_mean_us: f64,
    pub peak_voices: usize,
    pub peak_virtual_voices: usize,
    pub peak_reverbs: usize,
    pub final_reverbs: usize,
    pub peak_shake: f32,
}

pub struct Tally {
    stats: Stats,
    bins: Vec<u64>,
}

impl Tally {
    pub fn new(engine: &Engine, threads: usize) -> Self {
        let config = engine.config();
        let (tier, simd) = (engine.tier().name(), config.simd.name());
        let stats = Stats {
            tier,
            simd,
            threads,
            rate: config.rate,
            block: config.block,
            ..Stats::default()
        };
        Self { stats, bins: vec![0; 40 * BINS_PER_OCTAVE as usize] }
    }

    pub fn add(&mut self, engine: &Engine, update: Duration, render: Duration) {
        let (stats, counters, micros) =
            (&mut self.stats, engine.stats(), render.as_secs_f64() * 1e6);
        stats.blocks += 1;
        stats.mean_us += (micros - stats.mean_us) / stats.blocks as f64;
        stats.update_mean_us +=
            (update.as_secs_f64() * 1e6 - stats.update_mean_us) / stats.blocks as f64;
        stats.max_us = stats.max_us.max(micros);
        stats.peak_voices = stats.peak_voices.max(counters.voices);
        stats.peak_virtual_voices = stats.peak_virtual_voices.max(counters.virtual_voices);
        stats.peak_reverbs = stats.peak_reverbs.max(counters.reverbs);
        stats.final_reverbs = counters.reverbs;
        stats.peak_shake = stats.peak_shake.max(engine.shake());
        let bin = ((micros * 1e3).log2() * BINS_PER_OCTAVE).ceil() as usize;
        let last = self.bins.len() - 1;
        self.bins[bin.min(last)] += 1;
    }

    pub fn finish(self) -> Stats {
        let mut seen = 0;
        let bin = self.bins.iter().position(|count| {
            seen += count;
            100 * seen >= 99 * self.stats.blocks
        });
        let p99_us = (bin.unwrap_or(0) as f64 / BINS_PER_OCTAVE).exp2() / 1e3;
        Stats { p99_us: p99_us.min(self.stats.max_us), ..self.stats }
    }
}

impl std::fmt::Display for Stats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let block_us = 1e6 * self.block as f64 / f64::from(self.rate);
        writeln!(
            f,
            "tier {}, {}, {} thread(s), up to {} voices and {} reverbs",
            self.tier, self.simd, self.threads, self.peak_voices, self.peak_reverbs
        )?;
        write!(
            f,
            "a block took {:.0} us ({:.2}% of real time), and {:.0} us at the 99th percentile",
            self.mean_us,
            100.0 * self.mean_us / block_us,
            self.p99_us
        )
    }
}
