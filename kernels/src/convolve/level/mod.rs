//! A stretch of the response, applied by overlap-save with partitions of one size.
//!
//! Once in a period, a level takes its *turn*: it transforms the last two periods of input, sums
//! the products of that and earlier spectra with the segments of its filter, and transforms one
//! period of output back.

mod filter;
mod line;
mod schedule;
mod sums;
mod turn;

use std::array;
use std::sync::Arc;

use super::plan::Span;
use super::threshold::{self, Taps};
use crate::Simd;
use crate::fft::RealFft;
use filter::Filter;
use schedule::Schedule;
pub(super) use turn::LevelState;

pub(super) struct Level {
    pub span: Span,
    fft: Arc<RealFft>,
    filter: Filter,
    schedule: Schedule,
}

impl Level {
    pub fn new(simd: Simd, block: usize, span: Span, taps: &Taps) -> Self {
        let fft = RealFft::shared(simd, span.period);
        let filter = Filter::new(&fft, span, taps);
        let schedule = Schedule::new(&fft, &filter.layout, span.period / block);
        Self { span, fft, filter, schedule }
    }

    /// Ends each band of `levels` early, as far as their `taps` allow.
    pub fn cut_bands(levels: &mut [Self], block: usize, taps: &Taps) {
        let pieces = |level: &Self, band| {
            let (Self { fft, filter, span, .. }, unit) = (level, taps.allowance);
            let energies = dispatch!(fft.simd, V => filter.energies::<V>(fft, band, unit));
            let pieces = energies.into_iter().zip(span.ranges());
            pieces.map(move |(energy, segment)| taps.piece(segment, band, energy))
        };
        let band = |band| levels.iter().flat_map(|level| pieces(level, band)).collect();
        let mut left = threshold::kept_pieces(array::from_fn(band));
        for Self { span, fft, filter, schedule } in levels {
            let kept = left.map(|left| left.min(span.segments));
            left = left.map(|left| left.saturating_sub(span.segments));
            span.segments = kept.into_iter().max().unwrap_or(0);
            filter.cut(fft, kept);
            *schedule = Schedule::new(fft, &filter.layout, span.period / block);
        }
    }

    pub fn bytes(&self) -> usize {
        self.filter.bytes()
    }
}
