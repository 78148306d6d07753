//! The kernels other than the plain convolver. The cheap ones do [`VOICES`] voices in a block, so
//! that reading the clock is a small part of the time.

use std::hint::black_box;

use anyhow::Result;
use roomtone::kernels::{
    Convolver, Cursor, Decorrelator, DirectionalReverb, ImpulseResponse, Interpolation, Limiter,
    LowPass, Panner, Planar, Ramp, Remix, Resampler, ResponseOptions, SwappableConvolver,
    SyntheticReverb, SyntheticSettings,
};
use roomtone::{Simd, Speakers};

use crate::{Workload, signals};

pub const VOICES: usize = 64;
const BLOCK: usize = 512;
const RATE: u32 = 48_000;

type Build = fn(Simd) -> Result<Box<dyn Workload>>;

/// Each kernel's name, how many of what it does in a block, and how to build it.
pub const ALL: [(&str, usize, &str, Build); 17] = [
    ("mix", VOICES, "voices", |simd| {
        each_voice(move |input, output| simd.mix(input, Ramp::linear(-0.1, 0.1), output))
    }),
    ("copy-scaled", VOICES, "voices", |simd| {
        each_voice(move |input, output| simd.copy_scaled(input, Ramp::linear(0.4, 0.5), output))
    }),
    ("scale", VOICES, "voices", |simd| {
        each_voice(move |_, output| simd.scale(output, Ramp::constant(-1.0)))
    }),
    ("sanitize", VOICES, "channels", |simd| each_voice(move |_, output| simd.sanitize(output))),
    ("meter", VOICES, "channels", |simd| {
        each_voice(move |input, output| output[0] = black_box(simd.meter(input)).rms)
    }),
    ("interleave", VOICES / 2, "stereo buses", |simd| {
        each_voice(move |input, output| {
            simd.interleave(&[&input[..BLOCK / 2], &input[BLOCK / 2..]], output);
        })
    }),
    ("deinterleave", VOICES / 2, "stereo buses", |simd| {
        each_voice(move |input, output| {
            simd.deinterleave(input, &mut <[_; 2]>::from(output.split_at_mut(BLOCK / 2)));
        })
    }),
    ("pan-7.1.4", VOICES, "voices", |_| {
        let panner = Panner::new(Speakers::Surround714);
        each_voice(move |input, output| {
            output[..16].copy_from_slice(&panner.gains([input[0], input[1], input[2]], 0.2));
        })
    }),
    ("resample-cubic", VOICES, "voices", |simd| resample(simd, Interpolation::Cubic)),
    ("resample-sinc", VOICES, "voices", |simd| resample(simd, Interpolation::Sinc)),
    ("low-pass", VOICES, "voices", |simd| {
        let cutoff = |voice| LowPass::new(0.02 + 0.002 * voice as f32);
        let mut filters: Vec<_> = (0..VOICES).map(cutoff).collect();
        in_place(VOICES, move |voices| simd.low_pass(&mut filters, voices))
    }),
    ("remix-7.1.4-to-stereo", 1, "buses", |simd| {
        let remix = Remix::new(simd, Speakers::Surround714, Speakers::Stereo);
        kernel(12, 2, move |input, output| {
            remix.process(&inputs::<12>(input), &mut outputs::<2>(output))
        })
    }),
    ("limiter", 1, "stereo buses", |simd| {
        let mut limiter = Limiter::new(simd, 2, RATE)?;
        in_place(2, move |bus| limiter.process(&mut outputs::<2>(bus)))
    }),
    ("decorrelator", 1, "channels", |simd| {
        let mut decorrelator = Decorrelator::new(simd, RATE, 1)?;
        in_place(1, move |bus| decorrelator.process(&mut bus[0]))
    }),
    ("synthetic-reverb", 1, "rooms", |simd| {
        let mut reverb = SyntheticReverb::new(simd, RATE, SyntheticSettings::default())?;
        kernel(1, 2, move |input, output| reverb.process(&input[0], &mut outputs::<2>(output)))
    }),
    ("directional-reverb-1s", 1, "rooms", |simd| {
        let sides = [response(simd, 0)?, response(simd, 1)?];
        let mut reverb = DirectionalReverb::new(&sides, Speakers::Quad, RATE)?;
        kernel(4, 4, move |input, output| {
            reverb.process(&inputs::<4>(input), &mut outputs::<4>(output))
        })
    }),
    ("swapping-convolver-1s", 1, "rooms", |simd| {
        let mut convolver = SwappableConvolver::new(Convolver::new(&response(simd, 0)?), 480)?;
        let mut spare = Some(Convolver::new(&response(simd, 1)?));
        kernel(1, 1, move |input, output| {
            let next = spare.take().or_else(|| convolver.take_retired());
            spare = next.and_then(|next| convolver.swap(next));
            convolver.process(&input[0], &mut output[0]);
        })
    }),
];

