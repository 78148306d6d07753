//! Kernels agree with their `f64` references, at any length, alignment and pattern of calls.
#![no_main]

use arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use roomtone_kernels::testkit::reference;
use roomtone_kernels::testkit::signals::{calls, noise, padded};
use roomtone_kernels::{
    Convolver, Cursor, ImpulseResponse, Interpolation, Limiter, Ramp, Resampler, ResponseOptions,
    Simd,
};

fuzz_target!(|bytes: &[u8]| {
    let _ = run(&mut Unstructured::new(bytes));
});

fn run(input: &mut Unstructured) -> Result<()> {
    let simd = *input.choose(&Simd::available().collect::<Vec<_>>())?;
    let signal = noise(input.arbitrary::<u8>()?.into(), input.int_in_range(16..=1_500)?);
    let signal = &signal[input.int_in_range(0..=15)?..];
    input.choose(&[convolve, resample, mix, interleave, limit])?(simd, signal, input)
}

fn call_sizes(input: &mut Unstructured) -> Result<Vec<usize>> {
    (0..3).map(|_| input.int_in_range(1..=600)).collect()
}

fn assert_close(actual: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (frame, (&actual, expected)) in actual.iter().zip(expected).enumerate() {
        let error = (f64::from(actual) - expected).abs();
        assert!(error <= tolerance, "frame {frame} is {actual}, not {expected}");
    }
}

fn convolve(simd: Simd, signal: &[f32], input: &mut Unstructured) -> Result<()> {
    let taps = noise(999, input.int_in_range(1..=6_000)?);
    let options = ResponseOptions { simd, ..ResponseOptions::new(input.int_in_range(1..=600)?) };
    let mut convolver = Convolver::new(&ImpulseResponse::with_options(&[&taps], options).unwrap());
    let mut output = vec![f32::NAN; signal.len() + taps.len() - 1];
    if input.arbitrary()? {
        convolver.process(signal, &mut output[..signal.len()]);
        convolver.reset();
    }
    let dry = padded(signal, output.len());
    for call in calls(dry.len(), &call_sizes(input)?) {
        convolver.process(&dry[call.clone()], &mut output[call]);
    }
    let scale = (signal.len().min(taps.len()) as f64).sqrt();
    assert_close(&output, &reference::convolve(&dry, &taps), 4e-6 * scale);
    Ok(())
}

fn resample(simd: Simd, signal: &[f32], input: &mut Unstructured) -> Result<()> {
    // These are exact in the cursor's fixed point, and reach past both ends of the signal.
    let start = f64::from(input.int_in_range(-60_000..=400_000)?) / 256.0;
    let step = f64::from(input.int_in_range(0..=4_096)?) / 256.0;
    let mut output = vec![f32::NAN; input.int_in_range(0..=300)?];
    let cursor = Cursor::new(start, step);
    Resampler::new(simd, Interpolation::Cubic).process(signal, cursor, &mut output);
    let at = |frame| reference::lagrange(signal, start + step * frame as f64);
    assert_close(&output, &(0..output.len()).map(at).collect::<Vec<_>>(), 1e-4);

    // The sinc has no exact reference for noise, but every back end must do as the scalar one does.
    let gliding = cursor.gliding_to(f64::from(input.arbitrary::<u8>()?) / 16.0, output.len() + 1);
    let mut scalar = output.clone();
    Resampler::new("scalar".parse().unwrap(), Interpolation::Sinc).process(
        signal,
        gliding,
        &mut scalar,
    );
    Resampler::new(simd, Interpolation::Sinc).process(signal, gliding, &mut output);
    assert_close(&output, &scalar.into_iter().map(f64::from).collect::<Vec<_>>(), 1e-3);
    Ok(())
}

fn mix(simd: Simd, signal: &[f32], input: &mut Unstructured) -> Result<()> {
    let [from, to] = input.arbitrary::<[i8; 2]>()?.map(|gain| f32::from(gain) / 64.0);
    let mut bus = noise(999, signal.len());
    let expected = reference::mix(signal, Ramp::linear(from, to), &bus);
    simd.mix(signal, Ramp::linear(from, to), &mut bus);
    assert_close(&bus, &expected, 1e-4);
    assert_eq!(f64::from(simd.meter(signal).peak), reference::meter(signal).0);
    Ok(())
}

fn interleave(simd: Simd, signal: &[f32], input: &mut Unstructured) -> Result<()> {
    let count = input.int_in_range(1..=32)?;
    let frames = &signal[signal.len() % count..];
    let mut channels = vec![vec![f32::NAN; frames.len() / count]; count];
    simd.deinterleave(frames, &mut channels);
    assert!(frames.iter().enumerate().all(|(at, &it)| channels[at % count][at / count] == it));
    let mut again = vec![f32::NAN; frames.len()];
    simd.interleave(&channels, &mut again);
    assert_eq!(again, frames);
    Ok(())
}

fn limit(simd: Simd, signal: &[f32], input: &mut Unstructured) -> Result<()> {
    let mut limiter = Limiter::new(simd, 1, input.int_in_range(8_000..=192_000)?).unwrap();
    for call in calls(signal.len(), &call_sizes(input)?) {
        let gain = f32::from(input.arbitrary::<u8>()? / 8).exp2() / 4.0;
        let mut block = [signal[call].iter().map(|sample| sample * gain).collect::<Vec<_>>()];
        limiter.process(&mut block);
        assert!(block[0].iter().all(|sample| sample.abs() <= 1.0));
    }
    Ok(())
}
