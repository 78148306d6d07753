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

/// Makes one vector of frames from a window of the input.
trait Interpolator {
    /// Samples in the window before the cursor's frame, and in all.
    fn window(&self) -> (usize, usize);
    fn interpolate<V: Vector>(&self, window: &[f32], cursor: Cursor) -> V;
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
        match self.sinc {
            None => dispatch!(self.simd, V => {
                read::<V>(&cubic::Cubic::new(fastest, V::LANES), input, cursor, output)
            }),
            Some(bank) => dispatch!(self.simd, V => {
                read::<V>(&bank.for_step(fastest, V::LANES), input, cursor, output)
            }),
        }
        end
    }
}

#[inline(always)]
fn read<V: Vector>(
    interpolator: &impl Interpolator,
    input: &[f32],
    start: Cursor,
    output: &mut [f32],
) {
    const MAX_WINDOW: usize = MAX_LANES * Cursor::MAX_STEP as usize + sinc::MAX_TAPS + 8;
    let (before, len) = interpolator.window();
    let mut cursor = start;
    for frames in output.chunks_mut(V::LANES) {
        let first = cursor.frame() - before as i64;
        let inside =
            usize::try_from(first).ok().and_then(|first| input.get(first..first.checked_add(len)?));
        let vector = match inside {
            Some(window) => interpolator.interpolate::<V>(window, cursor),
            None => {
                let mut padded = [0.0; MAX_WINDOW];
                copy_overlap(input, first, &mut padded[..len]);
                interpolator.interpolate::<V>(&padded[..len], cursor)
            }
        };
        vector.store_some(frames);
        cursor = cursor.advanced_briefly(V::LANES as i64);
    }
}

/// Copies the part of `input` that lies in a window starting at `first`.
#[cold]
fn copy_overlap(input: &[f32], first: i64, window: &mut [f32]) {
    let clamped = |frame: i64| frame.clamp(0, input.len() as i64) as usize;
    let overlap = &input[clamped(first)..clamped(first + window.len() as i64)];
    if !overlap.is_empty() {
        window[(-first).max(0) as usize..][..overlap.len()].copy_from_slice(overlap);
    }
}
