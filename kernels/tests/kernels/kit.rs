//! The test kit passes what is right, and catches what is wrong.

use fft_convolver::FFTConvolver;
use roomtone_kernels::testkit::measure::*;
use roomtone_kernels::testkit::properties::{Convolution, Panning, Resampling};
use roomtone_kernels::testkit::reference::*;
use roomtone_kernels::testkit::signals::*;

use crate::support::{RATE, SECOND, at_most};

type Peer = FFTConvolver<f32>;

fn build(taps: &[f32], block: usize) -> Peer {
    let mut peer = Peer::default();
    peer.init(block, taps).unwrap();
    peer
}

fn process(peer: &mut Peer, input: &[f32], output: &mut [f32]) {
    peer.process(input, output).unwrap();
}

#[test]
fn passes_fft_convolver() {
    Convolution::new(build, process, Peer::reset).all().unwrap();
}

#[test]
fn catches_a_lost_tap_and_shrinks_to_it() {
    let short = |taps: &[f32], block| build(&taps[..taps.len().min(20)], block);
    let failure = Convolution::new(short, process, Peer::reset).all().unwrap_err();
    assert_eq!(failure.property, "agreement with the reference");
    let sounding = |samples: &[f32]| samples.iter().filter(|&&sample| sample != 0.0).count();
    let case = failure.case;
    assert_eq!((sounding(&case.taps), sounding(&case.input)), (1, 1), "{case:?}");
    assert!(case.taps.len() > 20 && case.taps[..20] == [0.0; 20], "{case:?}");
}

#[test]
fn each_convolver_property_catches_its_own_bug() {
    let spoiled = |spoil: fn(usize, f32) -> f32| {
        let process = move |(peer, clock): &mut (Peer, usize), input: &[f32], out: &mut [f32]| {
            process(peer, input, out);
            out.iter_mut().zip(*clock..).for_each(|(sample, now)| *sample = spoil(now, *sample));
            *clock += input.len();
        };
        Convolution::new(|taps, block| (build(taps, block), 0), process, |_| {})
    };
    let clips = spoiled(|_, sample| sample.clamp(-2.0, 2.0));
    assert!(clips.linearity().is_err() && clips.time_invariance().is_ok());
    let drifts = spoiled(|now, sample| sample * (1.0 + 1e-5 * now as f32));
    assert!(drifts.time_invariance().is_err() && drifts.linearity().is_ok());
    assert!(spoiled(|_, sample| sample.exp()).finite_output().is_err());
    let never_resets = spoiled(|_, sample| sample).all().unwrap_err();
    assert_eq!(never_resets.property, "silence after reset");
}

#[test]
fn catches_a_panner_that_divides_by_zero() {
    let panner = Panning::new(|[x, y, z], _| {
        pan_law(f64::from(x / x.hypot(y).hypot(z))).map(|gain| gain as f32).into()
    });
    let failure = panner.all().unwrap_err();
    assert_eq!((failure.property, failure.case.direction), ("finite output", [0.0; 3]));
}

#[test]
fn catches_a_resampler_that_drops_the_fraction() {
    let resampler = Resampling::new(-48.0, 0.1, |input, position, step, output| {
        for (n, frame) in output.iter_mut().enumerate() {
            *frame = lagrange(input, position.floor() + step * n as f64) as f32;
        }
    });
    assert!(resampler.agreement_with_reference().is_err());
    assert!(resampler.independence_of_call_sizes().is_err() && resampler.linearity().is_ok());
}

#[test]
fn the_references_agree_with_each_other_and_with_closed_forms() {
    let (input, taps) = (noise(1, 700), noise(2, 300));
    let (fast, direct) = (convolve(&input, &taps), convolve_direct(&input, &taps));
    assert!(fast.len() == 700 && fast.iter().zip(direct).all(|(a, b)| (a - b).abs() < 1e-12));
    assert!((lagrange(&[0.0, 1.0, 8.0, 27.0], 1.5) - 3.375).abs() < 1e-12);
    let tone = sine(18_000.0, RATE, 2_000);
    let exact = (std::f64::consts::TAU * 0.375 * 1_000.3).sin();
    assert!((band_limited(&tone, 1_000.3, 1.0) - exact).abs() < 1e-5);
    assert!(band_limited(&tone, 1_000.3, 1.5).abs() < 1e-5);
    let at_cutoff: f64 = low_pass(&tone, 0.375)[1_200..].iter().map(|y| y * y / 800.0).sum();
    assert!((at_cutoff - 0.25).abs() < 1e-6);
}

#[test]
fn the_measurements_read_known_signals() {
    assert!((error_db(&[1.25, -1.25], &[1.0, -1.0]) + 12.04).abs() < 0.01);
    assert!(error_db(&[f32::NAN], &[1.0]).is_nan() && peak(&[1.0, -f32::NAN, 2.0]).is_nan());
    at_most!(click_db(&sine(1_500.0, RATE, 4_800), RATE, 1.0), -100.0, "kit stop band");
    at_most!(click_db(&sine(2_010.0, RATE, 4_800), RATE, 1.0).abs(), 0.1, "kit pass band");
    assert!(click_db(&[f32::NAN; 1_000], RATE, 1.0).is_nan());
    let room = decaying_noise(1, SECOND / 2, SECOND);
    at_most!((rt60(&room, RATE) - 0.5).abs(), 0.01, "kit decay");
    let gaussian: Vec<f32> = noise(1, 16 * 960).chunks(16).map(|sum| sum.iter().sum()).collect();
    at_most!((echo_density(&gaussian, RATE, 0.01) - 1.0).abs(), 0.1, "kit density");
    at_most!(echo_density(&impulse(100).repeat(10), RATE, 0.01), 0.05, "kit sparse density");
    assert!(correlation(&room[3..], &room, 3) > 0.99 && correlation(&room[3..], &room, 2) < 0.1);
    at_most!(correlation(&noise(1, 10_000), &noise(2, 10_000), 8), 0.05, "kit seeds");
}
