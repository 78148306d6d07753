//! `--report`: a page that shows a render to a sound designer.
//!
//! The render is cut into a fixed number of columns and every list has a cap, so neither memory nor
//! the page grows with its length or its scene. The scripts draw the page from one JSON value.

mod activity;
mod jobs;
mod moments;
mod plan;
mod signal;

use std::time::Duration;

use anyhow::Result;
use roomtone::Engine;
use serde_json::json;

use crate::html::{self, Page};
use crate::stats::Stats;
use activity::Activity;
use jobs::Jobs;
use moments::Moments;
use signal::Signal;

const MOST_COLUMNS: u64 = 1_000;
const MOST_NAME_CHARS: usize = 60;

/// Watches a render, and changes nothing in it.
pub struct Recorder {
    frames: u64,
    signal: Signal,
    activity: Activity,
    jobs: Jobs,
    moments: Moments,
}

impl Recorder {
    pub fn new(engine: &Engine, frames: u64) -> Self {
        let config = engine.config();
        let columns = |most| Columns::new(frames, config.block, most);
        Self {
            frames,
            signal: Signal::new(frames, config.rate, config.speakers.channels()),
            activity: Activity::new(columns(MOST_COLUMNS)),
            jobs: Jobs::new(columns(moments::MOST)),
            moments: Moments::new(columns(moments::MOST)),
        }
    }

    /// Takes in the block that began at `frame`, and those of its samples that go into the file.
    pub fn add(
        &mut self,
        engine: &Engine,
        frame: u64,
        took: Duration,
        samples: &[f32],
    ) -> Result<()> {
        self.activity.add(engine, frame);
        self.moments.add(engine, frame, self.jobs.add(engine, frame, took));
        self.signal.add(samples)
    }

    pub fn page(self, title: &str, engine: &Engine, stats: &Stats) -> Result<String> {
        let seconds = self.frames as f64 / f64::from(stats.rate);
        let data = json!({
            "seconds": seconds,
            "stats": stats,
            "signal": self.signal.finish(),
            "activity": self.activity,
            "jobs": self.jobs,
            "plan": plan::Plan::new(engine, &self.moments.all),
            "moments": self.moments.all,
        });
        let subtitle = format!(
            "{seconds:.1} s · {} at {} Hz · blocks of {} · tier {} · {} · {} thread(s)",
            engine.config().speakers,
            stats.rate,
            stats.block,
            stats.tier,
            stats.simd,
            stats.threads
        );
        let page = Page {
            title,
            subtitle: &subtitle,
            style: include_str!("page/style.css"),
            body: &(html::data("data", &data)? + include_str!("page/body.html")),
            scripts: &[
                include_str!("page/common.js"),
                include_str!("page/plan.js"),
                include_str!("page/tracks.js"),
                include_str!("page/jobs.js"),
                include_str!("page/main.js"),
            ],
        };
        Ok(page.render())
    }
}

/// Equal stretches of a render.
#[derive(Clone, Copy)]
struct Columns {
    count: usize,
    frames: u64,
}

impl Columns {
    /// Each is at least `narrowest` frames wide, so that no block steps over one.
    fn new(frames: u64, narrowest: usize, most: u64) -> Self {
        Self { count: (frames / narrowest as u64).clamp(1, most) as usize, frames: frames.max(1) }
    }

    fn at(self, frame: u64) -> usize {
        (frame.min(self.frames - 1) * self.count as u64 / self.frames) as usize
    }
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(MOST_NAME_CHARS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into(),
    }
}

/// To three places, which keeps the JSON short.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}

type Point = [f64; 3];

fn point(position: [f32; 3]) -> Point {
    position.map(rounded)
}
