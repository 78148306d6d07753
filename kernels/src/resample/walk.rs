//! Where each frame falls in the input.

use super::Cursor;
use super::sinc::MAX_TAPS;
use crate::simd::{MAX_LANES, Vector};

const FROM_FIXED: f32 = 1.0 / (1u64 << 32) as f32;
/// Frames whose positions are worked out from one exact one. So few are precise enough as floats.
const STRIDE: usize = MAX_LANES;
/// Frames whose positions are all found before any is read, so that no read waits.
pub(super) const RUN: usize = 8 * STRIDE;
const MAX_WINDOW: usize = RUN * Cursor::MAX_STEP as usize + MAX_TAPS;

/// Room to pad a window that reaches outside the input. It is seldom needed.
type Spare = Option<[f32; MAX_WINDOW]>;

/// Steps a cursor a stride at a time.
pub(super) struct Walk {
    cursor: Cursor,
    /// What each frame of a stride gains on the first from the cursor's acceleration.
    gained: [f32; STRIDE],
    /// The most samples that one stride's taps cover.
    pub span: usize,
}

impl Walk {
    #[inline(always)]
    pub fn new(cursor: Cursor, fastest_step: f32, taps: usize) -> Self {
        let acceleration = 0.5 * FROM_FIXED * cursor.acceleration as f32;
        // The last frame's offset, with room for rounding.
        let last_offset = (1.001 + fastest_step * (STRIDE - 1) as f32) as usize;
        Self {
            cursor: cursor.shifted(1 - taps as i64 / 2),
            gained: std::array::from_fn(|frame| (frame * frame - frame) as f32 * acceleration),
            span: last_offset + taps,
        }
    }

    /// The sample at which the current stride's taps start.
    #[inline(always)]
    pub fn first(&self) -> i64 {
        self.cursor.frame()
    }

    /// For a vector of the stride, from `frame` on: how far after [`first`](Self::first) each
    /// lane's taps start, and how far the lane is past the first of its two middle taps.
    #[inline(always)]
    pub fn offsets_and_fractions<V: Vector>(&self, frame: usize) -> (V, V) {
        let (Cursor { position, step, .. }, scale) = (self.cursor, V::splat(FROM_FIXED));
        let frames = V::lane_numbers() + V::splat(frame as f32);
        let gained = V::load(&self.gained[frame..]);
        let start = V::splat(i64::from(position as u32) as f32).mul_add(scale, gained);
        let exact = (frames * scale).mul_add(V::splat(step as f32), start);
        (exact.trunc(), exact - exact.trunc())
    }

    #[inline(always)]
    pub fn advance(&mut self, frames: usize) {
        self.cursor = self.cursor.advanced_briefly(frames as i64);
    }

    /// The samples that the coming run of `frames` needs.
    #[inline(always)]
    pub fn window<'a>(&self, input: &'a [f32], frames: usize, spare: &'a mut Spare) -> &'a [f32] {
        let last = self.cursor.advanced_briefly(((strides(frames) - 1) * STRIDE) as i64).frame();
        let len = ((last - self.first()) as i32).max(0) as usize + self.span;
        window(input, self.first(), len.min(MAX_WINDOW), spare)
    }

    /// Steps over a run of `frames`. For each vector, `found` gets its first frame, where its taps
    /// start in the run's [window](Self::window), and its fractions.
    #[inline(always)]
    pub fn run<V: Vector>(&mut self, frames: usize, mut found: impl FnMut(usize, V, V)) {
        let first = self.first();
        for stride in 0..strides(frames) {
            let passed = V::splat((self.first() - first) as i32 as f32);
            for frame in (0..STRIDE / V::LANES).map(|vector| vector * V::LANES) {
                let (offsets, fractions) = self.offsets_and_fractions::<V>(frame);
                found(stride * STRIDE + frame, passed + offsets, fractions);
            }
            self.advance(STRIDE);
        }
    }
}

#[inline(always)]
fn strides(frames: usize) -> usize {
    frames.clamp(1, RUN).div_ceil(STRIDE)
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
