//! The step that every pass repeats, on whole vectors.

use std::f64::consts::TAU;

use super::Complex;
use crate::simd::Vector;

/// Splits a residue modulo `x^n - c` into 1, 2 or 4, or joins them again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Butterfly {
    /// Powers 1 to 3 of the first root of `c`.
    twiddles: [Complex<f32>; 3],
}

/// Where root number `root` of `radix` lies, for a `c` that is `turns` round the unit circle.
pub(super) fn root_turns(turns: f64, radix: usize, root: usize) -> f64 {
    (turns + root as f64) / radix as f64
}

impl Butterfly {
    pub fn new(turns: f64, radix: usize) -> Self {
        let (sin, cos) = (root_turns(turns, radix, 0) * TAU).sin_cos();
        let (sin_2, cos_2) = (2.0 * sin * cos, cos * cos - sin * sin);
        let powers =
            [(cos, sin), (cos_2, sin_2), (cos_2 * cos - sin_2 * sin, sin_2 * cos + cos_2 * sin)];
        Self { twiddles: powers.map(|(re, im)| Complex { re: re as f32, im: im as f32 }) }
    }

    /// Works on the first `radix` points. The inverse has a gain of `radix`.
    #[inline(always)]
    pub fn apply<V: Vector, const INVERSE: bool>(
        &self,
        radix: usize,
        mut x: [Complex<V>; 4],
    ) -> [Complex<V>; 4] {
        if INVERSE {
            x = dft(radix, x);
            if radix == 4 {
                (x[1], x[3]) = (x[3], x[1]);
            }
        }
        for k in 1..radix {
            let twiddle = Complex::splat(self.twiddles[k - 1]);
            x[k] = if INVERSE { x[k].mul_conjugate(twiddle) } else { x[k] * twiddle };
        }
        if INVERSE { x } else { dft(radix, x) }
    }

    /// Works on `radix` points that lie `stride` apart, from `first` on.
    #[inline(always)]
    pub fn apply_in_place<V: Vector, const INVERSE: bool>(
        &self,
        radix: usize,
        points: &mut [Complex<V>],
        (first, stride): (usize, usize),
    ) {
        let mut x = [Complex::zero(); 4];
        for k in 0..radix {
            x[k] = points[first + k * stride];
        }
        x = self.apply::<V, INVERSE>(radix, x);
        for k in 0..radix {
            points[first + k * stride] = x[k];
        }
    }
}

#[inline(always)]
fn dft<V: Vector>(radix: usize, mut x: [Complex<V>; 4]) -> [Complex<V>; 4] {
    if radix == 2 {
        (x[0], x[1]) = (x[0] + x[1], x[0] - x[1]);
    } else if radix == 4 {
        let (even_sum, even) = (x[0] + x[2], x[0] - x[2]);
        let (odd_sum, odd) = (x[1] + x[3], x[1] - x[3]);
        x[0] = even_sum + odd_sum;
        x[1] = Complex { re: even.re - odd.im, im: even.im + odd.re };
        x[2] = even_sum - odd_sum;
        x[3] = Complex { re: even.re + odd.im, im: even.im - odd.re };
    }
    x
}
