//! A whole engine, with things that move.

use std::time::Duration;

use anyhow::{Result, ensure};
use roomtone::{Config, Engine, Hrtf, Renderer, Simd, Speakers, Tier, VoiceId};

use crate::{Workload, signals};

/// The engine that a scene runs on.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Default the widest.
    pub simd: Simd,
    /// Counting the caller's. Default 1.
    pub threads: usize,
    /// Default 48,000.
    pub rate: u32,
    /// Default 512.
    pub block: usize,
    /// Default stereo.
    pub speakers: Speakers,
    /// Whether to render through a synthetic HRTF of 64 taps.
    pub headphones: bool,
    /// Whether to record each job's time.
    pub trace_jobs: bool,
}

impl Default for Setup {
    fn default() -> Self {
        let (simd, speakers) = (Simd::default(), Speakers::Stereo);
        Self {
            simd,
            threads: 1,
            rate: 48_000,
            block: 512,
            speakers,
            headphones: false,
            trace_jobs: false,
        }
    }
}

impl Setup {
    /// How long a block lasts.
    pub fn period(self) -> Duration {
        Duration::from_secs_f64(self.block as f64 / f64::from(self.rate))
    }

    pub(crate) fn config(self, tier: Tier) -> Result<Config> {
        let mut config = Config::default().tier(tier).simd(self.simd).trace_jobs(self.trace_jobs);
        config = config.rate(self.rate).block(self.block).speakers(self.speakers);
        if self.headphones {
            config = config.hrtf(Hrtf::from_fn(self.rate, ears)?);
        }
        if self.threads > 1 {
            config = config.scheduler(roomtone_rayon::with_threads(self.threads)?);
        }
        Ok(config)
    }
}

/// The same delay from every direction, so that neighbouring speakers do not cancel.
fn ears([right, up, back]: [f32; 3]) -> [Vec<f32>; 2] {
    [-1.0, 1.0].map(|side| {
        let mut taps =
            signals::response((right + 3.0 * up + 7.0 * back + side).to_bits().into(), 64);
        taps.iter_mut().for_each(|tap| *tap *= 0.1);
        taps[4] += 1.0 + 0.5 * side * right;
        taps
    })
}

/// A point that goes round a level circle. A step is four multiplications, so timing it with the
/// update adds little.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    center: [f32; 3],
    arm: [f64; 2],
    turn: (f64, f64),
}

impl Orbit {
    /// It starts `angle` radians round, and goes `step` further each time.
    pub fn new(center: [f32; 3], radius: f64, angle: f64, step: f64) -> Self {
        Self { center, arm: [radius * angle.cos(), radius * angle.sin()], turn: step.sin_cos() }
    }

    /// Moves on, and returns where it is.
    pub fn advance(&mut self) -> [f32; 3] {
        let ([x, z], (sin, cos)) = (self.arm, self.turn);
        self.arm = [x * cos - z * sin, x * sin + z * cos];
        [self.center[0] + self.arm[0] as f32, self.center[1], self.center[2] + self.arm[1] as f32]
    }
}

type Script = Box<dyn FnMut(&mut Engine) -> roomtone::Result<()>>;

/// An engine at work. An update moves every voice; the output is interleaved.
pub struct Scene {
    engine: Engine,
    renderer: Renderer,
    voices: Vec<(VoiceId, Orbit)>,
    script: Script,
    output: Vec<f32>,
    /// The caller's number in job spans.
    own_thread: Option<usize>,
}

impl Scene {
    pub(crate) fn new(
        (engine, renderer): (Engine, Renderer),
        voices: Vec<(VoiceId, Orbit)>,
        script: impl FnMut(&mut Engine) -> roomtone::Result<()> + 'static,
    ) -> Self {
        let output = vec![0.0; renderer.block() * renderer.speakers().channels()];
        let mut scene =
            Self { engine, renderer, voices, script: Box::new(script), output, own_thread: None };
        // Workers are asked for by the cost of earlier blocks, so the first has none.
        scene.step();
        scene.own_thread = scene.engine.job_spans().next().map(|span| span.thread);
        scene
    }

    /// Runs it for `seconds`, and refuses it if it is not doing the work that it is named for.
    pub(crate) fn warmed(mut self, seconds: f64, voices: usize, reverbs: usize) -> Result<Self> {
        while (self.engine.now() as f64) < seconds * f64::from(self.renderer.rate()) {
            self.step();
        }
        let stats = self.engine.stats();
        ensure!(
            stats.voices >= voices && stats.reverbs >= reverbs,
            "the scene should run {voices} voices and {reverbs} reverbs, but runs {} and {}",
            stats.voices,
            stats.reverbs
        );
        Ok(self)
    }

    /// The engine, for its counters and job spans.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }
}

impl Workload for Scene {
    fn has_update(&self) -> bool {
        true
    }

    fn update(&mut self) {
        for (voice, orbit) in &mut self.voices {
            self.engine.set_position(*voice, orbit.advance()).expect("loops do not end");
        }
        (self.script)(&mut self.engine).expect("scripts stay in range");
        self.engine.update();
    }

    fn render(&mut self) -> &[f32] {
        self.renderer.render(&mut self.output);
        &self.output
    }

    fn take_worker_time(&mut self) -> Option<Duration> {
        let own = self.own_thread?;
        Some(
            self.engine
                .job_spans()
                .filter(|span| span.thread != own)
                .map(|span| span.duration)
                .sum(),
        )
    }
}
