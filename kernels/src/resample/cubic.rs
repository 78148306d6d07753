//! Four-point Lagrange interpolation, one frame per lane.

use super::Cursor;
use super::walk::{Positions, RUN, Spare, Walk, window};
use crate::simd::Vector;

const TAPS: usize = 4;

#[inline(always)]
pub(super) fn read<V: Vector>(
    input: &[f32],
    cursor: Cursor,
    fastest_step: f32,
    output: &mut [f32],
) {
    let (mut walk, mut spare) = (Walk::<V>::new(cursor, fastest_step, TAPS), None);
    if V::WINDOW >= walk.span.max(TAPS) {
        let (whole, rest) = output.split_at_mut(output.len() / V::LANES * V::LANES);
        for frames in whole.chunks_exact_mut(V::LANES) {
            from_registers(input, &mut walk, &mut spare).store(frames);
        }
        if !rest.is_empty() {
            from_registers(input, &mut walk, &mut spare).store_some(rest);
        }
        return;
    }
    let mut fractions = [V::zero(); RUN];
    for run in output.chunks_mut(RUN * V::LANES) {
        let samples = walk.run(
            input,
            (run.len(), TAPS),
            &mut spare,
            #[inline(always)]
            |vector, found| fractions[vector] = found,
        );
        let (whole, rest) = run.split_at_mut(run.len() / V::LANES * V::LANES);
        for (vector, frames) in whole.chunks_exact_mut(V::LANES).enumerate() {
            interpolate(samples.columns(vector), fractions[vector]).store(frames);
        }
        if !rest.is_empty() {
            let vector = whole.len() / V::LANES;
            interpolate(samples.columns(vector), fractions[vector]).store_some(rest);
        }
    }
}

#[inline(always)]
fn from_registers<V: Vector>(input: &[f32], walk: &mut Walk<V>, spare: &mut Spare) -> V {
    let Positions { first, offsets, fractions } = walk.next();
    interpolate(V::taps(window(input, first, V::WINDOW, spare), offsets), fractions)
}

/// Blends the line through the inner taps with the line through the outer ones. Of the forms of
/// this cubic, that has the shortest wait from the taps to the result.
#[inline(always)]
fn interpolate<V: Vector>([before, at, after, beyond]: [V; TAPS], t: V) -> V {
    let third = V::splat(1.0 / 3.0);
    let inner = (after - at).mul_add(t, at);
    let outer = (beyond - before).mul_add(t.mul_add(third, third), before);
    (outer - inner).mul_add(t * t.mul_add(V::splat(0.5), V::splat(-0.5)), inner)
}
