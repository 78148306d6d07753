//! A low-pass filter that runs one voice per lane.

use std::f32::consts::{PI, SQRT_2};

use crate::simd::{MAX_LANES, Vector};
use crate::{FlushDenormals, Planar, Simd};

/// One voice's two-pole Butterworth low-pass (a trapezoidal state-variable filter).
///
/// A new cutoff is reached gradually over the next call. From 0.45 of the sample rate up the
/// filter is open and passes its input exactly; it engages and opens with no step.
///
/// ```
/// use roomtone_kernels::{LowPass, Planar, Simd};
///
/// let mut voices = Planar::new(2, 512);
/// for voice in voices.iter_mut() {
///     voice.iter_mut().enumerate().for_each(|(n, sample)| *sample = (n as f32).sin());
/// }
/// let mut filters = [LowPass::new(200.0 / 48_000.0), LowPass::default()];
/// Simd::default().low_pass(&mut filters, &mut voices);
/// assert!(voices[0][500].abs() < 0.001 && voices[1][500] == 500f32.sin());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LowPass {
    state: [f32; 2],
    now: Coefficients,
    target: Coefficients,
    cutoff: f32,
}

/// Three feedback terms, then the share of the output that is filtered. The update that they
/// describe never grows the state, and so neither does a blend of two sets.
type Coefficients = [f32; 4];

impl LowPass {
    /// The cutoff, as a share of the sample rate, from which the filter is open.
    pub const OPEN: f32 = 0.45;

    /// A filter at rest. `cutoff` is a share of the sample rate; NaN is open.
    pub fn new(cutoff: f32) -> Self {
        let now = coefficients(cutoff);
        Self { state: [0.0; 2], now, target: now, cutoff }
    }

    /// Heads for a new cutoff.
    #[inline]
    pub fn set_cutoff(&mut self, cutoff: f32) {
        if cutoff != self.cutoff {
            (self.cutoff, self.target) = (cutoff, coefficients(cutoff));
        }
    }

    /// Whether the next call would leave the voice unchanged, and so can be skipped.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.now[3] == 0.0 && self.target[3] == 0.0
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        self.state = [0.0; 2];
    }

    /// Whether the cutoff is about to move by over an octave. The third term goes as its square.
    #[inline]
    fn leaps(&self) -> bool {
        self.target[2] > 4.0 * self.now[2] || self.now[2] > 4.0 * self.target[2]
    }
}

impl Default for LowPass {
    /// An open filter.
    fn default() -> Self {
        Self::new(Self::OPEN)
    }
}

fn coefficients(cutoff: f32) -> Coefficients {
    let engaged = cutoff < LowPass::OPEN;
    let g = (PI * if engaged { cutoff.max(1e-5) } else { LowPass::OPEN }).tan();
    let scale = 2.0 / (1.0 + g * (g + SQRT_2));
    [scale - 1.0, scale * g, scale * g * g, f32::from(engaged)]
}

impl Simd {
    /// Runs each of `filters` over the channel of `voices` with the same index, in place.
    /// Samples that are not finite count as silence.
    ///
    /// # Panics
    /// If there are more filters than channels.
    pub fn low_pass(self, filters: &mut [LowPass], voices: &mut Planar) {
        assert!(filters.len() <= voices.channels(), "more filters than channels");
        let _mode = FlushDenormals::enable();
        let simd = self.at_most(filters.len().next_power_of_two().max(8));
        dispatch!(simd, V => {
            for (group, filters) in filters.chunks_mut(V::LANES).enumerate() {
                filter_group::<V>(filters, voices, group * V::LANES);
            }
        });
    }
}

/// Frames that are filtered before any is turned back into rows, so that those reads never wait.
const RUN: usize = 64;

