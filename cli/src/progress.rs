//! A bar on the terminal, for jobs that turn out long.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_millis(300);

pub struct Progress {
    label: &'static str,
    total: u64,
    start: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(label: &'static str, total: u64) -> Self {
        Self { label, total, start: Instant::now(), bar: None }
    }

    /// Fails if the user has asked to stop.
    pub fn reach(&mut self, done: u64) -> anyhow::Result<()> {
        if self.bar.is_none() && self.start.elapsed() > QUIET_FOR {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta} left")?;
            let bar = ProgressBar::new(self.total).with_style(style).with_message(self.label);
            self.bar = Some(bar.with_finish(ProgressFinish::AndClear));
        }
        self.bar.iter().for_each(|bar| bar.set_position(done));
        crate::interrupt::check()
    }
}
