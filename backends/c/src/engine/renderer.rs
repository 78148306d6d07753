//! The audio thread's half.

use roomtone::Renderer;

use crate::pointers::{self, check_count};
use crate::status::{answer, call, destroy, roomtone_status};

/// The audio thread's half: it makes the engine's sound.
pub struct roomtone_renderer(pub(crate) Renderer);

/// What a renderer puts out.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_format {
    /// Frames a second.
    pub rate: u32,
    /// Samples in a frame.
    pub channels: usize,
    /// Frames that it renders at a time. Calls of this length take the most even time.
    pub block: usize,
    /// Frames by which the limiter delays the output.
    pub latency: usize,
}

/// Overwrites `samples` with interleaved frames, any number of them. `channels` must be that of the
/// layout. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_renderer_render(
    renderer: Option<&mut roomtone_renderer>,
    samples: *mut f32,
    channels: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let renderer = &mut given!(renderer).0;
        check_count("channels", channels, renderer.speakers().channels())?;
        let count = channels.saturating_mul(frames);
        // SAFETY: the contract.
        renderer.render(unsafe { pointers::output("samples", samples, count, []) }?);
        Ok(())
    })
}

/// As roomtone_renderer_render, into one buffer for each speaker. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_renderer_render_planar(
    renderer: Option<&mut roomtone_renderer>,
    outputs: *const *mut f32,
    channels: usize,
    frames: usize,
) -> roomtone_status {
    call(|| {
        let renderer = &mut given!(renderer).0;
        check_count("channels", channels, renderer.speakers().channels())?;
        // SAFETY: the contract.
        let outputs =
            &mut unsafe { pointers::planar_output("outputs", outputs, channels, frames, &[]) }?;
        renderer.render_planar(outputs);
        Ok(())
    })
}

/// Its rate, channels, block and latency. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_renderer_format(
    renderer: Option<&roomtone_renderer>,
    out: Option<&mut roomtone_format>,
) -> roomtone_status {
    answer(out, || {
        let renderer = &given!(renderer).0;
        Ok(roomtone_format {
            rate: renderer.rate(),
            channels: renderer.speakers().channels(),
            block: renderer.block(),
            latency: renderer.latency(),
        })
    })
}

/// Frees a renderer. Stop the audio callback first.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_renderer_destroy(renderer: Option<Box<roomtone_renderer>>) {
    destroy(renderer);
}
