//! The recent input of a convolver, which all its levels read.

use crate::Simd;
use crate::buffer::Aligned;

#[derive(Clone, Debug)]
pub(crate) struct History {
    inputs: Vec<Input>,
    block: usize,
    /// Where the first block, and the current one, start in each ring.
    first: usize,
    start: usize,
    /// Frames of the current block that have been taken.
    filled: usize,
}

#[derive(Clone, Debug)]
struct Input {
    /// A whole number of every level's periods, so that none wraps round.
    ring: Aligned,
    /// Frames since the last that was not zero.
    silent_frames: usize,
}

impl History {
    pub fn new(inputs: usize, block: usize, longest_period: usize, first_block: usize) -> Self {
        // A later level reads two periods while a third comes in.
        let len = if longest_period == block { 2 * block } else { 3 * longest_period };
        let input = |_| Input { ring: Aligned::zeroed(len), silent_frames: usize::MAX };
        let first = first_block % (longest_period / block) * block;
        Self { inputs: (0..inputs).map(input).collect(), block, first, start: first, filled: 0 }
    }

    pub fn inputs(&self) -> usize {
        self.inputs.len()
    }

    pub fn bytes(&self) -> usize {
        self.inputs.iter().map(|input| input.ring.bytes()).sum()
    }

    #[inline]
    pub fn filled(&self) -> usize {
        self.filled
    }

    /// Frames from the start of the current `period` to that of the current block.
    #[inline]
    pub fn frames_into(&self, period: usize) -> usize {
        self.start & (period - 1)
    }

    #[inline]
    pub fn blocks_into(&self, period: usize) -> usize {
        self.frames_into(period) >> self.block.trailing_zeros()
    }

    #[inline]
    pub fn silent_frames(&self, input: usize) -> usize {
        self.inputs[input].silent_frames
    }

    /// Two periods of an input. The second is `age` periods before the current one.
    #[inline]
    pub fn window(&self, input: usize, period: usize, age: usize) -> [&[f32]; 2] {
        let (ring, current) = (&self.inputs[input].ring, self.start - self.frames_into(period));
        let period_at = |age: usize| {
            let start = current.checked_sub(age * period);
            &ring[start.unwrap_or_else(|| current + ring.len() - age * period)..][..period]
        };
        [period_at(age + 1), period_at(age)]
    }

    /// Appends `frames` to each input, which must fit in the current block.
    pub fn take<'a>(&mut self, simd: Simd, inputs: impl Iterator<Item = &'a [f32]>, frames: usize) {
        for (input, samples) in self.inputs.iter_mut().zip(inputs) {
            let block = &mut input.ring[self.start..][..self.block];
            let (taken, to_come) = block[self.filled..].split_at_mut(frames);
            input.silent_frames = match simd.copy_sanitized(samples, taken) {
                true => taken.iter().rev().take_while(|&&sample| sample == 0.0).count(),
                false => input.silent_frames.saturating_add(frames),
            };
            // The head transforms the whole block. Old sound in the rest of it would not reach the
            // output, but its rounding error would.
            if self.filled == 0 && !to_come.is_empty() {
                to_come.fill(0.0);
            }
        }
        self.filled += frames;
    }

    #[inline]
    pub fn finish_block_if_full(&mut self) {
        if self.filled == self.block {
            self.start += std::mem::take(&mut self.filled);
            if self.start == self.inputs[0].ring.len() {
                self.start = 0;
            }
        }
    }

    /// Forgets all input, but not the place in the block.
    pub fn clear(&mut self) {
        for input in &mut self.inputs {
            input.ring.fill(0.0);
            input.silent_frames = usize::MAX;
        }
    }

    /// Goes back to the first block.
    pub fn rewind(&mut self) {
        (self.start, self.filled) = (self.first, 0);
    }
}
