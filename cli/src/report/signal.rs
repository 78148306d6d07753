//! Levels and a spectrogram of the output.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use realfft::{RealFftPlanner, RealToComplex};
use serde::Serialize;

use super::{Columns, MOST_COLUMNS, rounded};

const BANDS: usize = 128;
const LOWEST_HZ: f32 = 40.0;
const HIGHEST_HZ: f32 = 20_000.0;
const WINDOW_SECONDS: f32 = 0.04;
/// Silence reads as this.
const FLOOR_DB: f64 = -120.0;

pub struct Signal {
    columns: Columns,
    sums: Vec<Sums>,
    frame: u64,
    /// The latest window of each channel, as a ring.
    recent: Vec<Vec<f32>>,
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    /// The bins of each band.
    bands: Vec<Range<usize>>,
    highest_hz: f32,
}

#[derive(Clone)]
struct Sums {
    peak: f32,
    energy: f64,
    samples: u64,
    powers: [f64; BANDS],
    spectra: u64,
}

/// Levels are in dB of full scale, over all channels.
#[derive(Serialize)]
pub struct Summary {
    peak: f64,
    rms: f64,
    peaks: Vec<f64>,
    levels: Vec<f64>,
    hz: [f32; 2],
    bands: usize,
    /// Base64 of a byte for each band of each column: its decibels below a full-scale sine.
    spectrogram: String,
}

impl Signal {
    pub fn new(frames: u64, rate: u32, channels: usize) -> Self {
        let (columns, rate) = (Columns::new(frames, 64, MOST_COLUMNS), rate as f32);
        let len = ((WINDOW_SECONDS * rate) as usize).next_power_of_two();
        let highest_hz = HIGHEST_HZ.min(0.5 * rate);
        let edge = |band: usize| {
            let hz = LOWEST_HZ * (highest_hz / LOWEST_HZ).powf(band as f32 / BANDS as f32);
            (hz / rate * len as f32).round() as usize
        };
        let nothing = Sums { peak: 0.0, energy: 0.0, samples: 0, powers: [0.0; BANDS], spectra: 0 };
        Self {
            columns,
            sums: vec![nothing; columns.count],
            frame: 0,
            recent: vec![vec![0.0; len]; channels],
            // Hann, scaled so that a full-scale sine gives 1 in its bin.
            window: (0..len)
                .map(|n| (PI * n as f32 / len as f32).sin().powi(2) * 4.0 / len as f32)
                .collect(),
            fft: RealFftPlanner::new().plan_fft_forward(len),
            bands: (0..BANDS).map(|band| edge(band)..edge(band + 1).max(edge(band) + 1)).collect(),
            highest_hz,
        }
    }

    pub fn add(&mut self, interleaved: &[f32]) -> Result<()> {
        let len = self.window.len() as u64;
        for samples in interleaved.chunks_exact(self.recent.len()) {
            let column = self.columns.at(self.frame);
            let sums = &mut self.sums[column];
            for (recent, &sample) in self.recent.iter_mut().zip(samples) {
                recent[(self.frame % len) as usize] = sample;
                sums.peak = sums.peak.max(sample.abs());
                sums.energy += f64::from(sample).powi(2);
                sums.samples += 1;
            }
            self.frame += 1;
            // Windows overlap by half, and a column narrower than that still gets one.
            let ends_column =
                self.frame == self.columns.frames || self.columns.at(self.frame) != column;
            if self.frame.is_multiple_of(len / 2) || (ends_column && sums.spectra == 0) {
                self.analyse(column)?;
            }
        }
        Ok(())
    }

    /// Channels are analysed apart, since in a downmix they could cancel.
    fn analyse(&mut self, column: usize) -> Result<()> {
        let (sums, mut spectrum) = (&mut self.sums[column], self.fft.make_output_vec());
        for recent in &self.recent {
            let (newer, older) = recent.split_at((self.frame % recent.len() as u64) as usize);
            let mut samples: Vec<_> = older
                .iter()
                .chain(newer)
                .zip(&self.window)
                .map(|(sample, gain)| sample * gain)
                .collect();
            self.fft.process(&mut samples, &mut spectrum)?;
            for (power, bins) in sums.powers.iter_mut().zip(&self.bands) {
                *power +=
                    f64::from(spectrum[bins.clone()].iter().map(|bin| bin.norm_sqr()).sum::<f32>());
            }
            sums.spectra += 1;
        }
        Ok(())
    }

    pub fn finish(self) -> Summary {
        let all = || self.sums.iter();
        let peaks: Vec<_> = all().map(|sums| decibels(f64::from(sums.peak).powi(2), 1)).collect();
        let shades: Vec<_> = all()
            .flat_map(|sums| sums.powers.map(|power| -decibels(power, sums.spectra).round() as u8))
            .collect();
        Summary {
            peak: peaks.iter().copied().fold(FLOOR_DB, f64::max),
            rms: decibels(
                all().map(|sums| sums.energy).sum(),
                all().map(|sums| sums.samples).sum(),
            ),
            peaks,
            levels: all().map(|sums| decibels(sums.energy, sums.samples)).collect(),
            hz: [LOWEST_HZ, self.highest_hz],
            bands: BANDS,
            spectrogram: BASE64_STANDARD.encode(shades),
        }
    }
}

/// The mean of `count` powers that add up to `sum`.
fn decibels(sum: f64, count: u64) -> f64 {
    rounded((10.0 * (sum / count.max(1) as f64).log10()).max(FLOOR_DB) as f32)
}
