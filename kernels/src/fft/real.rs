//! The transform of two stretches of samples into one spectrum, pass by pass.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::butterfly::{Butterfly, root_turns};
use super::tile::{Tile, TileFft, rank_of};
use super::{Complex, Places, TILE_VECTORS};
use crate::Simd;
use crate::buffer::Aligned;
use crate::simd::Vector;

/// Transforms up to this size are kept for good. Together they take 2 MB at most for a back end.
const MAX_KEPT_BINS: usize = 1 << 18;

/// Takes `2 * bins` real samples to `bins` complex values, and back, in a *column* of as many.
///
/// A real polynomial modulo `x^(2 bins) + 1` is fixed by its residue modulo `x^bins - i`, whose
/// real part is the first half of the samples and whose imaginary part is the second. So real
/// input needs no packing, and no bin is special. Products wrap round with a change of sign,
/// which overlap-save discards like any other wrap. Bin `k` is at `(k + 1/4) / bins` of the
/// sample rate; those past Nyquist stand for their mirror images.
#[derive(Debug)]
pub(crate) struct RealFft {
    /// No wider than lets the bins fill a tile.
    pub simd: Simd,
    lanes: usize,
    pub bins: usize,
    /// Of the first pass. All later ones are radix 4.
    radix: usize,
    /// Where there are `n` residues, they are numbered `n..2 * n`.
    butterflies: Vec<Butterfly>,
    tiles: Vec<TileFft>,
    /// The lowest bin of each tile. Its others follow at equal steps.
    first_bins: Vec<usize>,
}

/// A stage on the way to a spectrum and back.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    /// From the samples, through the first butterflies, into the column.
    Gather,
    Split {
        residue: usize,
    },
    Forward {
        tile: usize,
    },
    /// The caller's turn, with the tile's spectrum.
    Multiply {
        tile: usize,
    },
    Inverse {
        tile: usize,
    },
    Join {
        residue: usize,
    },
    /// From the column, through the last butterflies, to the second half of the samples.
    Scatter,
}

impl RealFft {
    /// `bins` is a power of two from [`MIN_BINS`](super::MIN_BINS) up. Responses share their
    /// transforms, so that the twiddles are worked out once and take one place in the cache.
    pub fn shared(simd: Simd, bins: usize) -> Arc<Self> {
        static KEPT: Mutex<Vec<Arc<RealFft>>> = Mutex::new(Vec::new());
        let simd = simd.at_most(bins / TILE_VECTORS);
        if bins > MAX_KEPT_BINS {
            return Arc::new(Self::new(simd, bins));
        }
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        kept.iter().find(|fft| (fft.simd, fft.bins) == (simd, bins)).cloned().unwrap_or_else(|| {
            let fft = Arc::new(Self::new(simd, bins));
            kept.push(fft.clone());
            fft
        })
    }

    fn new(simd: Simd, bins: usize) -> Self {
        let lanes = simd.lanes();
        let tiles = bins / (lanes * TILE_VECTORS);
        let first_radix = if tiles.ilog2() % 2 == 1 { 2 } else { tiles.min(4) };
        let mut butterflies = vec![Butterfly::default(); tiles.max(2)];
        let (mut residues, mut radix) = (vec![0.25], first_radix);
        while residues.len() < tiles {
            for (butterfly, &turns) in butterflies[residues.len()..].iter_mut().zip(&residues) {
                *butterfly = Butterfly::new(turns, radix);
            }
            let roots = |turns| (0..radix).map(move |root| root_turns(turns, radix, root));
            residues = residues.into_iter().flat_map(roots).collect();
            radix = 4;
        }
        let first_bins = residues.iter().map(|turns| (turns * tiles as f64) as usize).collect();
        let tiles = residues.into_iter().map(|turns| TileFft::new(turns, lanes)).collect();
        Self { simd, lanes, bins, radix: first_radix, butterflies, tiles, first_bins }
    }

    pub fn tiles(&self) -> usize {
        self.tiles.len()
    }

