//! The tree of buses.

use std::cell::Cell;
use std::f32::consts::FRAC_1_SQRT_2;

use slotmap::SlotMap;

use super::outbox::Outbox;
use super::reverbs::{Reverbs, Setting};
use super::{Engine, Subject};
use crate::error::{check_count, check_gain, check_seconds};
use crate::fade::Fade;
use crate::protocol::{NodeSlot, OUTPUT};
use crate::render::Node;
use crate::{Bus, BusId, Effect, Error, Format, Result};

/// How long effects that were replaced are left to ring.
const RING_OUT_SECONDS: f64 = 2.0;

pub(super) struct Buses {
    pub all: SlotMap<BusId, BusState>,
    pub master: BusId,
}

pub(super) struct BusState {
    pub bus: Bus,
    pub node: NodeSlot,
    /// Its earlier nodes, and until when.
    ringing: Vec<(NodeSlot, u64)>,
    volume: Fade,
    paused: bool,
    /// The gain from it to the master's input, and whether it or any above it is paused.
    pub inherited: (f32, bool),
    /// Voices mixed into it in the last update.
    pub sounds: Cell<usize>,
}

impl Buses {
    pub fn new(format: Format, outbox: &mut Outbox) -> Result<Self> {
        let output = install(outbox, format, Vec::new())?;
        debug_assert_eq!(output, OUTPUT);
        let mut all = SlotMap::with_key();
        let master =
            all.insert(BusState::new(Bus::default(), install(outbox, format, Vec::new())?));
        Ok(Self { all, master })
    }

    pub fn get(&self, id: BusId) -> Result<&BusState> {
        self.all.get(id).ok_or(Error::UnknownHandle("bus"))
    }

    fn get_mut(&mut self, id: BusId) -> Result<&mut BusState> {
        self.all.get_mut(id).ok_or(Error::UnknownHandle("bus"))
    }

    /// The master stands in for a bus that was not given, or has been removed.
    pub fn resolve(&self, id: Option<BusId>) -> BusId {
        id.filter(|&id| self.all.contains_key(id)).unwrap_or(self.master)
    }

    fn parent(&self, id: BusId) -> Option<BusId> {
        (id != self.master).then(|| self.resolve(self.all[id].bus.parent))
    }

    /// A bus and those above it.
    fn lineage(&self, id: BusId) -> impl Iterator<Item = BusId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    fn gain_and_pause(&self, id: BusId, now: u64) -> (f32, bool) {
        self.lineage(id).fold((1.0, false), |(gain, paused), id| {
            let volume = if id == self.master { 1.0 } else { self.all[id].volume.at(now) };
            ((gain * volume).min(1e12), paused || self.all[id].paused)
        })
    }

    pub fn master_node(&self) -> NodeSlot {
        self.all[self.master].node
    }

    /// Where a bus's own reverb goes.
    pub fn parent_node(&self, id: BusId) -> NodeSlot {
        self.all
            .contains_key(id)
            .then(|| self.parent(id))
            .flatten()
            .map_or(OUTPUT, |parent| self.all[parent].node)
    }

    pub fn write(&self, reverbs: &mut Reverbs, setting: &Setting, outbox: &mut Outbox) {
        let (ear, now) = (setting.ear, setting.now);
        // A sound panned between two speakers should reach the reverb at about its own level.
        let downmix =
            if ear.headphones || ear.panner.channels() == 1 { 1.0 } else { FRAC_1_SQRT_2 };
        outbox.write_node(OUTPUT, None);
        for (id, state) in &self.all {
            let (parent, volume) = (self.parent_node(id), state.volume.at(now));
            let inlets = reverbs.inlets(Subject::BusReverb(id), 1.0, [0.25; 4], setting, outbox);
            for node in state.ringing.iter().map(|&(node, _)| node).chain([state.node]) {
                for channel in 0..ear.panner.channels() {
                    outbox.route(channel, parent, channel, volume);
                    for &(inlet, gain) in &inlets {
                        outbox.route(channel, inlet, 0, volume * state.bus.send * downmix * gain);
                    }
                }
                outbox.write_node(node, None);
            }
        }
    }

    pub fn begin_update(&mut self, now: u64) {
        for state in self.all.values_mut() {
            state.ringing.retain(|&(_, until)| now < until);
            state.sounds.set(0);
        }
        for id in Vec::from_iter(self.all.keys()) {
            self.all[id].inherited = self.gain_and_pause(id, now);
        }
    }
}

