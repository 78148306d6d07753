//! Between planar channels and the interleaved frames that devices and files use.

use crate::Simd;

impl Simd {
    /// Weaves `channels` into `frames`.
    ///
    /// ```
    /// let mut frames = [0.0; 4];
    /// roomtone_kernels::Simd::default().interleave(&[[1.0, 2.0], [3.0, 4.0]], &mut frames);
    /// assert_eq!(frames, [1.0, 3.0, 2.0, 4.0]);
    /// ```
    ///
    /// # Panics
    /// If a channel's length times the number of channels is not the length of `frames`.
    pub fn interleave(self, channels: &[impl AsRef<[f32]>], frames: &mut [f32]) {
        for channel in channels {
            assert_eq!(channel.as_ref().len() * channels.len(), frames.len(), "lengths differ");
        }
        if let [left, right] = channels {
            return self.interleave_pair(left.as_ref(), right.as_ref(), frames);
        }
        for (index, channel) in channels.iter().enumerate() {
            for (frame, &sample) in frames.chunks_exact_mut(channels.len()).zip(channel.as_ref()) {
                frame[index] = sample;
            }
        }
    }

    /// Splits `frames` into `channels`.
    ///
    /// # Panics
    /// If a channel's length times the number of channels is not the length of `frames`.
    pub fn deinterleave(self, frames: &[f32], channels: &mut [impl AsMut<[f32]>]) {
        let count = channels.len();
        for channel in channels.iter_mut() {
            assert_eq!(channel.as_mut().len() * count, frames.len(), "lengths differ");
        }
        if let [left, right] = channels {
            return self.deinterleave_pair(frames, left.as_mut(), right.as_mut());
        }
        for (index, channel) in channels.iter_mut().enumerate() {
            for (frame, sample) in frames.chunks_exact(count).zip(channel.as_mut()) {
                *sample = frame[index];
            }
        }
    }

    // With the stride known, the compiler finds each instruction set's shuffles by itself.
    fn interleave_pair(self, left: &[f32], right: &[f32], frames: &mut [f32]) {
        dispatch!(self, _V => {
            for ((frame, &left), &right) in frames.as_chunks_mut().0.iter_mut().zip(left).zip(right) {
                *frame = [left, right];
            }
        });
    }

    fn deinterleave_pair(self, frames: &[f32], left: &mut [f32], right: &mut [f32]) {
        dispatch!(self, _V => {
            for ((&frame, left), right) in frames.as_chunks().0.iter().zip(left).zip(right) {
                [*left, *right] = frame;
            }
        });
    }
}
