//! The world in dense arrays and spatial indexes, for finding what is at a point.

use std::ops::ControlFlow;

use glam::{UVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::World;
use super::door::{DOORWAY_DEPTH, Door};
use super::shape::Bounds;
use crate::{ReverbId, RoomId, Shape, ZoneId};

/// The index of the room that is everywhere else.
pub(crate) const OUTSIDE: usize = 0;
/// Past this many doors, the index finds a room's near ones sooner than a scan.
const FEW_DOORS: usize = 16;

pub(crate) struct Geometry {
    pub rooms: Vec<RoomData>,
    pub zones: Vec<ZoneData>,
    pub doors: Vec<Door>,
    pub room_indices: SecondaryMap<RoomId, usize>,
    pub zone_indices: SecondaryMap<ZoneId, usize>,
    /// Every room's exits, side by side for the search, and where each room's start.
    exits: Vec<Exit>,
    exit_starts: Vec<u32>,
    room_areas: Areas,
    zone_areas: Areas,
    door_index: Index,
}

pub(crate) struct RoomData {
    pub id: Option<RoomId>,
    pub reverb: Option<ReverbId>,
    pub transmission: f32,
    pub bounds: Bounds,
    parts: UVec3,
}

/// A door, seen from one of its rooms.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub center: Vec3,
    /// Twice the door's index, and one more if it leads to the door's second room.
    pub side: u32,
    /// The room that it leads to.
    pub room: u32,
}

impl Exit {
    #[inline]
    pub fn door(&self) -> usize {
        self.side as usize / 2
    }
}

pub(crate) struct ZoneData {
    pub id: ZoneId,
    pub reverb: ReverbId,
    pub bounds: Bounds,
}

/// Where a point is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub room: usize,
    pub zone: Option<usize>,
}

impl Geometry {
    pub(super) fn new(world: &World) -> Self {
        let outside = RoomData {
            id: None,
            reverb: world.level_reverb,
            transmission: 1.0,
            bounds: Bounds { min: Vec3::ZERO, max: Vec3::ZERO },
            parts: UVec3::ONE,
        };
        let inside = world.rooms.iter().map(|(id, room)| RoomData {
            id: Some(id),
            reverb: room.reverb,
            transmission: room.transmission,
            bounds: Bounds::of(&room.shapes),
            parts: room.parts(),
        });
        let rooms: Vec<_> = [outside].into_iter().chain(inside).collect();
        let room_indices: SecondaryMap<_, _> = world.rooms.keys().zip(1..).collect();
        let room_areas =
            Areas::new(world.rooms.values().map(|room| (&room.shapes[..], room.priority)));

        let (mut doors, mut exits) = (Vec::new(), vec![Vec::new(); rooms.len()]);
        for (id, (portal, _)) in &world.portals {
            let sides =
                [room_indices[portal.from], portal.to.map_or(OUTSIDE, |to| room_indices[to])];
            let mut door = Door::new(id, portal, sides);
            // Turn the normal to point from the first room to the second.
            let room_at = |depth: f32| {
                room_areas
                    .find(door.center + door.normal * depth, None)
                    .map_or(OUTSIDE, |area| area + 1)
            };
            let vote = |depth: f32| {
                i32::from(room_at(-depth) == sides[0]) + i32::from(room_at(depth) == sides[1])
            };
            if [0.1, DOORWAY_DEPTH].map(|depth| vote(depth) - vote(-depth)).iter().sum::<i32>() < 0
            {
                door.normal = -door.normal;
            }
            for (side, room) in sides.into_iter().enumerate() {
                let (from, side) = (sides[1 - side], (2 * doors.len() + side) as u32);
                exits[from].push(Exit { center: door.center, side, room: room as u32 });
            }
            doors.push(door);
        }

        let zone = |(id, zone): (_, &crate::Zone)| ZoneData {
            id,
            reverb: zone.reverb,
            bounds: Bounds::of(&zone.shapes),
        };
        let ends = exits.iter().scan(0, |end, exits| {
            *end += exits.len() as u32;
            Some(*end)
        });
        Self {
            rooms,
            exit_starts: [0].into_iter().chain(ends).collect(),
            exits: exits.concat(),
            zones: world.zones.iter().map(zone).collect(),
            door_index: index(
                doors.iter().map(|door| door.bounds(door.blend.max(DOORWAY_DEPTH))).zip(0..),
            ),
            doors,
            room_indices,
            zone_indices: world.zones.keys().zip(0..).collect(),
            room_areas,
            zone_areas: Areas::new(
                world.zones.values().map(|zone| (&zone.shapes[..], zone.priority)),
            ),
        }
    }

    #[inline]
    pub(super) fn exits(&self, room: usize) -> &[Exit] {
        &self.exits[self.exit_starts[room] as usize..self.exit_starts[room + 1] as usize]
    }

    /// `last` is where the point was before, which is usually where it still is.
    #[inline]
    pub fn locate(&self, point: Vec3, last: Place) -> Place {
        let room = self.room_areas.find(point, last.room.checked_sub(1));
        Place {
            room: room.map_or_else(|| self.doorway_room(point), |area| area + 1),
            zone: self.zone_areas.find(point, last.zone),
        }
    }

    /// The gap in a thick wall between two rooms is not outdoors.
    #[inline]
    fn doorway_room(&self, point: Vec3) -> usize {
        let mut room = OUTSIDE;
        visit(&self.door_index, point, |door| {
            let door = &self.doors[door];
            if !door.rooms.contains(&OUTSIDE) && door.is_in_doorway(point) {
                room = room.max(door.rooms[usize::from(door.depth(point) > 0.0)]);
            }
        });
        room
    }

