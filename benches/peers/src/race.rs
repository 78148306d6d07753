//! Contestants take turns, so that a machine that drifts treats them alike.

use std::time::Duration;

use roomtone_workloads::Workload;
use roomtone_workloads::timing::{self, Timing};

const TURN: Duration = Duration::from_millis(30);

/// One contestant's turns. Each figure is the median over them, in microseconds a block.
pub struct Turns(Vec<Timing>);

impl Turns {
    pub fn cpu(&self) -> f64 {
        median(self.0.iter().map(|turn| turn.per_block_us(turn.cpu)))
    }

    pub fn render(&self) -> f64 {
        median(self.0.iter().map(|turn| turn.render().mean_us))
    }

    pub fn update(&self) -> f64 {
        median(self.0.iter().map(|turn| turn.update().mean_us))
    }

    /// The update and the render together.
    pub fn wall(&self) -> f64 {
        median(self.0.iter().map(|turn| turn.update().mean_us + turn.render().mean_us))
    }
}

/// Each turn is a multiple of `cycle` blocks, and follows a few that refill the caches.
pub fn race(contestants: &mut [&mut dyn Workload], cycle: usize, rounds: usize) -> Vec<Turns> {
    let mut turns: Vec<_> = contestants.iter().map(|_| Turns(Vec::new())).collect();
    for _ in 0..rounds {
        for (contestant, turns) in contestants.iter_mut().zip(&mut turns) {
            timing::hot(*contestant, TURN / 10, 1);
            turns.0.push(timing::hot(*contestant, TURN, cycle));
        }
    }
    turns
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
