//! The equaliser between two rooms.
//!
//! Resonances multiply along a chain: one measured room three times over can come out 30 dB louder.
//! So what enters a room from another is first cut wherever that room would amplify it.

use std::cell::RefCell;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use crate::Simd;

/// The width of the bands in which peaks are found.
const BAND_HZ: f32 = 50.0;

thread_local! {
    /// Planning takes longer than transforming, and a scene has many responses.
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default();
}

/// A minimum-phase filter whose gain is nowhere above 1, nor above the inverse of the peaks of
/// `responses` times `gain`.
pub(super) fn equaliser(responses: &[Vec<f32>], gain: f32, rate: u32) -> Vec<f32> {
    let taps = ((rate as f32 / BAND_HZ) as usize).next_power_of_two();
    let bands = taps / 2;
    // Bands are centred on the filter's bins, so each is two of these halves.
    let mut halves = Simd::default().spectral_peaks(responses, taps);
    // A recording's offset is a common peak, and the narrowest, which that would read low.
    let offsets = responses.iter().map(|taps| sum(taps).powi(2));
    halves[0] = offsets.fold(halves[0], f32::max);
    // A filter this short blurs each band with its neighbours, so they must be cut as far.
    let widened = |band: usize| {
        let near = &halves[(2 * band).saturating_sub(3)..(2 * band + 3).min(taps)];
        near.iter().map(|power| power * gain * gain).fold(1.0, f32::max)
    };
    let log_gains: Vec<f32> = (0..=bands).map(|band| -0.5 * widened(band).ln()).collect();

    // Fold the cepstrum onto positive time, on a finer grid so that it does not wrap.
    const FINER: usize = 4;
    let size = FINER * taps;
    let log_gain = |bin: usize| {
        let (band, part) = (bin / FINER, (bin % FINER) as f32 / FINER as f32);
        log_gains[band] * (1.0 - part) + log_gains[(band + 1).min(bands)] * part
    };
    let mut cepstrum = signal((0..=size / 2).map(|bin| log_gain(bin).into()).collect());
    cepstrum.truncate(size / 2);
    cepstrum[1..].iter_mut().for_each(|value| *value *= 2.0);
    let mut filter = signal(spectrum(&cepstrum, size).into_iter().map(Complex::exp).collect());
    filter.truncate(taps);
    for (frame, tap) in filter.iter_mut().rev().take(taps / 4).enumerate() {
        *tap *= frame as f32 / (taps / 4) as f32;
    }
    filter
}

fn sum(taps: &[f32]) -> f32 {
    taps.iter().copied().fold(0.0, f32::algebraic_add)
}

fn spectrum(signal: &[f32], size: usize) -> Vec<Complex<f32>> {
    let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(size));
    let (mut padded, mut spectrum) = (fft.make_input_vec(), fft.make_output_vec());
    padded[..signal.len()].copy_from_slice(signal);
    fft.process(&mut padded, &mut spectrum).expect("the plan made both buffers");
    spectrum
}

fn signal(mut spectrum: Vec<Complex<f32>>) -> Vec<f32> {
    let nyquist = spectrum.len() - 1;
    (spectrum[0].im, spectrum[nyquist].im) = (0.0, 0.0);
    let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(2 * nyquist));
    let mut signal = fft.make_output_vec();
    fft.process(&mut spectrum, &mut signal).expect("the lengths fit, and the ends are real");
    signal.into_iter().map(|sample| sample / (2 * nyquist) as f32).collect()
}
