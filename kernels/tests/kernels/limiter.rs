use roomtone_kernels::testkit::measure::{click_db, peak};
use roomtone_kernels::testkit::signals::{noise, padded, sine};
use roomtone_kernels::{Limiter, Simd};

use crate::support::*;

fn limited(limiter: &mut Limiter, input: &[f32], sizes: &[usize]) -> Vec<f32> {
    stream(input, sizes, |input, output| {
        output.copy_from_slice(input);
        limiter.process(&mut [output]);
    })
}

fn mono(simd: Simd) -> Limiter {
    Limiter::new(simd, 1, RATE).unwrap()
}

fn scaled(samples: &[f32], gain: f32) -> Vec<f32> {
    samples.iter().map(|sample| sample * gain).collect()
}

#[test]
fn quiet_input_comes_out_bit_for_bit_after_a_reset_or_a_recovery() {
    let [broken, silenced] = poisoned(&scaled(&noise(1, 5_000), Limiter::CEILING));
    for simd in Simd::available() {
        let mut limiter = mono(simd);
        let expected = padded(&[&vec![0.0; limiter.latency()], &silenced[..]].concat(), 5_000);
        limited(&mut limiter, &[50.0; 10], &[10]);
        limiter.reset();
        assert!(limited(&mut limiter, &broken, &UNEVEN_CALLS) == expected);
        limited(&mut limiter, &padded(&[4.0], SECOND / 4), &[512]);
        assert!(limiter.gain() == 1.0 && limited(&mut limiter, &broken, &[512]) == expected);
    }
}

#[test]
fn holds_the_ceiling_by_gain_alone_whatever_the_calls() {
    let bursts = [0.5, 3.0, 0.1, 1.2, 0.2, 0.2, 0.2, 1e4, 0.9, 40.0, 0.0];
    let input = bursts.map(|gain| scaled(&noise(1, 3_001), gain)).concat();
    for (simd, rate) in Simd::available().flat_map(|simd| [(simd, 8_000), (simd, RATE)]) {
        let limiter = || Limiter::new(simd, 1, rate).unwrap();
        let output = limited(&mut limiter(), &input, &[input.len()]);
        assert!(peak(&output) <= Limiter::CEILING.into());
        assert!(limited(&mut limiter(), &input, &UNEVEN_CALLS) == output);
        // A quiet second channel shows the gain, and so whether the loud one was merely clipped.
        let (mut pair, late) = ([input.clone(), vec![0.5; input.len()]], limiter().latency());
        Limiter::new(simd, 2, rate).unwrap().process(&mut pair);
        for ((was, loud), quiet) in input.iter().zip(&pair[0][late..]).zip(&pair[1][late..]) {
            assert!((was * quiet * 2.0 - loud).abs() < 1e-5, "{simd} {rate}");
        }
    }
}

#[test]
fn a_swell_of_a_thousand_coherent_voices_stays_under_the_ceiling_with_no_click() {
    for (simd, hz) in Simd::available().flat_map(|simd| [(simd, 40.0), (simd, 220.0)]) {
        for voices in [2.0, 10.0, 1_000.0f32] {
            let swell = |n: usize| (n as f32 / 9_600.0).min(std::f32::consts::PI).sin().powi(2);
            let tone = sine(hz, RATE, SECOND).into_iter().enumerate();
            let input: Vec<_> = tone.map(|(n, x)| 0.8 * x * voices.powf(swell(n))).collect();
            let output = limited(&mut mono(simd), &input, &[512]);
            assert!((0.95..=Limiter::CEILING.into()).contains(&peak(&output)));
            at_most!(click_db(&output, RATE, 1.0), CLICK_DB, "limiter click {hz} {voices} {simd}");
        }
    }
}
