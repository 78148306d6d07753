//! Timing a [`Workload`], in a hot loop or as a game would run it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

use crate::Workload;

/// What the game touches between two paced blocks: enough to empty most CPUs' caches.
const DISTURBED_BYTES: usize = 32 << 20;
const CACHE_LINE: usize = 64;

/// The times of a run of blocks.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// The wall time of each update. Empty if the workload has none.
    pub updates: Vec<Duration>,
    /// The wall time of each render.
    pub renders: Vec<Duration>,
    /// The CPU time of all threads, in updates and renders.
    pub cpu: Duration,
    /// The CPU time that workers spent outside jobs, waking and waiting, if it is known.
    pub worker_idle: Option<Duration>,
}

/// The mean and the worst of some times, in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    /// The mean.
    pub mean_us: f64,
    /// The time that 99% are at or under.
    pub p99_us: f64,
    /// The longest.
    pub max_us: f64,
}

impl Summary {
    /// All zero if there are no times.
    pub fn of(times: &[Duration]) -> Self {
        let mut sorted = times.to_vec();
        sorted.sort_unstable();
        let Some(&max) = sorted.last() else { return Self::default() };
        Self {
            mean_us: micros(sorted.iter().sum()) / sorted.len() as f64,
            p99_us: micros(sorted[(99 * sorted.len()).div_ceil(100) - 1]),
            max_us: micros(max),
        }
    }
}

impl Timing {
    /// The updates.
    pub fn update(&self) -> Summary {
        Summary::of(&self.updates)
    }

    /// The renders.
    pub fn render(&self) -> Summary {
        Summary::of(&self.renders)
    }

    /// A time for the whole run, as microseconds a block.
    pub fn per_block_us(&self, total: Duration) -> f64 {
        micros(total) / self.renders.len() as f64
    }

    /// Returns when the block ended, so that back-to-back blocks read the clock only once.
    fn time_block(&mut self, workload: &mut dyn Workload, mut start: Instant) -> Instant {
        if workload.has_update() {
            workload.update();
            let updated = Instant::now();
            self.updates.push(updated - start);
            start = updated;
        }
        black_box(workload.render());
        let end = Instant::now();
        self.renders.push(end - start);
        end
    }
}

/// `time` in microseconds.
pub fn micros(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

/// Runs blocks back to back for at least `duration`, in a multiple of `cycle` blocks so that work
/// which comes round only so often is counted fairly.
pub fn hot(workload: &mut dyn Workload, duration: Duration, cycle: usize) -> Timing {
    let (mut timing, cpu, start) = (Timing::default(), ProcessTime::now(), Instant::now());
    while timing.renders.is_empty() || start.elapsed() < duration {
        timing.updates.reserve(cycle);
        timing.renders.reserve(cycle);
        (0..cycle.max(1)).fold(Instant::now(), |now, _| timing.time_block(workload, now));
    }
    workload.settle();
    Timing { cpu: cpu.elapsed(), ..timing }
}

/// Runs a block every `period` for about `duration`, and disturbs the caches in between.
pub fn paced(workload: &mut dyn Workload, duration: Duration, period: Duration) -> Timing {
    let (mut timing, mut memory) = (Timing::default(), vec![1u8; DISTURBED_BYTES]);
    let mut disturb_and_wait = |due: Instant| {
        memory.iter_mut().step_by(CACHE_LINE).for_each(|byte| *byte = byte.wrapping_add(1));
        black_box(&mut memory);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    };
    // A running thread's time is booked late, so let the workers sleep before reading the clocks.
    disturb_and_wait(Instant::now() + period);
    let mut in_jobs = workload.take_worker_time().map(|_| Duration::ZERO);
    let (process, thread, start) = (ProcessTime::now(), ThreadTime::now(), Instant::now());
    for block in 1..=duration.div_duration_f64(period).max(1.0) as u32 {
        let cpu = ThreadTime::now();
        timing.time_block(workload, Instant::now());
        timing.cpu += cpu.elapsed();
        in_jobs = in_jobs.zip(workload.take_worker_time()).map(|(sum, time)| sum + time);
        disturb_and_wait(start + period * block);
    }
    let workers = process.elapsed().saturating_sub(thread.elapsed());
    timing.cpu += workers;
    Timing { worker_idle: in_jobs.map(|in_jobs| workers.saturating_sub(in_jobs)), ..timing }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_has_the_mean_the_nearest_rank_and_the_longest() {
        let times: Vec<_> = (1..=200).rev().map(Duration::from_micros).collect();
        assert_eq!(Summary::of(&times), Summary { mean_us: 100.5, p99_us: 198.0, max_us: 200.0 });
    }
}
