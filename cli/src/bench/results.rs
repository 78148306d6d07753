//! The file that `roomtone bench` writes and `roomtone compare` reads.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use roomtone_workloads::timing::{Summary, Timing, micros};
use roomtone_workloads::{Case, Setup, build};
use serde::{Deserialize, Serialize};

use crate::machine::Machine;

/// Goes up when a key is removed or changes its meaning. Readers ignore keys that they do not know.
const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;
const NOT_RESULTS: &str = "it is not a file from `roomtone bench --json`";

#[derive(Serialize, Deserialize)]
pub struct Results {
    version: u64,
    pub machine: Machine,
    pub build: Build,
    pub results: Vec<Measurement>,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    roomtone: String,
    rustc: String,
    target: String,
    target_features: String,
    opt_level: String,
    debug: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Pacing {
    Hot,
    Paced,
}

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub name: String,
    pub simd: String,
    pub threads: usize,
    pub pacing: Pacing,
    count: usize,
    unit: String,
    blocks: usize,
    /// How long a block's sound lasts.
    block_us: f64,
    pub render: Times,
    pub update: Option<Times>,
    /// Of all threads, with the update.
    cpu_us: f64,
    worker_idle_us: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Times {
    pub mean_us: f64,
    pub p99_us: f64,
    pub max_us: f64,
}

impl Results {
    pub fn new(machine: Machine) -> Self {
        let build = Build {
            roomtone: env!("CARGO_PKG_VERSION").into(),
            rustc: build::RUSTC.into(),
            target: build::TARGET.into(),
            target_features: build::TARGET_FEATURES.into(),
            opt_level: build::OPT_LEVEL.into(),
            debug: build::DEBUG,
        };
        Self { version: VERSION, machine, build, results: Vec::new() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            ensure!(
                bytes.len() as u64 <= MAX_FILE_BYTES,
                "it is over {} MiB",
                MAX_FILE_BYTES >> 20
            );
            Self::parse(&bytes)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let Versioned { version } = serde_json::from_slice(bytes).context(NOT_RESULTS)?;
        ensure!(
            version <= VERSION,
            "it is in version {version} of the format, and this roomtone reads up to version {VERSION}; use a newer roomtone"
        );
        let results: Self = serde_json::from_slice(bytes).context(NOT_RESULTS)?;
        for it in &results.results {
            let mut all = std::iter::once(&it.render).chain(&it.update);
            let is_sane = all.all(|it| it.mean_us > 0.0 && it.p99_us >= 0.0 && it.max_us >= 0.0);
            ensure!(is_sane, "{:?} has a time that is not positive", it.name);
        }
        Ok(results)
    }

    pub fn describe(&self) -> String {
        let (machine, build) = (&self.machine, &self.build);
        format!(
            "{}, {} cores, {}, {}; roomtone {}, {}, {}{}",
            machine.cpu,
            machine.cores,
            machine.describe_caches(),
            machine.default_simd,
            build.roomtone,
            build.rustc,
            build.target,
            if build.debug { ", DEBUG BUILD" } else { "" }
        )
    }
}

impl Measurement {
    pub fn new(case: &Case, setup: Setup, pacing: Pacing, timing: &Timing) -> Self {
        let times = |Summary { mean_us, p99_us, max_us }| Times { mean_us, p99_us, max_us };
        Self {
            name: case.name.clone(),
            simd: setup.simd.name().into(),
            threads: setup.threads,
            pacing,
            count: case.count,
            unit: case.unit.into(),
            blocks: timing.renders.len(),
            block_us: micros(setup.period()),
            render: times(timing.render()),
            update: (!timing.updates.is_empty()).then(|| times(timing.update())),
            cpu_us: timing.per_block_us(timing.cpu),
            worker_idle_us: timing.worker_idle.map(|idle| timing.per_block_us(idle)),
        }
    }

    pub fn variant(&self) -> String {
        let threads =
            if self.threads > 1 { format!(" {} threads", self.threads) } else { String::new() };
        format!(
            "{}{threads}{}",
            self.simd,
            if self.pacing == Pacing::Paced { " paced" } else { "" }
        )
    }

    /// What the times come to, for someone with a budget.
    pub fn meaning(&self) -> String {
        let percent = |micros: f64| 100.0 * micros / self.block_us;
        let cpu = percent(self.cpu_us);
        match (self.worker_idle_us, &self.update) {
            (Some(idle), _) => {
                format!("{cpu:.1}% of a core; workers wait away {:.1}%", percent(idle))
            }
            _ if self.threads > 1 => {
                format!("done in {:.1}% of the block", percent(self.render.mean_us))
            }
            (_, Some(_)) => format!("{} {} take {cpu:.2}% of a core", self.count, self.unit),
            _ => {
                let fit = (10.0 * self.count as f64 / percent(self.render.mean_us)).floor();
                format!("{fit} {} fit in 10% of a core", self.unit)
            }
        }
    }
}