    /// Which bin is in one lane of one vector of a tile's [`Spectrum`](super::Spectrum).
    #[inline(always)]
    pub fn bin(&self, tile: usize, vector: usize, lane: usize) -> usize {
        self.first_bins[tile] + self.tiles() * rank_of(vector, lane, self.lanes)
    }

    /// Every pass, depth first, so that a residue is finished while it is in the cache.
    pub fn passes(&self) -> Vec<Pass> {
        let mut passes = vec![Pass::Gather];
        (self.radix..2 * self.radix).for_each(|residue| self.add_passes(residue, &mut passes));
        passes.push(Pass::Scatter);
        passes
    }

    fn add_passes(&self, residue: usize, passes: &mut Vec<Pass>) {
        if let Some(tile) = residue.checked_sub(self.tiles()) {
            let both_ways =
                [Pass::Forward { tile }, Pass::Multiply { tile }, Pass::Inverse { tile }];
            return passes.extend(both_ways);
        }
        passes.push(Pass::Split { residue });
        (4 * residue..4 * residue + 4).for_each(|part| self.add_passes(part, passes));
        passes.push(Pass::Join { residue });
    }

    /// How many vectors a pass covers, and in how many butterflies, which can be run in any order.
    pub fn extent(&self, pass: Pass) -> (usize, usize) {
        let (residue, radix) = match pass {
            Pass::Gather | Pass::Scatter => (1, self.radix),
            Pass::Split { residue } | Pass::Join { residue } => (residue, 4),
            _ => return (TILE_VECTORS, 1),
        };
        let vectors = self.vectors_of(residue).len();
        (vectors, vectors / radix)
    }

    #[inline(always)]
    fn vectors_of(&self, residue: usize) -> Range<usize> {
        let depth = residue.ilog2();
        let len = (self.tiles() * TILE_VECTORS) >> depth;
        let start = (residue - (1 << depth)) * len;
        start..start + len
    }

    /// Each half of the samples starts on a cache line.
    pub fn gather(&self, halves: [&[f32]; 2], column: &mut Aligned, butterflies: Range<usize>) {
        dispatch!(self.simd, V => match self.radix {
            1 => self.gather_by::<V>(1, halves, column.view_mut(), butterflies),
            2 => self.gather_by::<V>(2, halves, column.view_mut(), butterflies),
            _ => self.gather_by::<V>(4, halves, column.view_mut(), butterflies),
        });
    }

    #[inline(always)]
    fn gather_by<V: Vector>(
        &self,
        radix: usize,
        [re, im]: [&[f32]; 2],
        column: &mut [Complex<V>],
        butterflies: Range<usize>,
    ) {
        let (re, im): (&[V], &[V]) = (bytemuck::cast_slice(re), bytemuck::cast_slice(im));
        let (butterfly, stride) = (self.butterflies[1], column.len() / radix);
        assert!(butterflies.end <= stride && re.len() == column.len() && im.len() == re.len());
        for j in butterflies {
            let mut x = [Complex::zero(); 4];
            for k in 0..radix {
                x[k] = Complex { re: re[j + k * stride], im: im[j + k * stride] };
            }
            x = butterfly.apply::<V, false>(radix, x);
            for k in 0..radix {
                column[j + k * stride] = x[k];
            }
        }
    }

    /// Splits a residue or, as the `INVERSE`, joins it.
    pub fn split<const INVERSE: bool>(
        &self,
        residue: usize,
        column: &mut Aligned,
        butterflies: Range<usize>,
    ) {
        dispatch!(self.simd, V => {
            let points = &mut column.view_mut()[self.vectors_of(residue)];
            let (butterfly, stride) = (self.butterflies[residue], points.len() / 4);
            assert!(butterflies.end <= stride);
            for j in butterflies {
                butterfly.apply_in_place::<V, INVERSE>(4, points, (j, stride));
            }
        });
    }

