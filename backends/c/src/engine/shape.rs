//! The shapes of rooms and zones.

use std::mem::MaybeUninit;

use roomtone::Shape;
use roomtone_shape_kind::*;

use crate::status::{Failure, Result};
use crate::{choices, pointers, roomtone_vec3};

/// Which fields of a shape count.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum roomtone_shape_kind {
    /// From its least corner `a` to its greatest `b`.
    ROOMTONE_SHAPE_BOX,
    /// The same in the screen plane of a 2D game: z is ignored.
    ROOMTONE_SHAPE_RECTANGLE,
    /// From its tip `a` to the middle of its base `b`, with a `radius`.
    ROOMTONE_SHAPE_CONE,
    /// The convex hull of `points`.
    ROOMTONE_SHAPE_CONVEX,
}

/// Part of a room or a zone. Make one with roomtone_shape_box and the like.
#[repr(C)]
pub struct roomtone_shape {
    /// Which of the next fields count.
    pub kind: MaybeUninit<roomtone_shape_kind>,
    /// A corner, or a tip.
    pub a: roomtone_vec3,
    /// The opposite corner, or the middle of a base.
    pub b: roomtone_vec3,
    /// Of a cone's base.
    pub radius: f32,
    /// Of a hull.
    pub points: *const roomtone_vec3,
    /// How many of those there are.
    pub point_count: usize,
    /// Degrees to turn it about the middle of its bounds: about +Y, then its own X and Z.
    pub rotation: [f32; 3],
}

impl roomtone_shape {
    fn new(kind: roomtone_shape_kind, a: roomtone_vec3, b: roomtone_vec3) -> Self {
        let (kind, points) = (MaybeUninit::new(kind), std::ptr::null());
        Self { kind, a, b, radius: 0.0, points, point_count: 0, rotation: [0.0; 3] }
    }

    unsafe fn read(&self) -> Result<Shape> {
        let Self { a, b, .. } = *self;
        let kinds = [
            ROOMTONE_SHAPE_BOX,
            ROOMTONE_SHAPE_RECTANGLE,
            ROOMTONE_SHAPE_CONE,
            ROOMTONE_SHAPE_CONVEX,
        ];
        let shape = match choices::pick("kind", self.kind, &kinds)? {
            ROOMTONE_SHAPE_BOX => Shape::cuboid(a.into(), b.into()),
            ROOMTONE_SHAPE_RECTANGLE => Shape::rectangle([a.x, a.y], [b.x, b.y]),
            ROOMTONE_SHAPE_CONE => Shape::cone(a.into(), b.into(), self.radius),
            ROOMTONE_SHAPE_CONVEX => {
                // SAFETY: the caller vouches for the array.
                let points = unsafe { pointers::array("points", self.points, self.point_count) }?;
                Shape::convex(&points.iter().map(|&point| point.into()).collect::<Vec<_>>())
            }
        }?;
        Ok(if self.rotation == [0.0; 3] { shape } else { shape.rotated(self.rotation)? })
    }
}

/// At least one shape.
pub(super) unsafe fn read_all(shapes: *const roomtone_shape, count: usize) -> Result<Vec<Shape>> {
    if count == 0 {
        return Err(Failure::Invalid("shape_count", "is 0"));
    }
    // SAFETY: the caller vouches for the arrays.
    unsafe { pointers::array("shapes", shapes, count)?.iter().map(|shape| shape.read()).collect() }
}

/// A box along the axes.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_shape_box(min: roomtone_vec3, max: roomtone_vec3) -> roomtone_shape {
    roomtone_shape::new(ROOMTONE_SHAPE_BOX, min, max)
}

/// A rectangle in the screen plane of a 2D game.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_shape_rectangle(
    min_x: f32,
    min_y: f32,
    max_x: f32,
    max_y: f32,
) -> roomtone_shape {
    let (min, max) = ([min_x, min_y, 0.0], [max_x, max_y, 0.0]);
    roomtone_shape::new(ROOMTONE_SHAPE_RECTANGLE, min.into(), max.into())
}

/// A cone from its tip to the middle of its base.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_shape_cone(
    apex: roomtone_vec3,
    base: roomtone_vec3,
    radius: f32,
) -> roomtone_shape {
    roomtone_shape { radius, ..roomtone_shape::new(ROOMTONE_SHAPE_CONE, apex, base) }
}

/// The convex hull of some points, which must last until the shape has been added.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_shape_convex(
    points: *const roomtone_vec3,
    point_count: usize,
) -> roomtone_shape {
    let unused = roomtone_vec3::default();
    roomtone_shape {
        points,
        point_count,
        ..roomtone_shape::new(ROOMTONE_SHAPE_CONVEX, unused, unused)
    }
}
