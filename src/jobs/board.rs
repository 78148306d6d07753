//! The ready list.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use super::Jobs;
use super::sync::{ArrayQueue, AtomicU32, AtomicU64, AtomicUsize, spin_loop, yield_now};

/// After this many idle turns, the thread that is holding things up may need this one's core.
const SPINS_BEFORE_YIELDING: u32 = 1_000;

/// Hands out jobs as they become ready, each to exactly one thread.
///
/// Between runs the list is empty, so a worker that comes late finds nothing and touches nothing:
/// the owner has the jobs' data to itself from the return of [`work`](Self::work) until it next
/// [posts](Self::post).
pub(crate) struct Board {
    ready: ArrayQueue<u32>,
    waiting_on: Box<[AtomicU32]>,
    unfinished: AtomicUsize,
    nanos_spent: AtomicU64,
}

impl Board {
    pub fn new(capacity: usize) -> Self {
        Self {
            ready: ArrayQueue::new(capacity),
            waiting_on: (0..capacity).map(|_| 0.into()).collect(),
            unfinished: 0.into(),
            nanos_spent: 0.into(),
        }
    }

    /// Makes `job` wait for so many [releases](Self::release). Call it before any post.
    pub fn hold(&self, job: usize, releases: u32) {
        self.waiting_on[job].store(releases, Relaxed);
    }

    /// Starts a run of `total` jobs, of which these are ready.
    pub fn post(&self, total: usize, ready: impl IntoIterator<Item = usize>) {
        self.unfinished.store(total, Release);
        ready.into_iter().for_each(|job| self.push(job));
    }

    pub fn release(&self, job: usize) {
        if self.waiting_on[job].fetch_sub(1, AcqRel) == 1 {
            self.push(job);
        }
    }

    fn push(&self, job: usize) {
        let pushed = self.ready.push(job as u32);
        debug_assert!(pushed.is_ok(), "the list has room for every job");
    }

    pub fn is_open(&self) -> bool {
        self.unfinished.load(Acquire) > 0
    }

    /// Takes jobs until the run is over.
    pub fn work(&self, jobs: &dyn Jobs, timed: bool) {
        let mut spins = 0;
        while self.is_open() {
            let start = (timed && !self.ready.is_empty()).then(Instant::now);
            let mut finished = 0;
            while let Some(job) = self.ready.pop() {
                jobs.run(job as usize);
                finished += 1;
            }
            if finished > 0 {
                if let Some(start) = start {
                    self.nanos_spent.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
                }
                self.unfinished.fetch_sub(finished, AcqRel);
                spins = 0;
            } else if spins < SPINS_BEFORE_YIELDING {
                spins += 1;
                spin_loop();
            } else {
                yield_now();
            }
        }
    }

    /// The time that all threads spent in jobs, where it was measured.
    pub fn take_time_spent(&self) -> Duration {
        Duration::from_nanos(self.nanos_spent.swap(0, Relaxed))
    }
}
