//! Reading samples at another speed.

mod cubic;
mod cursor;
mod sinc;
mod walk;

pub use cursor::Cursor;

use crate::Simd;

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

impl Resampler {
    /// The most samples on either side of a position that affect the frame read there.
    pub const REACH: usize = sinc::MAX_TAPS / 2;

    /// The first sinc resampler in a process builds the tables that all share.
    pub fn new(simd: Simd, interpolation: Interpolation) -> Self {
        Self { simd, sinc: (interpolation == Interpolation::Sinc).then(sinc::Bank::shared) }
    }

    /// Overwrites `output` with `input` as read from `cursor` on, and returns the cursor for the
    /// next call. There is silence before and after `input`. Splitting a call changes the
    /// rounding, unless the split is at a multiple of 16 frames.
    pub fn process(&self, input: &[f32], cursor: Cursor, output: &mut [f32]) -> Cursor {
        let end = cursor.advanced(output.len());
        let fastest = cursor.step().max(end.step()) as f32;
        match self.sinc.map(|bank| bank.for_step(fastest)) {
            None => dispatch!(self.simd, V => cubic::read::<V>(input, cursor, fastest, output)),
            Some(filter) => {
                dispatch!(self.simd, V => filter.read::<V>(input, cursor, fastest, output))
            }
        }
        end
    }
}
