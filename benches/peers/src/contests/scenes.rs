//! Roomtone against itself, and against the clock.

use std::time::Duration;

use anyhow::{Result, ensure};
use roomtone::{Scheduler, Tier};
use roomtone_workloads::replay::Block;
use roomtone_workloads::timing::{self, micros};
use roomtone_workloads::{Case, Setup, Style, Voices, Workload, city, house};

use super::Venue;
use crate::race::{median, race};
use crate::table::{Goal, Row, time};

const NO_LOSS: Goal = Goal::Faster(0.95, Some(1.0));
const PACED_FOR: Duration = Duration::from_secs(2);

/// The wall time of a render on several threads and on one, which must give the same bits.
fn parallel_and_serial(
    venue: &Venue,
    parallel: &mut dyn Workload,
    serial: &mut dyn Workload,
) -> Result<[f64; 2]> {
    ensure!((0..32).all(|_| parallel.step() == serial.step()), "threads change the output");
    let turns = race(&mut [parallel, serial], 8, venue.rounds);
    Ok([turns[0].render(), turns[1].render()])
}

pub fn two_threads(name: &str, venue: &Venue, case: &Case, goal: Goal) -> Result<Vec<Row>> {
    let build = |threads| case.build(Setup { simd: venue.setup.simd, threads, ..case.setup });
    let [two, one] = parallel_and_serial(venue, &mut *build(2)?, &mut *build(1)?)?;
    Ok(vec![Row::new(name, two, "one thread", one, goal)])
}

pub fn house_load(name: &str, venue: &Venue, goal: Goal) -> Result<Vec<Row>> {
    let (mut scene, period) = (house(Tier::Best, venue.setup)?, venue.setup.period());
    let hot = race(&mut [&mut scene], 8, venue.rounds)[0].wall();
    let paced = timing::paced(&mut scene, PACED_FOR, period);
    Ok(load(name, [hot, paced.update().mean_us + paced.render().mean_us], period, goal))
}

pub fn city_load(name: &str, venue: &Venue, goal: Goal) -> Result<Vec<Row>> {
    let setup = Setup { block: 800, ..venue.setup };
    let mut scene = city(setup)?;
    let hot = race(&mut [&mut scene], 8, venue.rounds)[0].update();
    let paced = timing::paced(&mut scene, PACED_FOR, setup.period());
    Ok(load(name, [hot, paced.update().mean_us], setup.period(), goal))
}

fn load(name: &str, [hot, paced]: [f64; 2], period: Duration, goal: Goal) -> Vec<Row> {
    let row = |name: &str, ours| Row::new(name, ours, "one core's real time", micros(period), goal);
    vec![row(name, hot), row(&format!("{name}, paced"), paced)]
}

pub fn crowd(name: &str, venue: &Venue) -> Result<Vec<Row>> {
    let voices = Voices::new(64, Style::Cubic);
    let (mut crowd, mut alone) = (voices.crowd(10_000, venue.setup)?, voices.scene(venue.setup)?);
    let stats = crowd.engine().stats();
    ensure!(stats.voices + stats.virtual_voices == 10_000, "emitters were lost: {stats:?}");
    let turns = race(&mut [&mut crowd, &mut alone], 8, venue.rounds);
    let row = Row::new(
        name,
        turns[0].render(),
        "64 voices alone",
        turns[1].render(),
        Goal::Within(2.0, None),
    );
    Ok(vec![Row { note: format!(" (and update {})", time(turns[0].update())), ..row }])
}

/// 64 voices in rooms: measured on this machine's cores, hot and paced, then simulated on more.
pub fn scaling(name: &str, venue: &Venue, tier: Tier) -> Result<Vec<Row>> {
    let threads = roomtone::usable_cores().max(2);
    let scene = |threads, trace_jobs| house(tier, Setup { threads, trace_jobs, ..venue.setup });
    let row = |how: String, ours, serial| {
        Row::new(&format!("{name}, {how}"), ours, "one thread", serial, NO_LOSS)
    };

    let [parallel, serial] =
        parallel_and_serial(venue, &mut scene(threads, false)?, &mut scene(1, false)?)?;
    let mut rows = vec![row(format!("{threads} threads"), parallel, serial)];

    let (mut traced, period) = (scene(1, true)?, venue.setup.period());
    let parallel = timing::paced(&mut scene(threads, true)?, PACED_FOR, period);
    let serial = timing::paced(&mut traced, PACED_FOR, period);
    let idle = parallel.worker_idle.map(|idle| time(parallel.per_block_us(idle)));
    rows.push(Row {
        note: idle.map_or(String::new(), |idle| format!(" (workers wait away {idle})")),
        ..row(
            format!("{threads} threads, paced"),
            parallel.render().mean_us,
            serial.render().mean_us,
        )
    });

    // The engine reckons that a wake takes this long, and asks for a thread only for as much work,
    // and for none until there is work for four.
    let wake = roomtone_rayon::with_threads(2)?.work_per_thread();
    timing::hot(&mut traced, Duration::ZERO, 32);
    let blocks: Vec<_> = (0..256).map(|_| Block::record(&mut traced)).collect();
    let typical = |cores: usize| {
        let replay = |block: &Block| {
            let worth = (block.replay(1, wake) - block.serial).div_duration_f64(wake) as usize;
            let worth = if worth < 4 { 1 } else { worth };
            block.replay(cores.min(worth), wake)
        };
        // One job that was pre-empted would swamp a mean.
        median(blocks.iter().map(replay).map(micros))
    };
    rows.extend(
        [2, 4, 6, 8, 12, 16]
            .map(|cores| row(format!("{cores} cores, simulated"), typical(cores), typical(1))),
    );
    Ok(rows)
}