impl BusState {
    fn new(bus: Bus, node: NodeSlot) -> Self {
        Self {
            volume: Fade::steady(bus.volume),
            bus,
            node,
            ringing: Vec::new(),
            paused: false,
            inherited: (1.0, false),
            sounds: Cell::new(0),
        }
    }
}

fn install(outbox: &mut Outbox, format: Format, effects: Vec<Box<dyn Effect>>) -> Result<NodeSlot> {
    let slot = outbox.install(|| Some(Node::bus(format, effects)));
    slot.ok_or_else(|| {
        Error::invalid("too many buses and effects have been replaced since the renderer last ran")
    })
}

impl Engine {
    /// The bus that all others lead to, and the reverb of rooms too.
    pub fn master(&self) -> BusId {
        self.buses.master
    }

    /// Apart from the master.
    pub(crate) fn bus_count(&self) -> usize {
        self.buses.all.len() - 1
    }

    #[cfg(feature = "files")]
    pub(crate) fn has_bus(&self, id: BusId) -> bool {
        self.buses.all.contains_key(id)
    }

    /// Adds a bus.
    ///
    /// # Errors
    /// If a value is out of range, a handle is unknown, or there are already
    /// [`max_buses`](crate::Config#structfield.max_buses).
    pub fn add_bus(&mut self, bus: Bus) -> Result<BusId> {
        self.check_bus(&bus)?;
        check_count("the number of buses", self.bus_count() + 1, 0..=self.config.max_buses)?;
        let node = install(&mut self.outbox, self.format, Vec::new())?;
        Ok(self.buses.all.insert(BusState::new(bus, node)))
    }

    /// Changes a bus while it plays. A volume that was set since is kept, unless this changes it.
    ///
    /// # Errors
    /// If a value is out of range, a handle is unknown, or the bus would feed itself.
    pub fn replace_bus(&mut self, id: BusId, bus: Bus) -> Result<()> {
        self.check_bus(&bus)?;
        if bus.parent.is_some_and(|parent| self.buses.lineage(parent).any(|above| above == id)) {
            return Err(Error::invalid("a bus cannot feed itself"));
        }
        let state = self.buses.get_mut(id)?;
        if state.bus.volume != bus.volume {
            state.volume = Fade::steady(bus.volume);
        }
        state.bus = bus;
        Ok(())
    }

    /// Removes a bus. What fed it goes to the master.
    ///
    /// # Errors
    /// If `id` is unknown, or is the master.
    pub fn remove_bus(&mut self, id: BusId) -> Result<()> {
        if id == self.buses.master {
            return Err(Error::invalid("the master bus cannot be removed"));
        }
        self.buses.all.remove(id).map(drop).ok_or(Error::UnknownHandle("bus"))
    }

    fn check_bus(&self, bus: &Bus) -> Result<()> {
        bus.validate()?;
        bus.parent.map(|parent| self.buses.get(parent)).transpose()?;
        self.check_reverb(bus.reverb)
    }

    /// Gives a bus these effects, in order. Its sounds crossfade to them, and the effects that it
    /// had ring on for two seconds.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn set_effects(&mut self, id: BusId, effects: Vec<Box<dyn Effect>>) -> Result<()> {
        let until = self.now() + self.format.frames(RING_OUT_SECONDS);
        let state = self.buses.get_mut(id)?;
        let node = install(&mut self.outbox, self.format, effects)?;
        state.ringing.push((std::mem::replace(&mut state.node, node), until));
        Ok(())
    }

    /// Takes a bus to a new volume over `seconds`, which may be 0.
    ///
    /// # Errors
    /// If a value is out of range, or `id` is unknown.
    pub fn set_bus_volume(&mut self, id: BusId, volume: f32, seconds: f32) -> Result<()> {
        check_gain("volume", volume)?;
        check_seconds("the fade", seconds)?;
        let (now, state) = (self.now(), self.buses.get_mut(id)?);
        state.volume = state.volume.towards(volume, now, self.format.frames(seconds));
        Ok(())
    }

    /// Pauses or resumes every sound on a bus and on those below it. Tails ring on.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn set_bus_paused(&mut self, id: BusId, paused: bool) -> Result<()> {
        self.buses.get_mut(id)?.paused = paused;
        Ok(())
    }
}
