//! Rooms, portals and zones.

use roomtone::{Portal, Room, Shape, Zone};

use super::ids::{roomtone_portal_id, roomtone_reverb_id, roomtone_room_id, roomtone_zone_id};
use super::shape::{self, roomtone_shape};
use super::{add, ask, change, roomtone_engine};
use crate::roomtone_vec3;
use crate::status::{Result, roomtone_status};

/// A space with walls. Sound gets in and out by portals, and faintly through the walls.
#[repr(C)]
pub struct roomtone_room {
    /// It is the union of these.
    pub shapes: *const roomtone_shape,
    /// At least 1.
    pub shape_count: usize,
    /// Default none.
    pub reverb: roomtone_reverb_id,
    /// Where rooms overlap the highest wins, and among equals the smallest.
    pub priority: f32,
    /// The gain through its walls, which also muffle. Default 0.03.
    pub transmission: f32,
    /// Unless 0, cuts it into parts about this wide, whose reverbs are panned separately.
    pub split: f32,
}

/// A rectangular opening between two rooms: a door, a window, a hatch.
#[repr(C)]
pub struct roomtone_portal {
    /// The room on one side.
    pub from: roomtone_room_id,
    /// The room on the other. Default 0, the outside.
    pub to: roomtone_room_id,
    /// Its middle.
    pub center: roomtone_vec3,
    /// Its width and height. In a floor, those are along X and Z.
    pub size: [f32; 2],
    /// Straight through it, either way.
    pub normal: roomtone_vec3,
    /// From 0, shut, to 1. Default 1.
    pub open: f32,
    /// Within this distance, a sound also feeds the room beyond. Default 2.
    pub blend: f32,
    /// The share of one room's reverb that goes through into the next room's. Default 0.6.
    pub send: f32,
}

/// A space with no walls, which adds its reverb to the sounds inside it and to no others.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_zone {
    /// It is the union of these.
    pub shapes: *const roomtone_shape,
    /// At least 1.
    pub shape_count: usize,
    /// What it adds.
    pub reverb: roomtone_reverb_id,
    /// Where zones overlap the highest wins, and among equals the smallest.
    pub priority: f32,
}

impl roomtone_room {
    unsafe fn read(&self) -> Result<Room> {
        // SAFETY: the caller vouches for the array.
        let shapes = unsafe { shape::read_all(self.shapes, self.shape_count) }?;
        let mut room =
            Room::new(shapes[0].clone()).priority(self.priority).transmission(self.transmission);
        room.shapes = shapes;
        room.reverb = self.reverb.into();
        room.split = (self.split != 0.0).then_some(self.split);
        Ok(room)
    }
}

impl roomtone_portal {
    fn read(&self) -> Portal {
        let mut portal =
            Portal::new(self.from.into(), self.center.into(), self.size, self.normal.into());
        portal.to = self.to.into();
        portal.open(self.open).blend(self.blend).send(self.send)
    }
}

impl roomtone_zone {
    unsafe fn read(&self) -> Result<Zone> {
        // SAFETY: the caller vouches for the array.
        let shapes = unsafe { shape::read_all(self.shapes, self.shape_count) }?;
        let mut zone = Zone::new(shapes[0].clone(), self.reverb.into()).priority(self.priority);
        zone.shapes = shapes;
        Ok(zone)
    }
}

/// A dry room with no shape yet.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_room_default() -> roomtone_room {
    let any = Shape::cuboid([0.0; 3], [1.0; 3]).expect("a cube is not empty");
    let Room { priority, transmission, .. } = Room::new(any);
    roomtone_room {
        shapes: std::ptr::null(),
        shape_count: 0,
        reverb: Default::default(),
        priority,
        transmission,
        split: 0.0,
    }
}

/// Adds a room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_room_add(
    engine: Option<&mut roomtone_engine>,
    room: Option<&roomtone_room>,
    out: Option<&mut roomtone_room_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    add(engine, out, |engine| Ok(engine.add_room(unsafe { given!(room).read() }?)?))
}

/// Changes a room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_room_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_room_id,
    room: Option<&roomtone_room>,
) -> roomtone_status {
    // SAFETY: the contract.
    change(engine, |engine| Ok(engine.replace_room(id.into(), unsafe { given!(room).read() }?)?))
}

/// Removes a room and its portals. Its reverb rings out.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_room_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_room_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_room(id.into())?))
}

/// The room that a point is in, as of the last update, or 0 outside.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_room_at(
    engine: Option<&roomtone_engine>,
    point: roomtone_vec3,
    out: Option<&mut roomtone_room_id>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.room_at(point).map(Into::into).unwrap_or_default()))
}

/// An open portal with no rooms, place or size yet.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_portal_default() -> roomtone_portal {
    let (none, zero) = (roomtone_room_id::default(), roomtone_vec3::default());
    let Portal { size, open, blend, send, .. } =
        Portal::new(none.into(), zero.into(), [0.0; 2], zero.into());
    roomtone_portal { from: none, to: none, center: zero, size, normal: zero, open, blend, send }
}

/// Adds a portal.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_portal_add(
    engine: Option<&mut roomtone_engine>,
    portal: Option<&roomtone_portal>,
    out: Option<&mut roomtone_portal_id>,
) -> roomtone_status {
    add(engine, out, |engine| Ok(engine.add_portal(given!(portal).read())?))
}

/// Changes a portal. It stays as open as it was set to be, unless this changes `open`.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_portal_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_portal_id,
    portal: Option<&roomtone_portal>,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.replace_portal(id.into(), given!(portal).read())?))
}

/// Removes a portal.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_portal_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_portal_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_portal(id.into())?))
}

/// Swings a portal to `open`, from 0 (shut) to 1, over `seconds`, which may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_portal_set_open(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_portal_id,
    open: f32,
    seconds: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_portal_open(id.into(), open, seconds)?))
}

/// A zone with no shape or reverb yet.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_zone_default() -> roomtone_zone {
    Default::default()
}

/// Adds a zone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_zone_add(
    engine: Option<&mut roomtone_engine>,
    zone: Option<&roomtone_zone>,
    out: Option<&mut roomtone_zone_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    add(engine, out, |engine| Ok(engine.add_zone(unsafe { given!(zone).read() }?)?))
}

/// Changes a zone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_zone_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_zone_id,
    zone: Option<&roomtone_zone>,
) -> roomtone_status {
    // SAFETY: the contract.
    change(engine, |engine| Ok(engine.replace_zone(id.into(), unsafe { given!(zone).read() }?)?))
}

/// Removes a zone. Its reverb rings out.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_zone_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_zone_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_zone(id.into())?))
}
