//! The workloads that Roomtone is benchmarked on, and the means to time them. `roomtone bench`,
//! the criterion benchmarks and the comparison with other libraries all use these.
//!
//! ```
//! use std::time::Duration;
//! use roomtone_workloads::{Setup, Style, Voices, timing};
//!
//! let mut scene = Voices::new(64, Style::Cubic).scene(Setup::default())?;
//! let timing = timing::hot(&mut scene, Duration::from_millis(10), 1);
//! println!("{:.1} us a block", timing.render().mean_us);
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! Every input is synthetic and seeded, so every machine does the same work.
#![forbid(unsafe_code)]

mod catalogue;
mod convolution;
mod kernels;
pub mod replay;
mod rooms;
mod scene;
pub mod signals;
pub mod timing;
mod voices;

use std::time::Duration;

pub use catalogue::{Case, Group, catalogue, is_selected};
pub use convolution::{Convolution, Inputs};
pub use rooms::{city, house};
pub use scene::{Orbit, Scene, Setup};
pub use voices::{Reverbs, Style, Voice, Voices};

/// Work that is done a block at a time.
pub trait Workload {
    /// Whether it has an [`update`](Self::update) to time.
    fn has_update(&self) -> bool {
        false
    }

    /// The game thread's work for one block.
    fn update(&mut self) {}

    /// The audio thread's work for one block. Returns what it made.
    fn render(&mut self) -> &[f32];

    /// Waits for work that is still running on other threads, so that it is counted.
    fn settle(&mut self) {}

    /// The time that other threads have spent in jobs since the last call, if that is known.
    fn take_worker_time(&mut self) -> Option<Duration> {
        None
    }

    /// Updates and renders one block.
    fn step(&mut self) -> &[f32] {
        self.update();
        self.render()
    }
}

/// How this crate was built.
pub mod build {
    /// The compiler and its version.
    pub const RUSTC: &str = env!("BUILD_RUSTC");
    /// The target triple.
    pub const TARGET: &str = env!("BUILD_TARGET");
    /// The optimisation level.
    pub const OPT_LEVEL: &str = env!("BUILD_OPT_LEVEL");
    /// The instruction sets that the compiler could use everywhere, separated by commas.
    pub const TARGET_FEATURES: &str = env!("BUILD_CARGO_CFG_TARGET_FEATURE");
    /// Whether debug assertions are on, which makes timings meaningless.
    pub const DEBUG: bool = cfg!(debug_assertions);
}
