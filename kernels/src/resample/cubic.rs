//! Four-point Lagrange interpolation, one frame per lane.

use super::Cursor;
use super::walk::{Positions, Walk, window};
use crate::simd::{MAX_LANES, Vector};

const MAX_SPAN: usize = MAX_LANES * Cursor::MAX_STEP as usize;

#[inline(always)]
pub(super) fn read<V: Vector>(
    input: &[f32],
    cursor: Cursor,
    fastest_step: f32,
    output: &mut [f32],
) {
    let (mut walk, mut spare) = (Walk::<V>::new(cursor, fastest_step, 4), None::<[f32; MAX_SPAN]>);
    let (whole, rest) = output.split_at_mut(output.len() / V::LANES * V::LANES);
    for frames in whole.chunks_exact_mut(V::LANES) {
        next_frames(input, &mut walk, &mut spare).store(frames);
    }
    if !rest.is_empty() {
        next_frames(input, &mut walk, &mut spare).store_some(rest);
    }
}

#[inline(always)]
fn next_frames<V: Vector>(
    input: &[f32],
    walk: &mut Walk<V>,
    spare: &mut Option<[f32; MAX_SPAN]>,
) -> V {
    let Positions { first, offsets, fractions: t } = walk.next();
    let [before, at, after, beyond] = V::taps(window(input, first, walk.span, spare), offsets);
    let (rise, half) = (after - at, V::splat(0.5));
    let square = (rise - (at - before)) * half;
    let cube = rise.neg_mul_add(half, (beyond - before) * V::splat(1.0 / 6.0));
    cube.mul_add(t, square).mul_add(t, rise - square - cube).mul_add(t, at)
}
