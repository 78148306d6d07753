//! `proptest` strategies for audio. Each shrinks towards few samples and round numbers.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

/// From -1 to just under 1, in steps of 1/128 so that a shrunk case is easy to read.
pub fn samples(frames: RangeInclusive<usize>) -> impl Strategy<Value = Vec<f32>> {
    vec(any::<i8>().prop_map(|step| f32::from(step) / 128.0), frames)
}

/// Bursts of samples, some with silence before them.
pub fn bursts() -> impl Strategy<Value = Vec<f32>> {
    let burst = (prop_oneof![Just(0usize), 0..1_500usize], samples(1..=200));
    let burst = burst.prop_map(|(gap, samples)| [vec![0.0; gap], samples].concat());
    vec(burst, 1..=3).prop_map(|bursts| bursts.concat())
}

/// Lengths for [`calls`](super::signals::calls), tiny and large.
pub fn call_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..=20usize, 1..=700usize], 1..=5)
}

/// Something to convolve.
#[derive(Clone, Debug)]
pub struct ConvolutionCase {
    /// The impulse response.
    pub taps: Vec<f32>,
    /// The block size to plan for.
    pub block: usize,
    /// The input. Properties follow it with enough silence to hear the tail.
    pub input: Vec<f32>,
    /// The lengths of the calls, repeated as needed.
    pub calls: Vec<usize>,
}

/// Responses of up to 1,200 taps, and blocks from 16 to 256.
pub fn convolution() -> impl Strategy<Value = ConvolutionCase> {
    let taps = prop_oneof![samples(1..=40), samples(1..=1_200)];
    let block = prop_oneof![Just(16), 16..=256usize];
    (taps, block, bursts(), call_sizes()).prop_map(|(taps, block, input, calls)| ConvolutionCase {
        taps,
        block,
        input,
        calls,
    })
}

/// Somewhere to pan to.
#[derive(Clone, Copy, Debug)]
pub struct PanCase {
    /// Not normalised, and sometimes zero.
    pub direction: [f32; 3],
    /// From 0 to 1.
    pub spread: f32,
}

/// Directions all round, often on an axis, and sometimes very near or far.
pub fn pan() -> impl Strategy<Value = PanCase> {
    let axis = || prop_oneof![1 => Just(0.0), 3 => -1.0..=1.0f32];
    let scale = prop_oneof![3 => Just(0), 1 => -30..=30];
    let spread = prop_oneof![Just(0.0), 0.0..=1.0f32];
    ([axis(), axis(), axis()], scale, spread).prop_map(|(direction, scale, spread)| PanCase {
        direction: direction.map(|axis| axis * 10f32.powi(scale)),
        spread,
    })
}

/// A sine to read at another speed.
#[derive(Clone, Debug)]
pub struct ResampleCase {
    /// As a share of the lower of the two sample rates.
    pub frequency: f64,
    /// Where between two samples reading starts.
    pub fraction: f64,
    /// Samples moved for each frame.
    pub step: f64,
    /// The lengths of the calls, repeated as needed.
    pub calls: Vec<usize>,
}

/// Steps from 1/4 to 4, and sines up to `bandwidth`, a share of the rate above 0.01.
pub fn resampling(bandwidth: f64) -> impl Strategy<Value = ResampleCase> {
    let step = prop_oneof![1 => Just(256), 7 => 64..=1_024];
    (0.01..=bandwidth, 0..256, step, call_sizes()).prop_map(|(frequency, fraction, step, calls)| {
        let [fraction, step] = [fraction, step].map(|steps| f64::from(steps) / 256.0);
        ResampleCase { frequency, fraction, step, calls }
    })
}
