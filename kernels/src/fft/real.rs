//! The transform of two blocks of samples into one spectrum.

use super::{Complex, Vertical};
use crate::Simd;
use crate::buffer::Aligned;
use crate::simd::{MAX_LANES, Vector};

/// Takes `2 * bins` real samples to `bins` complex values.
///
/// A real polynomial modulo `x^(2 bins) + 1` is fixed by its residue modulo `x^bins - i`, whose
/// real part is the first half of the samples and whose imaginary part is the second. So real
/// input needs no packing, and no bin is special. Products wrap round with a change of sign,
/// which overlap-save discards like any other wrap. Bin `k` is at `(k + 1/4) / bins` of the
/// sample rate; those past Nyquist stand for their mirror images.
#[derive(Debug)]
pub(crate) struct RealFft {
    simd: Simd,
    /// Down the vectors first, then, after a transpose, across what were the lanes.
    down: Vertical,
    across: Vertical,
    /// Turns each row's residue into a cyclic one, so that all rows share `across`.
    twists: Aligned,
}

impl RealFft {
    /// `bins` is a power of two from 16 up.
    pub fn new(simd: Simd, bins: usize) -> Self {
        let simd = simd.at_most(bins.isqrt());
        let lanes = simd.lanes();
        let mut twists = Aligned::zeroed(2 * bins);
        for (row, twists) in twists.chunks_exact_mut(2 * lanes).enumerate() {
            for lane in 0..lanes {
                let twist = Complex::unit((row as f64 + 0.25) * lane as f64 / bins as f64);
                (twists[lane], twists[lanes + lane]) = (twist.re, twist.im);
            }
        }
        let (down, across) = (Vertical::new(bins / lanes, 0.25), Vertical::new(lanes, 0.0));
        Self { simd, down, across, twists }
    }

    /// All three hold `2 * bins` floats; the spectrum gets its real parts first.
    pub fn forward(&self, samples: &Aligned, spectrum: &mut Aligned, scratch: &mut Aligned) {
        dispatch!(self.simd, V => {
            self.forward_with::<V>(samples.view(), spectrum.view_mut(), scratch.view_mut())
        });
    }

    /// Gives the second half of the samples, times `bins`.
    pub fn inverse(&self, spectrum: &Aligned, samples: &mut Aligned, scratch: &mut Aligned) {
        dispatch!(self.simd, V => {
            self.inverse_with::<V>(spectrum.view(), samples.view_mut(), scratch.view_mut())
        });
    }

    #[inline(always)]
    fn forward_with<V: Vector>(&self, samples: &[V], spectrum: &mut [V], rows: &mut [Complex<V>]) {
        for (index, row) in rows.iter_mut().enumerate() {
            *row = Complex::load(samples, index);
        }
        self.down.forward(rows);
        let tiles = rows.len() / V::LANES;
        let mut tile = [Complex::zero(); MAX_LANES];
        let mut turned = tile;
        for index in 0..tiles {
            let positions = &self.down.positions[index * V::LANES..][..V::LANES];
            let twists = &self.twists.view()[index * V::LANES..][..V::LANES];
            for row in 0..V::LANES {
                tile[row] = rows[positions[row]] * twists[row];
            }
            transpose(&tile, &mut turned);
            self.across.forward(&mut turned[..V::LANES]);
            for (k, &position) in self.across.positions[..V::LANES].iter().enumerate() {
                turned[position % MAX_LANES].store(spectrum, k * tiles + index);
            }
        }
    }

    #[inline(always)]
    fn inverse_with<V: Vector>(&self, spectrum: &[V], samples: &mut [V], rows: &mut [Complex<V>]) {
        let tiles = rows.len() / V::LANES;
        let mut tile = [Complex::zero(); MAX_LANES];
        let mut turned = tile;
        for index in 0..tiles {
            for (k, &position) in self.across.positions[..V::LANES].iter().enumerate() {
                turned[position % MAX_LANES] = Complex::load(spectrum, k * tiles + index);
            }
            self.across.inverse(&mut turned[..V::LANES]);
            transpose(&turned, &mut tile);
            let positions = &self.down.positions[index * V::LANES..][..V::LANES];
            let twists = &self.twists.view()[index * V::LANES..][..V::LANES];
            for row in 0..V::LANES {
                rows[positions[row]] = tile[row].mul_conjugate(twists[row]);
            }
        }
        self.down.inverse(rows);
        for (sample, row) in samples.iter_mut().zip(rows) {
            *sample = row.im;
        }
    }
}

#[inline(always)]
fn transpose<V: Vector>(rows: &[Complex<V>; MAX_LANES], columns: &mut [Complex<V>; MAX_LANES]) {
    let rows: &[f32] = bytemuck::cast_slice(rows);
    for first in (0..V::LANES).step_by(4) {
        let re = V::columns(&rows[first..], 2 * V::LANES);
        let im = V::columns(&rows[V::LANES + first..], 2 * V::LANES);
        for k in 0..4 {
            columns[first + k] = Complex { re: re[k], im: im[k] };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impulse_has_the_phase_of_its_delay_in_every_bin() {
        for simd in Simd::available() {
            for bins in [16, 32, 64, 128, 256, 512, 2048] {
                let delay = bins + 3;
                let [mut samples, mut spectrum, mut scratch] =
                    [0; 3].map(|_| Aligned::zeroed(2 * bins));
                samples[delay] = 1.0;
                RealFft::new(simd, bins).forward(&samples, &mut spectrum, &mut scratch);
                for k in 0..bins {
                    let expected = Complex::unit(delay as f64 * (k as f64 + 0.25) / bins as f64);
                    let error = (spectrum[k] - expected.re).hypot(spectrum[bins + k] - expected.im);
                    assert!(error < 1e-6, "{simd}, bin {k} of {bins}: off by {error}");
                }
            }
        }
    }
}
