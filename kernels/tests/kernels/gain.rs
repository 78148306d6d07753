//! Mixing, ramps, the meter and interleaving.

use roomtone_kernels::testkit::measure::click_db;
use roomtone_kernels::testkit::reference;
use roomtone_kernels::testkit::signals::{noise, sine};
use roomtone_kernels::{Glide, Ramp, Simd};

use crate::support::*;

#[test]
fn mixing_and_scaling_match_the_reference() {
    let curved = Ramp { start: 0.3, slope: -1.0, curve: 1.5 };
    for (simd, len, offset) in sweep() {
        let (input, bus, silence) = (noise(1, len), noise(2, len), vec![0.0; len]);
        for gain in [Ramp::constant(0.7), Ramp::linear(1.0, 0.0), curved] {
            let mixed = guarded_pair(&input, &bus, offset, |i, o| simd.mix(i, gain, o));
            let dirty = vec![f32::NAN; len];
            let copied = guarded_pair(&input, &dirty, offset, |i, o| simd.copy_scaled(i, gain, o));
            let scaled = guarded(&input, offset, |samples| simd.scale(samples, gain));
            for (output, bus) in [(mixed, &bus), (copied, &silence), (scaled, &silence)] {
                for (&actual, exact) in output.iter().zip(reference::mix(&input, gain, bus)) {
                    assert!((f64::from(actual) - exact).abs() < 5e-7, "{simd} {len} {gain:?}");
                }
            }
        }
    }
}

#[test]
fn a_pair_of_buses_gets_what_each_would_alone() {
    let gains = [Ramp { start: 0.3, slope: -1.0, curve: 1.5 }, Ramp::linear(1.0, 0.0)];
    for (simd, len, offset) in sweep() {
        let (input, buses, mut right) = (noise(1, len), [noise(2, len), noise(3, len)], Vec::new());
        let left = guarded_pair(&input, &buses[0], offset, |input, left| {
            right = guarded(&buses[1], 1, |right| {
                simd.mix_pair(input, gains, [left, right], &input[..offset.min(len)]);
            });
        });
        for ((output, bus), gain) in [left, right].iter().zip(&buses).zip(gains) {
            for (&actual, exact) in output.iter().zip(reference::mix(&input, gain, bus)) {
                assert!((f64::from(actual) - exact).abs() < 5e-7, "{simd} {len} {gain:?}");
            }
        }
    }
}

#[test]
fn part_of_a_ramp_follows_the_whole() {
    let ramp = Ramp { start: 0.3, slope: -1.0, curve: 1.5 };
    for t in [0.0, 0.4, 1.0] {
        assert!((ramp.part(0.25, 0.75).at(t) - ramp.at(0.25 + 0.5 * t)).abs() < 1e-6);
    }
}

#[test]
fn glides_neither_click_nor_overshoot() {
    let targets = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.2, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (simd, period) in Simd::available().flat_map(|simd| [(simd, 240), (simd, 512)]) {
        let frames = period * targets.len();
        for mut samples in [sine(220.0, RATE, frames), vec![1.0; frames]] {
            let (mut glide, input) = (Glide::new(0.0), samples.clone());
            for (block, target) in samples.chunks_mut(period).zip(targets) {
                glide.retarget(target);
                simd.scale(block, glide.ramp());
            }
            at_most!(click_db(&samples, RATE, 1.0), -70.0, "gain click {period} {simd}");
            assert!(samples.iter().zip(input).all(|(out, was)| out.abs() <= was.abs() + 1e-6));
            assert!(glide.is_silent());
        }
    }
}

#[test]
fn sanitize_and_the_meter_hear_broken_samples_as_silence() {
    for (simd, len, offset) in sweep() {
        let [broken, silenced] = poisoned(&noise(len as u64, len));
        assert_eq!(guarded(&broken, offset, |samples| simd.sanitize(samples)), silenced);
        let (peak, rms) = reference::meter(&silenced);
        for samples in [silenced, broken] {
            guarded(&samples, offset, |samples| {
                let level = simd.meter(samples);
                assert_eq!(f64::from(level.peak), peak, "{simd} {len}");
                assert!((f64::from(level.rms) - rms).abs() <= 1e-6 * rms, "{simd} {len}");
            });
        }
    }
}

#[test]
fn the_meter_stays_accurate_over_long_input() {
    let samples = vec![0.1; 2_000_000];
    for simd in Simd::available() {
        assert!((simd.meter(&samples).rms / 0.1 - 1.0).abs() < 1e-5, "{simd}");
    }
}

#[test]
fn interleaving_puts_every_sample_in_its_place_and_back() {
    for (simd, len, offset) in sweep() {
        for count in [1, 2, 3, 6, 12] {
            let channels: Vec<_> = (0..count).map(|n| noise(n as u64, len)).collect();
            let woven: Vec<_> = (0..len * count).map(|n| channels[n % count][n / count]).collect();
            let dirty = vec![f32::NAN; woven.len()];
            assert_eq!(guarded(&dirty, offset, |frames| simd.interleave(&channels, frames)), woven);
            let mut split = vec![vec![f32::NAN; len]; count];
            guarded(&woven, offset, |frames| simd.deinterleave(frames, &mut split));
            assert_eq!(split, channels);
        }
    }
}

#[test]
fn back_ends_are_found_by_name() {
    assert!(Simd::available().count() >= 2);
    assert!(Simd::available().all(|simd| simd.name().parse() == Ok(simd)));
    assert!("mmx".parse::<Simd>().unwrap_err().to_string().contains("`mmx`"));
}

#[test]
fn spectral_peaks_match_a_direct_transform() {
    for (len, bands) in [(1, 1), (300, 8), (1_500, 128), (1_500, 1_024), (2_049, 512)] {
        let responses = [noise(1, len), noise(2, len / 2)];
        // The frequencies of an odd transform of this size, from 0 Hz to Nyquist.
        let size = len.next_power_of_two().max(4 * bands).max(512);
        let mut expected = vec![0f64; bands];
        for (taps, bin) in
            responses.iter().flat_map(|taps| (0..size / 2).map(move |bin| (taps, bin)))
        {
            let step = std::f64::consts::TAU * (bin as f64 + 0.5) / size as f64;
            let part = |wave: fn(f64) -> f64| {
                taps.iter()
                    .zip(0..)
                    .map(|(&tap, n)| f64::from(tap) * wave(step * f64::from(n)))
                    .sum::<f64>()
            };
            let peak = &mut expected[2 * bin * bands / size];
            *peak = peak.max(part(f64::sin).powi(2) + part(f64::cos).powi(2));
        }
        for simd in Simd::available() {
            for (&peak, exact) in simd.spectral_peaks(&responses, bands).iter().zip(&expected) {
                assert!((f64::from(peak) / exact - 1.0).abs() < 1e-4, "{simd} {len} {bands}");
            }
        }
    }
}
