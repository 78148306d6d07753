//! The peaks of a signal's spectrum.

use crate::buffer::Aligned;
use crate::fft::{BANDS, Complex, RealFft, TILE_VECTORS};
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
        let fft = RealFft::new(self, longest.div_ceil(2).next_power_of_two().max(cells));
        let [mut padded, mut column, mut spectrum] = [(); 3].map(|()| fft.new_column());
        let mut peaks = vec![0f32; bands];
        for taps in responses.iter().map(AsRef::as_ref) {
            padded[..taps.len()].copy_from_slice(taps);
            padded[taps.len()..].fill(0.0);
            let in_order = |tile| std::array::from_fn(|band| Some(tile * BANDS + band));
            fft.transform(
                [&padded[..fft.bins], &padded[fft.bins..]],
                &mut column,
                &mut spectrum,
                in_order,
            );
            dispatch!(fft.simd, V => raise_peaks::<V>(&fft, &spectrum, cells, &mut peaks));
        }
        peaks
    }
}

#[inline(always)]
fn raise_peaks<V: Vector>(fft: &RealFft, spectrum: &Aligned, cells: usize, peaks: &mut [f32]) {
    // Tiles whose first bins share a cell share all their cells, so they are taken together.
    let cell_of = |bin: usize| bin / (fft.bins / cells);
    let mut groups = vec![(0, [V::zero(); TILE_VECTORS]); cells / (V::LANES * TILE_VECTORS)];
    for (tile, bins) in spectrum.view::<[Complex<V>; TILE_VECTORS]>().iter().enumerate() {
        let (member, powers) = &mut groups[cell_of(fft.bin(tile, 0, 0))];
        *member = tile;
        for (power, bin) in powers.iter_mut().zip(bins) {
            *power = power.max(bin.re.mul_add(bin.re, bin.im * bin.im));
        }
    }
    for (tile, powers) in &groups {
        for (vector, powers) in powers.iter().enumerate() {
            for (lane, &power) in powers.lanes().iter().enumerate() {
                let cell = cell_of(fft.bin(*tile, vector, lane));
                let band = cell.min(cells - 1 - cell) / (cells / 2 / peaks.len());
                peaks[band] = peaks[band].max(power);
            }
        }
    }
}
