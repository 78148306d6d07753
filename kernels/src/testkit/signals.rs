//! Test signals. The same arguments always give the same samples.

use std::f64::consts::TAU;

/// White noise, uniform from -1 to 1.
pub fn noise(seed: u64, frames: usize) -> Vec<f32> {
    // SplitMix64, spelled out so that no dependency's update can change a test's input.
    let mix = |mut bits: u64| {
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    let state = |n: u64| mix(seed).wrapping_add(n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    (1..=frames as u64).map(|n| (mix(state(n)) >> 40) as f32 / (1 << 23) as f32 - 1.0).collect()
}

/// A sine with a peak of 1 that starts at 0.
pub fn sine(hz: f64, rate: u32, frames: usize) -> Vec<f32> {
    (0..frames).map(|n| (TAU * hz * n as f64 / f64::from(rate)).sin() as f32).collect()
}

/// A 1, then silence.
pub fn impulse(frames: usize) -> Vec<f32> {
    (0..frames).map(|n| f32::from(n == 0)).collect()
}

/// A stand-in for a room: noise of unit energy that falls by 60 dB in `decay_frames`.
pub fn decaying_noise(seed: u64, decay_frames: usize, frames: usize) -> Vec<f32> {
    let fall = |n: usize| 1e-3f64.powf(n as f64 / decay_frames as f64) as f32;
    let taps: Vec<f32> = noise(seed, frames).iter().enumerate().map(|(n, x)| x * fall(n)).collect();
    let scale = super::measure::energy(&taps).sqrt().recip() as f32;
    taps.iter().map(|tap| tap * scale).collect()
}

/// `samples`, cut or followed by silence to make `frames`.
pub fn padded(samples: &[f32], frames: usize) -> Vec<f32> {
    samples.iter().copied().chain(std::iter::repeat(0.0)).take(frames).collect()
}

/// `samples` as `f64`, to serve as a reference.
pub fn widened(samples: &[f32]) -> Vec<f64> {
    samples.iter().copied().map(f64::from).collect()
}

/// Cuts `frames` into calls whose lengths go round `sizes`.
///
/// # Panics
/// If no size is above 0.
pub fn calls(frames: usize, sizes: &[usize]) -> impl Iterator<Item = std::ops::Range<usize>> {
    assert!(sizes.iter().any(|&size| size > 0), "no call has any frames");
    sizes.iter().cycle().scan(0usize, move |done, &size| {
        let start = std::mem::replace(done, frames.min(done.saturating_add(size)));
        (start < frames).then_some(start..*done)
    })
}
