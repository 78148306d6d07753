//! The listener, and the rooms, portals and zones round them. All can change while sounds play.

use super::{Engine, Listener};
use crate::error::{check, check_seconds};
use crate::fade::Fade;
use crate::{
    Error, Portal, PortalId, PropagationJob, Result, ReverbId, Room, RoomId, Zone, ZoneId,
};

impl Engine {
    /// The listener as last set.
    pub fn listener(&self) -> Listener {
        self.ear.listener
    }

    /// Moves, turns or zooms the listener.
    ///
    /// # Errors
    /// If a value is not finite, or the zoom is not positive.
    pub fn set_listener(&mut self, listener: Listener) -> Result<()> {
        listener.validate()?;
        self.ear.set(listener);
        Ok(())
    }

    /// Sets the reverb of everywhere outside the rooms.
    ///
    /// # Errors
    /// If the reverb is unknown.
    pub fn set_level_reverb(&mut self, reverb: Option<ReverbId>) -> Result<()> {
        self.check_reverb(reverb)?;
        self.world.edit().level_reverb = reverb;
        Ok(())
    }

    /// Adds a room.
    ///
    /// # Errors
    /// If it has no shape, a value is out of range, or its reverb is unknown.
    pub fn add_room(&mut self, room: Room) -> Result<RoomId> {
        room.validate().and(self.check_reverb(room.reverb))?;
        Ok(self.world.edit().rooms.insert(room))
    }

    /// Changes a room.
    ///
    /// # Errors
    /// As for [`add_room`](Self::add_room), and if `id` is unknown.
    pub fn replace_room(&mut self, id: RoomId, room: Room) -> Result<()> {
        room.validate().and(self.check_reverb(room.reverb))?;
        *self.world.edit().rooms.get_mut(id).ok_or(Error::UnknownHandle("room"))? = room;
        Ok(())
    }

    /// Removes a room and its portals. Its reverb rings out.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn remove_room(&mut self, id: RoomId) -> Result<()> {
        self.world.edit().rooms.remove(id).ok_or(Error::UnknownHandle("room"))?;
        self.world.portals.retain(|_, (portal, _)| portal.from != id && portal.to != Some(id));
        Ok(())
    }

    /// Adds a portal.
    ///
    /// # Errors
    /// If a value is out of range, or it does not join two different places that exist.
    pub fn add_portal(&mut self, portal: Portal) -> Result<PortalId> {
        self.check_portal(&portal)?;
        let open = Fade::steady(portal.open);
        Ok(self.world.edit().portals.insert((portal, open)))
    }

    /// Changes a portal. It stays as open as it was set to be, unless this changes `open`.
    ///
    /// # Errors
    /// As for [`add_portal`](Self::add_portal), and if `id` is unknown.
    pub fn replace_portal(&mut self, id: PortalId, portal: Portal) -> Result<()> {
        self.check_portal(&portal)?;
        let (old, open) =
            self.world.edit().portals.get_mut(id).ok_or(Error::UnknownHandle("portal"))?;
        if old.open != portal.open {
            *open = Fade::steady(portal.open);
        }
        *old = portal;
        Ok(())
    }

    /// Removes a portal.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn remove_portal(&mut self, id: PortalId) -> Result<()> {
        self.world.edit().portals.remove(id).map(drop).ok_or(Error::UnknownHandle("portal"))
    }

    fn check_portal(&self, portal: &Portal) -> Result<()> {
        portal.validate()?;
        if portal.to == Some(portal.from) {
            return Err(Error::invalid("a portal cannot lead from a room to itself"));
        }
        let known = portal
            .to
            .into_iter()
            .chain([portal.from])
            .all(|room| self.world.rooms.contains_key(room));
        known.then_some(()).ok_or(Error::UnknownHandle("room"))
    }

    /// Swings a portal to `open`, from 0 (shut) to 1, over `seconds`, which may be 0.
    ///
    /// # Errors
    /// If a value is out of range, or `id` is unknown.
    pub fn set_portal_open(&mut self, id: PortalId, open: f32, seconds: f32) -> Result<()> {
        check("open", open, 0.0..=1.0)?;
        check_seconds("the fade", seconds)?;
        let now = self.now();
        let (_, fade) = self.world.portals.get_mut(id).ok_or(Error::UnknownHandle("portal"))?;
        *fade = Fade::steady(fade.eased_at(now)).towards(open, now, self.format.frames(seconds));
        Ok(())
    }

    /// Adds a zone.
    ///
    /// # Errors
    /// If it has no shape, or its reverb is unknown.
    pub fn add_zone(&mut self, zone: Zone) -> Result<ZoneId> {
        zone.validate().and(self.check_reverb(Some(zone.reverb)))?;
        Ok(self.world.edit().zones.insert(zone))
    }

    /// Changes a zone.
    ///
    /// # Errors
    /// As for [`add_zone`](Self::add_zone), and if `id` is unknown.
    pub fn replace_zone(&mut self, id: ZoneId, zone: Zone) -> Result<()> {
        zone.validate().and(self.check_reverb(Some(zone.reverb)))?;
        *self.world.edit().zones.get_mut(id).ok_or(Error::UnknownHandle("zone"))? = zone;
        Ok(())
    }

    /// Removes a zone. Its reverb rings out.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn remove_zone(&mut self, id: ZoneId) -> Result<()> {
        self.world.edit().zones.remove(id).map(drop).ok_or(Error::UnknownHandle("zone"))
    }

    /// Takes the search through the portals out of [`update`](Self::update), to run as a job.
    ///
    /// Call it early in the frame, once the listener has moved. `update` uses the result if it is
    /// ready and the last one if not, so nothing waits (unless the engine is offline). There is no
    /// job if nothing has changed, or the last is still under way.
    pub fn begin_propagation(&mut self) -> Option<PropagationJob> {
        let (reach, now) = (self.reach(), self.now());
        self.propagator.begin(&mut self.world, self.ear.position, reach, now)
    }

    /// How dear a way can be and still be heard. Ways are costed by the centres of their doors,
    /// which overstates them.
    pub(super) fn reach(&self) -> f32 {
        2.0 * self.library.earshot * self.ear.listener.zoom + 100.0
    }
}
