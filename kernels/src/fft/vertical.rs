//! A complex FFT down a column of vectors, each lane a transform of its own.

use std::ops::Range;

use super::Complex;
use crate::simd::Vector;

/// The radix of the first pass over `len` points. All later passes are radix 4.
#[inline(always)]
pub(crate) fn first_radix(len: usize) -> usize {
    if len.trailing_zeros() % 2 == 1 { 2 } else { 4 }
}

/// A DFT of 2 or 4 points.
#[inline(always)]
pub(crate) fn dft<V: Vector, const R: usize>(mut x: [Complex<V>; R]) -> [Complex<V>; R] {
    if R == 2 {
        (x[0], x[1]) = (x[0] + x[1], x[0] - x[1]);
    } else {
        let (even_sum, even) = (x[0] + x[2], x[0] - x[2]);
        let (odd_sum, odd) = (x[1] + x[3], x[1] - x[3]);
        x[0] = even_sum + odd_sum;
        x[1] = Complex { re: even.re - odd.im, im: even.im + odd.re };
        x[2] = even_sum - odd_sum;
        x[3] = Complex { re: even.re + odd.im, im: even.im - odd.re };
    }
    x
}

/// The inverse of [`dft`], times `R`.
#[inline(always)]
pub(crate) fn inverse_dft<V: Vector, const R: usize>(x: [Complex<V>; R]) -> [Complex<V>; R] {
    let mut x = dft(x);
    if R == 4 {
        (x[1], x[3]) = (x[3], x[1]);
    }
    x
}

/// The plan for one length, a power of two from 4 up.
#[derive(Debug)]
pub(crate) struct Vertical {
    /// The pass that splits `n` residues has their twiddles, powers 1 to 3, at `n..2 * n`.
    twiddles: Vec<[Complex<f32>; 3]>,
    /// Where the transform leaves each frequency.
    pub positions: Vec<usize>,
}

impl Vertical {
    /// Plans evaluation at the roots of `x^len = c`, where `c` is `turns` round the unit circle.
    /// With no turn it is the ordinary cyclic transform.
    pub fn new(len: usize, turns: f64) -> Self {
        let mut twiddles = vec![Default::default(); len / 2];
        let (mut angles, mut radix) = (vec![turns], first_radix(len));
        while angles.len() < len {
            for (twiddle, angle) in twiddles[angles.len()..].iter_mut().zip(&angles) {
                *twiddle = [1.0, 2.0, 3.0].map(|power| Complex::unit(power * angle / radix as f64));
            }
            let roots = |angle: f64| (0..radix).map(move |k| (angle + k as f64) / radix as f64);
            angles = angles.into_iter().flat_map(roots).collect();
            radix = 4;
        }
        let mut positions = vec![0; len];
        for (position, angle) in angles.into_iter().enumerate() {
            positions[(angle * len as f64 - turns).round() as usize] = position;
        }
        Self { twiddles, positions }
    }

    /// One butterfly on residue number `residue` of `residues`.
    #[inline(always)]
    pub fn butterfly<V: Vector, const R: usize, const INVERSE: bool>(
        &self,
        residues: usize,
        residue: usize,
        x: [Complex<V>; R],
    ) -> [Complex<V>; R] {
        twiddled::<V, R, INVERSE>(x, &self.splat_twiddles(residues + residue))
    }

    #[inline(always)]
    fn splat_twiddles<V: Vector>(&self, index: usize) -> [Complex<V>; 3] {
        let [first, second, third] = self.twiddles[index];
        [Complex::splat(first), Complex::splat(second), Complex::splat(third)]
    }

    /// Some of the `data.len() / R` butterflies of the pass that splits or joins `residues`.
    #[inline(always)]
    pub fn pass<V: Vector, const R: usize, const INVERSE: bool>(
        &self,
        data: &mut [Complex<V>],
        residues: usize,
        butterflies: Range<usize>,
    ) {
        let shift = (data.len() / R).trailing_zeros() - residues.trailing_zeros();
        let stride = 1 << shift;
        for residue in butterflies.start >> shift..(butterflies.end + stride - 1) >> shift {
            let twiddles = self.splat_twiddles(residues + residue);
            let first = residue << shift;
            let data = &mut data[first * R..][..stride * R];
            for j in butterflies.start.saturating_sub(first)..stride.min(butterflies.end - first) {
                let mut x = [Complex::zero(); R];
                for k in 0..R {
                    x[k] = data[j + k * stride];
                }
                x = twiddled::<V, R, INVERSE>(x, &twiddles);
                for k in 0..R {
                    data[j + k * stride] = x[k];
                }
            }
        }
    }

    #[inline(always)]
    fn first_pass<V: Vector, const INVERSE: bool>(&self, data: &mut [Complex<V>]) {
        match first_radix(data.len()) {
            2 => self.pass::<V, 2, INVERSE>(data, 1, 0..data.len() / 2),
            _ => self.pass::<V, 4, INVERSE>(data, 1, 0..data.len() / 4),
        }
    }

    #[inline(always)]
    pub fn forward<V: Vector>(&self, data: &mut [Complex<V>]) {
        self.first_pass::<V, false>(data);
        let mut residues = first_radix(data.len());
        while residues < data.len() {
            self.pass::<V, 4, false>(data, residues, 0..data.len() / 4);
            residues *= 4;
        }
    }

    /// Undoes [`forward`](Self::forward), but for a gain of `data.len()`.
    #[inline(always)]
    pub fn inverse<V: Vector>(&self, data: &mut [Complex<V>]) {
        let mut residues = data.len() / 4;
        while residues > 1 {
            self.pass::<V, 4, true>(data, residues, 0..data.len() / 4);
            residues /= 4;
        }
        self.first_pass::<V, true>(data);
    }
}

#[inline(always)]
fn twiddled<V: Vector, const R: usize, const INVERSE: bool>(
    mut x: [Complex<V>; R],
    twiddles: &[Complex<V>; 3],
) -> [Complex<V>; R] {
    if INVERSE {
        x = inverse_dft(x);
        for k in 1..R {
            x[k] = x[k].mul_conjugate(twiddles[k - 1]);
        }
        x
    } else {
        for k in 1..R {
            x[k] = x[k] * twiddles[k - 1];
        }
        dft(x)
    }
}
