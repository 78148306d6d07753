//! Audio for sounds and reverbs.

use std::ffi::c_char;

use roomtone::Clip;

use crate::pointers;
use crate::status::{answer, create, destroy, roomtone_status};

/// Audio in memory, or a file to stream. All that is made from it shares one copy.
pub struct roomtone_clip(pub(crate) Clip);

/// The shape of a clip.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_clip_format {
    /// Frames a second.
    pub rate: u32,
    /// Samples in a frame.
    pub channels: usize,
    /// Its length.
    pub frames: usize,
}

/// A clip from interleaved frames, at any rate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_clip_create(
    samples: *const f32,
    channels: usize,
    frames: usize,
    rate: u32,
    out: Option<&mut *mut roomtone_clip>,
) -> roomtone_status {
    create(out, || {
        // SAFETY: the contract.
        let samples =
            unsafe { pointers::array("samples", samples, channels.saturating_mul(frames)) }?;
        Ok(roomtone_clip(Clip::interleaved(samples, channels, rate)?))
    })
}

/// A clip from one buffer for each channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_clip_create_planar(
    samples: *const *const f32,
    channels: usize,
    frames: usize,
    rate: u32,
    out: Option<&mut *mut roomtone_clip>,
) -> roomtone_status {
    create(out, || {
        // SAFETY: the contract.
        let planes = unsafe { pointers::planar_input("samples", samples, channels, frames) }?;
        Ok(roomtone_clip(Clip::planar(planes.into_iter().map(Vec::from).collect(), rate)?))
    })
}

/// Decodes a WAV, FLAC, Ogg Vorbis or MP3 file into memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_clip_load(
    path: *const c_char,
    out: Option<&mut *mut roomtone_clip>,
) -> roomtone_status {
    // SAFETY: the contract.
    create(out, || Ok(roomtone_clip(Clip::load(unsafe { pointers::path("path", path) }?)?)))
}

/// Opens such a file to be decoded as it plays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_clip_stream(
    path: *const c_char,
    out: Option<&mut *mut roomtone_clip>,
) -> roomtone_status {
    // SAFETY: the contract.
    create(out, || Ok(roomtone_clip(Clip::stream(unsafe { pointers::path("path", path) }?)?)))
}

/// Its rate, channels and length.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_clip_get_format(
    clip: Option<&roomtone_clip>,
    out: Option<&mut roomtone_clip_format>,
) -> roomtone_status {
    answer(out, || {
        let clip = &given!(clip).0;
        Ok(roomtone_clip_format {
            rate: clip.rate(),
            channels: clip.channels(),
            frames: clip.frames(),
        })
    })
}

/// Lets go of a clip.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_clip_destroy(clip: Option<Box<roomtone_clip>>) {
    destroy(clip);
}
