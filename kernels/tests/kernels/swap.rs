use roomtone_kernels::testkit::measure::{click_db, error_db, peak};
use roomtone_kernels::testkit::reference::convolve;
use roomtone_kernels::testkit::signals::{decaying_noise, impulse, noise, padded, sine};
use roomtone_kernels::{Simd, SwappableConvolver};

use crate::support::*;

const FADE: usize = 480;
const TAPS: usize = 4_000;

fn room(seed: usize) -> Vec<f32> {
    decaying_noise(seed as u64, 2 * TAPS, TAPS)
}

fn swappable(simd: Simd) -> SwappableConvolver {
    SwappableConvolver::new(convolver(simd, &room(0), 128), FADE).unwrap()
}

fn run(kernel: &mut SwappableConvolver, input: &[f32]) -> Vec<f32> {
    stream(input, &UNEVEN_CALLS, |input, output| kernel.process(input, output))
}

#[test]
fn swaps_do_not_click_however_often_they_come() {
    let tone = sine(220.0, RATE, 30_000);
    for simd in Simd::available() {
        for interval in [100, 500, 1_111, 6_000] {
            let mut kernel = swappable(simd);
            run(&mut kernel, &tone[..TAPS]);
            let (mut output, mut last) = (run(&mut kernel, &tone[TAPS..5_000]), 0);
            for (index, input) in tone[5_000..17_000].chunks(interval).enumerate() {
                last = index + 1;
                drop(kernel.swap(convolver(simd, &room(last), 128)));
                output.extend(run(&mut kernel, input));
            }
            output.extend(run(&mut kernel, &tone[17_000..]));
            at_most!(click_db(&output, RATE, 1.0), CLICK_DB, "swap click {simd} {interval}");
            let settled = &convolve(&tone, &room(last))[27_000..];
            at_most!(error_db(&output[27_000 - TAPS..], settled), -110.0, "swap settled {simd}");
        }
    }
}

#[test]
fn the_old_tail_rings_on_and_is_then_handed_back() {
    let (mut kernel, input) = (swappable(Simd::default()), impulse(TAPS + 500));
    let mut output = run(&mut kernel, &input[..100]);
    assert!(kernel.swap(convolver(Simd::default(), &room(1), 64)).is_none());
    output.extend(run(&mut kernel, &input[100..1_000]));
    assert!(kernel.take_retired().is_none());
    assert_eq!(kernel.remaining_tail(), TAPS - 1_000);
    output.extend(run(&mut kernel, &input[1_000..]));
    at_most!(error_db(&output, &convolve(&input, &room(0))), EXACT_DB, "swap old tail");
    assert!(kernel.take_retired().is_some() && kernel.remaining_tail() == 0);
}

#[test]
fn a_convolver_that_is_used_again_replays_nothing() {
    let simd = Simd::default();
    let mut kernel = swappable(simd);
    run(&mut kernel, &noise(1, 1_000));
    for seed in [1, 2] {
        assert!(kernel.swap(convolver(simd, &room(seed), 128)).is_none());
        run(&mut kernel, &[0.0; 1_000]);
    }
    let cut_short = kernel.take_retired().unwrap();
    assert_eq!(peak(&run(&mut kernel, &[0.0; 1_000])), 0.0);
    drop(kernel.swap(cut_short));
    assert_eq!(peak(&run(&mut kernel, &[0.0; 1_000])), 0.0);
}

#[test]
fn reset_completes_a_swap() {
    let (mut kernel, input) = (swappable(Simd::default()), padded(&noise(1, 200), TAPS));
    for seed in [1, 2] {
        drop(kernel.swap(convolver(Simd::default(), &room(seed), 128)));
        run(&mut kernel, &noise(2, 100));
    }
    kernel.reset();
    assert_eq!(kernel.remaining_tail(), 0);
    let error = error_db(&run(&mut kernel, &input), &convolve(&input, &room(2)));
    at_most!(error, EXACT_DB, "swap after reset");
}
