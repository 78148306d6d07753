use roomtone_kernels::testkit::measure::{click_db, error_db, peak};
use roomtone_kernels::testkit::reference::low_pass;
use roomtone_kernels::testkit::signals::{calls, noise, sine};
use roomtone_kernels::{LowPass, Planar, Simd};

use crate::support::*;

/// Filters the same input with each of `filters`.
fn filtered(simd: Simd, filters: &mut [LowPass], input: &[f32]) -> Vec<Vec<f32>> {
    let mut voices = Planar::new(filters.len() + 1, input.len());
    voices.iter_mut().for_each(|voice| voice.copy_from_slice(input));
    simd.low_pass(filters, &mut voices);
    let spare = voices[filters.len()].iter().zip(input);
    assert!(spare.into_iter().all(|(a, b)| a.to_bits() == b.to_bits()), "touched a spare channel");
    voices.iter().take(filters.len()).map(<[f32]>::to_vec).collect()
}

fn swept(simd: Simd, input: &[f32], block: usize, cutoffs: &[f32]) -> Vec<f32> {
    let mut filter = [LowPass::new(cutoffs[0])];
    let call = |(input, &cutoff): (&[f32], &f32)| {
        filter[0].set_cutoff(cutoff);
        filtered(simd, &mut filter, input).remove(0)
    };
    input.chunks(block).zip(cutoffs).flat_map(call).collect()
}

#[test]
fn is_butterworth_for_any_number_of_voices_and_frames() {
    let [broken, silenced] = poisoned(&noise(1, 3_000));
    for simd in Simd::available() {
        for voices in [1, 3, 4, 5, 8, 9, 16, 17, 33] {
            let cutoffs: Vec<f32> = (0..voices).map(|n| 0.44 * 0.85f32.powi(n)).collect();
            let mut filters: Vec<_> = cutoffs.iter().copied().map(LowPass::new).collect();
            let mut outputs = vec![Vec::new(); filters.len()];
            for call in calls(broken.len(), &UNEVEN_CALLS) {
                let parts = filtered(simd, &mut filters, &broken[call]);
                outputs.iter_mut().zip(parts).for_each(|(output, part)| output.extend(part));
            }
            for (output, cutoff) in outputs.iter().zip(cutoffs) {
                let error = error_db(output, &low_pass(&silenced, cutoff.into()));
                at_most!(error, -90.0, "low-pass error {simd} {cutoff}");
            }
        }
    }
}

#[test]
fn open_passes_exactly() {
    let input = noise(1, 300);
    for simd in Simd::available() {
        for cutoff in [LowPass::OPEN, 0.5, 7.0, f32::INFINITY, f32::NAN] {
            assert!(LowPass::new(cutoff).is_open());
            assert_eq!(swept(simd, &input, 100, &[0.01, cutoff, cutoff])[200..], input[200..]);
        }
    }
}

#[test]
fn engaging_opening_and_jumping_do_not_click() {
    for simd in Simd::available() {
        for (block, hz) in [(512, 110.0), (512, 440.0), (256, 220.0)] {
            for [a, b] in [[24e3, 100.0], [24e3, 500.0], [24e3, 4e3], [200.0, 15e3], [300.0, 600.0]]
            {
                let cutoffs =
                    [a, a, a, a, a, a, b, b, b, a, a, b, a, b, a, a, a, a].map(|hz| hz / 48e3);
                let output = swept(simd, &sine(hz, RATE, 18 * block), block, &cutoffs);
                let click = click_db(&output[2 * block..], RATE, 1.0);
                at_most!(click, CLICK_DB, "low-pass click {block} {hz} {a} {b} {simd}");
            }
        }
    }
}

#[test]
fn wild_cutoffs_stay_bounded_and_reset_silences() {
    let wild = [0.0, 0.449, -1.0, f32::NAN, 1e-4, 0.3, f32::NEG_INFINITY, 0.45].repeat(40);
    for simd in Simd::available() {
        for block in [1, 2, 7, 64] {
            let output = swept(simd, &noise(1, block * wild.len()), block, &wild);
            at_most!(peak(&output), 4.0, "low-pass wild {simd} {block}");
        }
        let mut filter = [LowPass::new(0.01)];
        filtered(simd, &mut filter, &[1.0; 50]);
        filter[0].reset();
        assert_eq!(filtered(simd, &mut filter, &[0.0; 50])[0], [0.0; 50]);
    }
}
