//! What an audio thread needs: no allocation, bounded memory, and its own floating-point mode.

use std::hint::black_box;

use allocation_counter::measure;
use roomtone_kernels::testkit::signals::{calls, noise, padded};
use roomtone_kernels::*;

use crate::support::*;

fn flushes_denormals() -> bool {
    black_box(black_box(f32::MIN_POSITIVE) / 2.0).to_bits() == 0
}

/// Runs every kernel through sound, sleep, waking, swaps and a reset.
fn assert_real_time(simd: Simd) {
    let mode = flushes_denormals();
    let (taps, input) = (noise(1, 3_000), padded(&noise(2, 3_000), 10_000).repeat(2));
    let mono = response(simd, std::slice::from_ref(&taps), 32);
    let matrix = response(simd, &vec![taps; 4], 32);
    let mut stereo = Convolver::with_routing(&matrix, Routing::Matrix(2)).unwrap();
    let mut swappable = SwappableConvolver::new(Convolver::new(&mono), 480).unwrap();
    let (mut spares, mut spent) = (vec![Convolver::new(&mono); 20], Vec::with_capacity(20));
    let mut directional = DirectionalReverb::new(&[mono], Speakers::Quad, RATE).unwrap();
    let settings = SyntheticSettings { decay: 0.05, ..Default::default() };
    let mut synthetic = SyntheticReverb::new(simd, RATE, settings).unwrap();
    let mut limiter = Limiter::new(simd, 4, RATE).unwrap();
    let resamplers = [Interpolation::Cubic, Interpolation::Sinc].map(|i| Resampler::new(simd, i));
    let (remix, panner) =
        (Remix::new(simd, Speakers::Mono, Speakers::Quad), Panner::virtual_speakers());
    let (mut filters, mut voices) = ([LowPass::new(0.1); 3], Planar::new(3, 100));
    let mut buffers = [[0.0; 2_200]; 4];

    let counted = measure(|| {
        for (index, call) in calls(input.len(), &UNEVEN_CALLS).enumerate() {
            let input = &input[call];
            let mut outputs = buffers.each_mut().map(|buffer| &mut buffer[..input.len()]);
            stereo.process_channels(&[input; 2], &mut outputs[..2]);
            if index % 3 == 0 {
                spent.extend(spares.pop().and_then(|next| swappable.swap(next)));
            }
            swappable.process(input, outputs[0]);
            synthetic.process(input, &mut outputs);
            remix.process(&[input], &mut outputs);
            directional.process(&[input; 4], &mut outputs);
            limiter.process(&mut outputs);
            for resampler in resamplers {
                resampler.process(input, Cursor::new(0.0, 1.37), outputs[0]);
            }
            simd.mix(input, Ramp::linear(0.0, 1.0), outputs[0]);
            simd.interleave(&[input; 2], &mut buffers[0][..2 * input.len()]);
            filters[0].set_cutoff(0.01 * index as f32);
            simd.low_pass(&mut filters, &mut voices);
            black_box((simd.meter(input), panner.gains([1.0, 2.0, 3.0], 0.5)));
            if index == 80 {
                stereo.reset();
                swappable.reset();
                synthetic.reset();
                directional.reset();
                limiter.reset();
            }
        }
    });
    assert_eq!((counted.count_total, counted.count_current), (0, 0), "{simd}");
    assert_eq!(flushes_denormals(), mode, "{simd}");
}

#[test]
fn no_kernel_allocates_frees_or_changes_the_mode() {
    assert!(!flushes_denormals());
    Simd::available().for_each(assert_real_time);
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn a_host_that_flushes_denormals_keeps_doing_so() {
    let host = FlushDenormals::enable();
    assert!(flushes_denormals());
    assert_real_time(Simd::default());
    drop(host);
    assert!(!flushes_denormals());
}

#[test]
fn three_seconds_of_convolver_hold_under_six_megabytes() {
    let taps = noise(1, 3 * SECOND);
    for simd in Simd::available() {
        for block in [16, 32, 64, 128, 256, 480, 512, 1_024, 2_048, 4_096, 8_192] {
            let mut kernel = None;
            let held = measure(|| kernel = Some(convolver(simd, &taps, block))).bytes_current;
            let (kernel, held) = (kernel.unwrap(), held as f64);
            let reported = (kernel.bytes() + kernel.response().bytes()) as f64;
            at_most!((reported / held - 1.0).abs(), 0.1, "unreported share {simd} {block}");
            at_most!(held / 1e6, 6.0, "megabytes {simd} {block}");
        }
    }
}
