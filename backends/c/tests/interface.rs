//! What C cannot see for itself: the header's source, allocations, panics, and who ran a job.
//! The rest is tested by the C programs in `c/`.
#![allow(unsafe_code)]

#[path = "../src/lib.rs"]
#[allow(dead_code)]
mod library;

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::{null, null_mut};

use library::choices::{AUTO_SIMD, roomtone_speakers::*};
use library::engine::renderer::*;
use library::jobs::*;
use library::kernels::{convolver::*, mix::*, resample::*, reverb::*};
use library::status::{roomtone_status::*, *};
use library::*;
use roomtone::{Clip, Config, Engine, Play, Sound};

fn last_error() -> String {
    // SAFETY: it is never null.
    unsafe { CStr::from_ptr(roomtone_last_error()) }.to_str().unwrap().into()
}

fn made<T>(create: impl FnOnce(Option<&mut *mut T>) -> roomtone_status) -> Box<T> {
    let mut handle = null_mut();
    assert_eq!(create(Some(&mut handle)), ROOMTONE_OK, "{}", last_error());
    // SAFETY: handles are boxes.
    unsafe { Box::from_raw(handle) }
}

/// Enough voices for several jobs.
fn busy_engine(config: Config) -> (Engine, roomtone_renderer) {
    let (mut engine, renderer) = Engine::new(config).unwrap();
    let clip = Clip::mono(vec![0.01; 4_800], 48_000).unwrap();
    let sound = engine.add_sound(Sound::new(clip).looping(true)).unwrap();
    for n in 0..100 {
        engine.play(sound, Play::at([n as f32 * 0.1, 0.0, -1.0])).unwrap();
    }
    engine.update();
    (engine, roomtone_renderer(renderer))
}

#[test]
fn header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    config.after_includes =
        Some(format!("\n#define ROOMTONE_VERSION \"{}\"", env!("CARGO_PKG_VERSION")));
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);

    let path = folder.join("include/roomtone.h");
    if std::env::var_os("ROOMTONE_WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let (generated, kept) =
        (String::from_utf8(generated).unwrap(), std::fs::read_to_string(path).unwrap());
    assert!(generated.lines().eq(kept.lines()), "stale: run this with ROOMTONE_WRITE_HEADER=1");
}

#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(call(|| panic!("plain")), ROOMTONE_ERROR_PANIC);
    assert_eq!(last_error(), "a bug in Roomtone: plain");
    let long = "long".repeat(200);
    assert_eq!(call(|| panic!("{long}")), ROOMTONE_ERROR_PANIC);
    assert!(last_error().ends_with(&long));
}

#[test]
fn real_time_calls_do_not_allocate_even_when_they_fail() {
    unsafe extern "C" fn inline(_: *mut c_void, task: roomtone_task, work: *mut c_void, _: usize) {
        task(work);
    }
    let (_engine, mut renderer) = busy_engine(scheduled(Some(inline)));
    let (input, mut left, mut right) = ([0.5; 1_024], [0.0; 1_024], [0.0; 1_024]);
    let (input, left, right) = (input.as_ptr(), left.as_mut_ptr(), right.as_mut_ptr());
    let (inputs, outputs) = ([input; 2], [left, right]);
    let (inputs, outputs) = (inputs.as_ptr(), outputs.as_ptr());
    let stereo = MaybeUninit::new(ROOMTONE_SPEAKERS_STEREO);
    let sinc = MaybeUninit::new(roomtone_interpolation::ROOMTONE_INTERPOLATION_SINC);
    let (options, settings) =
        (roomtone_response_options_default(), roomtone_synthetic_settings_default());
    let mut cursor = roomtone_cursor { position: 0.0, step: 1.5 };

    // SAFETY: every buffer holds 1,024 samples.
    unsafe {
        let response = made(|out| roomtone_response_create(inputs, 1, 1_024, Some(&options), out));
        let mut convolver = made(|out| roomtone_convolver_create(Some(&response), out));
        let mut synthetic =
            made(|out| roomtone_synthetic_reverb_create(Some(&settings), 48_000, out));
        let mut directional = made(|out| {
            roomtone_directional_reverb_create(&Some(&*response), 1, stereo, 48_000, out)
        });
        let mixer = made(|out| roomtone_mixer_create(AUTO_SIMD, out));
        let panner = made(|out| roomtone_panner_create(stereo, out));
        let resampler = made(|out| roomtone_resampler_create(sinc, AUTO_SIMD, out));

        let allocations = allocation_counter::measure(|| {
            let worked = [
                roomtone_renderer_render(Some(&mut renderer), left, 2, 512),
                roomtone_renderer_render_planar(Some(&mut renderer), outputs, 2, 1_000),
                roomtone_convolver_process(Some(&mut convolver), input, left, 1_000),
                roomtone_convolver_process_planar(Some(&mut convolver), inputs, 1, outputs, 1, 99),
                roomtone_convolver_reset(Some(&mut convolver)),
                roomtone_synthetic_reverb_process(Some(&mut synthetic), input, outputs, 2, 512),
                roomtone_directional_reverb_process(
                    Some(&mut directional),
                    inputs,
                    outputs,
                    2,
                    512,
                ),
                roomtone_mixer_mix(Some(&mixer), input, 0.0, 1.0, left, 512),
                roomtone_mixer_interleave(Some(&mixer), inputs, left, 2, 512),
                roomtone_panner_gains(Some(&panner), [1.0; 3].into(), 0.0, left, 2),
                roomtone_resampler_process(
                    Some(&resampler),
                    input,
                    999,
                    Some(&mut cursor),
                    2.0,
                    left,
                    64,
                ),
            ];
            assert_eq!(worked, [ROOMTONE_OK; 11]);
            let refused = [
                roomtone_renderer_render(None, left, 2, 512),
                roomtone_renderer_render(Some(&mut renderer), left, 1, 512),
                roomtone_convolver_process(Some(&mut convolver), null(), left, 512),
                roomtone_convolver_process(Some(&mut convolver), left, left, 512),
                roomtone_resampler_process(
                    Some(&resampler),
                    input,
                    9,
                    Some(&mut cursor),
                    -0.5,
                    left,
                    9,
                ),
            ];
            assert!(!refused.contains(&ROOMTONE_OK) && !roomtone_last_error().is_null());
        });
        assert_eq!((allocations.count_total, allocations.count_current), (0, 0));
    }
}

fn scheduled(request: roomtone_dispatch) -> Config {
    let scheduler = roomtone_scheduler {
        threads: 2,
        request,
        work_per_thread_us: 0,
        ..roomtone_scheduler::SERIAL
    };
    let mut config = Config::default();
    // SAFETY: the callbacks here use no `user`.
    config.scheduler = unsafe { scheduler.start() }.unwrap();
    config
}

#[test]
fn a_ticket_lets_another_thread_run_the_jobs() {
    /// Holds the asker back until a new thread has done everything.
    unsafe extern "C" fn defer(_: *mut c_void, task: roomtone_task, work: *mut c_void, _: usize) {
        let ticket = work.addr();
        std::thread::spawn(move || task(std::ptr::without_provenance_mut(ticket))).join().unwrap();
    }
    let (engine, mut renderer) = busy_engine(scheduled(Some(defer)).trace_jobs(true));
    renderer.0.render(&mut vec![0.0; 2 * 512 * 200]);
    let threads: std::collections::HashSet<_> =
        engine.job_spans().map(|span| span.thread).collect();
    assert!(threads.len() > 1, "only {threads:?} ran jobs");
}
