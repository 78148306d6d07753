//! Divides a response's partitions between the head and the levels.

/// A level marks its segments that hold sound in one `u64`.
const MAX_SEGMENTS: usize = 64;
const MIN_PERIOD: usize = 4;

// Costs per band and block, in units of one tap of the head. They were fitted to timings of one
// and of many convolvers: a level's spectra come from further away than the head's.
const LEVEL_COST: f32 = 2.0;
const TRANSFORM_COST_PER_OCTAVE: f32 = 1.0;
const SEGMENT_COST: f32 = 2.5;
/// Charged for spectra held, relative to the least that the response could take.
const MEMORY_COST: f32 = 20.0;

/// The partitions from `start` on, in `segments` of `period` each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub start: usize,
    pub period: usize,
    pub segments: usize,
}

impl Span {
    /// How many segments a band with `partitions` in all has here.
    pub fn segments_of(&self, partitions: usize) -> usize {
        partitions.saturating_sub(self.start).div_ceil(self.period).min(self.segments)
    }
}

/// Blocks that each band's turn lasts, when there are fewer bands than blocks in the period.
pub(super) fn turn_blocks(period: usize, bands: usize) -> usize {
    (period / bands).max(1)
}

/// The cheapest levels for bands of the given lengths. The head takes what lies before them.
pub(super) fn choose(band_partitions: &[usize]) -> Vec<Span> {
    let planner = Planner {
        bands: band_partitions.len(),
        longest: band_partitions.iter().copied().max().unwrap_or(0),
        sample: band_partitions
            .iter()
            .copied()
            .step_by(band_partitions.len().div_ceil(16))
            .collect(),
    };
    let mut best = (planner.head_cost(planner.longest), Vec::new());
    for period in [MIN_PERIOD, 2 * MIN_PERIOD, 4 * MIN_PERIOD] {
        let start = planner.earliest_start(period);
        planner.search(start, period, planner.head_cost(start), &mut Vec::new(), &mut best);
    }
    best.1
}

struct Planner {
    bands: usize,
    longest: usize,
    sample: Vec<usize>,
}

impl Planner {
    /// A turn's first result must not be due before the turn ends.
    fn earliest_start(&self, period: usize) -> usize {
        period + turn_blocks(period, self.bands) - 1
    }

    fn mean(&self, cost: impl Fn(usize) -> f32) -> f32 {
        self.sample.iter().map(|&partitions| cost(partitions)).sum::<f32>()
            / self.sample.len() as f32
    }

    fn head_cost(&self, taps: usize) -> f32 {
        self.mean(|partitions| partitions.min(taps) as f32)
    }

    fn level_cost(&self, span: Span) -> f32 {
        let transforms = LEVEL_COST + TRANSFORM_COST_PER_OCTAVE * (2 * span.period).ilog2() as f32;
        self.mean(|partitions| match span.segments_of(partitions) {
            0 => 0.0,
            segments => {
                let held = ((segments + 1) * span.period) as f32 / self.longest as f32;
                transforms + SEGMENT_COST * segments as f32 + MEMORY_COST * held
            }
        })
    }

    /// Tries every way to go on from `spans` with a level of `period` at `start`.
    fn search(
        &self,
        start: usize,
        period: usize,
        cost: f32,
        spans: &mut Vec<Span>,
        best: &mut (f32, Vec<Span>),
    ) {
        if start >= self.longest || cost >= best.0 {
            return;
        }
        for next_period in [None, Some(4 * period), Some(8 * period), Some(16 * period)] {
            let end = next_period.map_or(self.longest, |next| self.earliest_start(next));
            let span = Span { start, period, segments: end.saturating_sub(start).div_ceil(period) };
            if !(1..=MAX_SEGMENTS).contains(&span.segments) {
                continue;
            }
            let cost = cost + self.level_cost(span);
            spans.push(span);
            match next_period {
                Some(next) => self.search(start + span.segments * period, next, cost, spans, best),
                None if cost < best.0 => *best = (cost, spans.clone()),
                None => {}
            }
            spans.pop();
        }
    }
}
