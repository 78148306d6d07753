use glam::{UVec3, Vec3};

use super::shape::Bounds;
use crate::error::{check, check_count, check_vector};
use crate::limits::{MAX_COORDINATE, MAX_ROOM_PARTS};
use crate::{Error, Result, ReverbId, RoomId, Shape};

/// A space with walls. Sound gets in and out by portals, and faintly through the walls.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Room {
    /// It is the union of these.
    pub shapes: Vec<Shape>,
    /// Default none.
    pub reverb: Option<ReverbId>,
    /// Where rooms overlap the highest wins, and among equals the smallest. Default 0.
    pub priority: f32,
    /// The gain through its walls, which also muffle. Default 0.03.
    pub transmission: f32,
    /// Cuts it into parts about this wide, whose reverbs are panned separately.
    pub split: Option<f32>,
}

setters!(Room { reverb: ReverbId => Some, priority: f32, transmission: f32, split: f32 => Some });

impl Room {
    /// A room of one shape.
    pub fn new(shape: Shape) -> Self {
        Self::of(vec![shape])
    }

    pub(crate) fn of(shapes: Vec<Shape>) -> Self {
        Self { shapes, reverb: None, priority: 0.0, transmission: 0.03, split: None }
    }

    /// Adds a shape.
    #[must_use]
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shapes.push(shape);
        self
    }

    /// How many parts it has along each axis.
    pub(super) fn parts(&self) -> UVec3 {
        let size = Bounds::of(&self.shapes).size();
        // The depth that a flat game gives its rooms is not cut up.
        let size = size.with_z(if size.z >= 2.0 * Shape::FLAT_DEPTH { 0.0 } else { size.z });
        self.split.map_or(UVec3::ONE, |width| {
            (size / width).round().clamp(Vec3::ONE, Vec3::splat(1e6)).as_uvec3()
        })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_area(&self.shapes, self.priority)?;
        check("transmission", self.transmission, 0.0..=1.0)?;
        check("split", self.split.unwrap_or(1.0), 1e-3..=MAX_COORDINATE)?;
        check_count(
            "the number of parts",
            self.parts().as_u64vec3().element_product() as usize,
            1..=MAX_ROOM_PARTS,
        )
    }
}

/// A space with no walls, which adds its reverb to the sounds inside it and to no others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// It is the union of these.
    pub shapes: Vec<Shape>,
    /// What it adds.
    pub reverb: ReverbId,
    /// Where zones overlap the highest wins, and among equals the smallest. Default 0.
    pub priority: f32,
}

setters!(Zone { priority: f32 });

impl Zone {
    /// A zone of one shape.
    pub fn new(shape: Shape, reverb: ReverbId) -> Self {
        Self { shapes: vec![shape], reverb, priority: 0.0 }
    }

    /// Adds a shape.
    #[must_use]
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shapes.push(shape);
        self
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_area(&self.shapes, self.priority)
    }
}

fn check_area(shapes: &[Shape], priority: f32) -> Result<()> {
    if shapes.is_empty() {
        return Err(Error::invalid("it needs at least one shape"));
    }
    check("priority", priority, -1e9..=1e9)
}

/// A rectangular opening between two rooms: a door, a window, a hatch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portal {
    /// The room on one side.
    pub from: RoomId,
    /// The room on the other. Default the outside.
    pub to: Option<RoomId>,
    /// Its middle.
    pub center: [f32; 3],
    /// Its width and height. In a floor, those are along X and Z.
    pub size: [f32; 2],
    /// Straight through it, either way.
    pub normal: [f32; 3],
    /// From 0, shut, to 1. Default 1.
    pub open: f32,
    /// Within this distance, a sound also feeds the room beyond. Default 2.
    pub blend: f32,
    /// The share of one room's reverb that goes through into the next room's. Default 0.6.
    pub send: f32,
}

setters!(Portal { to: RoomId => Some, open: f32, blend: f32, send: f32 });

impl Portal {
    /// An open portal from a room to the outside.
    pub fn new(from: RoomId, center: [f32; 3], size: [f32; 2], normal: [f32; 3]) -> Self {
        Self { from, to: None, center, size, normal, open: 1.0, blend: 2.0, send: 0.6 }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_vector("the centre", self.center)?;
        if check_vector("the normal", self.normal)?.try_normalize().is_none() {
            return Err(Error::invalid("a portal's normal cannot be zero"));
        }
        self.size
            .iter()
            .try_for_each(|&side| check("a portal's size", side, 1e-3..=MAX_COORDINATE))?;
        check("open", self.open, 0.0..=1.0)?;
        check("blend", self.blend, 0.0..=MAX_COORDINATE)?;
        check("a portal's send", self.send, 0.0..=1.0)
    }
}