#[inline(always)]
fn filter_group<V: Vector>(filters: &mut [LowPass], voices: &mut Planar, first: usize) {
    let frames = voices.frames();
    if frames == 0 {
        return;
    }
    let (mut now, mut change, mut state) = ([V::zero(); 4], [V::zero(); 4], [V::zero(); 2]);
    for (lane, filter) in filters.iter_mut().enumerate() {
        if filter.now[3] == 0.0 {
            // Engage as if the first sample had always been there.
            let sample = voices[first + lane][0];
            filter.state = [0.0, if sample.abs() < 1e15 { sample } else { 0.0 }];
        }
        for k in 0..4 {
            now[k].lanes_mut()[lane] = filter.now[k];
            change[k].lanes_mut()[lane] = filter.target[k] - filter.now[k];
        }
        for k in 0..2 {
            state[k].lanes_mut()[lane] = filter.state[k];
        }
    }

    let (samples, stride) = voices.padded_mut();
    let samples = &mut samples[first * stride..][..filters.len() * stride];
    let (mut terms, mut step, mut progress) = (now, [V::zero(); 4], V::zero());
    let moving = filters.iter().any(|filter| filter.now != filter.target);
    let leaps = filters.iter().any(LowPass::leaps).then_some(&*filters);
    let mut by_frame = [V::zero(); RUN];
    for run_start in (0..frames).step_by(RUN) {
        let by_frame = &mut by_frame[..RUN.min(frames - run_start).next_multiple_of(V::LANES)];
        for (index, quad) in by_frame.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let start = run_start + 4 * index;
            // Straight stretches follow the curve, of one length so that the back ends agree.
            if moving && start % MAX_LANES == 0 {
                let end = frames.min(start + MAX_LANES);
                let next = progress_at::<V>(end as f32 / frames as f32, leaps);
                let pace = (next - progress) * V::splat(1.0 / (end - start) as f32);
                for k in 0..4 {
                    terms[k] = change[k].mul_add(progress, now[k]);
                    step[k] = change[k] * pace;
                }
                progress = next;
            }
            // Spare lanes repeat the last voice, and are thrown away.
            let mut input = V::columns_of_few(&samples[start..], stride, filters.len());
            for k in 0..4 {
                input[k] = input[k].sanitized();
            }
            match frames.saturating_sub(start) {
                left @ ..4 => {
                    *quad = input;
                    run::<V, true>(&mut quad[..left], &mut state, &mut terms, &step);
                    continue;
                }
                _ if moving => run::<V, true>(&mut input, &mut state, &mut terms, &step),
                _ => run::<V, false>(&mut input, &mut state, &mut terms, &step),
            }
            *quad = input;
        }
        write_rows(by_frame, &mut samples[run_start..], stride, filters.len());
    }

    let [band, low] = state;
    for (lane, filter) in filters.iter_mut().enumerate() {
        // Targets with no flush-to-zero mode would otherwise linger in denormals.
        let flushed = |value: f32| if value.abs() < 1e-20 { 0.0 } else { value };
        filter.state = [flushed(band.lanes()[lane]), flushed(low.lanes()[lane])];
        filter.now = filter.target;
    }
}

/// Writes each of the first `count` lanes of `frames` to a row. The rows lie `stride` apart.
#[inline(always)]
fn write_rows<V: Vector>(frames: &[V], rows: &mut [f32], stride: usize, count: usize) {
    for first in (0..count).step_by(4) {
        for (index, square) in frames.chunks_exact(V::LANES).enumerate() {
            let columns = V::columns(&bytemuck::cast_slice(square)[first..], V::LANES);
            for k in 0..4 {
                if first + k < count {
                    columns[k].store(&mut rows[(first + k) * stride + index * V::LANES..]);
                }
            }
        }
    }
}

/// The recursion itself, with a voice in each lane.
#[inline(always)]
fn run<V: Vector, const MOVING: bool>(
    frames: &mut [V],
    state: &mut [V; 2],
    terms: &mut [V; 4],
    step: &[V; 4],
) {
    for sample in frames {
        let ([band, low], [keep, cross, pull, wet]) = (*state, *terms);
        let error = *sample - low;
        let next_low = pull.mul_add(error, cross.mul_add(band, low));
        *state = [cross.mul_add(error, keep * band), next_low];
        let filtered_less_input = (low + next_low).mul_add(V::splat(0.5), V::zero() - *sample);
        *sample = wet.mul_add(filtered_less_input, *sample);
        for k in 0..if MOVING { 4 } else { 0 } {
            terms[k] = terms[k] + step[k];
        }
    }
}

/// How far each lane's terms have gone at `t`: along an S-curve, unless it leaps.
#[inline(always)]
fn progress_at<V: Vector>(t: f32, leaps: Option<&[LowPass]>) -> V {
    let mut progress = V::splat(t * t * (3.0 - 2.0 * t));
    if let Some(filters) = leaps {
        pace_leaps(filters, t, progress.lanes_mut());
    }
    progress
}

/// Blending terms moves the cutoff evenly in hertz, so a leap would cross the low octaves in a few
/// frames, and click. This moves it evenly in octaves.
#[cold]
fn pace_leaps(filters: &[LowPass], t: f32, progress: &mut [f32]) {
    // An even pace, which it takes this share of the call to reach and to leave.
    const EASE: f32 = 0.2;
    let shortfall = |from_end: f32| (EASE - from_end).max(0.0).powi(2) / (2.0 * EASE);
    let eased = (t - EASE / 2.0 + shortfall(t) - shortfall(1.0 - t)) / (1.0 - EASE);
    for (filter, progress) in filters.iter().zip(progress).filter(|(filter, _)| filter.leaps()) {
        let ratio = (filter.target[2] / filter.now[2]).sqrt();
        *progress = (ratio.powf(eased) - 1.0) / (ratio - 1.0);
    }
}
