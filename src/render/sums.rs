//! What one batch of voices has mixed for each node. Batches never share a buffer, so they need no
//! locks, and nodes add their sums in a fixed order.

use roomtone_kernels::{MAX_CHANNELS, Ramp};

use crate::protocol::NodeSlot;
use crate::{Format, Simd};

const NONE: u16 = u16::MAX;
/// Floats in a cache line.
const LINE: usize = 16;

pub(super) struct Sums {
    simd: Simd,
    block: usize,
    stride: usize,
    /// Room for the worst case, used from the front: pages never reached are never mapped.
    pool: Vec<f32>,
    aligned_start: usize,
    /// Which buffer of the pool each channel of each node has.
    buffers: Vec<u16>,
    /// The indices into `buffers` that are in use.
    used: Vec<usize>,
}

impl Sums {
    pub fn new(format: Format, nodes: usize, capacity: usize) -> Self {
        let stride = (format.block.div_ceil(LINE) | 1) * LINE;
        let pool = vec![0.0; capacity * stride + LINE];
        Self {
            simd: format.simd,
            block: format.block,
            stride,
            aligned_start: pool.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE),
            pool,
            buffers: vec![NONE; nodes * MAX_CHANNELS],
            used: Vec::with_capacity(capacity),
        }
    }

    pub fn clear(&mut self) {
        for index in self.used.drain(..) {
            self.buffers[index] = NONE;
        }
    }

    #[inline]
    pub fn mix(&mut self, signal: &[f32], gain: Ramp, node: NodeSlot, channel: u8) {
        let index = usize::from(node) * MAX_CHANNELS + usize::from(channel);
        let is_first = self.buffers[index] == NONE;
        if is_first {
            self.buffers[index] = self.used.len() as u16;
            self.used.push(index);
        }
        let start = self.start(self.buffers[index]);
        let sum = &mut self.pool[start..][..self.block];
        if is_first {
            self.simd.copy_scaled(signal, gain, sum)
        } else {
            self.simd.mix(signal, gain, sum)
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.used.iter().map(|index| index / MAX_CHANNELS)
    }

    pub fn get(&self, node: usize, channel: usize) -> Option<&[f32]> {
        let buffer = self.buffers[node * MAX_CHANNELS + channel];
        (buffer != NONE).then(|| &self.pool[self.start(buffer)..][..self.block])
    }

    #[inline]
    fn start(&self, buffer: u16) -> usize {
        self.aligned_start + usize::from(buffer) * self.stride
    }
}