    /// The doors of `room` that `point` is within the blend of, each with its nearness.
    #[inline]
    pub fn near_doors(&self, room: usize, point: Vec3) -> SmallVec<(usize, f32), 4> {
        let mut near = SmallVec::new();
        let mut consider = |door: usize| {
            let nearness = self.doors[door].nearness(point);
            if nearness > 0.0 && self.doors[door].rooms.contains(&room) {
                near.push((door, nearness));
            }
        };
        match self.exits(room) {
            few if few.len() <= FEW_DOORS => few.iter().map(Exit::door).for_each(consider),
            _ => visit(&self.door_index, point, &mut consider),
        }
        near
    }
}

impl RoomData {
    pub fn is_split(&self) -> bool {
        self.parts != UVec3::ONE
    }

    /// The parts round `point`, with weights that sum to 1 and change smoothly as it moves.
    #[inline]
    pub fn parts_at(&self, point: Vec3) -> SmallVec<(u16, f32), 8> {
        if !self.is_split() {
            return SmallVec::from([(0, 1.0)]);
        }
        let last = self.parts - 1;
        let cell = ((point - self.bounds.min) / self.bounds.size() * self.parts.as_vec3() - 0.5)
            .clamp(Vec3::ZERO, last.as_vec3());
        // Only the middle half of the way between two parts is shared.
        let far = (2.0 * cell.fract_gl() - 0.5).clamp(Vec3::ZERO, Vec3::ONE);
        let corner = |n: u32| {
            let step = UVec3::new(n & 1, n >> 1 & 1, n >> 2);
            let weight = Vec3::select(step.cmpeq(UVec3::ONE), far, 1.0 - far).element_product();
            let at = (cell.as_uvec3() + step).min(last);
            ((at.x + self.parts.x * (at.y + self.parts.y * at.z)) as u16, weight)
        };
        (0..8).map(corner).filter(|&(_, weight)| weight > 0.0).collect()
    }

    pub fn part_bounds(&self, part: u16) -> Bounds {
        let (part, size) = (u32::from(part), self.bounds.size() / self.parts.as_vec3());
        let at = UVec3::new(
            part % self.parts.x,
            part / self.parts.x % self.parts.y,
            part / (self.parts.x * self.parts.y),
        );
        let min = self.bounds.min + size * at.as_vec3();
        Bounds { min, max: min + size }
    }
}

type Index = RTree<GeomWithData<Rectangle<[f32; 3]>, usize>>;

fn index(items: impl Iterator<Item = (Bounds, usize)>) -> Index {
    let entry = |(bounds, item): (Bounds, _)| {
        GeomWithData::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), item)
    };
    RTree::bulk_load(items.map(entry).collect())
}

#[inline]
fn visit(index: &Index, point: Vec3, mut visitor: impl FnMut(usize)) {
    if index.size() > 0 {
        let _ =
            index.locate_in_envelope_intersecting_int(AABB::from_point(point.into()), |entry| {
                visitor(entry.data);
                ControlFlow::<()>::Continue(())
            });
    }
}

/// Rooms or zones, for finding the one that wins at a point.
struct Areas {
    areas: Vec<Area>,
    index: Index,
}

struct Area {
    shapes: SmallVec<Shape, 1>,
    /// 0 beats all others.
    rank: usize,
    /// Whether nothing that beats it reaches inside it.
    is_unrivalled: bool,
}

impl Area {
    #[inline]
    fn contains(&self, point: Vec3) -> bool {
        self.shapes.iter().any(|shape| shape.contains(point))
    }
}

impl Areas {
    fn new<'a>(areas: impl Iterator<Item = (&'a [Shape], f32)>) -> Self {
        let sources: Vec<_> = areas.collect();
        let volume = |area: usize| sources[area].0.iter().map(Shape::volume).sum::<f32>();
        let mut order: Vec<usize> = (0..sources.len()).collect();
        order.sort_by(|&a, &b| {
            sources[b].1.total_cmp(&sources[a].1).then(volume(a).total_cmp(&volume(b)))
        });
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &area)| ranks[area] = rank);

        let bounds: Vec<_> = sources.iter().map(|(shapes, _)| Bounds::of(shapes)).collect();
        let index = index(bounds.iter().copied().zip(0..));
        let area = |(area, &(shapes, _)): (usize, &(&[Shape], f32))| {
            let own = bounds[area];
            let mut near = index.locate_in_envelope_intersecting(AABB::from_corners(
                own.min.into(),
                own.max.into(),
            ));
            let is_unrivalled = !near
                .any(|other| ranks[other.data] < ranks[area] && bounds[other.data].overlaps(own));
            Area { shapes: shapes.iter().cloned().collect(), rank: ranks[area], is_unrivalled }
        };
        Self { areas: sources.iter().enumerate().map(area).collect(), index }
    }

    #[inline]
    fn find(&self, point: Vec3, likely: Option<usize>) -> Option<usize> {
        match likely.and_then(|area| self.areas.get(area)) {
            Some(area) if area.is_unrivalled && area.contains(point) => likely,
            _ if self.areas.is_empty() => None,
            _ => self.search(point),
        }
    }

    fn search(&self, point: Vec3) -> Option<usize> {
        let mut best: Option<usize> = None;
        visit(&self.index, point, |area| {
            if best.is_none_or(|best| self.areas[area].rank < self.areas[best].rank)
                && self.areas[area].contains(point)
            {
                best = Some(area);
            }
        });
        best
    }
}
