//! A stretch of each band's filter, applied by overlap-save along block time.
//!
//! Once in a period, a band takes its *turn*: it transforms its last two periods of input, pushes
//! that onto a delay line, sums the line's products with the transformed segments of the filter,
//! transforms back, and adds one period of results to the output that is to come.

mod schedule;
mod turn;

use super::plan::Span;
use super::response::Partitions;
use crate::buffer::Aligned;
use crate::fft::{Complex, Vertical};
use crate::simd::Vector;
use schedule::Schedule;
pub(super) use turn::LevelState;

/// Four points of a transform, as its last butterfly leaves them. Spectra are stored by leaf and
/// then by segment, so that a turn reads straight through memory.
type Leaf<V> = [Complex<V>; 4];

pub(super) struct Level {
    pub span: Span,
    fft: Vertical,
    schedule: Schedule,
    bands: Vec<Band>,
    /// The transformed segments of each channel.
    filters: Vec<Aligned>,
}

#[derive(Clone, Copy, Default)]
struct Band {
    segments: usize,
    /// Where its leaves start, in a filter and in a delay line alike.
    offset: usize,
}

impl Level {
    #[inline(always)]
    pub fn new<V: Vector>(partitions: &Partitions, span: Span) -> Self {
        let (points, leaves) = (2 * span.period, span.period / 2);
        let schedule = Schedule::new(span, partitions.kept.len());
        let mut bands = vec![Band::default(); partitions.kept.len()];
        let mut offset = 0;
        for band in schedule.bands_in_order() {
            bands[band] = Band { segments: span.segments_of(partitions.kept[band]), offset };
            offset += bands[band].segments * leaves;
        }

        let fft = Vertical::new(points, 0.0);
        let mut column = vec![Complex::<V>::zero(); points];
        let mut filters = Vec::new();
        for channel in 0..partitions.channels.len() {
            let mut filter = Aligned::zeroed(offset * size_of::<Leaf<V>>() / size_of::<f32>());
            for (band, &Band { segments, offset }) in bands.iter().enumerate() {
                for segment in 0..segments {
                    let first = span.start + segment * span.period;
                    for tap in 0..span.period {
                        let value = partitions.tap(channel, band, first + tap);
                        column[tap] = value.scaled(1.0 / points as f32);
                    }
                    column[span.period..].fill(Complex::zero());
                    fft.forward(&mut column);
                    for (leaf, &values) in column.as_chunks().0.iter().enumerate() {
                        filter.view_mut::<Leaf<V>>()[offset + leaf * segments + segment] = values;
                    }
                }
            }
            filters.push(filter);
        }
        Self { span, fft, schedule, bands, filters }
    }

    /// How many past blocks of input it reads.
    pub fn history_blocks(&self) -> usize {
        2 * self.span.period + self.schedule.turn_blocks
    }

    pub fn bytes(&self) -> usize {
        self.filters.iter().map(|filter| size_of_val(&**filter)).sum()
    }
}
