//! Where each vector of frames falls in the input.

use super::Cursor;
use super::sinc::MAX_TAPS;
use crate::simd::{MAX_LANES, Stretches, Vector};

const FROM_FIXED: f32 = 1.0 / (1u64 << 32) as f32;
/// Vectors of frames whose positions are all found before any is read, so that no read waits.
pub(super) const RUN: usize = 8;
const MAX_WINDOW: usize = RUN * MAX_LANES * Cursor::MAX_STEP as usize + MAX_TAPS;

/// Room to pad a window that reaches outside the input. It is seldom needed.
pub(super) type Spare = Option<[f32; MAX_WINDOW]>;

/// Steps a cursor a vector at a time. Positions within a vector are small enough for floats.
pub(super) struct Walk<V> {
    cursor: Cursor,
    /// What each lane gains on the first from the cursor's acceleration.
    gained: V,
    /// The most samples that one vector's taps cover.
    pub span: usize,
}

pub(super) struct Positions<V> {
    /// Each lane's taps start at `first + offset`.
    pub first: i64,
    pub offsets: V,
    /// How far each lane is past the first of its two middle taps.
    pub fractions: V,
}

impl<V: Vector> Walk<V> {
    #[inline(always)]
    pub fn new(cursor: Cursor, fastest_step: f32, taps: usize) -> Self {
        let lanes = V::lane_numbers();
        let acceleration = V::splat(0.5 * FROM_FIXED * cursor.acceleration as f32);
        // The last lane's offset, with room for rounding.
        let last_offset = (1.001 + fastest_step * (V::LANES - 1) as f32) as usize;
        Self {
            cursor: cursor.shifted(1 - taps as i64 / 2),
            gained: lanes * (lanes - V::splat(1.0)) * acceleration,
            span: last_offset + taps,
        }
    }

    /// Steps over a run of `frames`, and returns each frame's `taps` samples. Each vector's
    /// fractions go to `with_fractions`.
    #[inline(always)]
    pub fn run<'a>(
        &mut self,
        input: &'a [f32],
        (frames, taps): (usize, usize),
        spare: &'a mut Spare,
        mut with_fractions: impl FnMut(usize, V),
    ) -> Stretches<'a, RUN> {
        let (first, mut last, mut starts) = (self.cursor.frame(), 0, [V::zero(); RUN]);
        for vector in 0..frames.div_ceil(V::LANES).min(RUN) {
            let positions = self.next();
            with_fractions(vector, positions.fractions);
            last = (positions.first - first) as i32;
            starts[vector] = positions.offsets + V::splat(last as f32);
        }
        let len = (last.max(0) as usize + self.span).min(MAX_WINDOW);
        let mut samples = Stretches::new(window(input, first, len, spare), taps);
        for vector in 0..RUN {
            samples.set(vector, starts[vector]);
        }
        samples
    }

    #[inline(always)]
    pub fn next(&mut self) -> Positions<V> {
        let (cursor, scale) = (self.cursor, V::splat(FROM_FIXED));
        let start = V::splat(i64::from(cursor.position as u32) as f32).mul_add(scale, self.gained);
        let exact = (V::lane_numbers() * scale).mul_add(V::splat(cursor.step as f32), start);
        self.cursor = cursor.advanced_briefly(V::LANES as i64);
        Positions {
            first: cursor.frame(),
            offsets: exact.trunc(),
            fractions: exact - exact.trunc(),
        }
    }
}

/// `len` samples from `first`. If they reach outside `input`, they are padded in `spare`.
#[inline(always)]
pub(super) fn window<'a>(
    input: &'a [f32],
    first: i64,
    len: usize,
    spare: &'a mut Spare,
) -> &'a [f32] {
    match input.get(first as usize..).and_then(|rest| rest.get(..len)) {
        Some(window) => window,
        None => pad(input, first, &mut spare.get_or_insert_with(|| [0.0; MAX_WINDOW])[..len]),
    }
}

#[cold]
fn pad<'a>(input: &[f32], first: i64, window: &'a mut [f32]) -> &'a [f32] {
    let clamped = |frame: i64| frame.clamp(0, input.len() as i64) as usize;
    let overlap = &input[clamped(first)..clamped(first + window.len() as i64)];
    window.fill(0.0);
    if !overlap.is_empty() {
        window[(-first).max(0) as usize..][..overlap.len()].copy_from_slice(overlap);
    }
    window
}
