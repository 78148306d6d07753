//! Four-point Lagrange interpolation, one frame per lane.

use super::{Interpolator, Positions};
use crate::simd::Vector;

pub(super) struct Cubic;

impl Interpolator for Cubic {
    const RUN: usize = 1;

    #[inline(always)]
    fn taps(&self) -> usize {
        4
    }

    #[inline(always)]
    fn interpolate<V: Vector>(
        &self,
        window: &[f32],
        span: usize,
        positions: &[Positions<V>],
        output: &mut [f32],
    ) {
        for (&Positions { base, offsets, fractions: t }, frames) in
            positions.iter().zip(output.chunks_mut(V::LANES))
        {
            let ([before, at, after, beyond], half) =
                (V::taps(&window[base..base + span], offsets), V::splat(0.5));
            let rise = after - at;
            let square = (rise - (at - before)) * half;
            let cube = rise.neg_mul_add(half, (beyond - before) * V::splat(1.0 / 6.0));
            cube.mul_add(t, square)
                .mul_add(t, rise - square - cube)
                .mul_add(t, at)
                .store_some(frames);
        }
    }
}
