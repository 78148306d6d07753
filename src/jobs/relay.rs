//! Puts a blocking parallel-for behind the scheduler's non-blocking request.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, mpsc};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crossbeam_queue::ArrayQueue;

use super::{Scheduler, Work};

/// Workers wait this long for another block before they sleep. It spares back-to-back blocks the
/// wake, and costs under 1% of a core at 512 frames a block.
const LINGER: Duration = Duration::from_micros(80);

/// What each thread of a parallel-for should call.
pub type Task<'a> = &'a (dyn Fn() + Sync);

/// A [`Scheduler`] for job systems that block, lock or allocate. The audio thread only wakes the
/// relay's thread, which calls the job system.
///
/// ```
/// use roomtone::{Config, Engine, Relay};
///
/// let relay = Relay::new(3, |workers, task| {
///     std::thread::scope(|scope| (0..workers).for_each(|_| drop(scope.spawn(task))));
/// })?;
/// let (engine, renderer) = Engine::new(Config::default().scheduler(relay))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Relay {
    threads: usize,
    work_per_thread: Duration,
    mailbox: Arc<Mailbox>,
    thread: Thread,
}

struct Mailbox {
    requests: ArrayQueue<(Work, usize)>,
    closed: AtomicBool,
}

impl Relay {
    /// Starts a thread that calls `parallel_for(workers, task)` whenever the engine wants help.
    /// That should call `task` on up to `workers` threads and return when they have.
    /// `threads` counts the audio thread.
    ///
    /// # Errors
    /// If the thread cannot be started.
    pub fn new(
        threads: usize,
        parallel_for: impl FnMut(usize, Task<'_>) + Send + 'static,
    ) -> io::Result<Self> {
        let spawn =
            |relay| thread::Builder::new().name("roomtone-relay".into()).spawn(relay).map(drop);
        Self::with_spawner(threads, parallel_for, spawn)
    }

    /// As [`new`](Self::new), on a thread that `spawn` provides and does without until the relay
    /// is dropped.
    ///
    /// # Errors
    /// If `spawn` fails, or drops what it was given.
    pub fn with_spawner(
        threads: usize,
        mut parallel_for: impl FnMut(usize, Task<'_>) + Send + 'static,
        spawn: impl FnOnce(Box<dyn FnOnce() + Send>) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mailbox = Arc::new(Mailbox { requests: ArrayQueue::new(4), closed: false.into() });
        let (inbox, (introduce, introduced)) = (mailbox.clone(), mpsc::channel());
        spawn(Box::new(move || {
            let _ = introduce.send(thread::current());
            while !inbox.closed.load(Acquire) {
                match inbox.requests.pop() {
                    Some((work, workers)) if work.is_pending() => {
                        parallel_for(workers, &|| help_and_linger(&work))
                    }
                    Some(_) => {}
                    None => thread::park(),
                }
            }
        }))?;
        let thread = introduced.recv().map_err(io::Error::other)?;
        Ok(Self { threads, work_per_thread: super::WORK_PER_THREAD, mailbox, thread })
    }

    /// Changes [`Scheduler::work_per_thread`]. Zero asks for help with every block.
    #[must_use]
    pub fn with_work_per_thread(mut self, work: Duration) -> Self {
        self.work_per_thread = work;
        self
    }
}

fn help_and_linger(work: &Work) {
    let mut idle_since = Instant::now();
    // The deadline lets a pool have its thread back, and lets the number of workers change.
    let deadline = idle_since + Duration::from_millis(20);
    while idle_since < deadline && idle_since.elapsed() < LINGER {
        if work.is_pending() {
            work.help();
            idle_since = Instant::now();
        }
        std::hint::spin_loop();
    }
}

impl Scheduler for Relay {
    fn threads(&self) -> usize {
        self.threads
    }

    fn request(&self, work: &Work, workers: usize) {
        // A full mailbox already holds a request that will do.
        let _ = self.mailbox.requests.push((work.clone(), workers));
        self.thread.unpark();
    }

    fn work_per_thread(&self) -> Duration {
        self.work_per_thread
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.mailbox.closed.store(true, Release);
        self.thread.unpark();
    }
}
