//! Sample storage aligned for the widest vector.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::Pod;
use wide::f32x16;

use crate::simd::MAX_LANES;

/// Floats that start on a cache line and are padded to one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aligned(Vec<f32x16>);

impl Aligned {
    /// Writes every page, so that the audio thread takes no page faults later.
    pub fn zeroed(len: usize) -> Self {
        Self(vec![f32x16::ZERO; len.div_ceil(MAX_LANES)])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    #[inline(always)]
    pub fn view<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn view_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        self.view()
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        self.view_mut()
    }
}

/// Channels of equal length, each starting on a cache line. Index it by channel.
///
/// ```
/// let mut bus = roomtone_kernels::Planar::new(2, 512);
/// bus[1][0] = 0.5;
/// assert_eq!(bus.iter().map(|channel| channel[0]).collect::<Vec<_>>(), [0.0, 0.5]);
/// ```
#[derive(Clone, Debug)]
pub struct Planar {
    samples: Aligned,
    channels: usize,
    frames: usize,
    stride: usize,
}

impl Planar {
    /// Silence of the given size.
    pub fn new(channels: usize, frames: usize) -> Self {
        // An odd number of lines keeps the channels out of each other's cache sets.
        let stride = (frames.div_ceil(MAX_LANES) | 1) * MAX_LANES;
        Self { samples: Aligned::zeroed(channels * stride), channels, frames, stride }
    }

    /// How many channels there are.
    #[inline]
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// How long each channel is.
    #[inline]
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The channels in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.samples.chunks_exact(self.stride).map(|channel| &channel[..self.frames])
    }

    /// The channels in order, for writing.
    #[inline]
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        self.samples.chunks_exact_mut(self.stride).map(|channel| &mut channel[..self.frames])
    }

    /// Every channel with its padding, which whole vectors may spill into, and their spacing.
    #[inline(always)]
    pub(crate) fn padded_mut(&mut self) -> (&mut [f32], usize) {
        (&mut self.samples, self.stride)
    }

    /// Silences every channel.
    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }
}

impl Index<usize> for Planar {
    type Output = [f32];

    #[inline]
    fn index(&self, channel: usize) -> &[f32] {
        &self.samples[channel * self.stride..][..self.frames]
    }
}

impl IndexMut<usize> for Planar {
    #[inline]
    fn index_mut(&mut self, channel: usize) -> &mut [f32] {
        &mut self.samples[channel * self.stride..][..self.frames]
    }
}

/// The one length of all the channels in a call.
pub(crate) fn common_len(inputs: &[impl AsRef<[f32]>], outputs: &mut [impl AsMut<[f32]>]) -> usize {
    let inputs = inputs.iter().map(|input| input.as_ref().len());
    let mut lengths = inputs.chain(outputs.iter_mut().map(|output| output.as_mut().len()));
    let first = lengths.next().unwrap_or(0);
    assert!(lengths.all(|len| len == first), "channels differ in length");
    first
}
