//! The convolver against zita-convolver and `fft-convolver`, by the CPU time of all threads.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use roomtone::{Clip, Simd};
use roomtone_benches::{fastest, fft_convolver};
use roomtone_workloads::{Convolution, Workload, timing};

use super::{PAR, Venue};
use crate::check::{EXACT_DB, PEER_DB, Reference};
use crate::race::race;
use crate::table::{Goal, Row};
use crate::zita;

/// Enough for a 99th percentile to rest on twenty blocks.
const BLOCKS_FOR_P99: usize = 2_048;
/// Blocks after which the convolver's slices repeat, for responses of up to 3 s.
const SCHEDULE: usize = 128;

/// The goals are for zita-convolver and `fft-convolver`. Many instances get a row for their p99.
pub fn against_each(
    name: &str,
    venue: &Venue,
    work: &Convolution,
    goals: [Goal; 2],
) -> Result<Vec<Row>> {
    let (mut rows, mut ours) = contest(name, venue, work, venue.setup.simd, goals)?;
    if work.responses.len() > 1 {
        timing::hot(&mut *ours, Duration::ZERO, 64);
        let timing = timing::hot(&mut *ours, Duration::ZERO, BLOCKS_FOR_P99);
        let (times, goal) = (timing.render(), Goal::Within(1.5, Some(1.2)));
        let against =
            format!("its own mean (an even loop: {:.2}x)", p99_of_even_work(times.mean_us));
        rows.push(Row::new(&format!("{name}, p99"), times.p99_us, &against, times.mean_us, goal));
        let slowest = slowest_in_schedule(&timing.renders);
        rows.push(Row::new(
            &format!("{name}, slowest in its schedule"),
            slowest,
            "its own mean",
            times.mean_us,
            goal,
        ));
    }
    Ok(rows)
}

/// The p99 over the mean of blocks that take about `mean_us`, do the very same arithmetic and
/// touch no memory. It is what the machine's interrupts alone make of that figure.
fn p99_of_even_work(mean_us: f64) -> f64 {
    struct Even([f32; 1], usize);
    impl Workload for Even {
        fn render(&mut self) -> &[f32] {
            self.0[0] = (0..self.1).fold(self.0[0], |value, _| 0.5 * value + 1.0);
            &self.0
        }
    }
    const TRIAL_STEPS: usize = 10_000;
    let time =
        |steps| timing::hot(&mut Even([0.0], steps), Duration::ZERO, BLOCKS_FOR_P99).render();
    let times = time((TRIAL_STEPS as f64 * mean_us / time(TRIAL_STEPS).mean_us) as usize);
    times.p99_us / times.mean_us
}

/// The work repeats, and interrupts do not. This is the median of the dearest place in the cycle.
fn slowest_in_schedule(renders: &[Duration]) -> f64 {
    let median_at = |place: usize| {
        let mut times: Vec<_> = renders.iter().skip(place).step_by(SCHEDULE).collect();
        times.sort();
        timing::micros(*times[times.len() / 2])
    };
    (0..SCHEDULE).map(median_at).fold(0.0, f64::max)
}

pub fn against_best(name: &str, venue: &Venue, work: &Convolution, simd: Simd) -> Result<Vec<Row>> {
    let (rows, _) = contest(name, venue, work, simd, [PAR; 2])?;
    Ok(rows.into_iter().min_by(|a, b| a.theirs.total_cmp(&b.theirs)).into_iter().collect())
}

fn contest(
    name: &str,
    venue: &Venue,
    work: &Convolution,
    simd: Simd,
    goals: [Goal; 2],
) -> Result<(Vec<Row>, Box<dyn Workload>)> {
    let (reference, mut ours) = (Reference::new(work), work.roomtone(simd, None)?);
    reference.check(&mut *ours, EXACT_DB).context("Roomtone")?;
    let cycles = [zita::MAX_PARTITION.div_ceil(work.block), fft_convolver::cycle(work)];
    let peers = [
        ("zita-convolver", zita::candidates(work)),
        ("fft-convolver", fft_convolver::candidates(work)),
    ];
    let (mut labels, mut theirs) = (Vec::new(), Vec::new());
    for (((peer, candidates), cycle), goal) in peers.into_iter().zip(cycles).zip(goals) {
        if !candidates.is_empty() {
            let (settings, build) = fastest(candidates, cycle).context(peer)?;
            let mut workload = build()?;
            reference.check(&mut *workload, PEER_DB).context(peer)?;
            labels.push((format!("{peer} ({settings})"), goal));
            theirs.push(workload);
        }
    }
    let mut all: Vec<&mut dyn Workload> = vec![&mut *ours];
    all.extend(theirs.iter_mut().map(|it| &mut **it as &mut dyn Workload));
    let turns = race(&mut all, cycles[0].max(cycles[1]), venue.rounds);
    let row = |((against, goal), theirs): (_, &crate::race::Turns)| {
        Row::new(name, turns[0].cpu(), against, theirs.cpu(), goal)
    };
    Ok((labels.into_iter().zip(&turns[1..]).map(row).collect(), ours))
}

/// The first channel of each measured room, as it was recorded, cut at -50 dB and whole.
pub fn threshold(name: &str, venue: &Venue) -> Result<Vec<Row>> {
    let folder = venue.data.as_ref().context("set ROOMTONE_TEST_DATA")?.join("ir");
    let (mut logs, mut rooms) = ([0.0; 2], 0.0);
    for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "wav") {
            continue;
        }
        let taps = Clip::load(&path)?.to_response(48_000)?.swap_remove(0);
        let work = Convolution { responses: vec![taps], block: 512, calls: vec![512] };
        let (reference, simd) = (Reference::new(&work), venue.setup.simd);
        let (mut cut, mut exact) = (work.roomtone(simd, Some(-50.0))?, work.roomtone(simd, None)?);
        // The threshold bounds the response's energy. A finite stretch of noise strays a little.
        reference.check(&mut *cut, -47.0).with_context(|| path.display().to_string())?;
        reference.check(&mut *exact, EXACT_DB).with_context(|| path.display().to_string())?;
        let turns = race(&mut [&mut *cut, &mut *exact], 128, venue.rounds);
        logs.iter_mut().zip(turns).for_each(|(sum, turns)| *sum += turns.render().ln());
        rooms += 1.0;
    }
    ensure!(rooms > 0.0, "{} has no WAV files", folder.display());
    let [cut, exact] = logs.map(|sum| (sum / rooms).exp());
    let against = format!("exact (geometric mean of {rooms})");
    Ok(vec![Row::new(name, cut, against, exact, Goal::Faster(1.5, Some(2.5)))])
}
