//! The ready list.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use super::Jobs;
use super::sync::{
    ArrayQueue, AtomicU32, AtomicU64, AtomicUsize, CachePadded, PATIENCE, spin_loop, yield_now,
};

/// After this many idle turns, the thread that is holding things up may need this one's core.
const SPINS_BEFORE_YIELDING: u32 = 1_000;

/// Hands out jobs as they become ready, each to exactly one thread.
///
/// A job goes to the *lane* of the thread that last ran it, whose cache holds its state. Others
/// take it only if they have nothing of their own. Lane 0 is the owner's.
///
/// Between runs the lanes are empty, so a worker that comes late finds nothing and touches nothing:
/// the owner has the jobs' data to itself from the return of [`work`](Self::work) until it next
/// [posts](Self::post).
pub(crate) struct Board {
    lanes: Box<[ArrayQueue<u32>]>,
    waiting_on: Box<[AtomicU32]>,
    homes: Box<[AtomicUsize]>,
    unfinished: CachePadded<AtomicUsize>,
    nanos_spent: CachePadded<AtomicU64>,
    abandoned: AtomicBool,
}

/// Dropped only if a job panics. That job will never finish, so nobody must wait for it.
struct Abandon<'a>(&'a AtomicBool);

impl Drop for Abandon<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Board {
    pub fn new(capacity: usize, lanes: usize) -> Self {
        Self {
            lanes: (0..lanes).map(|_| ArrayQueue::new(capacity)).collect(),
            waiting_on: (0..capacity).map(|_| 0.into()).collect(),
            homes: (0..capacity).map(|_| 0.into()).collect(),
            unfinished: CachePadded::new(0.into()),
            nanos_spent: CachePadded::new(0.into()),
            abandoned: false.into(),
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
        let pushed = self.lanes[self.homes[job].load(Relaxed)].push(job as u32);
        debug_assert!(pushed.is_ok(), "a lane has room for every job");
    }

    pub fn is_open(&self) -> bool {
        self.unfinished.load(Acquire) > 0 && !self.abandoned.load(Relaxed)
    }

    /// Takes jobs until the run is over. `worker` tells workers apart, and is `None` for the owner.
    /// If a job panics on any thread, so does the owner.
    pub fn work(&self, jobs: &dyn Jobs, worker: Option<usize>, timed: bool) {
        let lane = worker
            .and_then(|worker| worker.checked_rem(self.lanes.len() - 1))
            .map_or(0, |lane| lane + 1);
        let mut spins = 0;
        while self.is_open() {
            if let Some(first) = self.take(lane, spins >= PATIENCE) {
                let (start, mut finished) = (timed.then(Instant::now), 0);
                let more = std::iter::from_fn(|| self.take(lane, false));
                let abandon = Abandon(&self.abandoned);
                jobs.run(&mut [first].into_iter().chain(more).inspect(|_| finished += 1));
                std::mem::forget(abandon);
                if let Some(start) = start {
                    self.nanos_spent.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
                }
                self.unfinished.fetch_sub(finished, AcqRel);
                spins = 0;
            } else {
                spins = spins.saturating_add(1);
                if spins < SPINS_BEFORE_YIELDING { spin_loop() } else { yield_now() }
            }
        }
        assert!(worker.is_some() || !self.abandoned.load(Relaxed), "one of the jobs panicked");
    }

    fn take(&self, lane: usize, may_steal: bool) -> Option<usize> {
        self.lanes[lane].pop().map(|job| job as usize).or_else(|| {
            let others = self.lanes[lane + 1..].iter().chain(&self.lanes[..lane]);
            let job = others.filter(|_| may_steal).find_map(ArrayQueue::pop)? as usize;
            self.homes[job].store(lane, Relaxed);
            Some(job)
        })
    }

    /// The time that all threads spent in jobs, where it was measured.
    pub fn take_time_spent(&self) -> Duration {
        Duration::from_nanos(self.nanos_spent.swap(0, Relaxed))
    }
}
