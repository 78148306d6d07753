use roomtone_kernels::testkit::measure::{error_db, peak};
use roomtone_kernels::testkit::properties::Convolution;
use roomtone_kernels::testkit::reference::convolve;
use roomtone_kernels::testkit::signals::{decaying_noise, noise, padded};
use roomtone_kernels::{Convolver, Error, ImpulseResponse, Routing, Simd};

use crate::support::*;

#[test]
fn has_every_property() {
    for simd in Simd::available() {
        let build = |taps: &[f32], block| convolver(simd, taps, block);
        Convolution::new(build, Convolver::process, Convolver::reset).all().unwrap();
    }
}

#[test]
fn is_exact_at_every_block_size() {
    for block in [1, 16, 17, 32, 64, 100, 128, 256, 480, 512, 1_024, 2_048, 3_000, 4_096, 8_192] {
        for len in [1, (block - 1).max(2), block, block + 1, 3 * block + 1, 21 * block + 5] {
            let (taps, input) = (noise(1, len), padded(&noise(2, 2 * block + 9), len + 3 * block));
            let expected = convolve(&input, &taps);
            for simd in Simd::available() {
                let output = convolved(&mut convolver(simd, &taps, block), &input, &[block]);
                at_most!(error_db(&output, &expected), EXACT_DB, "exact {simd} {block} x {len}");
            }
        }
    }
}

/// The taps do not decay, so that the last of them counts as much as the first.
#[test]
fn is_exact_for_thirty_seconds_of_response() {
    let (taps, input) = (noise(1, 30 * SECOND), padded(&noise(2, SECOND / 2), 31 * SECOND));
    let expected = convolve(&input, &taps);
    let everywhere = Simd::available().map(|simd| (simd, 512));
    for (simd, block) in everywhere.chain([16, 8_192].map(|block| (Simd::default(), block))) {
        let output = convolved(&mut convolver(simd, &taps, block), &input, &[8_192]);
        at_most!(error_db(&output, &expected), EXACT_DB, "exact {simd} {block} x 30 s");
    }
}

#[test]
fn is_exact_through_gaps_of_any_length() {
    let taps = noise(3, 6_000);
    let gaps = [0, 15, 16, 33, 130, 257, 1_030, 2_100, 4_200, 5_998, 5_999, 6_000, 6_001, 7_000];
    let burst = |gap: usize| padded(&noise(gap as u64, 1 + gap % 700), 1 + gap % 700 + gap);
    let input = [noise(4, 13_000), gaps.map(burst).concat()].concat();
    let expected = convolve(&input, &taps);
    for simd in Simd::available() {
        for (block, sizes) in [(16, &[16][..]), (32, &UNEVEN_CALLS), (128, &[77])] {
            let output = convolved(&mut convolver(simd, &taps, block), &input, sizes);
            at_most!(error_db(&output, &expected), EXACT_DB, "exact {simd} {block} with gaps");
        }
    }
}

#[test]
fn every_routing_joins_the_right_channels() {
    // Each path is an input, a channel of the response and an output.
    let routings: [(Routing, usize, &[[usize; 3]]); 6] = [
        (Routing::FanOut, 3, &[[0, 0, 0], [0, 1, 1], [0, 2, 2]]),
        (Routing::Parallel, 3, &[[0, 0, 0], [1, 1, 1], [2, 2, 2]]),
        (Routing::Shared(2), 1, &[[0, 0, 0], [1, 0, 1]]),
        (Routing::Matrix(2), 4, &[[0, 0, 0], [0, 1, 1], [1, 2, 0], [1, 3, 1]]),
        (Routing::Matrix(1), 3, &[[0, 0, 0], [1, 1, 0], [2, 2, 0]]),
        (Routing::Matrix(3), 3, &[[0, 0, 0], [0, 1, 1], [0, 2, 2]]),
    ];
    for (routing, channels, paths) in routings {
        let taps: Vec<_> = (0..channels).map(|n| noise(n as u64, 4_000 - 900 * n)).collect();
        // The inputs sound at different times, so that each is skipped while another is not.
        let input = |n: usize| padded(&[vec![0.0; 2_500 * n], noise(9, 3_000)].concat(), 12_000);
        let [last_input, _, last_output] = paths[paths.len() - 1];
        let inputs: Vec<_> = (0..=last_input).map(input).collect();
        let mut expected = vec![vec![0.0; 12_000]; last_output + 1];
        for &[input, channel, output] in paths {
            let path = convolve(&inputs[input], &taps[channel]);
            expected[output].iter_mut().zip(path).for_each(|(sum, sample)| *sum += sample);
        }
        for (simd, block) in Simd::available().flat_map(|simd| [(simd, 16), (simd, 128)]) {
            let mut kernel =
                Convolver::with_routing(&response(simd, &taps, block), routing).unwrap();
            let outputs = stream_channels(&inputs, expected.len(), &UNEVEN_CALLS, |i, o| {
                kernel.process_channels(i, o)
            });
            for (output, expected) in outputs.iter().zip(&expected) {
                at_most!(error_db(output, expected), EXACT_DB, "exact {simd} {routing:?}");
            }
        }
    }
}

