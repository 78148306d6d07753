//! Measurements, all made in `f64`. A NaN in gives a NaN out, which fails any comparison.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use super::reference::convolve_wide;
use super::signals::widened;

/// The sum of the squares.
pub fn energy(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum()
}

/// The largest magnitude.
pub fn peak(samples: &[f32]) -> f64 {
    samples.iter().map(|sample| sample.abs()).max_by(f32::total_cmp).map_or(0.0, f64::from)
}

/// The RMS of the error, in decibels from the RMS of `reference`. No error is minus infinity.
///
/// # Panics
/// If the lengths differ.
pub fn error_db(actual: &[f32], reference: &[f64]) -> f64 {
    assert_eq!(actual.len(), reference.len(), "lengths differ");
    let error: f64 = actual.iter().zip(reference).map(|(&a, r)| (f64::from(a) - r).powi(2)).sum();
    let whole: f64 = reference.iter().map(|r| r * r).sum();
    if error == 0.0 { f64::NEG_INFINITY } else { 10.0 * (error / whole).log10() }
}

/// The peak of what lies above 2 kHz, in decibels from `sine_peak`. With a steady low sine going
/// into a change, anything over -60 is a click. The first and last 10 ms are not judged.
///
/// ```
/// use roomtone_kernels::testkit::{measure::click_db, signals::sine};
///
/// let mut tone = sine(200.0, 48_000, 4_800);
/// assert!(click_db(&tone, 48_000, 1.0) < -100.0);
/// tone[2_000] += 0.01;
/// assert!((click_db(&tone, 48_000, 1.0) + 40.0).abs() < 1.0);
/// ```
///
/// # Panics
/// If there are 20 ms of samples or fewer.
pub fn click_db(samples: &[f32], rate: u32, sine_peak: f64) -> f64 {
    let edge = filter_reach(rate);
    assert!(samples.len() > 2 * edge, "too short to judge");
    let highs = band(samples, rate, 1_800.0..f64::INFINITY);
    20.0 * (peak(&highs[edge..samples.len() - edge]) / sine_peak).log10()
}

/// The part of `samples` within `hz`, with no delay. Each edge falls from full level to -100 dB
/// between 200 Hz inside it and 200 Hz outside.
pub fn band(samples: &[f32], rate: u32, hz: Range<f64>) -> Vec<f32> {
    let reach = filter_reach(rate);
    let tap = |n: usize| {
        let distance = n as f64 - reach as f64;
        let low_pass = |hz: f64| {
            let cutoff = (hz / f64::from(rate)).min(0.5);
            if n == reach {
                2.0 * cutoff
            } else {
                (TAU * cutoff * distance).sin() / (PI * distance)
            }
        };
        (low_pass(hz.end) - low_pass(hz.start)) * blackman_harris(distance / reach as f64)
    };
    let taps: Vec<f64> = (0..=2 * reach).map(tap).collect();
    let filtered = convolve_wide(&widened(samples), &taps);
    filtered.iter().skip(reach).take(samples.len()).map(|&sample| sample as f32).collect()
}

fn filter_reach(rate: u32) -> usize {
    rate as usize / 100
}

/// A window over -1 to 1.
pub(super) fn blackman_harris(place: f64) -> f64 {
    let terms = [0.35875, 0.48829, 0.14128, 0.01168].iter().enumerate();
    terms.map(|(k, term)| term * (PI * k as f64 * place).cos()).sum()
}

/// Seconds to fall by 60 dB, from a line fitted to the Schroeder integral between -5 and -35 dB
/// (T30). NaN if the response has no such stretch.
pub fn rt60(response: &[f32], rate: u32) -> f64 {
    let whole = energy(response);
    let remaining = response.iter().scan(whole, |left, &sample| {
        Some(std::mem::replace(left, *left - f64::from(sample).powi(2)) / whole)
    });
    let levels: Vec<f64> = (remaining.map(|share| 10.0 * share.log10()))
        .skip_while(|&level| level > -5.0)
        .take_while(|&level| level >= -35.0)
        .collect();
    let from_middle = |n: usize| n as f64 - (levels.len() as f64 - 1.0) / 2.0;
    let moment: f64 = levels.iter().enumerate().map(|(n, level)| from_middle(n) * level).sum();
    let spread: f64 = (0..levels.len()).map(|n| from_middle(n).powi(2)).sum();
    -60.0 * spread / moment / f64::from(rate)
}

/// Normalised echo density in the 20 ms round `seconds`: the share of samples beyond one standard
/// deviation, over that share in Gaussian noise. Sparse echoes are near 0, and full reverb near 1.
///
/// # Panics
/// If the response does not cover those 20 ms.
pub fn echo_density(response: &[f32], rate: u32, seconds: f64) -> f64 {
    const GAUSSIAN_SHARE: f64 = 0.317_310_5;
    let frame = |seconds: f64| (seconds * f64::from(rate)).round() as usize;
    let window = &response[frame(seconds - 0.01)..frame(seconds + 0.01)];
    let deviation = (energy(window) / window.len() as f64).sqrt();
    let beyond = window.iter().filter(|sample| f64::from(sample.abs()) > deviation).count();
    if deviation.is_nan() {
        deviation
    } else {
        beyond as f64 / window.len() as f64 / GAUSSIAN_SHARE
    }
}

/// The largest magnitude of the normalised cross-correlation, at lags up to `max_lag` either way.
pub fn correlation(a: &[f32], b: &[f32], max_lag: usize) -> f64 {
    let dot = |a: &[f32], b: &[f32], lag: usize| -> f64 {
        a.iter().skip(lag).zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>().abs()
    };
    let dots = (0..=max_lag).flat_map(|lag| [dot(a, b, lag), dot(b, a, lag)]);
    dots.fold(0.0, f64::max) / (energy(a) * energy(b)).sqrt()
}
