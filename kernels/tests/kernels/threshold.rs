use roomtone_kernels::testkit::measure::{click_db, error_db, peak, rt60};
use roomtone_kernels::testkit::reference::{convolve, low_pass};
use roomtone_kernels::testkit::signals::{decaying_noise, impulse, noise, padded, sine};
use roomtone_kernels::{Convolver, ImpulseResponse, ResponseOptions, Simd};

use crate::support::*;

/// Lows that ring for 0.6 s, and highs for 0.2 s.
fn room() -> Vec<f32> {
    let lows = low_pass(&decaying_noise(1, SECOND * 6 / 10, SECOND), 0.02);
    let highs = decaying_noise(2, SECOND / 5, SECOND);
    lows.iter().zip(highs).map(|(&low, high)| 4.0 * low as f32 + 0.5 * high).collect()
}

fn trimmed(simd: Simd, taps: &[f32], block: usize, decibels: f32) -> Convolver {
    let options = ResponseOptions { block, threshold_db: Some(decibels), simd };
    Convolver::new(&ImpulseResponse::with_options(&[taps], options).unwrap())
}

fn judge_ticks(name: &str, simd: Simd, taps: &[f32], rate: u32, block: usize) {
    // At 48 kHz, 375 Hz fits every partition, so the ticks of all segments add up.
    for hz in [110.0, 375.2, 440.0] {
        // A tick depends on the phase at which the sine meets a partition's edge, so it meets many.
        let input = sine(hz, rate, taps.len() + 3 * rate as usize);
        let output = convolved(&mut trimmed(simd, taps, block, -50.0), &input, &[block]);
        // A room may be louder or softer than its input at any one note: take the louder.
        let steady = &output[taps.len()..];
        at_most!(click_db(steady, rate, peak(steady).max(1.0)), CLICK_DB, "trim click {name} {hz}");
    }
}

/// Judges -50 dB on a response, and returns the share of the memory that it keeps.
fn judge(name: &str, simd: Simd, taps: &[f32], rate: u32, block: usize) -> f64 {
    let name = format!("{name} {simd} {block}");
    let render = |input: &[f32]| convolved(&mut trimmed(simd, taps, block, -50.0), input, &[block]);
    let input = padded(&noise(3, 2 * rate as usize), 2 * rate as usize + taps.len());
    at_most!(error_db(&render(&input), &convolve(&input, taps)), -50.0, "trim loss {name}");
    let decay = rt60(&render(&impulse(taps.len())), rate) / rt60(taps, rate);
    at_most!((decay - 1.0).abs(), 0.05, "trim decay {name}");
    judge_ticks(&name, simd, taps, rate, block);
    let bytes = |kernel: Convolver| kernel.response().bytes() as f64;
    bytes(trimmed(simd, taps, block, -50.0)) / bytes(convolver(simd, taps, block))
}

#[test]
fn keeps_the_sound_and_saves_memory() {
    for simd in Simd::available() {
        for block in [128, 512] {
            at_most!(judge("room", simd, &room(), RATE, block), 0.5, "trim kept {simd} {block}");
        }
    }
}

/// A recording's offset has no highs to lose, but makes a step at each partition's edge.
#[test]
fn leaves_no_ticks_in_a_response_with_an_offset() {
    for offset in [5e-5, 1e-4, 2e-4, 5e-4, 1e-3] {
        let room = decaying_noise(1, SECOND / 10, SECOND);
        let taps: Vec<f32> = room.iter().map(|tap| tap + offset).collect();
        judge_ticks(&format!("offset {offset}"), Simd::default(), &taps, RATE, 128);
    }
}

#[test]
fn loses_no_more_than_it_is_allowed() {
    let (taps, input) = (room(), padded(&noise(3, SECOND), 2 * SECOND));
    let expected = convolve(&input, &taps);
    for decibels in [-20.0, -35.0, -70.0, -90.0] {
        let mut kernel = trimmed(Simd::default(), &taps, 256, decibels);
        let output = convolved(&mut kernel, &input, &UNEVEN_CALLS);
        at_most!(error_db(&output, &expected), decibels.into(), "trim loss at {decibels}");
    }
}

#[test]
fn copes_with_a_silent_response_and_with_cutting_everything() {
    for (taps, decibels) in [(vec![0.0; 5_000], -50.0), (noise(1, 5_000), 0.0)] {
        let mut kernel = trimmed(Simd::default(), &taps, 64, decibels);
        assert!(peak(&convolved(&mut kernel, &noise(2, 6_000), &[64])).is_finite());
    }
}

#[test]
#[ignore = "needs measured rooms in $ROOMTONE_TEST_DATA/ir"]
fn keeps_the_sound_of_measured_rooms() {
    let data = std::env::var("ROOMTONE_TEST_DATA").expect("ROOMTONE_TEST_DATA is not set");
    let mut rooms = 0;
    for entry in std::fs::read_dir(std::path::Path::new(&data).join("ir")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "wav") {
            continue;
        }
        let mut reader = hound::WavReader::open(&path).unwrap();
        let spec = reader.spec();
        let samples: Vec<f32> = match spec.sample_format {
            hound::SampleFormat::Float => reader.samples().map(Result::unwrap).collect(),
            hound::SampleFormat::Int => {
                reader.samples::<i32>().map(|s| s.unwrap() as f32).collect()
            }
        };
        let mut taps: Vec<f32> = samples.into_iter().step_by(spec.channels.into()).collect();
        let scale = roomtone_kernels::testkit::measure::energy(&taps).sqrt().recip();
        taps.iter_mut().for_each(|tap| *tap *= scale as f32);
        let name = path.file_stem().unwrap().to_string_lossy();
        for block in [128, 512] {
            let kept = judge(&name, Simd::default(), &taps, spec.sample_rate, block);
            println!("trim kept {name} {block}: {kept:.2}");
        }
        rooms += 1;
    }
    assert!(rooms > 0, "no rooms found");
}
