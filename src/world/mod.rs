//! The level as sound sees it: rooms, the portals between them, and zones.
//!
//! Definitions are compiled to a `Geometry`. A `Propagation` searches its portals outward from the
//! listener, and `paths` draws the way from there to any one point.

mod definitions;
mod door;
mod geometry;
mod job;
mod paths;
mod propagation;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use definitions::{Portal, Room, Zone};
pub(crate) use door::Door;
pub(crate) use geometry::{Geometry, Place};
pub use job::PropagationJob;
pub(crate) use job::Propagator;
pub(crate) use paths::WALL_DULLNESS;
pub(crate) use propagation::{Entry, Propagation};
pub use shape::Shape;
use slotmap::SlotMap;

use crate::fade::Fade;
use crate::{PortalId, ReverbId, RoomId, ZoneId};

#[derive(Default)]
pub(crate) struct World {
    pub rooms: SlotMap<RoomId, Room>,
    /// Each with how open it is.
    pub portals: SlotMap<PortalId, (Portal, Fade)>,
    pub zones: SlotMap<ZoneId, Zone>,
    pub level_reverb: Option<ReverbId>,
    compiled: Option<Arc<Geometry>>,
}

impl World {
    /// The world, for a change that the geometry must follow.
    pub fn edit(&mut self) -> &mut Self {
        self.compiled = None;
        self
    }

    pub fn geometry(&mut self) -> Arc<Geometry> {
        let geometry = self.compiled.take().unwrap_or_else(|| Arc::new(Geometry::new(self)));
        self.compiled.insert(geometry).clone()
    }
}
