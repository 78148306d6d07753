//! Where each vector of frames falls in the input.

use super::Cursor;
use crate::simd::Vector;

const FROM_FIXED: f32 = 1.0 / (1u64 << 32) as f32;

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
            span: (last_offset + taps).max(V::WINDOW),
        }
    }

    #[inline(always)]
    pub fn first(&self) -> i64 {
        self.cursor.frame()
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
pub(super) fn window<'a, const MOST: usize>(
    input: &'a [f32],
    first: i64,
    len: usize,
    spare: &'a mut Option<[f32; MOST]>,
) -> &'a [f32] {
    match input.get(first as usize..).and_then(|rest| rest.get(..len)) {
        Some(window) => window,
        None => pad(input, first, &mut spare.get_or_insert_with(|| [0.0; MOST])[..len]),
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
