//! Reading samples at another speed.

mod cubic;
mod cursor;
mod sinc;

pub use cursor::Cursor;

use crate::Simd;
use crate::simd::{MAX_LANES, Vector};

/// How to find the signal between its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Four-point Lagrange. A 5 kHz tone at 48 kHz comes out 57 dB clean and 0.02 dB soft.
    /// Pitching up aliases.
    Cubic,
    /// A Kaiser-windowed sinc of 16 taps or more, over 80 dB clean up to 0.3 of the sample
    /// rate. When pitching up it narrows, so that what would alias below 0.36 of the output rate
    /// is 80 dB down.
    Sinc,
}

/// Reads a signal at any speed up to [`Cursor::MAX_STEP`], with no delay and no state.
///
/// ```
/// use roomtone_kernels::{Cursor, Interpolation, Resampler, Simd};
///
/// let resampler = Resampler::new(Simd::default(), Interpolation::Cubic);
/// let mut output = [0.0; 3];
/// let next = resampler.process(&[0.0, 1.0, 2.0, 3.0, 4.0], Cursor::new(1.0, 0.5), &mut output);
/// assert_eq!((output, next.position()), ([1.0, 1.5, 2.0], 2.5));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Resampler {
    simd: Simd,
    sinc: Option<&'static sinc::Bank>,
}

const MAX_RUN: usize = 8;

/// Where a vector of frames lies in a window of the input.
#[derive(Clone, Copy)]
struct Positions<V> {
    /// Each lane's taps start at `base + offset`.
    base: usize,
    offsets: V,
    /// How far each lane is past the first of its two middle taps.
    fractions: V,
}

trait Interpolator {
    /// Vectors of frames whose positions are all found before any is read, so that no read waits.
    const RUN: usize;

    /// How many samples make one frame.
    fn taps(&self) -> usize;
    /// Makes up to [`Self::RUN`] vectors of frames. None needs more than `span` samples from its base.
    fn interpolate<V: Vector>(
        &self,
        window: &[f32],
        span: usize,
        positions: &[Positions<V>],
        output: &mut [f32],
    );
}

impl Resampler {
    /// The most samples on either side of a position that affect the frame read there.
    pub const REACH: usize = sinc::MAX_TAPS / 2;

    /// The first sinc resampler in a process builds the tables that all share.
    pub fn new(simd: Simd, interpolation: Interpolation) -> Self {
        Self { simd, sinc: (interpolation == Interpolation::Sinc).then(sinc::Bank::shared) }
    }

    /// Overwrites `output` with `input` as read from `cursor` on, and returns the cursor for the
    /// next call. There is silence before and after `input`.
    pub fn process(&self, input: &[f32], cursor: Cursor, output: &mut [f32]) -> Cursor {
        let end = cursor.advanced(output.len());
        let fastest = cursor.step().max(end.step()) as f32;
        dispatch!(self.simd, V => {
            let reader = Reader { input, cursor, fastest };
            // The usual lengths get loops of their own, which the compiler unrolls.
            match self.sinc.map(|bank| bank.for_step(fastest)) {
                None => reader.read::<V, _>(&cubic::Cubic, output),
                Some(filter) if filter.taps == 16 => reader.read::<V, _>(&sinc::Sinc(filter, 16), output),
                Some(filter) if filter.taps == 32 => reader.read::<V, _>(&sinc::Sinc(filter, 32), output),
                Some(filter) if filter.taps == 48 => reader.read::<V, _>(&sinc::Sinc(filter, 48), output),
                Some(filter) => reader.read::<V, _>(&sinc::Sinc(filter, filter.taps), output),
            }
        });
        end
    }
}

struct Reader<'a> {
    input: &'a [f32],
    cursor: Cursor,
    fastest: f32,
}

impl Reader<'_> {
    #[inline(always)]
    fn read<V: Vector, I: Interpolator>(&self, interpolator: &I, output: &mut [f32]) {
        const FROM_FIXED: f32 = 1.0 / (1u64 << 32) as f32;
        const MAX_WINDOW: usize =
            MAX_RUN * MAX_LANES * Cursor::MAX_STEP as usize + sinc::MAX_TAPS + 64;
        // The last lane's offset, with room for rounding, and its taps.
        let span = ((1.001 + self.fastest * (V::LANES - 1) as f32) as usize + interpolator.taps())
            .max(V::WINDOW);
        let mut cursor = self.cursor.shifted(1 - interpolator.taps() as i64 / 2);
        let lanes = V::lane_numbers();
        let gained = lanes
            * (lanes - V::splat(1.0))
            * V::splat(0.5 * FROM_FIXED * cursor.acceleration as f32);
        let (scale, scaled_lanes) = (V::splat(FROM_FIXED), lanes * V::splat(FROM_FIXED));
        let mut positions =
            [Positions { base: 0, offsets: V::zero(), fractions: V::zero() }; MAX_RUN];
        let mut padded = None;
        for frames in output.chunks_mut(I::RUN * V::LANES) {
            let (first, positions) = (
                cursor.frame(),
                &mut positions[..frames.len().div_ceil(V::LANES).clamp(1, I::RUN)],
            );
            for positions in positions.iter_mut() {
                let start =
                    V::splat(i64::from(cursor.position as u32) as f32).mul_add(scale, gained);
                let exact = scaled_lanes.mul_add(V::splat(cursor.step as f32), start);
                // A glide that outlasts its call must not lead out of the window.
                let base = ((cursor.frame() - first) as usize).min(MAX_WINDOW - span);
                *positions =
                    Positions { base, offsets: exact.trunc(), fractions: exact - exact.trunc() };
                cursor = cursor.advanced_briefly(V::LANES as i64);
            }
            let len = positions.iter().fold(0, |last, positions| positions.base.max(last)) + span;
            let window = match self.input.get(first as usize..).and_then(|rest| rest.get(..len)) {
                Some(window) => window,
                None => copy_overlap(
                    self.input,
                    first,
                    &mut padded.get_or_insert_with(|| [0.0; MAX_WINDOW])[..len],
                ),
            };
            interpolator.interpolate(window, span, positions, frames);
        }
    }
}

/// Fills a window that starts at `first` and reaches outside `input`.
#[cold]
fn copy_overlap<'a>(input: &[f32], first: i64, window: &'a mut [f32]) -> &'a [f32] {
    let clamped = |frame: i64| frame.clamp(0, input.len() as i64) as usize;
    let overlap = &input[clamped(first)..clamped(first + window.len() as i64)];
    window.fill(0.0);
    if !overlap.is_empty() {
        window[(-first).max(0) as usize..][..overlap.len()].copy_from_slice(overlap);
    }
    window
}
