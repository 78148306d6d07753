//! Proof that a contestant did the work. A row is not timed unless its outputs pass.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use realfft::RealFftPlanner;
use roomtone_kernels::testkit::{measure, reference};
use roomtone_workloads::{Convolution, Setup, Style, Voices, Workload};

pub const EXACT_DB: f64 = -120.0;
/// Peers are not held to Roomtone's own standard, only to having done the same sum.
pub const PEER_DB: f64 = -100.0;

/// What each instance should give, from its start until its whole response is at work.
pub struct Reference(Vec<Vec<f64>>);

impl Reference {
    pub fn new(work: &Convolution) -> Self {
        let (mut inputs, mut dry) = (work.inputs(), vec![Vec::new(); work.responses.len()]);
        for _ in 0..work.blocks_to_fill() + 16 {
            deal(inputs.advance(), &mut dry);
        }
        Self(
            dry.iter()
                .zip(&work.responses)
                .map(|(dry, taps)| reference::convolve(dry, taps))
                .collect(),
        )
    }

    /// Runs a workload that has had no input yet, which also warms it up.
    pub fn check(&self, workload: &mut dyn Workload, most_db: f64) -> Result<()> {
        let mut wet = vec![Vec::new(); self.0.len()];
        while wet[0].len() < self.0[0].len() {
            deal(workload.render(), &mut wet);
        }
        wet.iter().zip(&self.0).try_for_each(|(wet, reference)| close(wet, reference, most_db))
    }
}

fn deal(blocks: &[f32], instances: &mut [Vec<f32>]) {
    let blocks = blocks.chunks(blocks.len() / instances.len());
    instances.iter_mut().zip(blocks).for_each(|(samples, block)| samples.extend(block));
}

pub fn close(actual: &[f32], reference: &[f64], most_db: f64) -> Result<()> {
    let error = measure::error_db(actual, reference);
    ensure!(error <= most_db, "its error is {error:.0} dB, and {most_db} is allowed");
    Ok(())
}

/// A second of interleaved output, after a tenth to settle.
pub fn record(workload: &mut dyn Workload, setup: Setup) -> Vec<f32> {
    let rate = setup.rate as usize;
    let channels =
        (0..rate / 10 / setup.block + 1).fold(0, |_, _| workload.step().len() / setup.block);
    let mut samples = Vec::new();
    while samples.len() < rate * channels {
        samples.extend(workload.step());
    }
    samples.truncate(rate * channels);
    samples
}

/// The power at each whole frequency, summed over the channels.
struct Spectrum(Vec<f64>);

impl Spectrum {
    fn new(second: &[f32], rate: usize) -> Result<Self> {
        let (fft, channels) = (RealFftPlanner::new().plan_fft_forward(rate), second.len() / rate);
        let (mut bins, mut power) = (fft.make_output_vec(), vec![0.0; rate / 2 + 1]);
        // The mean square of a Hann window is 3/8, and half the power is at negative frequencies.
        let scale = 2.0 / (0.375 * (rate as f64).powi(2));
        for channel in 0..channels {
            let hann = |frame: usize| 0.5 - 0.5 * (TAU * frame as f64 / rate as f64).cos();
            let sample = |frame: usize| f64::from(second[frame * channels + channel]) * hann(frame);
            fft.process(&mut (0..rate).map(sample).collect::<Vec<_>>(), &mut bins)?;
            power.iter_mut().zip(&bins).for_each(|(power, bin)| *power += scale * bin.norm_sqr());
        }
        Ok(Self(power))
    }

    /// The power outside `hz`, relative to that inside.
    fn stray_db(&self, hz: RangeInclusive<usize>) -> f64 {
        let outside = self.0[..*hz.start()].iter().chain(&self.0[hz.end() + 1..]).sum::<f64>();
        10.0 * (outside / self.0[hz].iter().sum::<f64>()).log10()
    }
}

/// Engines differ in their pan laws and filters, so their samples cannot be compared. Instead each
/// voice must be there, at its own pitch and near its level, with little else.
pub fn voices(work: &Voices, setup: Setup, second: &[f32]) -> Result<()> {
    let spectrum = Spectrum::new(second, setup.rate as usize)?;
    let due = f64::from(work.volume() * Voices::MIN_DISTANCE / Voices::DISTANCE).powi(2) / 2.0;
    let leeway = if setup.headphones { 15.0 } else { 6.0 };
    let mut levels = Vec::new();
    for hz in work.all.iter().map(|voice| voice.heard_hz) {
        let level = 10.0 * (spectrum.0[hz - 1..=hz + 1].iter().sum::<f64>() / due).log10();
        let filter = if work.style == Style::Filtered {
            (hz as f64 / f64::from(Voices::CUTOFF)).powi(4)
        } else {
            0.0
        };
        let off = level + 10.0 * (1.0 + filter).log10();
        ensure!(off.abs() < leeway, "the voice at {hz} Hz is {off:.1} dB from its level");
        levels.push(level);
    }
    let stray = spectrum.stray_db(250..=4_450);
    ensure!(stray < -30.0, "what lies outside the voices' band is at {stray:.0} dB");
    if work.style == Style::Filtered {
        let mean = |levels: &[f64]| levels.iter().sum::<f64>() / levels.len() as f64;
        let slope = mean(&levels[levels.len() * 7 / 8..]) - mean(&levels[..levels.len() / 8]);
        ensure!(slope < -3.0, "the highest voices are {slope:.1} dB from the lowest: no low-pass");
    }
    Ok(())
}

/// A recording of [`Voices::test_tone`] must be 80 dB clean.
pub fn clean(tone: &Voices, setup: Setup, second: &[f32]) -> Result<()> {
    let hz = tone.all[0].heard_hz;
    let stray = Spectrum::new(second, setup.rate as usize)?.stray_db(hz - 50..=hz + 50);
    ensure!(stray <= -80.0, "a resampled tone is only {:.1} dB clean", -stray);
    Ok(())
}

/// Each engine has its own reverb, so all that can be asked is that it is heard.
pub fn reverberant(wet: &[f32], dry: &[f32]) -> Result<()> {
    let dry: Vec<_> = dry.iter().map(|&sample| f64::from(sample)).collect();
    let difference = measure::error_db(wet, &dry);
    ensure!((-30.0..20.0).contains(&difference), "its reverb is at {difference:.0} dB");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_convolver_that_skips_work_fails() {
        let work = Convolution::new(2, 0.1, 128);
        let check = |threshold| {
            Reference::new(&work)
                .check(&mut *work.roomtone(Default::default(), threshold)?, PEER_DB)
        };
        assert!(check(None).is_ok() && check(Some(-50.0)).is_err());
    }

    #[test]
    fn an_engine_that_skips_work_fails() {
        let (work, setup) = (Voices::new(64, Style::Filtered), Setup::default());
        let play = |played: &Voices| record(&mut played.scene(setup).unwrap(), setup);
        voices(&work, setup, &play(&work)).unwrap();
        assert!(voices(&work, setup, &play(&Voices::new(64, Style::Cubic))).is_err());
        let mut fewer = work.clone();
        fewer.all.remove(20);
        assert!(voices(&work, setup, &play(&fewer)).is_err());
        let cubic = Voices::test_tone(Style::Cubic);
        assert!(clean(&cubic, setup, &play(&cubic)).is_err());
    }
}
