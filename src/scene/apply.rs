//! Loads a scene into an engine, in place of the last.

use std::collections::BTreeMap;

use super::parse::names::MASTER;
use super::{LoadJob, Name, Named, PreparedScene, Scene, Stamp};
use crate::error::check_count;
use crate::{
    Bus, BusId, ControlId, Engine, Error, Portal, PortalId, Result, Reverb, ReverbId, Room, RoomId,
    SoundId, Subject, Zone, ZoneId,
};

/// The handles of what the current scene defines, by name.
#[derive(Default)]
pub(crate) struct Loaded {
    reverbs: Names<ReverbId>,
    /// What each reverb was prepared from, so that one that has not changed keeps running.
    reverb_sources: BTreeMap<String, (Reverb, Stamp)>,
    buses: Names<BusId>,
    sounds: Names<SoundId>,
    controls: Names<ControlId>,
    rooms: Names<RoomId>,
    portals: Names<PortalId>,
    zones: Names<ZoneId>,
}

type Names<Id> = BTreeMap<String, Id>;

impl Engine {
    /// Defines all that a scene does. Its timeline is for a [`Player`](crate::Player).
    ///
    /// Loading another, or the same one edited, replaces it while sounds play on. What keeps its
    /// name keeps its handle, what has gone is removed, and what was added in code is left alone.
    ///
    /// # Errors
    /// If the scene needs more voices, reverbs or buses than the engine was
    /// [configured](Scene::configure) with, or a response's file can no longer be used. The last
    /// scene then plays on unchanged.
    pub fn load(&mut self, scene: &Scene) -> Result<()> {
        let prepared = self.begin_load(scene).run()?;
        self.apply_load(prepared)
    }

    /// Starts a [`load`](Self::load) whose slow part, converting clips and transforming responses,
    /// need not hold up this thread. Run the job anywhere, and pass its result to
    /// [`apply_load`](Self::apply_load).
    pub fn begin_load(&mut self, scene: &Scene) -> LoadJob {
        let seed = |Named { name, value }: &Named<(Reverb, Stamp)>| {
            let id = self.loaded_reverb(name);
            self.reverb_differs(name, value).then(|| self.reverb_seed(id))
        };
        let seeds = scene.reverbs.iter().map(seed).collect();
        LoadJob { scene: scene.clone(), format: self.config().format(), tier: self.tier(), seeds }
    }

    fn loaded_reverb(&self, name: &Name) -> Option<ReverbId> {
        let id = self.loaded.reverbs.get(&name.text).copied();
        id.filter(|&id| self.check_reverb(Some(id)).is_ok())
    }

    fn reverb_differs(&self, name: &Name, source: &(Reverb, Stamp)) -> bool {
        self.loaded_reverb(name).is_none()
            || self.loaded.reverb_sources.get(&name.text) != Some(source)
    }

    /// Completes a load. What has gone stale since it began, as by a change of tier, is prepared
    /// again here.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn apply_load(&mut self, prepared: PreparedScene) -> Result<()> {
        let PreparedScene { scene, format, tier, reverbs, sounds } = prepared;
        let scene = &scene;
        let config = self.config();
        let caps = (
            scene.max_voices.unwrap_or(config.max_voices),
            scene.max_reverbs.unwrap_or(config.max_reverbs),
        );
        let buses =
            self.bus_count() + scene.buses.iter().filter(|bus| bus.name.text != MASTER).count();
        let buses = buses
            - self
                .loaded
                .buses
                .values()
                .filter(|&&bus| bus != self.master() && self.has_bus(bus))
                .count();
        let fits = check_count("maxVoices", caps.0, 1..=config.max_voices)
            .and(check_count("maxReverbs", caps.1, 1..=config.max_reverbs))
            .and(check_count("the number of buses", buses, 0..=config.max_buses));
        fits.map_err(|cause| {
            Error::invalid(format!(
                "{cause} in this engine; more takes a new one, configured by the scene"
            ))
        })?;

