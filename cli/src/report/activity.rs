//! Voices over time, and which buses and reverbs were awake.

use std::collections::HashMap;

use roomtone::{Engine, Subject};
use serde::Serialize;

use super::{Columns, shortened};

/// Of buses, and again of reverbs. Those that wake later share one more lane.
const MOST_LANES: usize = 48;

/// Each list holds the most that there was in each column.
#[derive(Serialize)]
pub struct Activity {
    #[serde(skip)]
    columns: Columns,
    voices: Vec<usize>,
    virtual_voices: Vec<usize>,
    buses: Lanes,
    reverbs: Lanes,
}

#[derive(Default, Serialize)]
#[serde(transparent)]
struct Lanes {
    #[serde(skip)]
    index: HashMap<Subject, usize>,
    lanes: Vec<Lane>,
}

#[derive(Serialize)]
struct Lane {
    name: String,
    /// The sounds mixed straight into it, or -1 while it slept.
    sounds: Vec<i32>,
    /// The same, of the block in hand.
    #[serde(skip)]
    now: Option<usize>,
}

impl Activity {
    pub fn new(columns: Columns) -> Self {
        let (voices, virtual_voices) = (vec![0; columns.count], vec![0; columns.count]);
        Self { columns, voices, virtual_voices, buses: Lanes::default(), reverbs: Lanes::default() }
    }

    pub fn add(&mut self, engine: &Engine, frame: u64) {
        let (column, stats) = (self.columns.at(frame), engine.stats());
        self.voices[column] = self.voices[column].max(stats.voices);
        self.virtual_voices[column] = self.virtual_voices[column].max(stats.virtual_voices);
        for activity in engine.activity().filter(|activity| activity.awake) {
            let is_bus = matches!(activity.subject, Subject::Bus(_));
            let lanes = if is_bus { &mut self.buses } else { &mut self.reverbs };
            *lanes.of(activity.subject, engine, self.columns).now.get_or_insert(0) +=
                activity.sounds;
        }
        for lane in self.buses.lanes.iter_mut().chain(&mut self.reverbs.lanes) {
            lane.sounds[column] =
                lane.sounds[column].max(lane.now.take().map_or(-1, |now| now as i32));
        }
    }
}

impl Lanes {
    fn of(&mut self, subject: Subject, engine: &Engine, columns: Columns) -> &mut Lane {
        if self.index.len() < MOST_LANES {
            let next = self.index.len();
            self.index.entry(subject).or_insert(next);
        }
        let own = self.index.get(&subject).copied();
        let index = own.unwrap_or(MOST_LANES);
        if index == self.lanes.len() {
            let name = own.map_or("All the others".into(), |_| label(engine, subject));
            self.lanes.push(Lane { name, sounds: vec![-1; columns.count], now: None });
        }
        &mut self.lanes[index]
    }
}

fn label(engine: &Engine, subject: Subject) -> String {
    let name = shortened(engine.name_of(subject).unwrap_or("Outside"));
    match subject {
        Subject::Room(_, 0) | Subject::Bus(_) => name,
        Subject::Room(_, part) => format!("{name} (part {})", part + 1),
        Subject::Zone(_) => format!("{name} (zone)"),
        Subject::BusReverb(_) => format!("{name} (bus)"),
    }
}