    /// Finishes a tile, and writes its bands to their `places` in `spectra`.
    pub fn forward(
        &self,
        tile: usize,
        column: &mut Aligned,
        spectra: &mut Aligned,
        places: Places,
    ) {
        dispatch!(self.simd, V => {
            self.tiles[tile].forward::<V>(&mut column.view_mut()[tile], spectra.view_mut(), &places)
        });
    }

    /// Takes back a [`Spectrum`](super::Spectrum) that was put in the tile's place.
    pub fn inverse(&self, tile: usize, column: &mut Aligned) {
        dispatch!(self.simd, V => self.tiles[tile].inverse(&mut column.view_mut::<Tile<V>>()[tile]));
    }

    /// The samples start on a cache line, and come out `bins` times too large.
    pub fn scatter(&self, column: &Aligned, samples: &mut [f32], butterflies: Range<usize>) {
        dispatch!(self.simd, V => match self.radix {
            1 => self.scatter_by::<V>(1, column.view(), samples, butterflies),
            2 => self.scatter_by::<V>(2, column.view(), samples, butterflies),
            _ => self.scatter_by::<V>(4, column.view(), samples, butterflies),
        });
    }

    #[inline(always)]
    fn scatter_by<V: Vector>(
        &self,
        radix: usize,
        column: &[Complex<V>],
        samples: &mut [f32],
        butterflies: Range<usize>,
    ) {
        let samples: &mut [V] = bytemuck::cast_slice_mut(samples);
        let (butterfly, stride) = (self.butterflies[1], column.len() / radix);
        assert!(butterflies.end <= stride && samples.len() == column.len());
        for j in butterflies {
            let mut x = [Complex::zero(); 4];
            for k in 0..radix {
                x[k] = column[j + k * stride];
            }
            x = butterfly.apply::<V, true>(radix, x);
            for k in 0..radix {
                samples[j + k * stride] = x[k].im;
            }
        }
    }

    /// All the passes that lead to the tiles, at once. `each` is given every tile's number and the
    /// column, to take [`forward`](Self::forward).
    pub fn split_into_tiles(
        &self,
        halves: [&[f32]; 2],
        column: &mut Aligned,
        mut each: impl FnMut(usize, &mut Aligned),
    ) {
        for pass in self.passes() {
            let butterflies = 0..self.extent(pass).1;
            match pass {
                Pass::Gather => self.gather(halves, column, butterflies),
                Pass::Split { residue } => self.split::<false>(residue, column, butterflies),
                Pass::Forward { tile } => each(tile, column),
                _ => {}
            }
        }
    }

    pub fn new_column(&self) -> Aligned {
        Aligned::zeroed(2 * self.bins)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fft::{BAND_VECTORS, BANDS};

    #[test]
    fn an_impulse_has_the_phase_of_its_delay_in_every_bin() {
        for simd in Simd::available() {
            for bins in [64, 128, 256, 512, 1_024, 2_048, 8_192] {
                let (fft, delay) = (RealFft::shared(simd, bins), bins + 3);
                let [mut samples, mut column, mut spectrum] = [(); 3].map(|()| fft.new_column());
                samples[delay] = 1.0;
                fft.split_into_tiles(
                    [&samples[..bins], &samples[bins..]],
                    &mut column,
                    |tile, column| {
                        let in_order = std::array::from_fn(|band| Some(tile * BANDS + band));
                        fft.forward(tile, column, &mut spectrum, in_order);
                    },
                );
                for (vector, parts) in spectrum.chunks(2 * fft.lanes).enumerate() {
                    for lane in 0..fft.lanes {
                        let bin = fft.bin(vector / TILE_VECTORS, vector % TILE_VECTORS, lane);
                        let exact = Complex::unit(delay as f64 * (bin as f64 + 0.25) / bins as f64);
                        let error =
                            (parts[lane] - exact.re).hypot(parts[fft.lanes + lane] - exact.im);
                        assert!(error < 1e-6, "{simd}, bin {bin} of {bins}: off by {error}");
                        let band = bin.min(bins - 1 - bin) * 2 * BANDS / bins;
                        assert_eq!(band, vector / BAND_VECTORS % BANDS);
                    }
                }
            }
        }
    }
}
