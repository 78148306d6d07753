//! The synthetic and the directional reverb.

use std::mem::MaybeUninit;

use roomtone::kernels::{DirectionalReverb, SyntheticReverb, SyntheticSettings};

use super::convolver::roomtone_response;
use crate::choices::{self, roomtone_simd, roomtone_speakers};
use crate::pointers::{self, check_count};
use crate::status::{Failure, Result, answer, call, create, destroy, roomtone_status};

/// A reverb of 16 delay lines, with one input and up to four uncorrelated outputs.
pub struct roomtone_synthetic_reverb(pub(crate) SyntheticReverb);

/// One mono convolution for each speaker, so that a sound on the left has its reverb on the left.
pub struct roomtone_directional_reverb {
    reverb: DirectionalReverb,
    channels: usize,
}

/// What a synthetic reverb sounds like.
#[repr(C)]
pub struct roomtone_synthetic_settings {
    /// RT60, from 0.05 to 100 seconds. Default 1.5.
    pub decay: f32,
    /// How much faster the highs die, from 0 to 1. Default 0.3.
    pub damping: f32,
    /// Seconds before the first echo, up to 10. Default 0.
    pub predelay: f32,
    /// Reverbs with different variants are uncorrelated.
    pub variant: u32,
    /// The back end that it runs on.
    pub simd: MaybeUninit<roomtone_simd>,
}

/// A medium hall.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_synthetic_settings_default() -> roomtone_synthetic_settings {
    let SyntheticSettings { decay, damping, predelay, variant } = Default::default();
    roomtone_synthetic_settings { decay, damping, predelay, variant, simd: choices::AUTO_SIMD }
}

/// A reverb at rest.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_synthetic_reverb_create(
    settings: Option<&roomtone_synthetic_settings>,
    rate: u32,
    out: Option<&mut *mut roomtone_synthetic_reverb>,
) -> roomtone_status {
    create(out, || {
        let &roomtone_synthetic_settings { decay, damping, predelay, variant, simd } =
            given!(settings);
        let settings = SyntheticSettings { decay, damping, predelay, variant };
        Ok(roomtone_synthetic_reverb(SyntheticReverb::new(choices::simd(simd)?, rate, settings)?))
    })
}

/// Reverberates mono `input`, overwriting up to four `outputs` with the wet sound. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_synthetic_reverb_process(
    reverb: Option<&mut roomtone_synthetic_reverb>,
    input: *const f32,
    outputs: *const *mut f32,
    output_count: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let reverb = &mut given!(reverb).0;
        if output_count > 4 {
            return Err(Failure::Invalid("output_count", "is over 4"));
        }
        // SAFETY: the contract.
        unsafe {
            let input = pointers::array("input", input, frames)?;
            let outputs =
                &mut pointers::planar_output("outputs", outputs, output_count, frames, &[input])?;
            reverb.process(input, outputs);
        }
        Ok(())
    })
}

/// Frames of output still to come if the input stays silent. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_synthetic_reverb_remaining_tail(
    reverb: Option<&roomtone_synthetic_reverb>,
    out: Option<&mut usize>,
) -> roomtone_status {
    answer(out, || Ok(given!(reverb).0.remaining_tail()))
}

/// Forgets all input. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_synthetic_reverb_reset(
    reverb: Option<&mut roomtone_synthetic_reverb>,
) -> roomtone_status {
    call(|| {
        given!(reverb).0.reset();
        Ok(())
    })
}

/// Frees a synthetic reverb.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_synthetic_reverb_destroy(
    reverb: Option<Box<roomtone_synthetic_reverb>>,
) {
    destroy(reverb);
}

/// Deals mono `responses` to the speakers in turn. Those that repeat one are decorrelated from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_directional_reverb_create(
    responses: *const Option<&roomtone_response>,
    response_count: usize,
    speakers: MaybeUninit<roomtone_speakers>,
    rate: u32,
    out: Option<&mut *mut roomtone_directional_reverb>,
) -> roomtone_status {
    create(out, || {
        // SAFETY: the contract.
        let responses = unsafe { pointers::array("responses", responses, response_count) }?;
        let responses = responses.iter().map(|response| Ok(given!(response).0.clone()));
        let (responses, speakers) =
            (responses.collect::<Result<Vec<_>>>()?, choices::speakers(speakers)?);
        let reverb = DirectionalReverb::new(&responses, speakers, rate)?;
        Ok(roomtone_directional_reverb { reverb, channels: speakers.channels() })
    })
}

/// Reverberates one input for each speaker, overwriting `outputs`. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_directional_reverb_process(
    reverb: Option<&mut roomtone_directional_reverb>,
    inputs: *const *const f32,
    outputs: *const *mut f32,
    channels: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let this = given!(reverb);
        check_count("channels", channels, this.channels)?;
        // SAFETY: the contract.
        unsafe {
            let inputs = &pointers::planar_input("inputs", inputs, channels, frames)?;
            let outputs =
                &mut pointers::planar_output("outputs", outputs, channels, frames, inputs)?;
            this.reverb.process(inputs, outputs);
        }
        Ok(())
    })
}

/// Frames of output still to come, from any speaker, if the inputs stay silent. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_directional_reverb_remaining_tail(
    reverb: Option<&roomtone_directional_reverb>,
    out: Option<&mut usize>,
) -> roomtone_status {
    answer(out, || {
        let this = given!(reverb);
        Ok((0..this.channels)
            .map(|channel| this.reverb.remaining_tail(channel))
            .fold(0, usize::max))
    })
}

/// Forgets all input. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_directional_reverb_reset(
    reverb: Option<&mut roomtone_directional_reverb>,
) -> roomtone_status {
    call(|| {
        given!(reverb).reverb.reset();
        Ok(())
    })
}

/// Frees a directional reverb.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_directional_reverb_destroy(
    reverb: Option<Box<roomtone_directional_reverb>>,
) {
    destroy(reverb);
}