        // All that can fail comes before anything changes.
        let lacks = |(Named { name, value }, ready): (&Named<_>, &Option<_>)| {
            ready.is_none() && self.reverb_differs(name, value)
        };
        if (format, tier) != (config.format(), self.tier())
            || scene.reverbs.iter().zip(&reverbs).any(lacks)
        {
            return self.load(scene);
        }

        self.set_caps(caps.0, caps.1)?;
        let mut loaded = std::mem::take(&mut self.loaded);
        let applied = self.apply(scene, &mut loaded, reverbs, sounds);
        self.loaded = loaded;
        applied
    }

    fn apply(
        &mut self,
        scene: &Scene,
        loaded: &mut Loaded,
        reverbs: Vec<Option<crate::engine::PreparedReverb>>,
        sounds: Vec<crate::engine::PreparedSound>,
    ) -> Result<()> {
        prune(&mut loaded.reverbs, &scene.reverbs, |id| self.remove_reverb(id));
        for (Named { name, .. }, prepared) in scene.reverbs.iter().zip(reverbs) {
            let id = prepared
                .map(|prepared| self.put_reverb(loaded.reverbs.get(&name.text).copied(), prepared));
            loaded.reverbs.extend(id.map(|id| (name.text.clone(), id)));
        }
        loaded.reverb_sources = scene
            .reverbs
            .iter()
            .map(|reverb| (reverb.name.text.clone(), reverb.value.clone()))
            .collect();
        let reverb = |name: &Option<Name>| name.as_ref().map(|name| loaded.reverbs[&name.text]);

        let master = self.master();
        prune(&mut loaded.buses, &scene.buses, |id| {
            if id == master { self.replace_bus(id, Bus::default()) } else { self.remove_bus(id) }
        });
        let bus = |buses: &Names<BusId>, name: &Option<Name>| {
            name.as_ref().and_then(|name| buses.get(&name.text).copied())
        };
        for Named { name, value } in &scene.buses {
            if name.text == MASTER {
                loaded.buses.insert(MASTER.into(), master);
            }
            let definition = Bus {
                parent: bus(&loaded.buses, &value.parent),
                reverb: reverb(&value.reverb),
                ..value.bus
            };
            self.put(&mut loaded.buses, name, definition, Self::replace_bus, Self::add_bus)?;
        }

        prune(&mut loaded.sounds, &scene.sounds, |id| self.remove_sound(id));
        for (Named { name, value }, prepared) in scene.sounds.iter().zip(sounds) {
            let id = self.put_sound(
                loaded.sounds.get(&name.text).copied(),
                prepared.on_bus(bus(&loaded.buses, &value.1)),
            );
            loaded.sounds.insert(name.text.clone(), id);
        }
        prune(&mut loaded.controls, &scene.controls, |id| self.remove_control(id));
        for Named { name, value } in &scene.controls {
            self.put(
                &mut loaded.controls,
                name,
                value.clone(),
                Self::replace_control,
                Self::add_control,
            )?;
        }

        self.set_level_reverb(reverb(&scene.level_reverb))?;
        prune(&mut loaded.portals, &scene.portals, |id| self.remove_portal(id));
        prune(&mut loaded.rooms, &scene.rooms, |id| self.remove_room(id));
        for Named { name, value: (room, reverb_name) } in &scene.rooms {
            let room = Room { reverb: reverb(reverb_name), ..room.clone() };
            self.put(&mut loaded.rooms, name, room, Self::replace_room, Self::add_room)?;
        }
        for Named { name, value: (portal, from, to) } in &scene.portals {
            let portal = Portal {
                from: loaded.rooms[&from.text],
                to: to.as_ref().map(|to| loaded.rooms[&to.text]),
                ..*portal
            };
            self.put(&mut loaded.portals, name, portal, Self::replace_portal, Self::add_portal)?;
        }
        prune(&mut loaded.zones, &scene.zones, |id| self.remove_zone(id));
        for Named { name, value: (zone, reverb_name) } in &scene.zones {
            let zone = Zone { reverb: loaded.reverbs[&reverb_name.text], ..zone.clone() };
            self.put(&mut loaded.zones, name, zone, Self::replace_zone, Self::add_zone)?;
        }
        Ok(())
    }

    /// Replaces what has the name, or adds it if that is new or has since been removed.
    fn put<Id: Copy, T: Clone>(
        &mut self,
        names: &mut Names<Id>,
        name: &Name,
        definition: T,
        replace: fn(&mut Self, Id, T) -> Result<()>,
        add: fn(&mut Self, T) -> Result<Id>,
    ) -> Result<()> {
        match names.get(&name.text).map(|&id| replace(self, id, definition.clone())) {
            None | Some(Err(Error::UnknownHandle(_))) => {
                add(self, definition).map(|id| names.extend([(name.text.clone(), id)]))
            }
            Some(outcome) => outcome,
        }
    }

    /// The bus that the loaded scene calls `name`. `Master` is always there.
    ///
    /// # Errors
    /// If there is none.
    pub fn bus_named(&self, name: &str) -> Result<BusId> {
        if name == MASTER { Ok(self.master()) } else { find(&self.loaded.buses, "bus", name) }
    }

    /// What the loaded scene calls a bus, a room or a zone. The outside has no name.
    pub fn name_of(&self, subject: Subject) -> Option<&str> {
        fn name<Id: PartialEq>(names: &Names<Id>, id: Id) -> Option<&str> {
            names.iter().find(|(_, other)| **other == id).map(|(name, _)| name.as_str())
        }
        match subject {
            Subject::Room(id, _) => name(&self.loaded.rooms, id?),
            Subject::Zone(id) => name(&self.loaded.zones, id),
            Subject::Bus(id) | Subject::BusReverb(id) if id == self.master() => Some(MASTER),
            Subject::Bus(id) | Subject::BusReverb(id) => name(&self.loaded.buses, id),
        }
    }

    /// The sounds of the loaded scene, by name.
    pub fn sound_names(&self) -> impl Iterator<Item = (&str, SoundId)> {
        self.loaded.sounds.iter().map(|(name, &id)| (name.as_str(), id))
    }
}

