//! Work that several threads can share. The engine owns the jobs and their order; a
//! [`Scheduler`] only lends threads.

mod board;
mod relay;
mod trace;

/// What the board is built from. `tests/loom.rs` swaps these for models.
mod sync {
    pub use std::hint::spin_loop;
    pub use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
    pub use std::thread::yield_now;

    pub use crossbeam_queue::ArrayQueue;
    pub use crossbeam_utils::CachePadded;

    /// Idle turns before a thread takes another's job: about as long as its own may be on the way.
    pub const PATIENCE: u32 = 16;
}

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(crate) use board::Board;
pub use relay::{Relay, Task};
pub(crate) use trace::Trace;
pub use trace::{JobKind, JobSpan};

const WORK_PER_THREAD: Duration = Duration::from_micros(40);
/// Sharing moves data between caches, so a block is not shared until it is worth this many threads.
const LEAST_WORTH: usize = 4;

/// Lends threads to the engine.
///
/// Implement this for a job system that can be asked for a worker without blocking. For one that
/// offers a blocking parallel-for, or whose requests lock or allocate, use a [`Relay`].
///
/// The thread that asks takes jobs too, and never waits for a worker that has not started. Late,
/// busy or absent workers cost speed, and the output is the same to the bit.
///
/// ```
/// use roomtone::{Scheduler, Work};
/// use std::sync::mpsc::SyncSender;
///
/// /// Each worker loops on `receiver.recv()?.help()`.
/// struct Pool(Vec<SyncSender<Work>>);
///
/// impl Scheduler for Pool {
///     fn threads(&self) -> usize {
///         self.0.len() + 1
///     }
///
///     fn request(&self, work: &Work, workers: usize) {
///         for worker in &self.0[..workers] {
///             let _ = worker.try_send(work.clone());
///         }
///     }
/// }
/// ```
pub trait Scheduler: Send + Sync {
    /// The most threads that should work at once, counting the one that asks.
    fn threads(&self) -> usize;

    /// Asks for `workers` threads, at least 1 and fewer than [`threads`](Self::threads), to call
    /// [`work.help()`](Work::help) soon. The audio thread calls this, so it must not block.
    fn request(&self, work: &Work, workers: usize);

    /// How much work there must be for each thread. Lighter blocks stay on fewer threads, because
    /// waking one takes about this long. A block with less than four times this stays on one.
    fn work_per_thread(&self) -> Duration {
        WORK_PER_THREAD
    }
}

/// Numbers threads as they are first seen.
fn thread_number() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static THREAD: usize = THREADS.fetch_add(1, Relaxed));
    THREAD.with(|&number| number)
}

/// A set of jobs with a [`Board`].
pub(crate) trait Jobs: Send + Sync {
    fn board(&self) -> &Board;
    /// Runs every one of `jobs`, of which the first is already this thread's.
    fn run(&self, jobs: &mut dyn Iterator<Item = usize>);
}

/// An engine's jobs, for workers to help with. Cloning it does not allocate, and it is safe to use
/// at any time from any thread, even after the engine has gone.
#[derive(Clone)]
pub struct Work(Arc<[Arc<dyn Jobs>]>);

impl Work {
    /// Earlier sets are helped first.
    pub(crate) fn new(sets: impl Into<Arc<[Arc<dyn Jobs>]>>) -> Self {
        Self(sets.into())
    }

    /// Runs jobs until there are none left. Returns at once if it comes too late.
    pub fn help(&self) {
        for jobs in self.0.iter() {
            jobs.board().work(&**jobs, Some(thread_number()), true);
        }
    }

    fn is_pending(&self) -> bool {
        self.0.iter().any(|jobs| jobs.board().is_open())
    }
}

impl std::fmt::Debug for Work {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Work").field("pending", &self.is_pending()).finish()
    }
}

/// Runs a set of jobs again and again, with as many workers as the last runs were worth.
pub(crate) struct Foreman {
    scheduler: Option<Arc<dyn Scheduler>>,
    work: Work,
    recent_work: Duration,
}

impl Foreman {
    pub fn new(scheduler: Option<Arc<dyn Scheduler>>, work: Work) -> Self {
        let scheduler = scheduler.filter(|scheduler| scheduler.threads() > 1);
        Self { scheduler, work, recent_work: Duration::ZERO }
    }

    /// Runs the jobs on the board to the end. No more than `width` of them can run at once.
    pub fn run(&mut self, jobs: &dyn Jobs, width: usize) {
        let Some(scheduler) = self.scheduler.as_deref().filter(|_| width > 1) else {
            return jobs.board().work(jobs, None, false);
        };
        let worth = self.recent_work.as_nanos().checked_div(scheduler.work_per_thread().as_nanos());
        let worth = worth.map_or(usize::MAX, |threads| threads as usize);
        let threads =
            if worth < LEAST_WORTH { 1 } else { scheduler.threads().min(width).min(worth) };
        let spent = if threads > 1 {
            scheduler.request(&self.work, threads - 1);
            jobs.board().work(jobs, None, true);
            jobs.board().take_time_spent()
        } else {
            let start = Instant::now();
            jobs.board().work(jobs, None, false);
            jobs.board().take_time_spent() + start.elapsed()
        };
        self.recent_work = (3 * self.recent_work + spent) / 4;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Faulty(Board);

    impl Jobs for Faulty {
        fn board(&self) -> &Board {
            &self.0
        }

        fn run(&self, _: &mut dyn Iterator<Item = usize>) {
            panic!("a bug in a job");
        }
    }

    #[test]
    #[should_panic(expected = "one of the jobs panicked")]
    fn a_panic_on_a_worker_reaches_the_owner_and_holds_up_nobody() {
        let jobs = Arc::new(Faulty(Board::new(1, 2)));
        let work = Work::new([jobs.clone() as Arc<dyn Jobs>]);
        jobs.0.post(1, [0]);
        std::thread::scope(|scope| assert!(scope.spawn(|| work.help()).join().is_err()));
        assert!(!work.is_pending());
        work.help();
        jobs.0.work(&*jobs, None, false);
    }
}
