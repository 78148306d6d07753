//! The kernels in plain `f64`, written for clarity. Signals are silent before and after their ends.

use std::f64::consts::{FRAC_PI_4, PI, SQRT_2};

use realfft::RealFftPlanner;

use super::measure::{self, blackman_harris};
use super::signals::widened;
use crate::reverb::tuning::{LINES, Tuning};
use crate::{Ramp, SyntheticSettings};

/// Convolution by FFT, as long as `input`. Pad the input to get the tail.
pub fn convolve(input: &[f32], taps: &[f32]) -> Vec<f64> {
    let mut output = convolve_wide(&widened(input), &widened(taps));
    output.truncate(input.len());
    output
}

/// As [`convolve`], by the definition. Slow for long responses, but silence is exactly 0.
pub fn convolve_direct(input: &[f32], taps: &[f32]) -> Vec<f64> {
    let mut output = vec![0.0; input.len()];
    for (start, &sample) in input.iter().enumerate().filter(|&(_, &sample)| sample != 0.0) {
        for (sum, &tap) in output[start..].iter_mut().zip(taps) {
            *sum += f64::from(sample) * f64::from(tap);
        }
    }
    output
}

/// The whole convolution, and then some silence.
pub(super) fn convolve_wide(a: &[f64], b: &[f64]) -> Vec<f64> {
    let len = (a.len() + b.len()).next_power_of_two().max(2);
    let mut planner = RealFftPlanner::new();
    let [mut product, other] = [a, b].map(|signal| {
        let (fft, mut padded) = (planner.plan_fft_forward(len), signal.to_vec());
        let mut spectrum = fft.make_output_vec();
        padded.resize(len, 0.0);
        fft.process(&mut padded, &mut spectrum).expect("the lengths are the plan's");
        spectrum
    });
    product.iter_mut().zip(other).for_each(|(bin, other)| *bin *= other / len as f64);
    // These are real already, unless a NaN got in.
    (product[0].im, product[len / 2].im) = (0.0, 0.0);
    let mut output = vec![0.0; len];
    let inverse = planner.plan_fft_inverse(len);
    inverse.process(&mut product, &mut output).expect("the lengths are the plan's");
    output
}

fn sample_at(input: &[f32], frame: i64) -> f64 {
    usize::try_from(frame).ok().and_then(|frame| input.get(frame)).map_or(0.0, |&x| x.into())
}

/// The cubic through the four samples round `position`.
pub fn lagrange(input: &[f32], position: f64) -> f64 {
    let nodes = [-1, 0, 1, 2].map(|offset| position.floor() as i64 + offset);
    let weight = |node: i64| -> f64 {
        let others = nodes.iter().filter(|&&other| other != node);
        others.map(|&other| (position - other as f64) / (node - other) as f64).product()
    };
    nodes.iter().map(|&node| weight(node) * sample_at(input, node)).sum()
}

/// The band-limited signal at `position`, less what would alias when read `step` samples a frame.
/// It is ideal to 100 dB, but for 2% of the lower sample rate on each side of the band's edge.
pub fn band_limited(input: &[f32], position: f64, step: f64) -> f64 {
    let stretch = step.max(1.0);
    let reach = 128.0 * stretch;
    let term = |frame: i64| {
        let distance = frame as f64 - position;
        let angle = PI * distance / stretch;
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        sample_at(input, frame) * sinc * blackman_harris(distance / reach) / stretch
    };
    ((position - reach).ceil() as i64..=(position + reach).floor() as i64).map(term).sum()
}

/// A two-pole Butterworth low-pass as a direct-form biquad. `cutoff` is a share of the rate.
pub fn low_pass(input: &[f32], cutoff: f64) -> Vec<f64> {
    let k = (PI * cutoff).tan();
    let [a0, a1, a2] = [1.0 + SQRT_2 * k + k * k, 2.0 * (k * k - 1.0), 1.0 - SQRT_2 * k + k * k];
    let [mut x1, mut x2, mut y1, mut y2] = [0.0; 4];
    let next = |x: f64| {
        let y = (k * k * (x + 2.0 * x1 + x2) - a1 * y1 - a2 * y2) / a0;
        [x1, x2, y1, y2] = [x, x1, y, y1];
        y
    };
    widened(input).into_iter().map(next).collect()
}

/// `bus` plus `input` times `gain`. A silent bus gives plain scaling.
pub fn mix(input: &[f32], gain: Ramp, bus: &[f32]) -> Vec<f64> {
    let [start, slope, curve] = [gain.start, gain.slope, gain.curve].map(f64::from);
    let frame = |(n, (&sample, &sum)): (usize, (&f32, &f32))| {
        let t = n as f64 / input.len() as f64;
        f64::from(sum) + f64::from(sample) * (start + slope * t + curve * t * t)
    };
    input.iter().zip(bus).enumerate().map(frame).collect()
}

/// The left and right gains of the sine law, for `pan` from -1 to 1.
pub fn pan_law(pan: f64) -> [f64; 2] {
    let angle = (pan + 1.0) * FRAC_PI_4;
    [angle.cos(), angle.sin()]
}

/// The constant-power gains of two speakers for a sound between them, by the tangent law. All
/// three are azimuths in degrees.
pub fn pan_between(speakers: [f64; 2], sound: f64) -> [f64; 2] {
    let half = ((speakers[1] - speakers[0]) / 2.0).to_radians();
    let lean = (sound - (speakers[0] + speakers[1]) / 2.0).to_radians().tan() / half.tan();
    [1.0 - lean, 1.0 + lean].map(|gain| gain / (1.0 - lean).hypot(1.0 + lean))
}

/// The peak and the RMS.
pub fn meter(samples: &[f32]) -> (f64, f64) {
    (measure::peak(samples), (measure::energy(samples) / samples.len().max(1) as f64).sqrt())
}

/// The four outputs of a [`SyntheticReverb`](crate::SyntheticReverb) that never sleeps, a frame
/// at a time. It shares the kernel's delays and gains, so judge those with [`measure`].
pub fn synthetic_reverb(input: &[f32], rate: u32, settings: SyntheticSettings) -> [Vec<f64>; 4] {
    let Tuning { taps, tap_gains, delays, feeds, poles } = Tuning::new(settings, rate);
    let hadamard = |row: usize, values: &[f64; LINES]| -> f64 {
        let signed =
            |n: usize| if (row & n).count_ones() & 1 == 0 { values[n] } else { -values[n] };
        (0..LINES).map(signed).sum()
    };
    let mut written: Vec<[f64; LINES]> = Vec::new();
    let (mut filtered, mut outputs) = ([0.0; LINES], [const { Vec::new() }; 4]);
    for frame in 0..input.len() {
        let mut fed = [0.0; LINES];
        for line in 0..LINES {
            let delayed = frame.checked_sub(delays[line]).map_or(0.0, |then| written[then][line]);
            filtered[line] =
                f64::from(feeds[line]) * delayed + f64::from(poles[line]) * filtered[line];
            let tapped = sample_at(input, frame as i64 - taps[line] as i64);
            fed[line] = filtered[line] + f64::from(tap_gains[line]) * tapped;
        }
        written.push(std::array::from_fn(|line| hadamard(line, &fed)));
        for (index, output) in outputs.iter_mut().enumerate() {
            output.push(hadamard(1 + 3 * index, &filtered));
        }
    }
    outputs
}
