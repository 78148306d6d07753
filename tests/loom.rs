//! Model-checks the job board, the one place where the engine orders memory with atomics of its own.

#[path = "../src/jobs/board.rs"]
mod board;

use board::Board;
use loom::cell::UnsafeCell;
use loom::sync::Arc;

trait Jobs {
    fn run(&self, jobs: &mut dyn Iterator<Item = usize>);
}

mod sync {
    use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

    pub use crossbeam_utils::CachePadded;
    pub use loom::hint::spin_loop;
    pub use loom::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
    pub use loom::thread::yield_now;

    pub const PATIENCE: u32 = 1;

    /// Promises no more than a real queue: a pop sees what came before its own push.
    pub struct ArrayQueue<T> {
        slots: Vec<AtomicU32>,
        head: AtomicUsize,
        tail: AtomicUsize,
        item: std::marker::PhantomData<T>,
    }

    impl ArrayQueue<u32> {
        /// It never wraps, so it has room for several runs.
        pub fn new(capacity: usize) -> Self {
            let slots = (0..3 * capacity).map(|_| 0.into()).collect();
            Self { slots, head: 0.into(), tail: 0.into(), item: Default::default() }
        }

        pub fn push(&self, job: u32) -> Result<(), u32> {
            self.slots.get(self.tail.fetch_add(1, Relaxed)).ok_or(job)?.store(job + 1, Release);
            Ok(())
        }

        pub fn pop(&self) -> Option<u32> {
            let head = self.head.fetch_add(0, Relaxed);
            let job = self.slots[head].load(Acquire).checked_sub(1)?;
            self.head.compare_exchange(head, head + 1, Relaxed, Relaxed).ok().map(|_| job)
        }
    }
}

/// Jobs 0 and 1 each double the input, and job 2 adds their results.
struct Diamond {
    board: Board,
    input: Cell,
    results: [Cell; 3],
}

/// Loom fails the test if two threads reach one of these with no order between them.
#[derive(Default)]
struct Cell(UnsafeCell<()>, std::sync::atomic::AtomicU32);

impl Cell {
    fn get(&self) -> u32 {
        self.0.with(|_| self.1.load(std::sync::atomic::Ordering::SeqCst))
    }

    fn add(&self, value: u32) {
        self.0.with_mut(|_| self.1.fetch_add(value, std::sync::atomic::Ordering::SeqCst));
    }
}

impl Jobs for Diamond {
    fn run(&self, jobs: &mut dyn Iterator<Item = usize>) {
        for job in jobs {
            if job == 2 {
                self.results[2].add(self.results[0].get() + self.results[1].get());
            } else {
                self.results[job].add(2 * self.input.get());
                self.board.release(2);
            }
        }
    }
}

#[test]
fn each_job_runs_once_after_its_inputs_whenever_a_worker_comes() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(|| {
        let jobs = Arc::new(Diamond {
            board: Board::new(3, 2),
            input: Cell::default(),
            results: Default::default(),
        });
        let helper = jobs.clone();
        let worker = loom::thread::spawn(move || helper.board.work(&*helper, Some(0), false));
        // Results accumulate: (2 + 2), and then that plus (6 + 6).
        for expected in [4, 16] {
            jobs.input.add(1);
            jobs.board.hold(2, 2);
            jobs.board.post(3, [0, 1]);
            jobs.board.work(&*jobs, None, false);
            assert_eq!(jobs.results[2].get(), expected);
        }
        worker.join().unwrap();
        assert!(!jobs.board.is_open() && jobs.board.take_time_spent().is_zero());
    });
}
