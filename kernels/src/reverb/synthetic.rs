//! A feedback delay network.

use super::delay_line::{DelayLines, Turning};
use super::tuning::{LINES, SyntheticSettings, Tuning};
use crate::buffer::common_len;
use crate::simd::{MAX_LANES, Vector};
use crate::{Error, FlushDenormals, Planar, Simd};

const MAX_OUTPUTS: usize = 4;
const CHUNK: usize = 512;

/// A reverb of 16 delay lines, with one input and up to four uncorrelated outputs.
///
/// Each output has unit energy at 48 kHz, and the same gain at other rates. It sleeps once it has
/// fallen by 100 dB. Input that is not finite counts as silence.
///
/// ```
/// use roomtone_kernels::{Simd, SyntheticReverb, SyntheticSettings};
///
/// let settings = SyntheticSettings { decay: 0.5, ..Default::default() };
/// let mut reverb = SyntheticReverb::new(Simd::default(), 48_000, settings)?;
/// let mut impulse = vec![0.0; 48_000];
/// impulse[0] = 1.0;
/// let mut stereo = [impulse.clone(), impulse.clone()];
/// reverb.process(&impulse, &mut stereo);
/// assert!((stereo[1].iter().map(|x| x * x).sum::<f32>() - 1.0).abs() < 0.2);
/// assert_eq!(reverb.remaining_tail(), 0);
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SyntheticReverb {
    simd: Simd,
    tuning: Tuning,
    input: DelayLines,
    lines: DelayLines,
    /// The state of each line's loss filter.
    filtered: [f32; LINES],
    wet: Planar,
    tail_frames: usize,
    silent_frames: usize,
}

impl SyntheticReverb {
    /// A reverb at rest.
    ///
    /// # Errors
    /// If the rate or a setting is out of range.
    pub fn new(simd: Simd, rate: u32, settings: SyntheticSettings) -> Result<Self, Error> {
        Error::check_rate(rate)?;
        settings.validate()?;
        let tuning = Tuning::new(settings, rate);
        let (last_tap, longest) = (tuning.taps[LINES - 1], tuning.delays[LINES - 1]);
        Ok(Self {
            simd,
            input: DelayLines::new(1, last_tap + MAX_LANES),
            lines: DelayLines::new(LINES, longest),
            tuning,
            filtered: [0.0; LINES],
            wet: Planar::new(MAX_OUTPUTS, CHUNK),
            tail_frames: last_tap
                + longest
                + (settings.decay * rate as f32 * 100.0 / 60.0) as usize,
            silent_frames: usize::MAX,
        })
    }

    /// Reverberates `input`, overwriting `outputs`.
    ///
    /// # Panics
    /// If the lengths differ, or there are more than four outputs.
    pub fn process(&mut self, input: &[f32], outputs: &mut [impl AsMut<[f32]>]) {
        assert!(outputs.len() <= MAX_OUTPUTS, "more than four outputs");
        let frames = common_len(&[input], outputs);
        let _mode = FlushDenormals::enable();
        for start in (0..frames).step_by(CHUNK) {
            let range = start..frames.min(start + CHUNK);
            let sounded = self.process_chunk(&input[range.clone()], outputs.len());
            for (output, wet) in outputs.iter_mut().zip(self.wet.iter()) {
                let output = &mut output.as_mut()[range.clone()];
                if sounded { output.copy_from_slice(&wet[..range.len()]) } else { output.fill(0.0) }
            }
        }
    }

    /// Frames from an impulse until it sleeps.
    pub fn tail_frames(&self) -> usize {
        self.tail_frames
    }

    /// Frames of output still to come if the input stays silent.
    pub fn remaining_tail(&self) -> usize {
        self.tail_frames.saturating_sub(self.silent_frames)
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        self.input.clear();
        self.lines.clear();
        self.filtered = [0.0; LINES];
        self.silent_frames = usize::MAX;
    }

    /// Fills `wet` and returns true, unless asleep.
    fn process_chunk(&mut self, input: &[f32], outputs: usize) -> bool {
        self.silent_frames = match input.iter().rposition(|&sample| sample != 0.0) {
            Some(last) => input.len() - 1 - last,
            None if self.remaining_tail() > 0 => self.silent_frames + input.len(),
            None => return false,
        };
        dispatch!(self.simd, V => self.run::<V>(input, outputs));
        if self.remaining_tail() == 0 {
            self.reset();
        }
        true
    }

    #[inline(always)]
    fn run<V: Vector>(&mut self, input: &[f32], outputs: usize) {
        let Tuning { taps, tap_gains, .. } = &self.tuning;
        let (mut history, mut lines) = (self.input.turn(), self.lines.turn());
        for (step, samples) in input.chunks(V::LANES).enumerate() {
            let mut signals = damped::<V>(&lines, &self.tuning, &mut self.filtered, samples.len());
            hadamard(&mut signals);
            for output in 0..outputs {
                signals[1 + 3 * output].store(&mut self.wet[output][step * V::LANES..]);
            }

            history.write(0, V::load_some(samples).sanitized());
            history.advance(samples.len());
            let mut bursts = [V::zero(); LINES];
            for line in 0..LINES {
                bursts[line] =
                    history.read::<V>(0, taps[line] + samples.len()) * V::splat(tap_gains[line]);
            }
            hadamard(&mut bursts);
            for line in 0..LINES {
                lines.write(line, signals[line] + bursts[line]);
            }
            lines.advance(samples.len());
        }
    }
}

/// What comes out of the lines and through their loss filters. Those are recursive, so they have a
/// line in each lane; all else has a frame in each, which needs no shuffles.
#[inline(always)]
fn damped<V: Vector>(
    lines: &Turning,
    tuning: &Tuning,
    states: &mut [f32; LINES],
    frames: usize,
) -> [V; LINES] {
    let mut signals = [V::zero(); LINES];
    for first in (0..LINES).step_by(V::LANES) {
        let (mut by_line, mut by_frame) = ([V::zero(); MAX_LANES], [V::zero(); MAX_LANES]);
        for lane in 0..V::LANES {
            by_line[lane] = lines.read(first + lane, tuning.delays[first + lane]);
        }
        V::transpose(&by_line, &mut by_frame);
        let (feed, pole) = (V::load(&tuning.feeds[first..]), V::load(&tuning.poles[first..]));
        let mut state = V::load(&states[first..]);
        for sample in &mut by_frame[..V::LANES] {
            state = pole.mul_add(state, feed * *sample);
            *sample = state;
        }
        by_frame[frames - 1].store(&mut states[first..]);
        V::transpose(&by_frame, &mut by_line);
        signals[first..first + V::LANES].copy_from_slice(&by_line[..V::LANES]);
    }
    signals
}

/// Mixes every signal into every other, with a gain of 4.
#[inline(always)]
fn hadamard<V: Vector>(signals: &mut [V; LINES]) {
    hadamard_pass::<V, 1>(signals);
    hadamard_pass::<V, 2>(signals);
    hadamard_pass::<V, 4>(signals);
    hadamard_pass::<V, 8>(signals);
}

#[inline(always)]
fn hadamard_pass<V: Vector, const DISTANCE: usize>(signals: &mut [V; LINES]) {
    for pair in 0..LINES / 2 {
        let low = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
        let (a, b) = (signals[low], signals[low + DISTANCE]);
        (signals[low], signals[low + DISTANCE]) = (a + b, a - b);
    }
}
