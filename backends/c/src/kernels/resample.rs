//! Reading a signal at another speed.

use std::mem::MaybeUninit;

use roomtone::kernels::{Cursor, Interpolation, Resampler};

use crate::choices::{self, roomtone_simd};
use crate::pointers;
use crate::status::{Failure, call, create, destroy, roomtone_status};

/// The most samples on either side of a position that affect the frame read there.
pub const ROOMTONE_RESAMPLER_REACH: usize = 160;
const _: () = assert!(ROOMTONE_RESAMPLER_REACH == Resampler::REACH);

/// Reads a signal at any speed, with no delay. It has no state, so threads may share it.
pub struct roomtone_resampler(Resampler);

/// How to find the signal between its samples.
#[repr(C)]
#[allow(dead_code, reason = "C names the variants")]
pub enum roomtone_interpolation {
    /// Four-point Lagrange. Pitching up aliases.
    ROOMTONE_INTERPOLATION_CUBIC,
    /// A windowed sinc, which narrows when pitching up.
    ROOMTONE_INTERPOLATION_SINC,
}

/// A place in a signal, and its speed.
#[repr(C)]
pub struct roomtone_cursor {
    /// In samples.
    pub position: f64,
    /// Samples moved for each frame, from 0 to 16.
    pub step: f64,
}

/// A resampler.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_resampler_create(
    interpolation: MaybeUninit<roomtone_interpolation>,
    simd: MaybeUninit<roomtone_simd>,
    out: Option<&mut *mut roomtone_resampler>,
) -> roomtone_status {
    create(out, || {
        let kinds = [Interpolation::Cubic, Interpolation::Sinc];
        let interpolation = choices::pick("interpolation", interpolation, &kinds)?;
        Ok(roomtone_resampler(Resampler::new(choices::simd(simd)?, interpolation)))
    })
}

/// Overwrites `output` with `input` as read from `cursor` on, and moves the cursor for the next
/// call. Its step glides to `end_step` on the way; pass the same step to hold it. There is silence
/// before and after `input`. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_resampler_process(
    resampler: Option<&roomtone_resampler>,
    input: *const f32,
    input_frames: usize,
    cursor: Option<&mut roomtone_cursor>,
    end_step: f64,
    output: *mut f32,
    output_frames: usize,
) -> roomtone_status {
    call(|| {
        let (resampler, cursor) = (given!(resampler).0, given!(cursor));
        // The kernels' own range errors allocate when they are put into words.
        if !(i32::MIN.into()..=i32::MAX.into()).contains(&cursor.position) {
            return Err(Failure::Invalid("cursor.position", "must be within 2^31 of 0"));
        }
        for (name, step) in [("cursor.step", cursor.step), ("end_step", end_step)] {
            if !(0.0..=Cursor::MAX_STEP).contains(&step) {
                return Err(Failure::Invalid(name, "must be from 0 to 16"));
            }
        }
        // SAFETY: the contract.
        let (input, output) = unsafe {
            let input = pointers::array("input", input, input_frames)?;
            (input, pointers::output("output", output, output_frames, [input])?)
        };
        let start = Cursor::new(cursor.position, cursor.step).gliding_to(end_step, output_frames);
        let next = resampler.process(input, start, output);
        *cursor = roomtone_cursor { position: next.position(), step: end_step };
        Ok(())
    })
}

/// Frees a resampler.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_resampler_destroy(resampler: Option<Box<roomtone_resampler>>) {
    destroy(resampler);
}
