//! How a reverb is heard from where the listener is, and which rooms it goes on into.

use glam::Vec3;
use roomtone_kernels::{MAX_CHANNELS, Shares};
use smallvec::SmallVec;

use super::Setting;
use crate::engine::ear::{Ear, accumulate};
use crate::reverb::{PAIRS, Preset};
use crate::world::{Entry, WALL_DULLNESS};
use crate::{Shape, Subject, Tier};

/// What each doorway passes of the reverb behind it. Its square and that of a portal's default send
/// sum to under 1, so a further room can never make a reverb louder.
const DOORWAY_GAIN: f32 = 0.7;
/// A reverb is heard by this many of the ways into its room.
const WAYS_HEARD: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Outlook {
    pub gain: f32,
    pub dullness: f32,
    /// The power that comes from definite directions; the rest, `width`, is all round.
    focus: Shares,
    width: f32,
    /// From 0, heard from outside, to 1, in which the listener stands.
    inside: f32,
    /// How much of its input goes to four channels by direction.
    pub directional: f32,
    /// How far each of [`PAIRS`] shares speakers, from 0 to 1.
    overlaps: [f32; PAIRS.len()],
}

/// A way on from one room's reverb towards the listener.
#[derive(Clone, Copy)]
pub(super) struct Onward<'a> {
    pub entry: &'a Entry,
    pub weight: f32,
}

impl Outlook {
    /// `None` if the subject has been removed.
    pub fn new(subject: Subject, setting: &Setting) -> Option<Self> {
        let (ear, geometry) = (setting.ear, &setting.propagation.geometry);
        let mut outlook = Self { gain: 1.0, ..Self::default() };
        match subject {
            Subject::Room(_, part) => {
                let room = setting.room_of(subject)?;
                let data = &geometry.rooms[room];
                if room != setting.propagation.place.room {
                    outlook.hear_from_afar(room, part, setting);
                } else {
                    let bounds = data.part_bounds(part);
                    outlook.add_region(bounds.min, bounds.max, 1.0, ear);
                }
                let presence =
                    setting.listener_presence.iter().find(|it| it.0 == room).map_or(0.0, |it| it.1);
                let in_part = data
                    .parts_at(ear.position)
                    .iter()
                    .find(|it| it.0 == part)
                    .map_or(0.0, |it| it.1);
                if setting.tier == Tier::Base {
                    (outlook.inside, outlook.gain) = (presence, outlook.gain.max(presence));
                } else {
                    // The output turns later than the input. Otherwise the one channel that is fed
                    // from outside would be pulled towards its corner.
                    let inside = presence * (2.0 * in_part).min(1.0);
                    outlook.inside = inside.powi(3);
                    outlook.directional = if ear.panner.channels() > 1 { inside } else { 0.0 };
                }
            }
            Subject::Zone(id) => {
                let bounds = geometry.zones[*geometry.zone_indices.get(id)?].bounds;
                outlook.add_region(bounds.min, bounds.max, 1.0, ear);
            }
            Subject::BusReverb(_) | Subject::Bus(_) => outlook.width = 1.0,
        }
        let sides = setting.preset(subject).map_or(1, |preset| preset.sides);
        let gains = [0, 1, 2, 3]
            .map(|channel| outlook.shares(channel, outlook.directional, sides, ear).map(f32::sqrt));
        outlook.overlaps =
            PAIRS.map(|[a, b]| gains[a].iter().zip(gains[b]).map(|(a, b)| a * b).sum());
        Some(outlook)
    }

    /// As with a sound, the loudest way sets the gain.
    fn hear_from_afar(&mut self, room: usize, part: u16, setting: &Setting) {
        let (propagation, ear) = (setting.propagation, setting.ear);
        let (ways, wall) = (ways(room, part, setting), propagation.transmission(room));
        self.gain = ways.iter().map(|way| way.1).fold(wall, f32::max);
        let loudest = self.gain.max(f32::MIN_POSITIVE);
        let weight = |gain: f32| (gain / loudest).powi(4);
        let total = (ways.iter().map(|way| weight(way.1)).sum::<f32>() + weight(wall)).max(1.0);
        for &(entry, gain) in &ways {
            let door = first_door(entry, setting);
            self.add(
                door.center - ear.position,
                door.apparent_size(ear.position),
                weight(gain) / total,
                ear,
            );
            self.dullness += entry.dullness() * weight(gain) / total;
        }
        let bounds = propagation.geometry.rooms[room].part_bounds(part);
        match propagation.geometry.rooms[room].id {
            Some(_) => self.add_region(bounds.min, bounds.max, weight(wall) / total, ear),
            None => self.width += weight(wall) / total,
        }
        self.dullness += WALL_DULLNESS * weight(wall) / total;
    }

    fn add_region(&mut self, min: Vec3, max: Vec3, weight: f32, ear: &Ear) {
        // Only its extent across the line of sight shows, and a flat game's depth is no extent.
        let (size, towards) = (max - min, (0.5 * (min + max) - ear.position).normalize_or_zero());
        let size = size.with_z(if size.z >= 2.0 * Shape::FLAT_DEPTH { 0.0 } else { size.z });
        let radius = 0.5 * (size * size).dot(1.0 - towards * towards).max(0.0).sqrt();
        let distance = ear.position.clamp(min, max).distance(ear.position);
        let spread =
            if distance > 0.0 { (radius / (radius + 2.0 * distance)).powi(2) } else { 1.0 };
        self.add(0.5 * (min + max) - ear.position, spread, weight, ear);
    }

