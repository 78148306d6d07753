//! The cheapest ways from the listener through each portal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use super::geometry::Exit;
use super::{Geometry, Place};

/// Ways kept through each door in each direction. With two, a sound behind a loop of rooms moves
/// smoothly from one side to the other.
pub(super) const WAYS: usize = 2;
/// Dearer than this, only the cheapest is kept: from so far, a change of way is not heard.
pub(super) const SECOND_WAY_REACH: f32 = 80.0;
/// Only so many ways into a room are followed out again. The outside may have thousands of doors.
const MAX_FOLLOWED: u8 = 16;
/// Metres of cost for passing a door, and for each time that it halves the sound.
const DOOR_COST: f32 = 1.0;
const HALVING_COST: f32 = 10.0;
/// A door less open than this is shut.
pub(super) const SHUT: f32 = 1e-3;
const NONE: u32 = u32::MAX;

/// The end of a way from the listener: through a door, into a room.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub cost: f32,
    /// The door's centre, and the metres to there by the centres of those before.
    pub center: Vec3,
    pub length: f32,
    /// The product of how open the doors are.
    pub open: f32,
    pub doors: u32,
    door: u32,
    room: u32,
    previous: u32,
}

impl Entry {
    const UNREACHED: Self = Self {
        cost: f32::INFINITY,
        center: Vec3::ZERO,
        length: 0.0,
        open: 0.0,
        doors: 0,
        door: NONE,
        room: NONE,
        previous: NONE,
    };

    pub fn door(&self) -> usize {
        self.door as usize
    }
}

pub(crate) struct Propagation {
    pub geometry: Arc<Geometry>,
    /// By door.
    pub open: Vec<f32>,
    pub listener: Vec3,
    pub place: Place,
    /// Ways dearer than this are not followed.
    pub(super) reach: f32,
    /// By door, then by the side entered, cheapest first.
    pub(super) ways: Vec<[Entry; WAYS]>,
    /// Their costs alone, which is all that most offers need, in a tenth of the memory.
    costs: Vec<[f32; WAYS]>,
    settled: Vec<u8>,
    /// By room: the indices of the ways into it, cheapest first, and how many were followed.
    entries: Vec<(SmallVec<u32, 8>, u8)>,
    /// Costs, as bits, above the sides that they are for.
    frontier: BinaryHeap<Reverse<u64>>,
}

impl Propagation {
    pub fn new(geometry: Arc<Geometry>) -> Self {
        Self {
            open: vec![0.0; geometry.doors.len()],
            entries: vec![Default::default(); geometry.rooms.len()],
            geometry,
            listener: Vec3::NAN,
            place: Place::default(),
            reach: 0.0,
            ways: Vec::new(),
            costs: Vec::new(),
            settled: Vec::new(),
            frontier: BinaryHeap::new(),
        }
    }

