//! The blocks that the time slider can show.

use std::collections::HashMap;

use roomtone::{Engine, HeardPath, SoundId, Subject};
use serde::Serialize;

use super::jobs::Block;
use super::{Columns, Point, point, rounded, shortened};

pub const MOST: u64 = 330;
/// The strongest are kept.
const MOST_PATHS: usize = 16;
/// Besides the source.
const MOST_PATH_POINTS: usize = 16;
const MOST_AWAKE: usize = 64;
/// Of portals that are not as the scene defines them. The nearest are kept.
const MOST_MOVED: usize = 32;

pub struct Moments {
    columns: Columns,
    pub all: Vec<Moment>,
}

/// Rooms, zones and portals go by the keys that the plan gives them.
#[derive(Serialize)]
pub struct Moment {
    voices: usize,
    pub listener: Point,
    facing: Point,
    room: Option<String>,
    pub paths: Vec<Path>,
    /// How many there were, which may be more than are listed.
    path_count: usize,
    awake: Vec<String>,
    moved: HashMap<u64, f64>,
    block: Block,
}

#[derive(Serialize)]
pub struct Path {
    sound: String,
    db: f64,
    through_walls: bool,
    pub points: Vec<Point>,
}

impl Moments {
    pub fn new(columns: Columns) -> Self {
        Self { columns, all: Vec::new() }
    }

    /// Each column keeps its first block with the most voices, so that short sounds are seen.
    pub fn add(&mut self, engine: &Engine, frame: u64, block: Block) {
        let (column, voices) = (self.columns.at(frame), engine.stats().voices);
        if self.all.get(column).is_none_or(|kept| voices > kept.voices) {
            self.all.truncate(column);
            self.all.push(Moment::new(engine, voices, block));
        }
    }
}

impl Moment {
    fn new(engine: &Engine, voices: usize, block: Block) -> Self {
        let listener = engine.listener();
        let mut paths = engine.heard_paths();
        paths.retain(|path| path.gain > 0.0);
        paths.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let names: HashMap<_, _> = engine.sound_names().map(|(name, id)| (id, name)).collect();

        let mut moved: Vec<_> =
            engine.portals().filter(|(_, portal, open)| portal.open != *open).collect();
        let away = |center| distance(point(center), point(listener.position));
        moved.sort_by(|a, b| away(a.1.center).total_cmp(&away(b.1.center)));
        let awake = engine.activity().filter(|activity| activity.awake);
        let room = engine.room_at(listener.position);
        Self {
            voices,
            listener: point(listener.position),
            facing: point(listener.facing),
            room: engine.name_of(Subject::Room(room, 0)).map(shortened),
            paths: paths.iter().take(MOST_PATHS).map(|path| Path::new(path, &names)).collect(),
            path_count: paths.len(),
            awake: awake.filter_map(|activity| key(activity.subject)).take(MOST_AWAKE).collect(),
            moved: moved
                .iter()
                .take(MOST_MOVED)
                .map(|(id, _, open)| (id.to_bits(), rounded(*open)))
                .collect(),
            block,
        }
    }
}

impl Path {
    fn new(path: &HeardPath, names: &HashMap<SoundId, &str>) -> Self {
        // A very long path keeps its source, and the corners nearest to the listener.
        let skipped = 1..=path.points.len().saturating_sub(MOST_PATH_POINTS);
        let points = path.points.iter().enumerate().filter(|(index, _)| !skipped.contains(index));
        Self {
            sound: shortened(names.get(&path.sound).unwrap_or(&"")),
            db: rounded(20.0 * path.gain.log10()),
            through_walls: path.through_walls,
            points: points.map(|(_, &corner)| point(corner)).collect(),
        }
    }
}

/// What the page calls a room or a zone.
pub fn key(subject: Subject) -> Option<String> {
    match subject {
        Subject::Room(id, _) => Some(format!("r{}", id?.to_bits())),
        Subject::Zone(id) => Some(format!("z{}", id.to_bits())),
        Subject::Bus(_) | Subject::BusReverb(_) => None,
    }
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}
