//! A look-ahead peak limiter.

use crate::{Error, FlushDenormals, Planar, Simd};

const LOOK_AHEAD_SECONDS: f32 = 0.0015;
/// Longer than half a cycle of the lowest note, so that the gain does not follow the waveform.
const HOLD_SECONDS: f32 = 0.03;
const RELEASE_SECONDS: f32 = 0.1;
const CHUNK: usize = 512;

/// Holds peaks to [`CEILING`](Self::CEILING) with one gain for all channels. A signal that stays
/// under the ceiling comes out bit for bit, [`latency`](Self::latency) frames later. Samples that
/// are not finite count as silence.
///
/// ```
/// use roomtone_kernels::{Limiter, Simd};
///
/// let mut limiter = Limiter::new(Simd::default(), 1, 48_000)?;
/// let mut loud = [[8.0; 256]];
/// limiter.process(&mut loud);
/// assert!(loud[0][255] > 0.9 && loud[0].iter().all(|&sample| sample <= 1.0));
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Limiter {
    simd: Simd,
    /// The delayed frames of each channel, then the chunk in hand.
    lines: Planar,
    latency: usize,
    /// A chunk's peaks, then its gains.
    gains: Vec<f32>,
    envelope: Envelope,
}

#[derive(Clone, Debug)]
struct Envelope {
    held: f64,
    hold_left: usize,
    hold_frames: usize,
    release: f64,
    /// Two moving averages make the attack an S-curve that ends as the peak leaves the delay.
    averages: [MovingAverage; 2],
    /// Frames for which `held` has been 1.
    idle_frames: usize,
}

#[derive(Clone, Debug)]
struct MovingAverage {
    values: Vec<f64>,
    next: usize,
    sum: f64,
}

impl Limiter {
    /// The largest magnitude that comes out.
    pub const CEILING: f32 = 0.99;

    /// A limiter at rest.
    ///
    /// # Errors
    /// If the rate or the number of channels is out of range.
    pub fn new(simd: Simd, channels: usize, rate: u32) -> Result<Self, Error> {
        Error::check_rate(rate)?;
        Error::check_range("channel count", channels as f64, 1.0..=256.0)?;
        let frames = |seconds: f32| (seconds * rate as f32).round() as usize;
        let half = frames(LOOK_AHEAD_SECONDS / 2.0);
        let average =
            MovingAverage { values: vec![1.0; half + 1], next: 0, sum: (half + 1) as f64 };
        Ok(Self {
            simd,
            lines: Planar::new(channels, 2 * half + CHUNK),
            latency: 2 * half,
            gains: vec![0.0; CHUNK],
            envelope: Envelope {
                held: 1.0,
                hold_left: 0,
                hold_frames: frames(HOLD_SECONDS),
                release: 1.0 / frames(RELEASE_SECONDS) as f64,
                averages: [average.clone(), average],
                idle_frames: usize::MAX,
            },
        })
    }

    /// How many frames late the output is: about 1.5 ms.
    pub fn latency(&self) -> usize {
        self.latency
    }

    /// The gain that it is holding, 1 when idle.
    pub fn gain(&self) -> f32 {
        self.envelope.held as f32
    }

    /// Limits `channels` in place.
    ///
    /// # Panics
    /// If their number is not the limiter's, or their lengths differ.
    pub fn process(&mut self, channels: &mut [impl AsMut<[f32]>]) {
        assert_eq!(channels.len(), self.lines.channels(), "wrong number of channels");
        let frames = crate::buffer::common_len(&[] as &[&[f32]], channels);
        let _mode = FlushDenormals::enable();
        for start in (0..frames).step_by(CHUNK) {
            let len = CHUNK.min(frames - start);
            for (line, channel) in self.lines.iter_mut().zip(channels.iter_mut()) {
                let fresh = &mut line[self.latency..][..len];
                self.simd.copy_sanitized(&channel.as_mut()[start..][..len], fresh);
            }
            self.limit_chunk(len);
            for (line, channel) in self.lines.iter_mut().zip(channels.iter_mut()) {
                channel.as_mut()[start..][..len].copy_from_slice(&line[..len]);
                line.copy_within(len..len + self.latency, 0);
            }
        }
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        self.lines.clear();
        self.envelope.rest();
    }

    fn limit_chunk(&mut self, len: usize) {
        let fresh = self.latency..self.latency + len;
        let is_quiet = |line: &[f32]| self.simd.meter(&line[fresh.clone()]).peak <= Self::CEILING;
        if self.envelope.idle_frames > self.latency && self.lines.iter().all(is_quiet) {
            return;
        }
        let gains = &mut self.gains[..len];
        dispatch!(self.simd, _V => {
            gains.fill(Self::CEILING);
            for line in self.lines.iter() {
                for (peak, sample) in gains.iter_mut().zip(&line[fresh.clone()]) {
                    *peak = if sample.abs() > *peak { sample.abs() } else { *peak };
                }
            }
            gains.iter_mut().for_each(|peak| *peak = Self::CEILING / *peak);
            gains.iter_mut().for_each(|gain| *gain = self.envelope.next(*gain, self.latency));
            for line in self.lines.iter_mut() {
                for (sample, gain) in line.iter_mut().zip(&*gains) {
                    // The clamp only catches rounding.
                    *sample = (*sample * gain).clamp(-Self::CEILING, Self::CEILING);
                }
            }
        });
    }
}

impl Envelope {
    /// The gain for the frame that leaves the delay as one that allows `allowed` enters.
    #[inline(always)]
    fn next(&mut self, allowed: f32, latency: usize) -> f32 {
        let allowed = f64::from(allowed);
        // Hold for any peak that the release could overtake before it leaves the delay.
        let reachable = self.held * (1.0 + 1.1 * self.release * latency as f64);
        if allowed < 1.0 && allowed < reachable {
            (self.held, self.hold_left) = (self.held.min(allowed), self.hold_frames);
        } else if self.hold_left > 0 {
            self.hold_left -= 1;
        } else {
            self.held = (self.held * (1.0 + self.release)).min(1.0);
        }
        self.idle_frames = if self.held < 1.0 { 0 } else { self.idle_frames.saturating_add(1) };
        if self.idle_frames == latency + 1 {
            self.rest();
        }
        let once = self.averages[0].next(self.held);
        self.averages[1].next(once) as f32
    }

    /// Also clears the rounding that the running sums have gathered.
    fn rest(&mut self) {
        (self.held, self.hold_left, self.idle_frames) = (1.0, 0, usize::MAX);
        for average in &mut self.averages {
            average.values.fill(1.0);
            average.sum = average.values.len() as f64;
        }
    }
}

impl MovingAverage {
    #[inline(always)]
    fn next(&mut self, value: f64) -> f64 {
        self.sum += value - std::mem::replace(&mut self.values[self.next], value);
        self.next = if self.next + 1 == self.values.len() { 0 } else { self.next + 1 };
        self.sum * (1.0 / self.values.len() as f64)
    }
}