    /// Dijkstra's search, in which each side of a door is settled [`WAYS`] times. A way never turns
    /// back through the door that it came by, nor returns to the listener's room.
    pub(super) fn search(&mut self) {
        let geometry = self.geometry.clone();
        let sides = 2 * geometry.doors.len();
        self.place = geometry.locate(self.listener, Place::default());
        refill(&mut self.ways, sides, [Entry::UNREACHED; WAYS]);
        refill(&mut self.costs, sides, [f32::INFINITY; WAYS]);
        refill(&mut self.settled, sides, 0);
        refill(&mut self.entries, geometry.rooms.len(), Default::default());

        let start =
            Entry { cost: 0.0, open: 1.0, room: self.place.room as u32, ..Entry::UNREACHED };
        for exit in geometry.exits(self.place.room) {
            let nearest = geometry.doors[exit.door()].nearest(self.listener);
            self.offer(&start, NONE, exit, nearest.distance(self.listener));
        }
        while let Some(Reverse(key)) = self.frontier.pop() {
            let side = key as u32 as usize;
            let rank = usize::from(self.settled[side]);
            if self.costs[side].get(rank).is_none_or(|cost| u64::from(cost.to_bits()) != key >> 32)
            {
                continue;
            }
            let way = self.ways[side][rank];
            self.settled[side] += 1;
            // A way that leaves a room only to come back adds nothing to that room.
            let is_detour =
                self.retrace(&way).skip(2).take(3).any(|before| before.room == way.room);
            let (index, (entries, followed)) =
                ((side * WAYS + rank) as u32, &mut self.entries[way.room as usize]);
            if !is_detour {
                entries.push(index);
            }
            if *followed == MAX_FOLLOWED {
                continue;
            }
            *followed += 1;
            for exit in geometry.exits(way.room as usize) {
                self.offer(&way, index, exit, way.center.distance(exit.center));
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, from: &Entry, previous: u32, exit: &Exit, distance: f32) {
        let (side, open) = (exit.side as usize, self.open[exit.door()]);
        let costs = &mut self.costs[side];
        let least = from.cost + distance + DOOR_COST;
        let to_beat = |cost: f32| costs[if cost > SECOND_WAY_REACH { 0 } else { WAYS - 1 }];
        // One branch for all, since none of them can be predicted.
        let turns_back = (exit.door() == from.door()) | (exit.room as usize == self.place.room);
        if turns_back | (least >= to_beat(least)) | (open < SHUT) {
            return;
        }
        let ways = &mut self.ways[side];
        let (cost, length) = (least + shutting_cost(open), from.length + distance);
        if cost < to_beat(cost) && cost <= self.reach {
            let rank = costs.iter().position(|&other| cost < other).unwrap_or(WAYS - 1);
            for later in (rank + 1..WAYS).rev() {
                if costs[later - 1] <= SECOND_WAY_REACH {
                    (ways[later], costs[later]) = (ways[later - 1], costs[later - 1]);
                }
            }
            costs[rank] = cost;
            let (open, doors) = (from.open * open, from.doors + 1);
            ways[rank] = Entry {
                cost,
                center: exit.center,
                length,
                open,
                doors,
                door: exit.door() as u32,
                room: exit.room,
                previous,
            };
            self.frontier.push(Reverse(u64::from(cost.to_bits()) << 32 | side as u64));
        }
    }

    /// The ways into a room, cheapest first. The listener's own has none.
    #[inline]
    pub fn entries(&self, room: usize) -> impl Iterator<Item = &Entry> {
        self.entries[room].0.iter().map(|&index| self.way(index))
    }

    /// A way's entries, from this one back to the listener.
    #[inline]
    pub fn retrace<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        std::iter::successors(Some(entry), |entry| {
            (entry.previous != NONE).then(|| self.way(entry.previous))
        })
    }

    /// The room that a way was in before this entry.
    pub fn room_before(&self, entry: &Entry) -> usize {
        self.geometry.doors[entry.door()].beyond(entry.room as usize)
    }

    /// Orders rooms by how far they are from the listener.
    pub fn cost(&self, room: usize) -> f32 {
        let unreached = if room == self.place.room { 0.0 } else { f32::INFINITY };
        self.entries(room).next().map_or(unreached, |entry| entry.cost)
    }

    /// The gain through the walls between a room and the listener's.
    #[inline]
    pub fn transmission(&self, room: usize) -> f32 {
        self.geometry.rooms[room]
            .transmission
            .min(self.geometry.rooms[self.place.room].transmission)
    }

    /// What a way's doors leave. As one shuts, this comes to rest at what the wall leaves.
    #[inline]
    pub fn door_gain(&self, entry: &Entry) -> f32 {
        let wall = self.transmission(entry.room as usize);
        wall + (1.0 - wall) * entry.open
    }

    #[inline]
    fn way(&self, index: u32) -> &Entry {
        &self.ways.as_flattened()[index as usize]
    }
}

#[inline]
fn shutting_cost(open: f32) -> f32 {
    if open < 1.0 { -HALVING_COST * open.log2() } else { 0.0 }
}

fn refill<T: Clone>(values: &mut Vec<T>, len: usize, value: T) {
    values.clear();
    values.resize(len, value);
}
