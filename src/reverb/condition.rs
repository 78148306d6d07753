//! Makes a measured response fit for a send.

use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::fmt;

use super::{FourChannels, Reverb, ReverbSource};
use crate::error::check;
use crate::limits::MAX_RESPONSE_SECONDS;
use crate::{Clip, Error, Result, Simd};

/// The direct sound begins where the response first comes within 20 dB of its peak.
const ONSET: f32 = 0.1;
/// It peaks within this long, and is over this long after its peak.
const DIRECT_SECONDS: f32 = 0.0025;
const FADE_IN_SECONDS: f32 = 0.001;
/// Unit energy means unit energy at this rate, so that level does not depend on the real one.
const REFERENCE_RATE: f64 = 48_000.0;
/// Two channels more alike than this are one.
const SAME_CHANNEL: f32 = 0.95;

/// One or two channels, at the rate that they were measured at.
pub(crate) struct Response {
    pub channels: Vec<Vec<f32>>,
    pub rate: u32,
}

/// Reads and trims a measured reverb's response. All that can be wrong with one is found here.
pub(super) fn read(reverb: &Reverb) -> Result<Response> {
    match &reverb.source {
        ReverbSource::Clip(clip) => trimmed(clip.clone(), reverb),
        #[cfg(feature = "files")]
        ReverbSource::File(path) => {
            let decoder = crate::Decoder::open(path)?;
            let named = |cause| Error::file(path, cause);
            check_length(decoder.frames().unwrap_or(0) as f64 / f64::from(decoder.rate()))
                .map_err(named)?;
            trimmed(decoder.into_clip()?, reverb).map_err(named)
        }
        ReverbSource::Synthetic { .. } => Err(Error::invalid("a synthetic reverb has no response")),
    }
}

fn check_length(seconds: f64) -> Result<()> {
    check("the response's length in seconds", seconds, 0.0..=MAX_RESPONSE_SECONDS)
}

fn trimmed(clip: Clip, reverb: &Reverb) -> Result<Response> {
    check_length(clip.duration())?;
    let rate = clip.rate();
    let all =
        clip.into_channels().ok_or_else(|| Error::invalid("a response cannot be streamed"))?;
    let mut channels = sides(all, reverb.layout)?;
    let whole_energy = mean_energy(&channels);
    if whole_energy == 0.0 {
        return Err(Error::invalid("the response is silent"));
    }
    if reverb.trim {
        remove_direct_sound(&mut channels, rate as f32);
        if mean_energy(&channels) <= 1e-12 * whole_energy {
            return Err(Error::invalid(
                "the response has nothing after its direct sound; turn `trim` off to keep that",
            ));
        }
    }
    Ok(Response { channels, rate })
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").field("rate", &self.rate).finish_non_exhaustive()
    }
}

impl Response {
    /// Folds it to one channel unless it is to be `stereo`, and sets its level.
    pub(super) fn finished(mut self, reverb: &Reverb, stereo: bool) -> Self {
        if let [left, right] = &self.channels[..] {
            let correlation = correlations(&self.channels)([0, 1]);
            if !stereo || correlation > SAME_CHANNEL {
                // Sides in opposite phase would cancel.
                let right_gain = if correlation < -SAME_CHANNEL { -0.5 } else { 0.5 };
                self.channels = vec![blend(left, 0.5, right, right_gain)];
            }
        }
        if reverb.normalize {
            normalize(&mut self.channels, self.rate);
        }
        self
    }
}

/// Also evens out the sides, by up to 3 dB each: where the microphones stood should not make a
/// sound on the left ring louder than one on the right.
fn normalize(sides: &mut [Vec<f32>], rate: u32) {
    let energies: Vec<f64> = sides.iter().map(|taps| energy(taps)).collect();
    let mean = energies.iter().sum::<f64>() / sides.len() as f64;
    let balance = |energy: f64| (mean / energy).clamp(0.5, 2.0);
    let balanced = energies.iter().map(|&energy| energy * balance(energy)).sum::<f64>();
    let whole = balanced / sides.len() as f64 * f64::from(rate) / REFERENCE_RATE;
    for (taps, energy) in sides.iter_mut().zip(energies) {
        Simd::default().scale(taps, ((balance(energy) / whole).sqrt() as f32).into());
    }
}

