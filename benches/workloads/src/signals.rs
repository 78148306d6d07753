//! Seeded stand-ins for sounds and rooms.

use std::f64::consts::TAU;

/// White noise, uniform from -1 to 1.
pub fn noise(seed: u64, frames: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..frames).map(|_| 2.0 * random.f32() - 1.0).collect()
}

/// A room's response, of unit energy. Its lows fall by 60 dB over its length and, as in a real
/// room, its highs fall twice as fast.
pub fn response(seed: u64, frames: usize) -> Vec<f32> {
    let decay = 1e-3f64.powf(1.0 / frames as f64);
    let (mut taps, mut low, mut gain) = (noise(seed ^ 0x5eed_0000, frames), [0.0; 2], 1.0);
    for tap in &mut taps {
        let white = f64::from(*tap);
        low[0] += 0.25 * (white - low[0]);
        low[1] += 0.25 * (low[0] - low[1]);
        *tap = (gain * (low[1] + 0.5 * gain * (white - low[1]))) as f32;
        gain *= decay;
    }
    let norm = taps.iter().map(|&tap| f64::from(tap).powi(2)).sum::<f64>().sqrt() as f32;
    taps.iter().map(|tap| tap / norm).collect()
}

/// A sine with a peak of 1 that loops seamlessly. `phase` is a share of a cycle.
pub fn tone(cycles: usize, phase: f64, frames: usize) -> Vec<f32> {
    let (step_sin, step_cos) = (TAU * cycles as f64 / frames as f64).sin_cos();
    let (mut sin, mut cos) = (TAU * phase).sin_cos();
    let next = |_| {
        (sin, cos) = (sin * step_cos + cos * step_sin, cos * step_cos - sin * step_sin);
        sin as f32
    };
    (0..frames).map(next).collect()
}

/// The response of each channel of room `index` out of `count`, which run from 1 to 3 seconds.
pub fn room(index: usize, count: usize, rate: u32) -> [Vec<f32>; 2] {
    let seconds = 1.0 + 2.0 * index as f64 / (count - 1).max(1) as f64;
    [0, 1].map(|side| response((2 * index + side) as u64, (seconds * f64::from(rate)) as usize))
}