macro_rules! lookups {
    ($($method:ident: $Id:ty = $names:ident, $kind:literal $(, $note:literal)?;)*) => {
        impl Engine {$(
            #[doc = concat!("The ", $kind, " that the loaded scene calls `name`. ", $($note)?)]
            ///
            /// # Errors
            /// If there is none.
            pub fn $method(&self, name: &str) -> Result<$Id> {
                find(&self.loaded.$names, $kind, name)
            }
        )*}
    };
}
lookups! {
    sound_named: SoundId = sounds, "sound";
    control_named: ControlId = controls, "control", "One inside a sound is `Sound/Control`.";
    reverb_named: ReverbId = reverbs, "reverb";
    room_named: RoomId = rooms, "room";
    portal_named: PortalId = portals, "portal";
    zone_named: ZoneId = zones, "zone";
}

fn find<Id: Copy>(names: &Names<Id>, kind: &'static str, name: &str) -> Result<Id> {
    names.get(name).copied().ok_or_else(|| Error::UnknownName { kind, name: name.into() })
}

/// Removes what the new scene does not define. The game may have removed it already.
fn prune<Id: Copy, T>(
    names: &mut Names<Id>,
    kept: &[Named<T>],
    mut remove: impl FnMut(Id) -> Result<()>,
) {
    let kept: std::collections::HashSet<_> = kept.iter().map(|item| &item.name.text).collect();
    names.retain(|name, &mut id| {
        if !kept.contains(name) {
            let _ = remove(id);
        }
        kept.contains(name)
    });
}
