//! Renders a Roomtone engine in parallel on [rayon].
//!
//! ```
//! use roomtone::{Config, Engine};
//!
//! let scheduler = roomtone_rayon::with_threads(2)?;
//! let (engine, renderer) = Engine::new(Config::default().scheduler(scheduler))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Handing rayon a task allocates and may lock, so the audio thread never does. It wakes a
//! [`Relay`], which does.
#![forbid(unsafe_code)]

use std::io;
use std::sync::Arc;

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};
use roomtone::{Relay, Task};

/// A scheduler with a pool of its own. `threads` counts the audio thread.
///
/// # Errors
/// If the threads cannot be started.
pub fn with_threads(threads: usize) -> io::Result<Relay> {
    with_start_hook(threads, || {})
}

/// As [`with_threads`], and calls `hook` on each worker as it starts. A worker that is pre-empted
/// inside a job stalls the block, so this is the place to give it the audio thread's priority.
///
/// # Errors
/// If the threads cannot be started.
pub fn with_start_hook(
    threads: usize,
    hook: impl Fn() + Send + Sync + 'static,
) -> io::Result<Relay> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.saturating_sub(1).max(1))
        .thread_name(|index| format!("roomtone-{index}"))
        .start_handler(move |_| hook())
        .build()
        .map_err(io::Error::other)?;
    // The relay lives on one of the workers, so one wake is enough to get help.
    let parallel_for = |workers, task: Task<'_>| {
        rayon::scope(|scope| {
            spawn(scope, workers - 1, task);
            task();
        });
    };
    Relay::with_spawner(threads, parallel_for, |relay| {
        pool.spawn(relay);
        Ok(())
    })
}

/// A scheduler that borrows the threads of a pool that the game also uses. A busy pool costs
/// speed, never a dropout.
///
/// # Errors
/// If the relay's thread cannot be started.
pub fn on_pool(pool: Arc<ThreadPool>) -> io::Result<Relay> {
    let threads = pool.current_num_threads() + 1;
    Relay::new(threads, move |workers, task| {
        pool.in_place_scope(|scope| spawn(scope, workers, task))
    })
}

/// As [`on_pool`], for rayon's global pool.
///
/// # Errors
/// If the relay's thread cannot be started.
pub fn on_global_pool() -> io::Result<Relay> {
    let threads = rayon::current_num_threads() + 1;
    Relay::new(threads, |workers, task| rayon::in_place_scope(|scope| spawn(scope, workers, task)))
}

fn spawn<'scope>(scope: &Scope<'scope>, copies: usize, task: Task<'scope>) {
    for _ in 0..copies {
        scope.spawn(move |_| task());
    }
}
