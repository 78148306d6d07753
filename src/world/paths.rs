//! The ways from one point to the listener, pulled taut.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Entry, Propagation};

const MAX_PORTAL_PATHS: usize = 4;

// Dullness is in octaves taken off the top. A bend is the sum of the chords of its turns on a unit
// circle: 1.4 for a right angle.
pub(crate) const WALL_DULLNESS: f32 = 5.4;
const BEND_DULLNESS: f32 = 2.5;
const MAX_DULLNESS: f32 = 6.0;
const BEND_LOSS: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Path<'a> {
    pub length: f32,
    /// What bends, doors and walls leave; distance is apart from this.
    pub gain: f32,
    pub dullness: f32,
    /// From the listener to where the sound seems to be.
    pub direction: Vec3,
    /// The least spread that it has, while it turns from a doorway to what is beyond.
    pub spread: f32,
    /// The last of its doors from the listener, if it goes by doors.
    pub entry: Option<&'a Entry>,
}

impl Entry {
    /// What doors that are not wide open take off the top. A shut one is a wall.
    pub fn dullness(&self) -> f32 {
        WALL_DULLNESS * (1.0 - self.open).powi(2)
    }
}

impl Propagation {
    /// Every way worth hearing from `source`, which is in `room`, to `listener`.
    #[inline]
    pub fn paths(
        &self,
        source: Vec3,
        room: usize,
        listener: Vec3,
    ) -> SmallVec<Path<'_>, { MAX_PORTAL_PATHS + 1 }> {
        let direction = source - listener;
        let straight = Path {
            length: direction.length(),
            gain: 1.0,
            dullness: 0.0,
            direction,
            spread: 0.0,
            entry: None,
        };
        if room == self.place.room {
            return SmallVec::from([straight]);
        }
        let mut entries: SmallVec<_, 8> = self
            .entries(room)
            .map(|entry| (entry.cost + entry.center.distance(source), entry))
            .collect();
        if entries.len() > MAX_PORTAL_PATHS {
            entries.select_nth_unstable_by(MAX_PORTAL_PATHS, |a, b| a.0.total_cmp(&b.0));
        }
        let by_doors = entries
            .iter()
            .take(MAX_PORTAL_PATHS)
            .map(|&(_, entry)| self.path_by(entry, source, listener));
        by_doors
            .chain([Path { gain: self.transmission(room), dullness: WALL_DULLNESS, ..straight }])
            .collect()
    }

    /// The source, where the way passes each door, and the listener.
    pub fn corners(
        &self,
        entry: Option<&Entry>,
        source: Vec3,
        listener: Vec3,
    ) -> SmallVec<Vec3, 16> {
        let doors = || {
            entry
                .into_iter()
                .flat_map(|entry| self.retrace(entry))
                .map(|entry| &self.geometry.doors[entry.door()])
        };
        // In a line of sight, this first guess is already right.
        let mut corners = SmallVec::new();
        corners.push(source);
        doors().for_each(|door| corners.push(door.crossing(source, listener)));
        corners.push(listener);
        for _ in 0..if corners.len() > 3 { 2 } else { 0 } {
            for (before, door) in doors().enumerate() {
                corners[before + 1] = door.crossing(corners[before], corners[before + 2]);
            }
        }
        corners
    }

    fn path_by<'a>(&'a self, entry: &'a Entry, source: Vec3, listener: Vec3) -> Path<'a> {
        // Once through a door there is no bend at it, so for someone in the doorway it eases off.
        let ease = |entry: &Entry, point| {
            self.geometry.doors[entry.door()].nearness(point).powi(2) * self.open[entry.door()]
        };
        let (at_source, at_listener) =
            (ease(entry, source), ease(self.retrace(entry).last().unwrap_or(entry), listener));
        let corners = self.corners(Some(entry), source, listener);
        let (mut length, mut bend, mut heading) = (0.0, 0.0, Vec3::ZERO);
        for (index, leg) in corners.windows(2).enumerate() {
            let (step, distance) = (leg[0] - leg[1], leg[0].distance(leg[1]));
            // Someone standing in a doorway makes a leg too short to have a heading.
            if distance > 1e-3 {
                let before = if length > 0.0 { heading } else { step / distance };
                let eased = if index + 2 == corners.len() { at_listener } else { 0.0 };
                let share = (1.0 - eased) * if index == 1 { 1.0 - at_source } else { 1.0 };
                bend += share * before.distance(step / distance);
                (heading, length) = ((step / distance).lerp(before, eased), length + distance);
            }
        }
        // Rounding bends a straight way a little, which must not engage a filter.
        let bend = (bend - 0.01).max(0.0);
        Path {
            length,
            gain: self.door_gain(entry) / (1.0 + BEND_LOSS * bend * bend),
            dullness: (BEND_DULLNESS * bend + entry.dullness()).min(MAX_DULLNESS),
            direction: heading,
            spread: (1.0 - heading.length()).max(0.0),
            entry: Some(entry),
        }
    }
}
