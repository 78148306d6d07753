//! Simulates more cores than there are, by replaying measured jobs through the engine's own graph.
//! Jobs keep the time that they took on one core, so contention for memory is left out.

use std::time::{Duration, Instant};

use roomtone::JobKind;

use crate::{Scene, Workload};

/// One job, as it ran.
#[derive(Clone, Debug)]
pub struct Job {
    /// How long it took.
    pub duration: Duration,
    /// The earlier jobs that it waited for, by their place in the block.
    pub waited_for: Vec<usize>,
}

/// One block, as it ran on one thread.
#[derive(Clone, Debug)]
pub struct Block {
    /// In the order that they ran.
    pub jobs: Vec<Job>,
    /// The time outside any job, which only the calling thread can do.
    pub serial: Duration,
}

impl Block {
    /// Runs a block of a scene that has one thread and traces its jobs.
    pub fn record(scene: &mut Scene) -> Self {
        scene.update();
        scene.engine().job_spans().for_each(drop);
        let start = Instant::now();
        scene.render();
        let whole = start.elapsed();
        let spans: Vec<_> = scene.engine().job_spans().collect();
        let job = |(index, span): (usize, &roomtone::JobSpan)| Job {
            duration: span.duration,
            waited_for: (0..index).filter(|&earlier| span.waited_for(&spans[earlier])).collect(),
        };
        debug_assert!(spans.iter().any(|span| span.kind == JobKind::Bus), "jobs are not traced");
        let serial = whole.saturating_sub(spans.iter().map(|span| span.duration).sum());
        Self { jobs: spans.iter().enumerate().map(job).collect(), serial }
    }

    /// How long it would take on `threads`, when all but the first start `wake` late. As in the
    /// engine, the first thread to be free takes the job that has been ready longest.
    pub fn replay(&self, threads: usize, wake: Duration) -> Duration {
        let mut free_at = vec![Duration::ZERO];
        free_at.resize(threads.max(1), wake);
        let mut ends: Vec<Option<Duration>> = vec![None; self.jobs.len()];
        let ready_at = |job: &Job, ends: &[Option<Duration>]| {
            job.waited_for
                .iter()
                .try_fold(Duration::ZERO, |latest, &it| Some(latest.max(ends[it]?)))
        };
        while let Some((ready, next)) = (0..ends.len())
            .filter(|&job| ends[job].is_none())
            .filter_map(|job| Some((ready_at(&self.jobs[job], &ends)?, job)))
            .min()
        {
            free_at.sort_unstable();
            free_at[0] = free_at[0].max(ready) + self.jobs[next].duration;
            ends[next] = Some(free_at[0]);
        }
        self.serial + ends.into_iter().flatten().max().unwrap_or_default()
    }
}
