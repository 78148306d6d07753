//! Finding what a scene defines.

use std::ffi::c_char;

use roomtone::Engine;

use super::ids::*;
use super::{ask, roomtone_engine};
use crate::pointers;
use crate::status::roomtone_status;

unsafe fn find<Id, Out: From<Id> + Default>(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut Out>,
    named: fn(&Engine, &str) -> roomtone::Result<Id>,
) -> roomtone_status {
    // SAFETY: the caller vouches for the name.
    ask(engine, out, |engine| Ok(named(engine, unsafe { pointers::text("name", name) }?)?.into()))
}

/// The sound that the loaded scene calls `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_sound_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_sound_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::sound_named) }
}

/// The bus that the loaded scene calls `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_bus_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_bus_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::bus_named) }
}

/// The reverb that the loaded scene calls `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_reverb_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_reverb_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::reverb_named) }
}

/// The control that the loaded scene calls `name`. One inside a sound is "Sound/Control".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_control_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_control_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::control_named) }
}

/// The room that the loaded scene calls `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_room_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_room_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::room_named) }
}

/// The portal that the loaded scene calls `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_portal_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_portal_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::portal_named) }
}

/// The zone that the loaded scene calls `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_zone_named(
    engine: Option<&roomtone_engine>,
    name: *const c_char,
    out: Option<&mut roomtone_zone_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    unsafe { find(engine, name, out, Engine::zone_named) }
}
