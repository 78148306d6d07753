//! Makes copies of a reverb unlike each other.

use super::delay_line::DelayLines;
use crate::simd::{MAX_LANES, Vector};
use crate::{Error, FlushDenormals, Simd};

const STAGE_SECONDS: [f32; 3] = [0.0013, 0.0029, 0.0047];
const FEEDBACK: f32 = 0.5;
/// Trips round the longest stage that take an echo below -120 dB.
const TAIL_TRIPS: usize = 24;

/// Three all-pass filters that scramble phase and leave every frequency's level alone. One
/// response, followed by different variants, sounds like several measured in the same room.
///
/// ```
/// use roomtone_kernels::{Decorrelator, Simd};
///
/// let mut impulse = vec![0.0; 9_600];
/// impulse[0] = 1.0;
/// Decorrelator::new(Simd::default(), 48_000, 1)?.process(&mut impulse);
/// assert!((impulse.iter().map(|x| x * x).sum::<f32>() - 1.0).abs() < 1e-4);
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Decorrelator {
    simd: Simd,
    lines: DelayLines,
    delays: [usize; 3],
    silent_frames: usize,
}

impl Decorrelator {
    /// Variants 0 to 15 all differ.
    ///
    /// # Errors
    /// If the rate is out of range.
    pub fn new(simd: Simd, rate: u32, variant: usize) -> Result<Self, Error> {
        Error::check_rate(rate)?;
        let delays: [usize; 3] = std::array::from_fn(|stage| {
            let stretch = 1.0 + ((variant % 16 * (stage + 1)) as f32 * 0.618_034).fract();
            ((STAGE_SECONDS[stage] * stretch * rate as f32) as usize).max(MAX_LANES + variant % 16)
        });
        let lines = DelayLines::new(delays.len(), delays.into_iter().fold(0, usize::max));
        Ok(Self { simd, lines, delays, silent_frames: usize::MAX })
    }

    /// Filters `samples` in place. Samples that are not finite count as silence.
    pub fn process(&mut self, samples: &mut [f32]) {
        let _mode = FlushDenormals::enable();
        let was_ringing = self.remaining_tail() > 0;
        self.silent_frames = match samples.iter().rposition(|&sample| sample != 0.0) {
            Some(last) => samples.len() - 1 - last,
            None if was_ringing => self.silent_frames.saturating_add(samples.len()),
            None => return,
        };
        dispatch!(self.simd, V => {
            let mut lines = self.lines.turn();
            for samples in samples.chunks_mut(V::LANES) {
                let mut signal = V::load_some(samples).sanitized();
                for (line, &delay) in self.delays.iter().enumerate() {
                    let delayed = lines.read::<V>(line, delay);
                    let fed = delayed.mul_add(V::splat(FEEDBACK), signal);
                    lines.write(line, fed);
                    signal = fed.neg_mul_add(V::splat(FEEDBACK), delayed);
                }
                lines.advance(samples.len());
                signal.store_some(samples);
            }
        });
        if self.remaining_tail() == 0 {
            self.reset();
        }
    }

    /// Frames of output still to come if the input stays silent.
    pub fn remaining_tail(&self) -> usize {
        self.tail_frames().saturating_sub(self.silent_frames)
    }

    /// Frames from an impulse until it sleeps.
    pub(super) fn tail_frames(&self) -> usize {
        TAIL_TRIPS * self.delays[1].max(self.delays[2])
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        self.lines.clear();
        self.silent_frames = usize::MAX;
    }
}
