use std::f64::consts::TAU;

use roomtone_kernels::Interpolation::{self, Cubic, Sinc};
use roomtone_kernels::testkit::measure::{click_db, energy, error_db, peak};
use roomtone_kernels::testkit::properties::Resampling;
use roomtone_kernels::testkit::reference::{band_limited, lagrange};
use roomtone_kernels::testkit::signals::{noise, padded, sine, widened};
use roomtone_kernels::{Cursor, Resampler, Simd};

use crate::support::*;

fn read(simd: Simd, how: Interpolation, input: &[f32], cursor: Cursor, frames: usize) -> Vec<f32> {
    let mut output = vec![f32::NAN; frames];
    Resampler::new(simd, how).process(input, cursor, &mut output);
    output
}

#[test]
fn has_every_property() {
    for simd in Simd::available() {
        for (how, quality_db, bandwidth) in [(Cubic, -48.0, 0.1), (Sinc, -80.0, 0.3)] {
            let read = |input: &[f32], position, step, output: &mut [f32]| {
                Resampler::new(simd, how).process(input, Cursor::new(position, step), output);
            };
            Resampling::new(quality_db, bandwidth, read).all().unwrap();
        }
    }
}

#[test]
fn five_kilohertz_at_pitch_1_37_is_clean() {
    let tone = sine(5_000.0, RATE, 8_000);
    let exact = |n| (TAU * 5_000.0 / 48_000.0 * (500.0 + 1.37 * f64::from(n))).sin();
    let exact: Vec<f64> = (0..4_000).map(exact).collect();
    for simd in Simd::available() {
        for (how, limit, with_droop) in [(Cubic, -57.0, -50.0), (Sinc, -80.0, -80.0)] {
            let output = read(simd, how, &tone, Cursor::new(500.0, 1.37), 4_000);
            at_most!(error_db(&output, &exact), with_droop, "tone whole error {how:?} {simd}");
            // A slight loss of level is not dirt, so fit the level first.
            let fit = output.iter().zip(&exact).map(|(&a, b)| f64::from(a) * b).sum::<f64>()
                / exact.iter().map(|b| b * b).sum::<f64>();
            let fitted: Vec<f64> = exact.iter().map(|sample| sample * fit).collect();
            at_most!(error_db(&output, &fitted), limit, "tone dirt {how:?} {simd}");
        }
    }
}

#[test]
fn cubic_is_lagrange_at_any_length_and_over_the_edges() {
    let input = noise(1, 60);
    for (simd, len, offset) in sweep() {
        let (start, step) = (offset as f64 * 3.7 - 4.2, [0.0, 0.31, 1.0, 1.9, 2.1, 16.0][len % 6]);
        let output = guarded_pair(&input, &vec![f32::NAN; len], offset, |input, output| {
            Resampler::new(simd, Cubic).process(input, Cursor::new(start, step), output);
        });
        for (n, &frame) in output.iter().enumerate() {
            let error = (f64::from(frame) - lagrange(&input, start + step * n as f64)).abs();
            assert!(error < 2e-5, "{simd}, frame {n} of {len}: {error}");
        }
    }
}

#[test]
fn sinc_hears_silence_beyond_the_edges() {
    let input = noise(1, 60);
    let surrounded = padded(&[&[0.0; 1_000], &input[..]].concat(), 3_000);
    for (simd, len, offset) in sweep().filter(|&(_, len, _)| len < 100) {
        let cursor = Cursor::new(offset as f64 * 5.7 - 20.2, [0.3, 1.0, 1.9, 2.3, 16.0][len % 5]);
        let output = guarded_pair(&input, &vec![f32::NAN; len], offset, |input, output| {
            Resampler::new(simd, Sinc).process(input, cursor, output);
        });
        assert_eq!(output, read(simd, Sinc, &surrounded, cursor.shifted(1_000), len), "{simd}");
    }
}

#[test]
fn sinc_suppresses_aliases_and_keeps_the_rest() {
    for step in [1.37, 1.42, 2.0, 3.3, 7.9, 16.0] {
        let cursor = Cursor::new(2_500.25, step);
        let tone = |share: f64| sine(share / step * 48_000.0, RATE, 9_000);
        let kept = tone(0.3);
        let ideal: Vec<_> =
            (0..50).map(|n| band_limited(&kept, 2_500.25 + step * f64::from(n), step)).collect();
        for simd in Simd::available() {
            let error = error_db(&read(simd, Sinc, &kept, cursor, 50), &ideal);
            at_most!(error, -80.0, "pass band {step} {simd}");
            for share in [0.64, 0.66, 0.68, 0.9, 1.7, 5.1].into_iter().filter(|s| s / step < 0.5) {
                let power = energy(&read(simd, Sinc, &tone(share), cursor, 256)) / 128.0;
                at_most!(10.0 * power.log10(), -80.0, "alias {step} {share} {simd}");
            }
        }
    }
}

#[test]
fn glides_follow_their_path_and_land_on_target() {
    let tone = sine(200.0, RATE, 12_000);
    for (simd, how) in Simd::available().flat_map(|simd| [(simd, Cubic), (simd, Sinc)]) {
        for (from, to) in [(1.0, 2.0), (16.0, 0.0), (0.0, 16.0), (0.7, 0.69)] {
            for frames in [1, 5, 509] {
                let cursor = Cursor::new(500.5, from).gliding_to(to, frames);
                let position =
                    |n: f64| 500.5 + n * (from + (to - from) * (n - 1.0) / 2.0 / frames as f64);
                let exact: Vec<_> =
                    (0..frames).map(|n| lagrange(&tone, position(n as f64))).collect();
                let error = error_db(&read(simd, how, &tone, cursor, frames), &exact);
                at_most!(error, -85.0, "glide {how:?} {simd}");
                let end = cursor.advanced(frames);
                assert_eq!(end.step(), Cursor::new(0.0, to).step());
                assert!((end.position() - position(frames as f64)).abs() < 1e-3);
            }
        }
    }
}

#[test]
fn leaving_and_returning_to_pitch_one_does_not_click() {
    let tone = sine(220.0, RATE, 8_000);
    for (simd, how) in Simd::available().flat_map(|simd| [(simd, Cubic), (simd, Sinc)]) {
        let (mut cursor, mut output) = (Cursor::new(500.0, 1.0), Vec::new());
        assert!(cursor.is_verbatim());
        let verbatim = error_db(&read(simd, how, &tone, cursor, 99), &widened(&tone[500..599]));
        at_most!(verbatim, -140.0, "verbatim {how:?}");
        for step in [1.0, 1.0, 1.5, 1.0, 0.5, 1.0, 1.0, 1.0] {
            cursor = cursor.gliding_to(step, 512);
            output.extend(read(simd, how, &tone, cursor, 512));
            cursor = cursor.advanced(512);
        }
        at_most!(click_db(&output, RATE, 1.0), CLICK_DB, "pitch click {how:?} {simd}");
    }
}

#[test]
fn degenerate_cursors_and_empty_input_are_finite() {
    let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0, 1e9];
    for (simd, how) in Simd::available().flat_map(|simd| [(simd, Cubic), (simd, Sinc)]) {
        for (position, step) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
            let cursor = Cursor::new(position, step).gliding_to(position, 40);
            assert!(peak(&read(simd, how, &[1.0; 50], cursor, 40)) < 2.0);
            assert_eq!(peak(&read(simd, how, &[], cursor, 40)), 0.0);
        }
    }
}
