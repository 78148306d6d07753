//! When each job ran, and where.

use std::time::{Duration, Instant};

use crossbeam_queue::ArrayQueue;

use crate::render::MAX_ROUTES;

const NO_JOB: u16 = u16::MAX;

/// What a job did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JobKind {
    /// Mixed a batch of voices.
    Voices,
    /// Summed a bus and ran its effects.
    Bus,
    /// Ran one channel of a reverb.
    Reverb,
    /// Equalised one room's reverb on its way into the next.
    Link,
}

/// One run of one job.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JobSpan {
    /// The first frame of its block.
    pub frame: u64,
    /// What it did.
    pub kind: JobKind,
    /// Tells threads apart. They are numbered as they are first seen in the process.
    pub thread: usize,
    /// When it started, from when the engine was made.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
    job: u16,
    /// The nodes that it feeds. These are bounded in number, and those that feed it are not.
    feeds: [u16; MAX_ROUTES],
}

impl JobSpan {
    /// Whether this job could not start until `other` had ended.
    pub fn waited_for(&self, other: &Self) -> bool {
        let is_gated = other.kind == JobKind::Voices && self.kind != JobKind::Voices;
        self.frame == other.frame && (is_gated || other.feeds.contains(&self.job))
    }
}

/// Keeps the latest spans.
pub(crate) struct Trace {
    epoch: Instant,
    pub spans: ArrayQueue<JobSpan>,
}

impl Trace {
    pub fn new() -> Self {
        Self { epoch: Instant::now(), spans: ArrayQueue::new(1 << 14) }
    }

    pub fn record(
        &self,
        frame: u64,
        kind: JobKind,
        start: Instant,
        job: usize,
        fed: impl Iterator<Item = usize>,
    ) {
        let (thread, duration) = (super::thread_number(), start.elapsed());
        let (start, job, mut feeds) = (start - self.epoch, job as u16, [NO_JOB; MAX_ROUTES]);
        feeds.iter_mut().zip(fed).for_each(|(feed, job)| *feed = job as u16);
        self.spans.force_push(JobSpan { frame, kind, thread, start, duration, job, feeds });
    }
}
