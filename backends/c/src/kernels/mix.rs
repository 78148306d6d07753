//! Gains, sums, interleaving and panning.

use std::mem::MaybeUninit;

use roomtone::Simd;
use roomtone::kernels::{Panner, Ramp};

use crate::choices::{self, roomtone_simd, roomtone_speakers};
use crate::pointers::{self, check_count};
use crate::roomtone_vec3;
use crate::status::{Failure, call, create, destroy, roomtone_status};

/// Mixes on one SIMD back end. It has no state, so threads may share it.
pub struct roomtone_mixer(pub(crate) Simd);

/// Places sounds on a layout at constant power. It has no state, so threads may share it.
pub struct roomtone_panner(Panner);

/// A mixer.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_mixer_create(
    simd: MaybeUninit<roomtone_simd>,
    out: Option<&mut *mut roomtone_mixer>,
) -> roomtone_status {
    create(out, || Ok(roomtone_mixer(choices::simd(simd)?)))
}

/// Adds `input` to `bus`, at a gain that goes in a line from `from` on the first frame to `to` on
/// the first frame of the next call. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_mixer_mix(
    mixer: Option<&roomtone_mixer>,
    input: *const f32,
    from: f32,
    to: f32,
    bus: *mut f32,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let simd = given!(mixer).0;
        // SAFETY: the contract.
        unsafe {
            let input = pointers::array("input", input, frames)?;
            simd.mix(input, Ramp::linear(from, to), pointers::output("bus", bus, frames, [input])?);
        }
        Ok(())
    })
}

/// Multiplies `samples` by a gain that moves as in roomtone_mixer_mix. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_mixer_scale(
    mixer: Option<&roomtone_mixer>,
    samples: *mut f32,
    from: f32,
    to: f32,
    frames: usize,
) -> roomtone_status {
    call(|| {
        // SAFETY: the contract.
        let samples = unsafe { pointers::output("samples", samples, frames, []) }?;
        given!(mixer).0.scale(samples, Ramp::linear(from, to));
        Ok(())
    })
}

/// Weaves planar `inputs` into `channels * frames` samples. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_mixer_interleave(
    mixer: Option<&roomtone_mixer>,
    inputs: *const *const f32,
    output: *mut f32,
    channels: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let (simd, samples) = (given!(mixer).0, sample_count(channels, frames)?);
        // SAFETY: the contract.
        unsafe {
            let inputs = &pointers::planar_input("inputs", inputs, channels, frames)?;
            let output = pointers::output("output", output, samples, inputs.iter().copied())?;
            simd.interleave(inputs, output);
        }
        Ok(())
    })
}

/// Splits `channels * frames` samples into planar `outputs`. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_mixer_deinterleave(
    mixer: Option<&roomtone_mixer>,
    input: *const f32,
    outputs: *const *mut f32,
    channels: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let (simd, samples) = (given!(mixer).0, sample_count(channels, frames)?);
        // SAFETY: the contract.
        unsafe {
            let input = pointers::array("input", input, samples)?;
            let outputs =
                &mut pointers::planar_output("outputs", outputs, channels, frames, &[input])?;
            simd.deinterleave(input, outputs);
        }
        Ok(())
    })
}

fn sample_count(channels: usize, frames: usize) -> Result<usize, Failure> {
    if channels == 0 {
        return Err(Failure::Invalid("channels", "is 0"));
    }
    Ok(channels.saturating_mul(frames))
}

/// Frees a mixer.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_mixer_destroy(mixer: Option<Box<roomtone_mixer>>) {
    destroy(mixer);
}

/// A panner for a layout.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_panner_create(
    speakers: MaybeUninit<roomtone_speakers>,
    out: Option<&mut *mut roomtone_panner>,
) -> roomtone_status {
    create(out, || Ok(roomtone_panner(Panner::new(choices::speakers(speakers)?))))
}

/// Writes the gain of each of the layout's channels, for a direction from the listener. `spread`
/// goes from 0, a point, to 1, every speaker alike. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_panner_gains(
    panner: Option<&roomtone_panner>,
    direction: roomtone_vec3,
    spread: f32,
    gains: *mut f32,
    channels: usize,
) -> roomtone_status {
    call(|| {
        let panner = &given!(panner).0;
        check_count("channels", channels, panner.channels())?;
        // SAFETY: the contract.
        let gains = unsafe { pointers::output("gains", gains, channels, []) }?;
        gains.copy_from_slice(&panner.gains(direction.into(), spread)[..channels]);
        Ok(())
    })
}

/// Frees a panner.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_panner_destroy(panner: Option<Box<roomtone_panner>>) {
    destroy(panner);
}
