//! Speakers, the panner and remixing.

use std::f32::consts::FRAC_1_SQRT_2;

use roomtone_kernels::Speakers::{self, *};
use roomtone_kernels::testkit::measure::{energy, error_db};
use roomtone_kernels::testkit::properties::Panning;
use roomtone_kernels::testkit::reference::{pan_between, pan_law};
use roomtone_kernels::testkit::signals::noise;
use roomtone_kernels::{Panner, Remix, Simd};

use crate::support::*;

const LFE: usize = 3;

fn panners() -> impl Iterator<Item = Panner> {
    Speakers::ALL.into_iter().map(Panner::new).chain([Panner::virtual_speakers()])
}

fn towards(azimuth: f32, elevation: f32) -> [f32; 3] {
    let ((right, ahead), (up, flat)) =
        (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    [right * flat, up, -ahead * flat]
}

#[test]
fn power_is_constant_and_none_goes_to_lfe() {
    for panner in panners() {
        let heard = |direction, spread| {
            let gains = panner.gains(direction, spread).into_iter().enumerate();
            gains.filter(|&(n, _)| panner.direction(n).is_some()).map(|(_, gain)| gain).collect()
        };
        Panning::new(heard).all().unwrap();
        Panning::new(|direction, spread| panner.gains(direction, spread).into()).all().unwrap();
        for odd in BROKEN.into_iter().chain([0.0, -1.0, 1e-40, 1e-18, 2.0]) {
            for direction in [[odd; 3], [odd, 1.0, 0.0], [0.0, odd, 0.0], [1.0, 0.0, odd]] {
                for spread in [0.0, odd] {
                    let power = energy(&heard(direction, spread));
                    assert!((power - 1.0).abs() < 1e-5, "{direction:?} {spread}: {power}");
                }
            }
            assert!((panner.shares_across(odd).iter().sum::<f32>() - 1.0).abs() < 1e-5);
        }
    }
    for speakers in [Surround51, Surround71, Surround714] {
        assert_eq!(Panner::new(speakers).direction(LFE), None);
    }
}

#[test]
fn each_speaker_is_on_its_channel() {
    let layouts: [(Speakers, &[f32]); 4] = [
        (Quad, &[-45., 45., -135., 135.]),
        (Surround51, &[-30., 30., 0., f32::NAN, -110., 110.]),
        (Surround71, &[-30., 30., 0., f32::NAN, -150., 150., -90., 90.]),
        (Surround714, &[-30., 30., 0., f32::NAN, -150., 150., -90., 90., -45., 45., -135., 135.]),
    ];
    for (speakers, azimuths) in layouts {
        assert_eq!(speakers.channels(), azimuths.len());
        assert_eq!(speakers.wav_mask().count_ones() as usize, azimuths.len());
        assert_eq!(speakers.name().parse(), Ok(speakers));
        for (channel, &azimuth) in azimuths.iter().enumerate().filter(|(_, a)| !a.is_nan()) {
            let direction = towards(azimuth, if channel < 8 { 0.0 } else { 45.0 });
            let share = Panner::new(speakers).shares(direction, 0.0)[channel];
            assert!(share > 0.9999, "{speakers} channel {channel}: {share}");
        }
    }
    let panner = Panner::virtual_speakers();
    assert!((0..16).all(|n| panner.shares(panner.direction(n).unwrap(), 0.0)[n] > 0.9999));
}

#[test]
fn stereo_follows_the_sine_law() {
    let (panner, mut worst) = (Panner::new(Stereo), 0.0f64);
    for pan in (-1_000..=1_000).map(|step| step as f32 / 1e3) {
        let direction = [pan, 0.0, -(1.0 - pan * pan).sqrt()];
        for shares in [panner.shares_across(pan), panner.shares(direction, 0.0)] {
            for (share, gain) in shares.into_iter().zip(pan_law(pan.into())) {
                worst = worst.max((f64::from(share) - gain * gain).abs());
            }
        }
    }
    at_most!(worst * 1e6, 1.0, "sine law, millionths");
    assert_eq!([-1.0, 0.0, 1.0].map(|pan| panner.shares_across(pan)[1]), [0.0, 0.5, 1.0]);
}

#[test]
fn pairs_follow_the_tangent_law() {
    for azimuth in 30..=110 {
        let gains = Panner::new(Surround51).gains(towards(azimuth as f32, 0.0), 0.0);
        let exact = pan_between([30.0, 110.0], azimuth.into());
        at_most!(error_db(&[gains[1], gains[5]], &exact), -60.0, "tangent law");
    }
}

#[test]
fn a_small_move_is_a_small_change() {
    let grid = (0..360).step_by(3).flat_map(|a| (-90..=90).step_by(5).map(move |e| (a, e)));
    for panner in panners() {
        for (azimuth, elevation) in grid.clone().map(|(a, e)| (a as f32, e as f32)) {
            let [here, there] = [-0.05, 0.05]
                .map(|nudge| panner.gains(towards(azimuth + nudge, elevation + nudge), 0.0));
            let step = here.iter().zip(there).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(step < 0.05, "{} channels at {azimuth}, {elevation}", panner.channels());
        }
    }
}

#[test]
fn remixing_follows_the_standard_matrices() {
    let matrix = |from: Speakers, to: Speakers, output| -> Vec<f32> {
        let remix = Remix::new(Simd::default(), from, to);
        (0..from.channels()).map(|input| remix.gain(input, output)).collect()
    };
    let half = FRAC_1_SQRT_2;
    assert_eq!(matrix(Surround51, Stereo, 0), [1.0, 0.0, half, 0.0, half, 0.0]);
    assert_eq!(matrix(Surround51, Stereo, 1), [0.0, 1.0, half, 0.0, 0.0, half]);
    assert_eq!(matrix(Stereo, Mono, 0), [0.5, 0.5]);
    assert_eq!(matrix(Mono, Stereo, 1), [half]);
    assert_eq!(matrix(Mono, Surround71, 2), [1.0]);
    assert_eq!(matrix(Surround71, Surround51, LFE), [0., 0., 0., 1., 0., 0., 0., 0.]);
    assert_eq!(matrix(Quad, Surround51, LFE), [0.0; 4]);
    for speakers in Speakers::ALL {
        for channel in 0..speakers.channels() {
            let row = matrix(speakers, speakers, channel);
            assert!(row[channel] == 1.0 && energy(&row) == 1.0);
        }
    }
}

#[test]
fn remixing_applies_its_matrix_and_loses_only_lfe() {
    for (from, to) in Speakers::ALL.into_iter().flat_map(|a| Speakers::ALL.map(|b| (a, b))) {
        let inputs: Vec<_> = (0..from.channels()).map(|n| noise(n as u64, 53)).collect();
        for simd in Simd::available() {
            let remix = Remix::new(simd, from, to);
            let outputs =
                stream_channels(&inputs, to.channels(), &[1, 35], |i, o| remix.process(i, o));
            for (index, output) in outputs.iter().enumerate() {
                let term = |n: usize, frame: usize| {
                    f64::from(inputs[n][frame]) * f64::from(remix.gain(n, index))
                };
                let sum = |frame| (0..inputs.len()).map(|n| term(n, frame)).sum();
                let exact: Vec<f64> = (0..53).map(sum).collect();
                assert!(error_db(output, &exact) < EXACT_DB, "{from} to {to}");
            }
            for input in (0..from.channels()).filter(|&n| Panner::new(from).direction(n).is_some())
            {
                let gains: Vec<_> = (0..to.channels()).map(|n| remix.gain(input, n)).collect();
                let least = if to.channels() > 2 { 0.9999 } else { 0.12 };
                assert!((least..1.0001).contains(&energy(&gains)), "{from} to {to}, {input}");
            }
        }
    }
}
