//! A portal, compiled.

use glam::{Vec2, Vec3};

use super::shape::Bounds;
use crate::{Portal, PortalId};

/// How far the gap between two rooms may reach on either side of their portal, as in a thick wall.
pub(super) const DOORWAY_DEPTH: f32 = 1.0;

#[derive(Clone, Debug)]
pub(crate) struct Door {
    pub id: PortalId,
    /// Indices of the rooms behind it and ahead of it.
    pub rooms: [usize; 2],
    pub center: Vec3,
    pub normal: Vec3,
    across: Vec3,
    up: Vec3,
    half_size: Vec2,
    pub blend: f32,
    pub send: f32,
}

impl Door {
    pub(super) fn new(id: PortalId, portal: &Portal, rooms: [usize; 2]) -> Self {
        let normal = Vec3::from(portal.normal).normalize();
        let across = Vec3::Y.cross(normal).try_normalize().unwrap_or(Vec3::X);
        let (center, half_size) = (portal.center.into(), 0.5 * Vec2::from(portal.size));
        let blend = portal.blend.max(1e-3);
        Self {
            id,
            rooms,
            center,
            normal,
            across,
            up: normal.cross(across),
            half_size,
            blend,
            send: portal.send,
        }
    }

    /// The room on the other side from `room`.
    #[inline]
    pub fn beyond(&self, room: usize) -> usize {
        self.rooms[usize::from(self.rooms[0] == room)]
    }

    /// The point of the opening that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let offset = point - self.center;
        let flat = Vec2::new(offset.dot(self.across), offset.dot(self.up))
            .max(-self.half_size)
            .min(self.half_size);
        self.center + self.across * flat.x + self.up * flat.y
    }

    /// Where a string from `from` to `to` passes, when it is pulled through the opening.
    #[inline]
    pub fn crossing(&self, from: Vec3, to: Vec3) -> Vec3 {
        let (before, after) = (self.depth(from).abs(), self.depth(to).abs());
        self.nearest(from.lerp(to, before / (before + after).max(1e-9)))
    }

    #[inline]
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.center).dot(self.normal)
    }

    /// 1 in the opening, falling to 0 at the blend distance.
    #[inline]
    pub fn nearness(&self, point: Vec3) -> f32 {
        (1.0 - self.nearest(point).distance(point) / self.blend).max(0.0)
    }

    /// The share of a half circle that the opening fills, seen from `point`.
    pub fn apparent_size(&self, point: Vec3) -> f32 {
        let radius = (self.half_size.x * self.half_size.y).sqrt();
        radius.atan2(self.nearest(point).distance(point)) * std::f32::consts::FRAC_2_PI
    }

    pub(super) fn is_in_doorway(&self, point: Vec3) -> bool {
        let depth = self.depth(point);
        depth.abs() <= DOORWAY_DEPTH
            && self.nearest(point).distance(point - self.normal * depth) < 1e-3
    }

    /// Round all that is within `margin` of the opening.
    pub(super) fn bounds(&self, margin: f32) -> Bounds {
        let extent =
            self.across.abs() * self.half_size.x + self.up.abs() * self.half_size.y + margin;
        Bounds { min: self.center - extent, max: self.center + extent }
    }
}
