//! Enums that come in from C. C lets one hold any number, so it arrives as `MaybeUninit`, which
//! the header shows as the enum itself, and is [picked](pick) by value.
#![allow(dead_code, reason = "C names the variants")]

use std::mem::MaybeUninit;

use roomtone::{Simd, Speakers};

use crate::status::{Failure, Result};

/// The option at the enum's value. `options` are in the order of its variants.
pub(crate) fn pick<Enum, T: Copy>(
    name: &'static str,
    choice: MaybeUninit<Enum>,
    options: &[T],
) -> Result<T> {
    const { assert!(size_of::<Enum>() == size_of::<u32>()) };
    // SAFETY: the sizes agree, and whoever made it, in C or here, gave it a value.
    let index: u32 = unsafe { std::mem::transmute_copy(&choice) };
    options.get(index as usize).copied().ok_or(Failure::Invalid(name, "is not one of its enum"))
}

/// A speaker layout. Channels are in WAV order.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum roomtone_speakers {
    /// C.
    ROOMTONE_SPEAKERS_MONO,
    /// L, R.
    ROOMTONE_SPEAKERS_STEREO,
    /// L, R, back L, back R.
    ROOMTONE_SPEAKERS_QUAD,
    /// L, R, C, LFE, surround L, surround R.
    ROOMTONE_SPEAKERS_5_1,
    /// L, R, C, LFE, back L, back R, side L, side R.
    ROOMTONE_SPEAKERS_7_1,
    /// As 7.1, then top front L and R, and top back L and R.
    ROOMTONE_SPEAKERS_7_1_4,
}

pub(crate) fn speakers(choice: MaybeUninit<roomtone_speakers>) -> Result<Speakers> {
    pick("speakers", choice, &Speakers::ALL)
}

/// The channels in a layout, or 0 if it is not one.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_speakers_channels(layout: MaybeUninit<roomtone_speakers>) -> usize {
    speakers(layout).map_or(0, Speakers::channels)
}

/// A SIMD back end. One that this CPU cannot run is refused.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum roomtone_simd {
    /// The widest that this CPU has.
    ROOMTONE_SIMD_AUTO,
    /// None.
    ROOMTONE_SIMD_SCALAR,
    /// What every CPU of its family has, such as SSE2.
    ROOMTONE_SIMD_BASELINE,
    /// AVX2 with FMA.
    ROOMTONE_SIMD_AVX2,
    /// AVX-512.
    ROOMTONE_SIMD_AVX512,
    /// NEON.
    ROOMTONE_SIMD_NEON,
}

pub(crate) const AUTO_SIMD: MaybeUninit<roomtone_simd> =
    MaybeUninit::new(roomtone_simd::ROOMTONE_SIMD_AUTO);

pub(crate) fn simd(choice: MaybeUninit<roomtone_simd>) -> Result<Simd> {
    match pick("simd", choice, &["auto", "scalar", "baseline", "avx2", "avx512", "neon"])? {
        "auto" => Ok(Simd::default()),
        name => Ok(name.parse()?),
    }
}
