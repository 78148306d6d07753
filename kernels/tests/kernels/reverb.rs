use roomtone_kernels::testkit::measure::*;
use roomtone_kernels::testkit::reference::{convolve, synthetic_reverb};
use roomtone_kernels::testkit::signals::{decaying_noise, impulse, noise, padded, widened};
use roomtone_kernels::{
    Decorrelator, DirectionalReverb, Simd, Speakers, SyntheticReverb, SyntheticSettings,
};

use crate::support::*;

const DECAYS: [f32; 6] = [0.2, 0.4, 0.8, 1.5, 4.0, 10.0];
const MILLISECOND: usize = SECOND / 1_000;

fn settings(decay: f32, damping: f32) -> SyntheticSettings {
    SyntheticSettings { decay, damping, ..Default::default() }
}

fn run(reverb: &mut SyntheticReverb, input: &[f32], outputs: usize) -> Vec<Vec<f32>> {
    stream_channels(&[input.to_vec()], outputs, &UNEVEN_CALLS, |i, o| reverb.process(i[0], o))
}

fn responses(rate: u32, settings: SyntheticSettings, outputs: usize) -> Vec<Vec<f32>> {
    let mut reverb = SyntheticReverb::new(Simd::default(), rate, settings).unwrap();
    run(&mut reverb, &impulse(((0.9 * settings.decay + 0.05) * rate as f32) as usize), outputs)
}

fn decay_error(response: &[f32], rate: u32, decay: f32) -> f64 {
    (rt60(response, rate) / f64::from(decay) - 1.0).abs()
}

#[test]
fn synthetic_matches_its_model_with_any_number_of_outputs() {
    let [broken, silenced] = poisoned(&padded(&noise(1, 3_000), 8_000));
    for (rate, decay, predelay) in [(48_000, 1.0, 0.0), (8_000, 0.05, 0.01)] {
        let settings = SyntheticSettings { decay, predelay, damping: 0.6, variant: 3 };
        let expected = synthetic_reverb(&silenced, rate, settings);
        for simd in Simd::available() {
            let mut reverb = SyntheticReverb::new(simd, rate, settings).unwrap();
            for count in 1..=4 {
                for (output, expected) in run(&mut reverb, &broken, count).iter().zip(&expected) {
                    at_most!(error_db(output, expected), EXACT_DB, "model {simd} {rate}");
                }
                reverb.reset();
            }
        }
    }
}

#[test]
fn synthetic_has_its_decay_time_and_unit_energy() {
    for decay in DECAYS {
        for damping in [0.0, 0.3, 0.5, 0.75, 1.0] {
            let outputs = if decay < 2.0 { 4 } else { 1 };
            for output in responses(RATE, settings(decay, damping), outputs) {
                let name = format!("{damping} {decay}");
                if damping <= 0.5 {
                    at_most!(decay_error(&output, RATE, decay), 0.1, "broadband decay {name}");
                }
                let mids = band(&output, RATE, 350.0..1_400.0);
                at_most!(decay_error(&mids, RATE, decay), 0.1, "mid decay {name}");
                at_most!((10.0 * energy(&output).log10()).abs(), 0.5, "energy dB {name}");
            }
        }
    }
}

#[test]
fn synthetic_damping_shortens_the_highs() {
    for (damping, share) in [(0.0, 1.0), (0.5, 0.5), (1.0, 0.2)] {
        let highs = band(&responses(RATE, settings(2.0, damping), 1)[0], RATE, 7_500.0..8_500.0);
        at_most!(decay_error(&highs, RATE, 2.0 * share), 0.25, "high decay {damping}");
    }
}

#[test]
fn synthetic_is_dense_by_100_ms_and_uncorrelated() {
    for (decay, damping) in DECAYS.into_iter().flat_map(|d| [(d, 0.0), (d, 0.3), (d, 1.0)]) {
        let early = |variant| {
            let settings = SyntheticSettings { variant, ..settings(decay, damping) };
            let mut reverb = SyntheticReverb::new(Simd::default(), RATE, settings).unwrap();
            run(&mut reverb, &impulse(SECOND / 4), if variant == 0 { 4 } else { 1 })
        };
        let outputs: Vec<_> = (0..3).flat_map(early).collect();
        for (index, output) in outputs.iter().enumerate() {
            let density = |step: u32| echo_density(output, RATE, 0.01 * f64::from(step));
            let reached = (3..=10).map(density).fold(0.0, f64::max);
            at_most!(1.0 - reached, 0.1, "sparseness by 100 ms {damping} {decay}");
            // It stays dense, too. A shorter decay falls so far within a window that it reads low.
            if decay >= 0.4 {
                let late = (8..=10).map(density).sum::<f64>() / 3.0;
                at_most!(1.0 - late, 0.1, "sparseness at 100 ms {damping} {decay}");
            }
            for other in &outputs[..index] {
                at_most!(correlation(output, other, 4), 0.3, "correlation {damping} {decay}");
            }
        }
    }
}