/// Bursts and gaps of every scale, so that each level is skipped and resumed at each point of its
/// work, for one input while the other sounds, and after it has slept.
#[test]
fn is_exact_for_inputs_that_come_and_go_at_random() {
    const FRAMES: usize = 300_000;
    for (seed, simd) in (0..12).zip(Simd::available().collect::<Vec<_>>().into_iter().cycle()) {
        let mut draws = noise(seed, 10_000).into_iter();
        let mut up_to = |most: f32| most.powf(draws.next().unwrap().abs().min(1.0)) as usize;
        let (len, block) = (700 + 6_000 * seed as usize, [64, 128, 256][seed as usize % 3]);
        let taps = [noise(seed + 20, len), noise(seed + 40, len / 3)];
        let inputs = [0, 1].map(|_| {
            let mut input = Vec::new();
            while input.len() < FRAMES {
                input.extend(noise(input.len() as u64, up_to(3e4)));
                input.resize(input.len() + up_to(3.0 * len as f32), 0.0);
            }
            input[..FRAMES].to_vec()
        });
        let calls: Vec<usize> = (0..50).map(|_| up_to(2e3)).collect();
        let mut kernel =
            Convolver::with_routing(&response(simd, &taps, block), Routing::Matrix(1)).unwrap();
        let output = stream_channels(&inputs, 1, &calls, |i, o| kernel.process_channels(i, o));
        let paths = convolve(&inputs[0], &taps[0]).into_iter().zip(convolve(&inputs[1], &taps[1]));
        let expected: Vec<f64> = paths.map(|(first, second)| first + second).collect();
        at_most!(error_db(&output[0], &expected), EXACT_DB, "exact {simd} at random, {seed}");
    }
}

#[test]
fn counts_its_tail_down_and_then_sleeps() {
    for simd in Simd::available() {
        let mut kernel = convolver(simd, &[1.0; 1_000], 64);
        assert_eq!(kernel.remaining_tail(), 0);
        convolved(&mut kernel, &[1.0, 0.0, 0.0], &[3]);
        assert_eq!(kernel.remaining_tail(), 997);
        let tail = convolved(&mut kernel, &[0.0; 997], &[50]);
        assert!((tail[996] - 1.0).abs() < 1e-5 && kernel.remaining_tail() == 0);
        assert_eq!(peak(&convolved(&mut kernel, &[0.0; 500], &[1])[1..]), 0.0);
    }
}

#[test]
fn is_as_new_after_a_reset_and_hears_broken_samples_as_silence() {
    let (taps, [broken, silenced]) = (decaying_noise(1, 9_000, 5_000), poisoned(&noise(2, 7_001)));
    for simd in Simd::available() {
        let mut kernel = convolver(simd, &taps, 16);
        let first = convolved(&mut kernel, &silenced, &UNEVEN_CALLS);
        kernel.reset();
        assert_eq!(kernel.remaining_tail(), 0);
        assert!(convolved(&mut kernel, &broken, &UNEVEN_CALLS) == first, "{simd}");
    }
}

#[test]
fn refuses_bad_responses() {
    assert_eq!(ImpulseResponse::new(&[], 64).unwrap_err(), Error::EmptyResponse);
    let error = ImpulseResponse::new(&[0.0, f32::NAN], 64).unwrap_err();
    assert_eq!(error, Error::NonFiniteTap { channel: 0, frame: 1 });
    let error = ImpulseResponse::new(&[1.0], 0).unwrap_err();
    assert_eq!(error.to_string(), "block size is 0, but must be from 1 to 65536");
    let three = response(Simd::default(), &vec![vec![1.0]; 3], 64);
    for routing in [Routing::Shared(2), Routing::Matrix(2), Routing::Matrix(0)] {
        std::assert_matches!(Convolver::with_routing(&three, routing), Err(Error::Routing { .. }));
    }
}
