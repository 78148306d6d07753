//! Reverb presets.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use roomtone::FourChannels::{AmbiX, BFormat, Quad, TrueStereo};
use roomtone::Reverb;

use super::clip::roomtone_clip;
use super::ids::roomtone_reverb_id;
use super::{add, change, roomtone_engine};
use crate::status::{Failure, Result, roomtone_status};
use crate::{choices, pointers};

/// What the channels of a four-channel impulse response are.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "C names the variants")]
pub enum roomtone_layout {
    /// It does not have four.
    ROOMTONE_LAYOUT_NONE,
    /// First-order ambisonics: W, X, Y, Z.
    ROOMTONE_LAYOUT_BFORMAT,
    /// First-order ambisonics: W, Y, Z, X, with SN3D gains.
    ROOMTONE_LAYOUT_AMBIX,
    /// LL, LR, RL, RR.
    ROOMTONE_LAYOUT_TRUE_STEREO,
    /// Front left and right, back left and right.
    ROOMTONE_LAYOUT_QUAD,
}

/// A reverb preset. It convolves if `clip` or `path` is set, and is synthetic if both are NULL.
#[repr(C)]
pub struct roomtone_reverb<'a> {
    /// An impulse response in memory.
    pub clip: Option<&'a roomtone_clip>,
    /// An impulse response in a file, which is read again at each change of tier.
    pub path: *const c_char,
    /// For a synthetic reverb, RT60 in seconds. Default 1.5.
    pub decay: f32,
    /// For a synthetic reverb, how much faster the highs die, from 0 to 1. Default 0.3.
    pub damping: f32,
    /// Default 1.
    pub volume: f32,
    /// Seconds added before it. Default 0.
    pub predelay: f32,
    /// Whether to remove a response's leading silence and direct sound. Default true.
    pub trim: bool,
    /// Whether to scale a response to unit energy. Default true.
    pub normalize: bool,
    /// Needed for a response with four channels.
    pub layout: MaybeUninit<roomtone_layout>,
}

impl roomtone_reverb<'_> {
    unsafe fn read(&self) -> Result<Reverb> {
        let mut reverb = match (self.clip, self.path.is_null()) {
            (None, true) => Reverb::synthetic(self.decay),
            // SAFETY: the caller vouches for the path.
            (None, false) => Reverb::file(unsafe { pointers::path("path", self.path) }?),
            (Some(clip), true) => Reverb::measured(clip.0.clone()),
            (Some(_), false) => {
                return Err(Failure::Invalid("reverb", "has both a clip and a path"));
            }
        };
        let layouts = [None, Some(BFormat), Some(AmbiX), Some(TrueStereo), Some(Quad)];
        reverb.layout = choices::pick("layout", self.layout, &layouts)?;
        Ok(reverb
            .damping(self.damping)
            .volume(self.volume)
            .predelay(self.predelay)
            .trim(self.trim)
            .normalize(self.normalize))
    }
}

/// A synthetic hall.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_reverb_default() -> roomtone_reverb<'static> {
    let decay = roomtone::kernels::SyntheticSettings::default().decay;
    let Reverb { damping, volume, predelay, trim, normalize, .. } = Reverb::synthetic(decay);
    roomtone_reverb {
        clip: None,
        path: std::ptr::null(),
        decay,
        damping,
        volume,
        predelay,
        trim,
        normalize,
        layout: MaybeUninit::new(roomtone_layout::ROOMTONE_LAYOUT_NONE),
    }
}

/// Prepares a reverb for rooms, zones and buses to use. It costs no time until one is heard.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_reverb_add(
    engine: Option<&mut roomtone_engine>,
    reverb: Option<&roomtone_reverb>,
    out: Option<&mut roomtone_reverb_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    add(engine, out, |engine| Ok(engine.add_reverb(unsafe { given!(reverb).read() }?)?))
}

/// Changes a reverb wherever it is used. The old one's tails ring on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_reverb_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_reverb_id,
    reverb: Option<&roomtone_reverb>,
) -> roomtone_status {
    // SAFETY: the contract.
    change(
        engine,
        |engine| Ok(engine.replace_reverb(id.into(), unsafe { given!(reverb).read() }?)?),
    )
}

/// Forgets a reverb. Whatever used it goes dry once its tail has rung out.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_reverb_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_reverb_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_reverb(id.into())?))
}

/// Sets the reverb of everywhere outside the rooms. 0 is none.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_set_level_reverb(
    engine: Option<&mut roomtone_engine>,
    reverb: roomtone_reverb_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_level_reverb(reverb.into())?))
}
