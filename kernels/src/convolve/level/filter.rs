//! The transformed segments of a level, and where each lies in memory.

use std::array;
use std::ops::Range;

use super::line::SWEEP_TURNS;
use crate::buffer::Aligned;
use crate::convolve::plan::Span;
use crate::convolve::threshold::Taps;
use crate::fft::{BANDS, Band, Places, RealFft};
use crate::simd::Vector;

/// Spectra are stored by tile, then by band, then by segment, so that a turn reads straight
/// through memory. Each band has its own number of segments.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// Where each band starts within a tile, and where the last one ends.
    starts: [usize; BANDS + 1],
}

impl Layout {
    pub fn new(segments: [usize; BANDS]) -> Self {
        let mut starts = [0; BANDS + 1];
        for band in 0..BANDS {
            starts[band + 1] = starts[band] + segments[band];
        }
        Self { starts }
    }

    #[inline(always)]
    pub fn segments(&self, band: usize) -> usize {
        self.starts[band + 1] - self.starts[band]
    }

    pub fn segments_per_tile(&self) -> usize {
        self.starts[BANDS]
    }

    /// Whether there are enough segments for sweeps to save anything.
    pub fn sweeps(&self) -> bool {
        (0..BANDS).any(|band| self.segments(band) > SWEEP_TURNS)
    }

    /// Where a band's segments are, counted in [`Band`]s.
    #[inline(always)]
    pub fn place(&self, tile: usize, band: usize) -> Range<usize> {
        let tile = tile * self.starts[BANDS];
        tile + self.starts[band]..tile + self.starts[band + 1]
    }

    /// Where one segment of each band is, if the band has any.
    #[inline]
    pub fn places(&self, tile: usize, segments: [usize; BANDS]) -> Places {
        array::from_fn(|band| self.place(tile, band).nth(segments[band]))
    }

    pub fn allocate(&self, fft: &RealFft) -> Aligned {
        Aligned::zeroed(2 * fft.bins / BANDS * self.starts[BANDS])
    }
}

pub(crate) struct Filter {
    pub layout: Layout,
    pub channels: Vec<Aligned>,
}

impl Filter {
    pub fn new(fft: &RealFft, span: Span, taps: &Taps) -> Self {
        let layout = Layout::new([span.segments; BANDS]);
        let (mut padded, mut column) = (fft.new_column(), fft.new_column());
        let transform = |channel| {
            let mut spectra = layout.allocate(fft);
            for segment in 0..span.segments {
                let (samples, zeros) = padded.split_at_mut(span.period);
                // The gain makes up for that of the inverse transform.
                let (first, gain) = (span.start + segment * span.period, 1.0 / span.period as f32);
                taps.read(channel, first, gain, samples);
                fft.split_into_tiles([samples, zeros], &mut column, |tile, column| {
                    fft.forward(tile, column, &mut spectra, layout.places(tile, [segment; BANDS]));
                });
            }
            spectra
        };
        Self { layout, channels: (0..taps.channels()).map(transform).collect() }
    }

    /// The energy of the taps that each segment has in a band, over all channels, in `unit`s.
    #[inline(always)]
    pub fn energies<V: Vector>(&self, fft: &RealFft, band: usize, unit: f64) -> Vec<f64> {
        let scale = V::splat((fft.bins as f64 / unit).sqrt() as f32);
        let mut sums = vec![V::zero(); self.layout.segments(band)];
        for spectra in &self.channels {
            for tile in 0..fft.tiles() {
                let segments = &spectra.view::<Band<V>>()[self.layout.place(tile, band)];
                for (sum, bins) in sums.iter_mut().zip(segments) {
                    for &part in bytemuck::cast_slice::<_, V>(bins) {
                        *sum = (part * scale).mul_add(part * scale, *sum);
                    }
                }
            }
        }
        sums.iter().map(|sum| sum.lanes().iter().map(|&lane| f64::from(lane)).sum()).collect()
    }

    /// Keeps only the first so many segments of each band.
    pub fn cut(&mut self, fft: &RealFft, segments: [usize; BANDS]) {
        let layout = Layout::new(segments);
        if layout.starts == self.layout.starts {
            return;
        }
        let floats = 2 * fft.bins / (BANDS * fft.tiles());
        for spectra in &mut self.channels {
            let mut kept = layout.allocate(fft);
            for (tile, band) in (0..fft.tiles() * BANDS).map(|n| (n / BANDS, n % BANDS)) {
                let (from, to) = (self.layout.place(tile, band), layout.place(tile, band));
                kept[to.start * floats..to.end * floats]
                    .copy_from_slice(&spectra[from.start * floats..][..to.len() * floats]);
            }
            *spectra = kept;
        }
        self.layout = layout;
    }

    pub fn bytes(&self) -> usize {
        self.channels.iter().map(Aligned::bytes).sum()
    }
}
