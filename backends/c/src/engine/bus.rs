//! Submixes.

use roomtone::Bus;

use super::ids::{roomtone_bus_id, roomtone_reverb_id};
use super::{add, ask, change, roomtone_engine};
use crate::status::roomtone_status;

/// A submix. It costs nothing once it has no input and its tails have ended.
#[repr(C)]
pub struct roomtone_bus {
    /// The bus that it feeds. Default 0, the master.
    pub parent: roomtone_bus_id,
    /// Default 1. It also scales what its sounds send to rooms.
    pub volume: f32,
    /// A reverb of its own, for all its sounds, positioned or not. Default none.
    pub reverb: roomtone_reverb_id,
    /// The share of its output that goes to that reverb. Default 0.3.
    pub send: f32,
}

impl roomtone_bus {
    fn read(&self) -> Bus {
        let mut bus = Bus::default().volume(self.volume).send(self.send);
        (bus.parent, bus.reverb) = (self.parent.into(), self.reverb.into());
        bus
    }
}

/// A dry bus that feeds the master.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_default() -> roomtone_bus {
    let Bus { volume, send, .. } = Bus::default();
    roomtone_bus { parent: Default::default(), volume, reverb: Default::default(), send }
}

/// The bus that all others lead to.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_master(
    engine: Option<&roomtone_engine>,
    out: Option<&mut roomtone_bus_id>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.master().into()))
}

/// Adds a bus.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_add(
    engine: Option<&mut roomtone_engine>,
    bus: Option<&roomtone_bus>,
    out: Option<&mut roomtone_bus_id>,
) -> roomtone_status {
    add(engine, out, |engine| Ok(engine.add_bus(given!(bus).read())?))
}

/// Changes a bus while it plays.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_bus_id,
    bus: Option<&roomtone_bus>,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.replace_bus(id.into(), given!(bus).read())?))
}

/// Removes a bus. What fed it goes to the master.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_bus_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_bus(id.into())?))
}

/// Takes a bus to a new volume over `seconds`, which may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_set_volume(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_bus_id,
    volume: f32,
    seconds: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_bus_volume(id.into(), volume, seconds)?))
}

/// Pauses or resumes every sound on a bus and on those below it. Tails ring on.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_bus_set_paused(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_bus_id,
    paused: bool,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_bus_paused(id.into(), paused)?))
}
