//! Rate conversion at load, where quality is free.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

/// The same sound at another rate, with no delay.
pub(crate) fn convert(samples: &[f32], from: u32, to: u32) -> Vec<f32> {
    if from == to {
        return samples.into();
    }
    // An even number of whole ratios makes the filter's delay a whole number of frames.
    let unit = 2 * (from / gcd(from, to)) as usize;
    let chunk = (2048 * from.div_ceil(to) as usize).next_multiple_of(unit);
    let window = WindowFunction::BlackmanHarris2;
    let mut resampler =
        Fft::new_custom(from as usize, to as usize, chunk, 1, 1, window, FixedSync::Both)
            .expect("rates are checked to be positive");
    let input =
        InterleavedSlice::new(samples, 1, samples.len()).expect("one channel of its own length");
    let output = resampler.process_all(&input, samples.len(), None);
    let mut output = output.expect("it sizes its own output").take_data();
    // The resampler works the length out in floating point, which can add a frame.
    output.truncate((samples.len() as u64 * u64::from(to)).div_ceil(from.into()) as usize);
    output
}

/// The same filter at another rate: more taps a second must each be smaller.
pub(crate) fn convert_response(taps: Vec<f32>, from: u32, to: u32) -> Vec<f32> {
    if from == to {
        return taps;
    }
    let gain = from as f32 / to as f32;
    convert(&taps, from, to).into_iter().map(|tap| tap * gain).collect()
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
