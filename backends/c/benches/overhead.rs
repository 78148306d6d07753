//! What the C interface costs over Rust: `cargo bench -p roomtone-c`.
//!
//! Each case makes the same calls on the same kind of object, once directly and once through a
//! pointer to the exported function, as a call into the shared library goes. The two take turns,
//! and swap objects, so that neither drift nor the place of their memory favours one.
#![allow(unsafe_code)]

#[path = "../src/lib.rs"]
#[allow(dead_code)]
mod library;

use std::hint::black_box;
use std::time::Instant;

use library::engine::{renderer::*, voice::*, *};
use library::kernels::{convolver::*, mix::*, reverb::*};
use library::status::roomtone_status::ROOMTONE_OK;
use library::*;
use roomtone::kernels::{Convolver, ImpulseResponse, Planar, Ramp, Routing, SyntheticReverb};
use roomtone::{Clip, Config, Engine, Play, Reverb, Room, Shape, Simd, Sound, Tier};

const RATE: u32 = 48_000;
const BLOCK: usize = 512;

/// Calls an exported function so that it cannot be inlined, and checks its status.
macro_rules! exported {
    ($function:ident($($argument:expr),*)) => {{
        let function: unsafe extern "C" fn($(any_type!($argument)),*) -> _ = $function;
        // SAFETY: each case passes buffers of the lengths that it states.
        assert!(unsafe { black_box(function)($($argument),*) } == ROOMTONE_OK);
    }};
}

macro_rules! any_type {
    ($argument:expr) => {
        _
    };
}

fn main() {
    if is_timed() {
        println!("{:<44}{:>12}{:>12}{:>10}", "case", "Rust ns", "C ns", "overhead");
    }
    convolver("convolver, 3 s, 512 frames", 3 * RATE as usize, BLOCK);
    convolver("convolver, 0.1 s, 64 frames", RATE as usize / 10, 64);
    stereo_convolver();
    synthetic_reverb();
    mix();
    engine();
}

/// `cargo test --benches` only checks the output.
fn is_timed() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// `rust` and `c` each do one step on a `State`, and write to the buffer.
fn compare<State>(
    name: &str,
    steps: usize,
    new: impl Fn() -> State,
    rust: impl Fn(&mut State, &mut Planar),
    c: impl Fn(&mut State, &mut Planar),
) {
    let rounds = if is_timed() { 500 } else { 1 };
    let mut sides = [(); 2].map(|()| (new(), Planar::new(2, 2 * BLOCK)));
    let (mut ratios, mut rust_times) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let [first, second] = &mut sides;
        let (mut rust_time, mut c_time) = (time(steps, first, &rust), time(steps, second, &c));
        assert!(first.1.iter().eq(second.1.iter()), "{name}: the outputs differ");
        c_time += time(steps, first, &c);
        rust_time += time(steps, second, &rust);
        ratios.push(c_time / rust_time);
        rust_times.push(rust_time / 2.0);
    }
    assert!(sides[0].1[0].iter().any(|&sample| sample != 0.0), "{name}: the output is silent");
    if !is_timed() {
        return println!("{name}: the outputs agree");
    }
    let (ratio, nanos) = (median(ratios), median(rust_times));
    println!("{name:<44}{nanos:>12.1}{:>12.1}{:>+9.2}%", nanos * ratio, 100.0 * (ratio - 1.0));
}