#[test]
fn synthetic_is_the_same_at_every_rate() {
    for settings in [settings(0.3, 0.3), settings(1.0, 0.0), settings(1.0, 1.0)] {
        // The mean power gain over a band is the energy in it, times the rate.
        let lows = |rate: u32| {
            let lows = band(&responses(rate, settings, 1)[0], rate, 0.0..1_400.0);
            (decay_error(&lows, rate, settings.decay), energy(&lows) * f64::from(rate))
        };
        let (_, usual) = lows(RATE);
        for rate in [8_000, 22_050, 44_100, 96_000, 192_000] {
            let (decay, level) = lows(rate);
            at_most!(decay, 0.1, "rate decay {rate}");
            at_most!((10.0 * (level / usual).log10()).abs(), 1.0, "rate level dB {rate}");
        }
    }
}

#[test]
fn synthetic_waits_sleeps_and_wakes_as_new() {
    let settings = SyntheticSettings { predelay: 0.1, ..settings(0.2, 0.3) };
    let mut reverb = SyntheticReverb::new(Simd::default(), RATE, settings).unwrap();
    let input = impulse(reverb.tail_frames() + 1_000);
    let first = run(&mut reverb, &input, 1).remove(0);
    assert_eq!((peak(&first[..SECOND / 10]), reverb.remaining_tail()), (0.0, 0));
    let (last, after) = first[reverb.tail_frames() - 500..].split_at(1_100);
    assert!(peak(last) < 1e-5 * peak(&first) && peak(after) == 0.0);
    assert!(run(&mut reverb, &input, 1)[0] == first);
}

#[test]
fn synthetic_is_stable_at_its_limits_and_refuses_more() {
    for rate in [1_000, 768_000] {
        for settings in [settings(0.05, 1.0), settings(100.0, 0.0), settings(100.0, 1.0)] {
            let mut reverb = SyntheticReverb::new(Simd::default(), rate, settings).unwrap();
            at_most!(peak(&run(&mut reverb, &noise(1, 60_000), 1)[0]), 100.0, "limit {rate}");
        }
    }
    for settings in [settings(0.0, 0.0), settings(f32::NAN, 0.0), settings(1.0, 2.0)] {
        assert!(SyntheticReverb::new(Simd::default(), RATE, settings).is_err());
    }
}

#[test]
fn decorrelator_is_all_pass_on_every_back_end() {
    let [broken, silenced] = poisoned(&padded(&noise(1, 2_000), 16_000));
    for variant in 0..16 {
        let run = |simd, input: &[f32], sizes: &[usize]| {
            let mut kernel = Decorrelator::new(simd, RATE, variant).unwrap();
            stream(input, sizes, |input, output| {
                output.copy_from_slice(input);
                kernel.process(output);
            })
        };
        let taps = run(Simd::default(), &impulse(14_000), &[14_000]);
        let expected = convolve(&silenced, &taps);
        for simd in Simd::available() {
            let output = run(simd, &broken, &UNEVEN_CALLS);
            at_most!(error_db(&output, &expected), -110.0, "decorrelator {simd}");
            assert!((energy(&output) / energy(&silenced) - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn directional_keeps_each_channel_apart_and_unlike_the_others() {
    let (taps, frames) = (decaying_noise(1, 4_000, 3_000), 16_000);
    for simd in Simd::available() {
        for speakers in [Speakers::Quad, Speakers::Surround714] {
            let room = [response(simd, std::slice::from_ref(&taps), 128)];
            let mut reverb = DirectionalReverb::new(&room, speakers, RATE).unwrap();
            let mut heard: Vec<Vec<f32>> = Vec::new();
            for channel in 0..speakers.channels() {
                let mut inputs = vec![vec![0.0; frames]; speakers.channels()];
                inputs[channel][0] = 1.0;
                let mut outputs =
                    stream_channels(&inputs, inputs.len(), &[500], |i, o| reverb.process(i, o));
                let output = outputs.remove(channel);
                assert!(outputs.iter().flatten().all(|&sample| sample == 0.0));
                assert!((energy(&output) - 1.0).abs() < 1e-4);
                for other in heard.iter().filter(|_| simd == Simd::default()) {
                    let alike = correlation(&output[..4_000], &other[..4_000], MILLISECOND / 2);
                    at_most!(alike, 0.3, "directional correlation {speakers}");
                }
                heard.push(output);
            }
            let error = error_db(&heard[0], &widened(&padded(&taps, frames)));
            at_most!(error, EXACT_DB, "directional first channel {simd}");
        }
    }
}

#[test]
fn directional_tail_covers_all_that_is_to_come() {
    let room = [response(Simd::default(), &[vec![0.0, 0.0, 1.0]], 16)];
    let mut reverb = DirectionalReverb::new(&room, Speakers::Stereo, RATE).unwrap();
    reverb.process(&[[1.0]; 2], &mut [[0.0]; 2]);
    let (tail, silence) = (reverb.remaining_tail(1), vec![vec![0.0; 20_000]; 2]);
    let outputs = stream_channels(&silence, 2, &[100], |i, o| reverb.process(i, o));
    at_most!(peak(&outputs[1][tail..]), 1e-6, "directional past its tail");
    reverb.process(&[[1.0; 9]; 2], &mut [[0.0; 9]; 2]);
    reverb.reset();
    assert_eq!(reverb.remaining_tail(1), 0);
    assert!(stream_channels(&silence, 2, &[100], |i, o| reverb.process(i, o)) == silence);
    assert!(DirectionalReverb::new(&[], Speakers::Quad, RATE).is_err());
    assert!(DirectionalReverb::new(&room, Speakers::Mono, 0).is_err());
}
