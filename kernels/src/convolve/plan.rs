//! Divides a response between the levels.

use std::ops::Range;

/// A level marks its segments that hold sound in one `u64`.
const MAX_SEGMENTS: usize = 64;

// Costs per frame, in units of one segment. They were fitted to timings of one
// and of many convolvers.
const TRANSFORM_COST: f32 = 14.0;
const TRANSFORM_COST_PER_OCTAVE: f32 = 1.0;

/// The taps from `start` on, in `segments` of `period` each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub start: usize,
    pub period: usize,
    pub segments: usize,
}

impl Span {
    #[inline]
    pub fn is_head(&self) -> bool {
        self.start == 0
    }

    pub fn end(&self) -> usize {
        self.start + self.segments * self.period
    }

    /// The taps of each segment.
    pub fn ranges(self) -> impl Iterator<Item = Range<usize>> {
        (self.start..self.end()).step_by(self.period).map(move |first| first..first + self.period)
    }
}

/// The cheapest levels for a response of `frames`, the head first.
pub(super) fn choose(frames: usize, block: usize) -> Vec<Span> {
    cheapest(0, block, frames).1
}

/// The cheapest way to go on with a level of `period` at `start`, and its cost.
fn cheapest(start: usize, period: usize, frames: usize) -> (f32, Vec<Span>) {
    let until = |end: usize| {
        let span = Span { start, period, segments: (end - start).div_ceil(period) };
        let transform = TRANSFORM_COST + TRANSFORM_COST_PER_OCTAVE * period.ilog2() as f32;
        let cost = match span.segments {
            segments if segments > MAX_SEGMENTS => f32::INFINITY,
            segments => transform + segments as f32,
        };
        (cost, vec![span])
    };
    let mut best = until(frames);
    // A level takes one period to hear its input and another to work on it.
    for next in [4, 8, 16, 32].map(|growth| growth * period).into_iter().filter(|n| 2 * n < frames)
    {
        let ((cost, spans), (later_cost, later)) =
            (until(2 * next), cheapest(2 * next, next, frames));
        if cost + later_cost < best.0 {
            best = (cost + later_cost, [spans, later].concat());
        }
    }
    best
}
