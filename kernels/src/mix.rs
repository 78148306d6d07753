//! Gain and mixing.

use crate::simd::{Vector, prefetch_ahead, update, update_each_from, update_from};
use crate::{Ramp, Simd};

impl Simd {
    /// Adds `input` times `gain` to `bus`.
    ///
    /// ```
    /// use roomtone_kernels::{Ramp, Simd};
    ///
    /// let mut bus = [1.0; 4];
    /// Simd::default().mix(&[2.0; 4], Ramp::linear(0.0, 1.0), &mut bus);
    /// assert_eq!(bus, [1.0, 1.5, 2.0, 2.5]);
    /// ```
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn mix(self, input: &[f32], gain: Ramp, bus: &mut [f32]) {
        dispatch!(self, V => apply::<V, true>(input, gain, bus));
    }

    /// As [`mix`](Self::mix) into each of two buses, such as left and right, but faster.
    ///
    /// Meanwhile it brings the start of `upcoming`, which may be empty, into the cache. That hides
    /// more of the wait for a later voice's clip than [`prefetch`](crate::prefetch) does.
    ///
    /// ```
    /// let (mut left, mut right) = ([0.0; 2], [1.0; 2]);
    /// let (simd, gains) = (roomtone_kernels::Simd::default(), [0.5.into(), 2.0.into()]);
    /// simd.mix_pair(&[2.0, 4.0], gains, [&mut left, &mut right], &[]);
    /// assert_eq!((left, right), ([1.0, 2.0], [5.0, 9.0]));
    /// ```
    ///
    /// # Panics
    /// If `input` and the buses differ in length.
    pub fn mix_pair(
        self,
        input: &[f32],
        gains: [Ramp; 2],
        buses: [&mut [f32]; 2],
        upcoming: &[f32],
    ) {
        let upcoming = upcoming.first().or(input.first()).unwrap_or(&0.0);
        dispatch!(self, V => {
            let mut left = Gains::<V>::new(gains[0], input.len());
            let mut right = Gains::<V>::new(gains[1], input.len());
            let mut fetched = 0;
            update_each_from(input, buses, #[inline(always)] |sample: V, [to_left, to_right]| {
                prefetch_ahead(upcoming, fetched);
                fetched += size_of::<V>();
                [sample.mul_add(left.next(), to_left), sample.mul_add(right.next(), to_right)]
            });
        });
    }

    /// Overwrites `output` with `input` times `gain`.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn copy_scaled(self, input: &[f32], gain: Ramp, output: &mut [f32]) {
        dispatch!(self, V => apply::<V, false>(input, gain, output));
    }

    /// Multiplies `samples` by `gain`.
    pub fn scale(self, samples: &mut [f32], gain: Ramp) {
        dispatch!(self, V => {
            let mut gains = Gains::<V>::new(gain, samples.len());
            update(samples, #[inline(always)] |sample: V| sample * gains.next());
        });
    }

    /// Silences samples that are NaN, infinite or absurdly large (over 1e15).
    pub fn sanitize(self, samples: &mut [f32]) {
        dispatch!(self, V => update(samples, #[inline(always)] |sample: V| sample.sanitized()));
    }

    /// Copies and sanitizes, and returns whether anything but silence came through.
    pub(crate) fn copy_sanitized(self, input: &[f32], output: &mut [f32]) -> bool {
        dispatch!(self, V => {
            let mut peak = V::zero();
            update_from(input, output, #[inline(always)] |sample: V, _| {
                let sample = sample.sanitized();
                peak = peak.max(sample.abs());
                sample
            });
            peak.lanes().iter().any(|&lane| lane > 0.0)
        })
    }
}

#[inline(always)]
fn apply<V: Vector, const ADD: bool>(input: &[f32], gain: Ramp, output: &mut [f32]) {
    let mut gains = Gains::<V>::new(gain, input.len());
    if gain.is_constant() {
        update_from(
            input,
            output,
            #[inline(always)]
            |sample: V, sum| {
                if ADD { sample.mul_add(gains.start, sum) } else { sample * gains.start }
            },
        );
    } else {
        update_from(
            input,
            output,
            #[inline(always)]
            |sample: V, sum| {
                if ADD { sample.mul_add(gains.next(), sum) } else { sample * gains.next() }
            },
        );
    }
}

/// A ramp, a vector of frames at a time.
struct Gains<V> {
    start: V,
    slope: V,
    curve: V,
    frames: V,
}

impl<V: Vector> Gains<V> {
    #[inline(always)]
    fn new(ramp: Ramp, len: usize) -> Self {
        let per_frame = 1.0 / len as f32;
        Self {
            start: V::splat(ramp.start),
            slope: V::splat(ramp.slope * per_frame),
            curve: V::splat(ramp.curve * per_frame * per_frame),
            frames: V::lane_numbers(),
        }
    }

    #[inline(always)]
    fn next(&mut self) -> V {
        let gains = self.curve.mul_add(self.frames, self.slope).mul_add(self.frames, self.start);
        self.frames = self.frames + V::splat(V::LANES as f32);
        gains
    }
}
