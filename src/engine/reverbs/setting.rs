//! What holds for every sound in one update.

use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use crate::engine::buses::Buses;
use crate::engine::ear::Ear;
use crate::engine::library::Library;
use crate::reverb::Preset;
use crate::world::Propagation;
use crate::{Format, Subject, Tier};

/// Rooms by index, each with a gain or a weight.
pub(crate) type RoomShares = SmallVec<(usize, f32), 4>;

pub(in crate::engine) struct Setting<'a> {
    pub propagation: &'a Propagation,
    pub ear: &'a Ear,
    pub library: &'a Library,
    pub buses: &'a Buses,
    pub format: Format,
    pub tier: Tier,
    pub now: u64,
    /// Whether any room or zone, or the outside, might have a reverb.
    pub has_reverbs: bool,
    /// What a sound at the listener would feed.
    pub listener_rooms: RoomShares,
    /// How far the listener is in each of those, up to 1.
    pub(super) listener_presence: RoomShares,
}

impl<'a> Setting<'a> {
    pub fn new(
        propagation: &'a Propagation,
        ear: &'a Ear,
        library: &'a Library,
        buses: &'a Buses,
        format: Format,
        tier: Tier,
        now: u64,
    ) -> Self {
        let geometry = &propagation.geometry;
        let has_reverbs = geometry.rooms.len() > 1
            || !geometry.zones.is_empty()
            || geometry.rooms[0].reverb.is_some();
        let (listener_rooms, listener_presence) = Default::default();
        let mut setting = Self {
            propagation,
            ear,
            library,
            buses,
            format,
            tier,
            now,
            has_reverbs,
            listener_rooms,
            listener_presence,
        };
        setting.listener_presence = setting.presence(propagation.place.room, ear.position);
        setting.listener_rooms = setting.rooms_round(propagation.place.room, ear.position);
        setting
    }

    #[inline]
    pub fn subject(&self, room: usize, part: u16) -> Subject {
        Subject::Room(self.propagation.geometry.rooms[room].id, part)
    }

    /// The index of a subject's room, if it is a room that still exists.
    pub(super) fn room_of(&self, subject: Subject) -> Option<usize> {
        match subject {
            Subject::Room(Some(id), _) => self.propagation.geometry.room_indices.get(id).copied(),
            Subject::Room(None, _) => Some(0),
            _ => None,
        }
    }

    /// The part of a room that has most of a point.
    pub(super) fn subject_at(&self, room: usize, point: Vec3) -> Subject {
        let parts = self.propagation.geometry.rooms[room].parts_at(point);
        self.subject(room, parts.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |part| part.0))
    }

    pub(super) fn preset(&self, subject: Subject) -> Option<&'a Arc<Preset>> {
        let geometry = &self.propagation.geometry;
        let reverb = match subject {
            Subject::Room(..) => geometry.rooms[self.room_of(subject)?].reverb?,
            Subject::Zone(id) => geometry.zones[*geometry.zone_indices.get(id)?].reverb,
            Subject::BusReverb(id) => self.buses.all.get(id)?.bus.reverb?,
            Subject::Bus(_) => return None,
        };
        Some(&self.library.reverbs.get(reverb)?.preset)
    }

    /// 1 for a point's own room, and for each neighbour up to 1 in an open doorway.
    #[inline]
    fn presence(&self, room: usize, point: Vec3) -> RoomShares {
        let geometry = &self.propagation.geometry;
        let mut rooms: RoomShares = SmallVec::from([(room, 1.0)]);
        for (door, nearness) in geometry.near_doors(room, point) {
            let (beyond, presence) =
                (geometry.doors[door].beyond(room), nearness * self.propagation.open[door]);
            match rooms.iter_mut().find(|(room, _)| *room == beyond) {
                Some((_, most)) => *most = most.max(presence),
                None if presence > 0.0 => rooms.push((beyond, presence)),
                None => {}
            }
        }
        rooms
    }

    /// The gains with which a sound at `point` feeds its room and the neighbours. Their reverbs add
    /// up to the power of one: in amplitude where they share a preset, and in power where not.
    #[inline]
    pub fn rooms_round(&self, room: usize, point: Vec3) -> RoomShares {
        let mut rooms = self.presence(room, point);
        if rooms.len() > 1 {
            let reverb = |room: usize| self.propagation.geometry.rooms[room].reverb;
            let alike = |room| {
                rooms
                    .iter()
                    .filter(|other| reverb(other.0) == reverb(room))
                    .map(|other| other.1)
                    .sum::<f32>()
            };
            let scale = rooms
                .iter()
                .map(|&(room, weight)| weight * alike(room))
                .sum::<f32>()
                .sqrt()
                .recip();
            rooms.iter_mut().for_each(|(_, weight)| *weight *= scale);
        }
        rooms
    }
}
