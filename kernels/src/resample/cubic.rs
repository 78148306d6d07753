//! Four-point Lagrange interpolation, one frame per lane.

use super::Cursor;
use super::walk::{RUN, Walk, window};
use crate::simd::{Stretches, Vector, update};

const TAPS: usize = 4;

#[inline(always)]
pub(super) fn read<V: Vector>(
    input: &[f32],
    cursor: Cursor,
    fastest_step: f32,
    output: &mut [f32],
) {
    let (mut walk, mut spare) = (Walk::new(cursor, fastest_step, TAPS), None);
    if V::WINDOW > 0 && walk.span <= V::WINDOW {
        return update(
            output,
            #[inline(always)]
            |_: V| {
                let samples = window(input, walk.first(), V::WINDOW, &mut spare);
                let (offsets, fractions) = walk.offsets_and_fractions(0);
                walk.advance(V::LANES);
                interpolate(V::taps(samples, offsets), fractions)
            },
        );
    }
    let mut fractions = [0.0; RUN];
    for run in output.chunks_mut(RUN) {
        let mut samples = Stretches::<RUN>::new(walk.window(input, run.len(), &mut spare), TAPS);
        walk.run(
            run.len(),
            #[inline(always)]
            |frame, starts: V, found| {
                samples.set(frame, starts);
                found.store(&mut fractions[frame..]);
            },
        );
        let mut frame = 0;
        update(
            run,
            #[inline(always)]
            |_: V| {
                let vector = interpolate(samples.columns(frame), V::load(&fractions[frame..]));
                frame += V::LANES;
                vector
            },
        );
    }
}

/// Blends the line through the inner taps with the line through the outer ones. That takes fewer
/// steps from the taps to the result than the cubic's coefficients would.
#[inline(always)]
fn interpolate<V: Vector>([before, at, after, beyond]: [V; TAPS], t: V) -> V {
    let third = V::splat(1.0 / 3.0);
    let inner = (after - at).mul_add(t, at);
    let outer = (beyond - before).mul_add(t.mul_add(third, third), before);
    (outer - inner).mul_add(t * t.mul_add(V::splat(0.5), V::splat(-0.5)), inner)
}
