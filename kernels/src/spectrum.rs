//! The peaks of a signal's spectrum.

use crate::buffer::Aligned;
use crate::fft::{Complex, RealFft, TILE_VECTORS};
use crate::simd::{MAX_LANES, Vector};
use crate::{FlushDenormals, Simd};

impl Simd {
    /// The highest power gain of any of `responses`, in each of `bands` equal bands from 0 Hz to
    /// Nyquist. It looks at as many frequencies as one transform of the longest has, so a narrow
    /// peak may read up to 4 dB low. It allocates.
    ///
    /// ```
    /// // The sum of two neighbours has a gain of 2 at 0 Hz, and of the root of 2 halfway up.
    /// let peaks = roomtone_kernels::Simd::default().spectral_peaks(&[[1.0, 1.0]], 2);
    /// assert!((peaks[0] - 4.0).abs() < 0.02 && (peaks[1] - 2.0).abs() < 0.02);
    /// ```
    ///
    /// # Panics
    /// If `bands` is not a power of two.
    pub fn spectral_peaks(self, responses: &[impl AsRef<[f32]>], bands: usize) -> Vec<f32> {
        assert!(bands.is_power_of_two(), "the number of bands is not a power of two");
        let _mode = FlushDenormals::enable();
        let longest = responses.iter().map(|taps| taps.as_ref().len()).max().unwrap_or(0);
        // A cell is a stretch of the whole circle of frequencies. No two bins of a tile share one.
        let cells = (2 * bands).max(MAX_LANES * TILE_VECTORS);
        let fft = RealFft::shared(self, longest.div_ceil(2).next_power_of_two().max(cells));
        let cell_of = |bin: usize| bin >> (fft.bins / cells).ilog2();
        let (mut padded, mut column) = (fft.new_column(), fft.new_column());
        let (lanes, tile_bins) = (fft.simd.lanes(), fft.bins / fft.tiles());
        let mut spectrum = Aligned::zeroed(2 * tile_bins);
        // Tiles whose first bins share a cell share all their cells, so they are taken together.
        let mut groups = vec![(0, Aligned::zeroed(tile_bins)); cells / tile_bins];
        for taps in responses.iter().map(AsRef::as_ref) {
            padded[..taps.len()].copy_from_slice(taps);
            padded[taps.len()..].fill(0.0);
            fft.split_into_tiles(padded.split_at(fft.bins).into(), &mut column, |tile, column| {
                fft.forward(tile, column, &mut spectrum, std::array::from_fn(Some));
                let (member, powers) = &mut groups[cell_of(fft.bin(tile, 0, 0))];
                *member = tile;
                dispatch!(fft.simd, V => raise::<V>(powers.view_mut(), spectrum.view()));
            });
        }

        let mut peaks = vec![0f32; bands];
        for (tile, powers) in &groups {
            for (vector, powers) in powers.chunks(lanes).enumerate() {
                for (lane, &power) in powers.iter().enumerate() {
                    let cell = cell_of(fft.bin(*tile, vector, lane));
                    let band = cell.min(cells - 1 - cell) >> (cells / 2 / bands).ilog2();
                    peaks[band] = peaks[band].max(power);
                }
            }
        }
        peaks
    }
}

#[inline(always)]
fn raise<V: Vector>(powers: &mut [V], bins: &[Complex<V>]) {
    for (power, bin) in powers.iter_mut().zip(bins) {
        *power = power.max(bin.re.mul_add(bin.re, bin.im * bin.im));
    }
}