struct Kernel<F> {
    input: Planar,
    output: Planar,
    process: F,
}

impl<F: FnMut(&Planar, &mut Planar)> Workload for Kernel<F> {
    fn render(&mut self) -> &[f32] {
        (self.process)(black_box(&self.input), &mut self.output);
        &black_box(&self.output)[0]
    }
}

fn kernel(
    inputs: usize,
    outputs: usize,
    process: impl FnMut(&Planar, &mut Planar) + 'static,
) -> Result<Box<dyn Workload>> {
    let mut kernel = Kernel { input: noise(inputs), output: noise(outputs), process };
    // Long enough to fill a response of one second.
    for _ in 0..100 {
        kernel.render();
    }
    Ok(Box::new(kernel))
}

/// The time includes copying fresh input in. Without it the signal would die away.
fn in_place(
    channels: usize,
    mut process: impl FnMut(&mut Planar) + 'static,
) -> Result<Box<dyn Workload>> {
    kernel(channels, channels, move |input, output| {
        output
            .iter_mut()
            .zip(input.iter())
            .for_each(|(output, input)| output.copy_from_slice(input));
        process(output);
    })
}

fn each_voice(process: impl Fn(&[f32], &mut [f32]) + 'static) -> Result<Box<dyn Workload>> {
    kernel(VOICES, 1, move |input, output| {
        input.iter().for_each(|voice| process(voice, &mut output[0]))
    })
}

fn resample(simd: Simd, interpolation: Interpolation) -> Result<Box<dyn Workload>> {
    const CLIP_FRAMES: usize = 24_000;
    let resampler = Resampler::new(simd, interpolation);
    let voice = |index: usize| {
        let pitch = 0.5 * 4f64.powf((index as f64 + 0.5) / VOICES as f64);
        (signals::noise(index as u64, CLIP_FRAMES + 3 * BLOCK), Cursor::new(0.0, pitch))
    };
    let mut voices: Vec<_> = (0..VOICES).map(voice).collect();
    kernel(1, 1, move |_, output| {
        for (clip, cursor) in &mut voices {
            *cursor = resampler.process(clip, *cursor, black_box(&mut output[0]));
            if cursor.frame() > CLIP_FRAMES as i64 {
                *cursor = cursor.shifted(-(CLIP_FRAMES as i64));
            }
        }
    })
}

fn response(simd: Simd, seed: u64) -> Result<ImpulseResponse> {
    let options = ResponseOptions { simd, ..ResponseOptions::new(BLOCK) };
    Ok(ImpulseResponse::with_options(&[signals::response(seed, RATE as usize)], options)?)
}

/// Its peaks pass the limiter's ceiling.
fn noise(channels: usize) -> Planar {
    let mut planar = Planar::new(channels, BLOCK);
    for (seed, channel) in (0..).zip(planar.iter_mut()) {
        channel.copy_from_slice(&signals::noise(seed, BLOCK));
    }
    planar
}

fn inputs<const N: usize>(planar: &Planar) -> [&[f32]; N] {
    std::array::from_fn(|channel| &planar[channel])
}

fn outputs<const N: usize>(planar: &mut Planar) -> [&mut [f32]; N] {
    let mut channels = planar.iter_mut();
    std::array::from_fn(|_| channels.next().unwrap_or_default())
}
