//! Controls and their curves.

use roomtone::{Control, Curve};

use super::ids::roomtone_control_id;
use super::{add, change, roomtone_engine};
use crate::pointers;
use crate::status::{Result, roomtone_status};

/// A point on a curve.
#[repr(C)]
pub struct roomtone_keyframe {
    /// The game's number.
    pub input: f32,
    /// What it maps to.
    pub output: f32,
}

/// Keyframes joined by straight lines, and level beyond the ends.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_curve {
    /// In any order.
    pub keys: *const roomtone_keyframe,
    /// With none, the curve does nothing.
    pub key_count: usize,
}

/// Maps one number from the game, such as an engine's load, to several changes in a voice.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_control {
    /// Multiplies the pitch.
    pub pitch: roomtone_curve,
    /// Adds to the pan.
    pub pan: roomtone_curve,
    /// Multiplies the volume.
    pub volume: roomtone_curve,
    /// A cutoff in hertz.
    pub low_pass: roomtone_curve,
    /// Multiplies the sound's send.
    pub send: roomtone_curve,
}

impl roomtone_control {
    unsafe fn read(&self) -> Result<Control> {
        let read = |curve: &roomtone_curve| -> Result<_> {
            // SAFETY: the caller vouches for the array.
            let keys = unsafe { pointers::array("keys", curve.keys, curve.key_count) }?;
            let pairs = keys.iter().map(|key| (key.input, key.output));
            Ok((!keys.is_empty()).then(|| Curve::new(pairs)).transpose()?)
        };
        let mut control = Control::default();
        control.pitch = read(&self.pitch)?;
        control.pan = read(&self.pan)?;
        control.volume = read(&self.volume)?;
        control.low_pass = read(&self.low_pass)?;
        control.send = read(&self.send)?;
        Ok(control)
    }
}

/// A control that does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_control_default() -> roomtone_control {
    Default::default()
}

/// Makes a control available to roomtone_voice_set_control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_control_add(
    engine: Option<&mut roomtone_engine>,
    control: Option<&roomtone_control>,
    out: Option<&mut roomtone_control_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    add(engine, out, |engine| Ok(engine.add_control(unsafe { given!(control).read() }?)?))
}

/// Changes a control, also in the voices that it is set on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_control_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_control_id,
    control: Option<&roomtone_control>,
) -> roomtone_status {
    change(engine, |engine| {
        // SAFETY: the contract.
        Ok(engine.replace_control(id.into(), unsafe { given!(control).read() }?)?)
    })
}

/// Forgets a control, and undoes what it did to voices.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_control_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_control_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_control(id.into())?))
}
