//! The named benchmarks that need nothing but Roomtone.

use anyhow::Result;
use roomtone::{Speakers, Tier};

use crate::{Convolution, Reverbs, Scene, Setup, Style, Voices, Workload, city, house, kernels};

/// What kind of thing a [`Case`] times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// One kernel, on the calling thread.
    Kernel,
    /// A whole engine, which can use several.
    Scene,
}

type Build = Box<dyn Fn(Setup) -> Result<Box<dyn Workload>>>;

/// A named benchmark. The work under a name never changes, so that results stay comparable.
pub struct Case {
    /// Such as `convolve/8x3s/512`.
    pub name: String,
    /// What kind of thing it times.
    pub group: Group,
    /// How many of [`unit`](Self::unit) a block does.
    pub count: usize,
    /// A plural, such as `rooms`.
    pub unit: &'static str,
    /// Whether it is worth timing in real time as well.
    pub is_paced: bool,
    /// Its rate, block and speakers.
    pub setup: Setup,
    build: Build,
}

impl Case {
    /// Builds it and warms it up. Take `setup` from [`setup`](Self::setup), and change the back
    /// end, the threads or the tracing.
    ///
    /// # Errors
    /// If threads cannot be started, or the engine does not do the work that the name says.
    pub fn build(&self, setup: Setup) -> Result<Box<dyn Workload>> {
        (self.build)(setup)
    }

    fn kernel(name: String, count: usize, unit: &'static str, build: Build) -> Self {
        Self {
            name,
            group: Group::Kernel,
            count,
            unit,
            is_paced: false,
            setup: Setup::default(),
            build,
        }
    }

    fn convolve(instances: usize, seconds: f64, block: usize, variant: &'static str) -> Self {
        let build = move |setup: Setup| {
            let work = Convolution::new(instances, seconds, block);
            let work = if variant == "/odd-calls" { work.in_odd_calls() } else { work };
            Ok(work.filled(work.roomtone(setup.simd, (variant == "/cut-50dB").then_some(-50.0))?))
        };
        let name = format!("convolve/{instances}x{seconds}s/{block}{variant}");
        let setup = Setup { block, ..Setup::default() };
        Self { setup, ..Self::kernel(name, instances, "rooms", Box::new(build)) }
    }

    fn scene(
        name: &str,
        count: usize,
        unit: &'static str,
        build: impl Fn(Setup) -> Result<Scene> + 'static,
    ) -> Self {
        let build: Build = Box::new(move |setup| Ok(Box::new(build(setup)?)));
        Self { group: Group::Scene, ..Self::kernel(name.into(), count, unit, build) }
    }

    fn voices(count: usize, style: Style, variant: &str, setup: Setup) -> Self {
        let name = format!("voices/{count}/{}{variant}", style.name());
        let build = move |setup| Voices::new(count, style).scene(setup);
        Self { setup, ..Self::scene(&name, count, "voices", build) }
    }

    fn buses(name: &str, count: usize, voices: usize, reverbs: fn(usize) -> Reverbs) -> Self {
        Self::scene(name, count, "reverbs", move |setup| {
            Voices::new(voices, Style::Cubic).through(reverbs(count)).scene(setup)
        })
    }

    fn paced(self) -> Self {
        Self { is_paced: true, ..self }
    }
}

/// Every case, kernels first.
pub fn catalogue() -> Vec<Case> {
    let mut cases = Vec::from(kernels::ALL.map(|(name, count, unit, build)| {
        Case::kernel(
            format!("kernel/{name}"),
            count,
            unit,
            Box::new(move |setup| build(setup.simd)),
        )
    }));
    cases.extend([
        Case::convolve(1, 1.0, 128, ""),
        Case::convolve(1, 3.0, 128, ""),
        Case::convolve(1, 1.0, 512, ""),
        Case::convolve(1, 3.0, 512, "").paced(),
        Case::convolve(1, 3.0, 512, "/cut-50dB"),
        Case::convolve(1, 3.0, 512, "/odd-calls"),
        Case::convolve(8, 3.0, 512, "").paced(),
        Case::convolve(32, 2.0, 512, ""),
    ]);
    let plain = Setup::default();
    for count in [64, 1_024] {
        cases.extend(Style::ALL.map(|style| Case::voices(count, style, "", plain)));
    }
    cases.extend([
        Case::voices(8, Style::Cubic, "", plain).paced(),
        Case::voices(
            64,
            Style::Cubic,
            "/7.1.4",
            Setup { speakers: Speakers::Surround714, ..plain },
        ),
        Case::voices(64, Style::Cubic, "/headphones", Setup { headphones: true, ..plain }),
        Case::buses("buses/8-synthetic", 8, 8, Reverbs::Synthetic),
        Case::buses("buses/32-reverbs", 32, 32, Reverbs::Convolved),
        Case::buses("buses/32-reverbs-1024-voices", 32, 1_024, Reverbs::Convolved).paced(),
    ]);
    for (tier, rooms) in [(Tier::Base, 2), (Tier::Better, 8), (Tier::Best, 8)] {
        let name = format!("house/{tier}");
        cases.push(Case::scene(&name, rooms, "rooms", move |setup| house(tier, setup)).paced());
    }
    let crowd = |setup| Voices::new(64, Style::Cubic).crowd(10_000, setup);
    cases.push(Case::scene("crowd/10000-capped-at-64", 10_000, "emitters", crowd));
    // A block for each frame of a game at 60 Hz.
    let setup = Setup { block: 800, ..plain };
    cases.push(Case { setup, ..Case::scene("city/1000-rooms", 10_000, "emitters", city).paced() });
    cases
}

/// Whether `name` contains any of `filters`, or there are none.
pub fn is_selected(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}
