//! Impulse responses and convolvers.

use std::mem::MaybeUninit;

use roomtone::kernels::{Convolver, ImpulseResponse, ResponseOptions, Routing};

use crate::choices::{self, roomtone_simd};
use crate::pointers::{self, check_channels, check_count};
use crate::status::{answer, call, create, destroy, roomtone_status};

/// The spectra of an impulse response. Convolvers made from it share one copy.
pub struct roomtone_response(pub(crate) ImpulseResponse);

/// Convolves a stream with a response, with no delay.
pub struct roomtone_convolver(pub(crate) Convolver);

/// How to plan a response.
#[repr(C)]
pub struct roomtone_response_options {
    /// The usual length of a call. Calls of any length work. Default 512.
    pub block: usize,
    /// If negative, cuts each band short so long as the energy lost stays this many decibels from
    /// the whole. Default 0, which is exact.
    pub threshold_db: f32,
    /// The back end that its convolvers run on.
    pub simd: MaybeUninit<roomtone_simd>,
}

/// How the channels of a response join inputs to outputs.
#[repr(C)]
#[allow(dead_code, reason = "C names the variants")]
pub enum roomtone_routing {
    /// One input, and an output for each channel.
    ROOMTONE_ROUTING_FAN_OUT,
    /// An input and an output for each channel.
    ROOMTONE_ROUTING_PARALLEL,
    /// As many inputs as outputs, all through a mono response.
    ROOMTONE_ROUTING_SHARED,
    /// Every input to every output, the first input's first. True stereo is LL, LR, RL, RR.
    ROOMTONE_ROUTING_MATRIX,
}

/// Exact convolution in blocks of 512.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_response_options_default() -> roomtone_response_options {
    roomtone_response_options { block: 512, threshold_db: 0.0, simd: choices::AUTO_SIMD }
}

/// Plans a response from one buffer of `frames` taps for each channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_response_create(
    taps: *const *const f32,
    channels: usize,
    frames: usize,
    options: Option<&roomtone_response_options>,
    out: Option<&mut *mut roomtone_response>,
) -> roomtone_status {
    create(out, || {
        let options = given!(options);
        let options = ResponseOptions {
            block: options.block,
            threshold_db: Some(options.threshold_db).filter(|&db| db != 0.0),
            simd: choices::simd(options.simd)?,
        };
        // SAFETY: the contract.
        let taps = unsafe { pointers::planar_input("taps", taps, channels, frames) }?;
        Ok(roomtone_response(ImpulseResponse::with_options(&taps, options)?))
    })
}

/// Lets go of a response.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_response_destroy(response: Option<Box<roomtone_response>>) {
    destroy(response);
}

/// A convolver with one input, and an output for each channel of the response.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_convolver_create(
    response: Option<&roomtone_response>,
    out: Option<&mut *mut roomtone_convolver>,
) -> roomtone_status {
    create(out, || Ok(roomtone_convolver(Convolver::new(&given!(response).0))))
}

/// A convolver with several inputs, and this many outputs.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_convolver_create_routed(
    response: Option<&roomtone_response>,
    routing: MaybeUninit<roomtone_routing>,
    outputs: usize,
    out: Option<&mut *mut roomtone_convolver>,
) -> roomtone_status {
    create(out, || {
        check_channels(outputs)?;
        let routings = [
            Routing::FanOut,
            Routing::Parallel,
            Routing::Shared(outputs),
            Routing::Matrix(outputs),
        ];
        let routing = choices::pick("routing", routing, &routings)?;
        let convolver = Convolver::with_routing(&given!(response).0, routing)?;
        check_count("outputs", outputs, convolver.outputs())?;
        Ok(roomtone_convolver(convolver))
    })
}

/// Convolves mono `input`, overwriting `output`. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_convolver_process(
    convolver: Option<&mut roomtone_convolver>,
    input: *const f32,
    output: *mut f32,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let convolver = &mut given!(convolver).0;
        check_count(
            "the convolver's channel count",
            convolver.inputs().max(convolver.outputs()),
            1,
        )?;
        // SAFETY: the contract.
        unsafe {
            let input = pointers::array("input", input, frames)?;
            convolver.process(input, pointers::output("output", output, frames, [input])?);
        }
        Ok(())
    })
}

/// Convolves planar `inputs`, overwriting `outputs`. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_convolver_process_planar(
    convolver: Option<&mut roomtone_convolver>,
    inputs: *const *const f32,
    input_count: usize,
    outputs: *const *mut f32,
    output_count: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let convolver = &mut given!(convolver).0;
        check_count("input_count", input_count, convolver.inputs())?;
        check_count("output_count", output_count, convolver.outputs())?;
        // SAFETY: the contract.
        unsafe {
            let inputs = &pointers::planar_input("inputs", inputs, input_count, frames)?;
            let outputs =
                &mut pointers::planar_output("outputs", outputs, output_count, frames, inputs)?;
            convolver.process_channels(inputs, outputs);
        }
        Ok(())
    })
}

/// Frames of output still to come if the input stays silent. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_convolver_remaining_tail(
    convolver: Option<&roomtone_convolver>,
    out: Option<&mut usize>,
) -> roomtone_status {
    answer(out, || Ok(given!(convolver).0.remaining_tail()))
}

/// Forgets all input. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_convolver_reset(
    convolver: Option<&mut roomtone_convolver>,
) -> roomtone_status {
    call(|| {
        given!(convolver).0.reset();
        Ok(())
    })
}

/// Frees a convolver.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_convolver_destroy(convolver: Option<Box<roomtone_convolver>>) {
    destroy(convolver);
}