    fn add(&mut self, direction: Vec3, spread: f32, weight: f32, ear: &Ear) {
        if weight > 1e-4 {
            accumulate(&mut self.focus, &ear.shares(direction, 0.0), weight * (1.0 - spread));
            self.width += weight * spread;
        }
    }

    /// The gain into each of the four channels, for input from the direction `quad`.
    #[inline]
    pub fn feeds(&self, quad: [f32; 4], preset: &Preset) -> [f32; 4] {
        let from_afar = (1.0 - self.directional) / preset.sides as f32;
        let gains: [f32; 4] = std::array::from_fn(|n| {
            (self.directional * quad[n] + if n < preset.sides { from_afar } else { 0.0 }).sqrt()
        });
        // Where two channels meet in one speaker, what they have in common adds in amplitude.
        let pairs = PAIRS.iter().zip(preset.correlations).zip(self.overlaps);
        let common: f32 = pairs
            .map(|((&[a, b], correlation), overlap)| gains[a] * gains[b] * correlation * overlap)
            .sum();
        let scale = (1.0 + 2.0 * common).max(0.25).sqrt().recip();
        gains.map(|gain| gain * scale)
    }

    /// The gains to the speakers from one channel, whose tail is so far `directional`.
    pub fn gains(
        &self,
        channel: usize,
        directional: f32,
        preset: &Preset,
        ear: &Ear,
    ) -> [f32; MAX_CHANNELS] {
        ear.gains(&self.shares(channel, directional, preset.sides, ear))
            .map(|speaker| speaker * self.gain)
    }

    fn shares(&self, channel: usize, directional: f32, sides: usize, ear: &Ear) -> Shares {
        let wide = if sides == 2 { &ear.sides[channel % 2] } else { &ear.everywhere };
        let mut shares = [0.0; MAX_CHANNELS];
        accumulate(&mut shares, &self.focus, 1.0 - self.inside);
        accumulate(&mut shares, wide, self.width * (1.0 - self.inside));
        accumulate(&mut shares, wide, self.inside * (1.0 - directional));
        accumulate(&mut shares, &ear.corners[channel], self.inside * directional);
        shares
    }
}

fn first_door<'a>(entry: &Entry, setting: &Setting<'a>) -> &'a crate::world::Door {
    let propagation = setting.propagation;
    &propagation.geometry.doors[propagation.retrace(entry).last().unwrap_or(entry).door()]
}

/// The ways into a part of a room, each with the gain that it gives the reverb there.
fn ways<'a>(
    room: usize,
    part: u16,
    setting: &Setting<'a>,
) -> SmallVec<(&'a Entry, f32), WAYS_HEARD> {
    let propagation = setting.propagation;
    let (data, cheapest) = (&propagation.geometry.rooms[room], propagation.cost(room));
    let way = |entry: &'a Entry| {
        // Standing in a doorway, that doorway takes nothing.
        let doors = entry.doors as f32 - first_door(entry, setting).nearness(setting.ear.position);
        let bounds = data.part_bounds(part);
        let to_part = if data.is_split() {
            entry.center.clamp(bounds.min, bounds.max).distance(entry.center)
        } else {
            0.0
        };
        let detour = (entry.cost - cheapest + to_part) / setting.ear.listener.zoom;
        (entry, propagation.door_gain(entry) * DOORWAY_GAIN.powf(doors) / (1.0 + 0.05 * detour))
    };
    propagation.entries(room).take(WAYS_HEARD).map(way).collect()
}

/// The ways by which a room's reverb passes into other rooms, with weights that sum to at most 1.
/// They only lead to rooms that are nearer the listener.
pub(super) fn onward<'a>(
    room: usize,
    part: u16,
    setting: &Setting<'a>,
) -> SmallVec<Onward<'a>, WAYS_HEARD> {
    let propagation = setting.propagation;
    let mut ways = ways(room, part, setting);
    ways.retain(|way| propagation.cost(propagation.room_before(way.0)) < propagation.cost(room));
    let loudest = ways.iter().map(|way| way.1).fold(f32::MIN_POSITIVE, f32::max);
    let total: f32 = ways.iter().map(|way| (way.1 / loudest).powi(8)).sum();
    // A link is gone by the time that the listener passes its door, where it turns round.
    let presence = setting.listener_presence.iter().find(|it| it.0 == room).map_or(0.0, |it| it.1);
    let onward = |&(entry, gain): &(&'a Entry, f32)| Onward {
        entry,
        weight: (gain / loudest).powi(8) / total * (1.0 - presence),
    };
    ways.iter().map(onward).filter(|way| way.weight > 0.02).collect()
}

impl Onward<'_> {
    /// The rooms along the way, each with the gain into it and the door by which it is entered.
    pub fn rooms<'a>(self, setting: &'a Setting) -> impl Iterator<Item = (Subject, f32, Vec3)>
    where
        Self: 'a,
    {
        let propagation = setting.propagation;
        propagation.retrace(self.entry).scan(self.weight, move |gain, entry| {
            *gain *= propagation.geometry.doors[entry.door()].send * propagation.open[entry.door()];
            Some((
                setting.subject_at(propagation.room_before(entry), entry.center),
                *gain,
                entry.center,
            ))
        })
    }
}
