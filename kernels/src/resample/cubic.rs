//! Four-point Lagrange interpolation, one frame per lane.

use super::{Cursor, Interpolator};
use crate::simd::Vector;

const FROM_FIXED: f32 = 1.0 / (1u64 << 32) as f32;

pub(super) struct Cubic {
    window: usize,
}

impl Cubic {
    #[inline(always)]
    pub fn new(fastest_step: f32, lanes: usize) -> Self {
        // The last lane's offset, with room for rounding, and its four taps.
        let span = (1.001 + fastest_step * (lanes - 1) as f32) as usize + 4;
        Self { window: span.max(2 * lanes) }
    }
}

impl Interpolator for Cubic {
    #[inline(always)]
    fn window(&self) -> (usize, usize) {
        (1, self.window)
    }

    #[inline(always)]
    fn interpolate<V: Vector>(&self, window: &[f32], cursor: Cursor) -> V {
        let (lanes, half) = (V::lane_numbers(), V::splat(0.5));
        let gained = lanes
            * (lanes - V::splat(1.0))
            * V::splat(0.5 * FROM_FIXED * cursor.acceleration as f32);
        let first = V::splat(cursor.position as u32 as f32).mul_add(V::splat(FROM_FIXED), gained);
        let positions = (lanes * V::splat(FROM_FIXED)).mul_add(V::splat(cursor.step as f32), first);
        let offsets = positions.trunc();
        let t = positions - offsets;

        let [before, at, after, beyond] = V::taps(window, offsets);
        let rise = after - at;
        let square = (rise - (at - before)) * half;
        let cube = rise.neg_mul_add(half, (beyond - before) * V::splat(1.0 / 6.0));
        cube.mul_add(t, square).mul_add(t, rise - square - cube).mul_add(t, at)
    }
}