/// Nanoseconds for a step.
#[inline(never)]
fn time<State>(
    steps: usize,
    (state, output): &mut (State, Planar),
    step: impl Fn(&mut State, &mut Planar),
) -> f64 {
    let start = Instant::now();
    for _ in 0..steps {
        step(state, black_box(output));
    }
    start.elapsed().as_nanos() as f64 / steps as f64
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn signal(frames: usize) -> Vec<f32> {
    (0..frames).map(|n| 0.01 * ((n * n % 9_973) as f32).sin()).collect()
}

fn stereo(output: &mut Planar) -> [&mut [f32]; 2] {
    let mut channels = output.iter_mut().map(|channel| &mut channel[..BLOCK]);
    [(); 2].map(|()| channels.next().unwrap())
}

fn convolver(name: &str, taps: usize, frames: usize) {
    let (response, input) = (ImpulseResponse::new(&signal(taps), frames).unwrap(), signal(frames));
    compare(
        name,
        128,
        || roomtone_convolver(Convolver::new(&response)),
        |this, output| this.0.process(&input, &mut output[0][..frames]),
        |this, output| {
            let output = output[0].as_mut_ptr();
            exported!(roomtone_convolver_process(Some(this), input.as_ptr(), output, frames));
        },
    );
}

fn stereo_convolver() {
    let response = ImpulseResponse::new(&signal(RATE as usize), BLOCK).unwrap();
    let input = signal(BLOCK);
    compare(
        "stereo convolver, 1 s, 512 frames",
        128,
        || roomtone_convolver(Convolver::with_routing(&response, Routing::Shared(2)).unwrap()),
        |this, output| this.0.process_channels(&[&input[..]; 2], &mut stereo(output)),
        |this, output| {
            let (inputs, outputs) = ([input.as_ptr(); 2], stereo(output).map(<[f32]>::as_mut_ptr));
            let (inputs, outputs) = (inputs.as_ptr(), outputs.as_ptr());
            exported!(roomtone_convolver_process_planar(Some(this), inputs, 2, outputs, 2, BLOCK));
        },
    );
}

fn synthetic_reverb() {
    let input = signal(BLOCK);
    let new = || SyntheticReverb::new(Simd::default(), RATE, Default::default()).unwrap();
    compare(
        "synthetic reverb, stereo, 512 frames",
        128,
        || roomtone_synthetic_reverb(new()),
        |this, output| this.0.process(&input, &mut stereo(output)),
        |this, output| {
            let outputs = stereo(output).map(<[f32]>::as_mut_ptr);
            let (input, outputs) = (input.as_ptr(), outputs.as_ptr());
            exported!(roomtone_synthetic_reverb_process(Some(this), input, outputs, 2, BLOCK));
        },
    );
}

/// The lightest call there is, which shows the fixed cost of crossing.
fn mix() {
    let input = signal(BLOCK);
    compare(
        "one mix, 512 frames",
        8_192,
        || roomtone_mixer(Simd::default()),
        |this, output| {
            this.0.mix(&input, black_box(Ramp::linear(0.0, 1.0)), &mut output[0][..BLOCK])
        },
        |this, output| {
            let bus = output[0].as_mut_ptr();
            exported!(roomtone_mixer_mix(Some(&*this), input.as_ptr(), 0.0, 1.0, bus, BLOCK));
        },
    );
}

fn engine() {
    let new = || {
        let (mut engine, renderer) = Engine::new(Config::default().tier(Tier::Better)).unwrap();
        let hall = engine.add_reverb(Reverb::synthetic(2.0)).unwrap();
        let room = Room::new(Shape::cuboid([-30.0; 3], [30.0; 3]).unwrap());
        engine.add_room(room.reverb(hall)).unwrap();
        let clip = Clip::mono(signal(RATE as usize), RATE).unwrap();
        let sound = engine.add_sound(Sound::new(clip).looping(true)).unwrap();
        let voices = [(); 256].map(|()| engine.play(sound, Play::at([0.0; 3])).unwrap());
        (roomtone_engine(engine), roomtone_renderer(renderer), voices)
    };
    let place = |voice: usize, now: u64| [voice as f32 * 0.1, (now % 4_096) as f32 * 1e-3, -2.0];
    compare(
        "engine: move 256 voices, update, render",
        8,
        new,
        |(engine, renderer, voices), output| {
            let now = engine.0.now();
            for (index, &voice) in voices.iter().enumerate() {
                engine.0.set_position(voice, place(index, now)).unwrap();
            }
            engine.0.update();
            renderer.0.render(&mut output[0]);
        },
        |(engine, renderer, voices), output| {
            let now = engine.0.now();
            for (index, &voice) in voices.iter().enumerate() {
                let position = place(index, now).into();
                exported!(roomtone_voice_set_position(Some(&mut *engine), voice.into(), position));
            }
            exported!(roomtone_engine_update(Some(engine)));
            exported!(roomtone_renderer_render(Some(renderer), output[0].as_mut_ptr(), 2, BLOCK));
        },
    );
}