/// What a source in the middle sounds like: one channel, or left and right.
fn sides(channels: Vec<Vec<f32>>, layout: Option<FourChannels>) -> Result<Vec<Vec<f32>>> {
    // Cardioids to the left and right, whose mean is the omnidirectional channel.
    let cardioids = |w, y, y_gain: f32| vec![blend(w, 1.0, y, y_gain), blend(w, 1.0, y, -y_gain)];
    match (&channels[..], layout) {
        ([_] | [_, _], None) => Ok(channels),
        ([w, _, y, _], Some(FourChannels::BFormat)) => Ok(cardioids(w, y, FRAC_1_SQRT_2)),
        ([w, y, _, _], Some(FourChannels::AmbiX)) => Ok(cardioids(w, y, 1.0)),
        ([a, b, c, d], Some(FourChannels::TrueStereo | FourChannels::Quad)) => {
            Ok(vec![blend(a, 0.5, c, 0.5), blend(b, 0.5, d, 0.5)])
        }
        ([_, _, _, _], None) => Err(Error::invalid(
            "four channels are ambiguous; set `layout` to bformat, ambix, true-stereo or quad",
        )),
        ([_] | [_, _], Some(_)) => Err(Error::invalid(format!(
            "`layout` is for four channels, and the response has {}",
            channels.len()
        ))),
        _ => Err(Error::invalid(format!(
            "a response has 1, 2 or 4 channels, not {}",
            channels.len()
        ))),
    }
}

fn remove_direct_sound(channels: &mut [Vec<f32>], rate: f32) {
    let frames = channels[0].len();
    let magnitude =
        |frame: usize| channels.iter().map(|taps| taps[frame].abs()).fold(0.0, f32::max);
    let loudest = |from: usize, to: usize| {
        (from..to).rev().max_by(|&a, &b| magnitude(a).total_cmp(&magnitude(b))).unwrap_or(from)
    };
    let peak = channels.iter().map(|taps| Simd::default().meter(taps).peak).fold(0.0, f32::max);
    let onset = (0..frames).position(|frame| magnitude(frame) >= ONSET * peak).unwrap_or(0);
    let direct = (DIRECT_SECONDS * rate) as usize;
    // A slow attack, such as a clap's, climbs for a while before it peaks.
    let mut crest = onset;
    let higher = |crest: usize| {
        Some(loudest(crest, frames.min(crest + direct + 1))).filter(|&next| next != crest)
    };
    while let Some(higher) = higher(crest)
        && crest < onset + 4 * direct
    {
        crest = higher;
    }
    let fade = (FADE_IN_SECONDS * rate) as usize;
    for taps in channels {
        taps.drain(..frames.min(crest + direct));
        for (frame, tap) in taps.iter_mut().take(fade).enumerate() {
            *tap *= 0.5 - 0.5 * (PI * frame as f32 / fade as f32).cos();
        }
    }
}

fn blend(a: &[f32], a_gain: f32, b: &[f32], b_gain: f32) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a * a_gain + b * b_gain).collect()
}

/// The correlation of any two of `channels`, by their indices.
pub(super) fn correlations(channels: &[Vec<f32>]) -> impl Fn([usize; 2]) -> f32 {
    let energies: Vec<f64> = channels.iter().map(|taps| energy(taps)).collect();
    move |[a, b]| {
        let (sum, mean) = (energies[a] + energies[b], (energies[a] * energies[b]).sqrt());
        (dot(&channels[a], &channels[b]) / mean.max(1e-3 * sum).max(1e-60)) as f32
    }
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    // Short runs keep the sums exact enough.
    let run = |(a, b): (&[f32], &[f32])| {
        f64::from(a.iter().zip(b).map(|(a, b)| a * b).fold(0.0, f32::algebraic_add))
    };
    a.chunks(4_096).zip(b.chunks(4_096)).map(run).sum()
}

fn energy(taps: &[f32]) -> f64 {
    f64::from(Simd::default().meter(taps).rms).powi(2) * taps.len() as f64
}

fn mean_energy(channels: &[Vec<f32>]) -> f64 {
    channels.iter().map(|taps| energy(taps)).sum::<f64>() / channels.len() as f64
}
