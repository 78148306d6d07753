//! Peak and RMS levels.

use crate::Simd;
use crate::simd::Vector;

/// The level of some samples, as linear amplitudes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    /// The largest magnitude.
    pub peak: f32,
    /// The root of the mean square.
    pub rms: f32,
}

impl Simd {
    /// Measures `samples`. Those that are not finite count as silence.
    ///
    /// ```
    /// let level = roomtone_kernels::Simd::default().meter(&[0.0, -2.0, 0.0, 0.0]);
    /// assert_eq!((level.peak, level.rms), (2.0, 1.0));
    /// ```
    pub fn meter(self, samples: &[f32]) -> Level {
        dispatch!(self, V => measure::<V>(samples))
    }
}

#[inline(always)]
fn measure<V: Vector>(samples: &[f32]) -> Level {
    let (mut peak, mut energy) = (V::zero(), 0.0);
    // Sums move to `f64` before they grow large enough to swallow their terms.
    for run in samples.chunks(256 * V::LANES) {
        let mut squares = V::zero();
        // Vectors go in pairs, which halves the wait on each running value.
        let pairs = run.chunks_exact(2 * V::LANES);
        for samples in pairs.remainder().chunks(V::LANES) {
            let sample = V::load_some(samples).sanitized();
            peak = peak.max(sample.abs());
            squares = sample.mul_add(sample, squares);
        }
        for pair in pairs {
            let (a, b) = (V::load(pair).sanitized(), V::load(&pair[V::LANES..]).sanitized());
            peak = peak.max(a.abs().max(b.abs()));
            squares = squares + a.mul_add(a, b * b);
        }
        energy += f64::from(squares.lanes().iter().sum::<f32>());
    }
    Level {
        peak: peak.lanes().iter().fold(0.0, |peak, &lane| if lane > peak { lane } else { peak }),
        rms: (energy / samples.len().max(1) as f64).sqrt() as f32,
    }
}
