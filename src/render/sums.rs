//! What one batch of voices has mixed for each node. Batches never share a buffer, so they need no
//! locks, and nodes add their sums in a fixed order.

use std::ops::Range;

use roomtone_kernels::{MAX_CHANNELS, Ramp, prefetch};

use crate::protocol::Wire;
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

    /// Mixes a signal down each of `routes`, two at a time, and brings `upcoming` into the cache.
    #[inline]
    pub fn mix(
        &mut self,
        signal: &[f32],
        mut routes: impl Iterator<Item = (Wire, Ramp)>,
        mut upcoming: &[f32],
    ) {
        while let Some((wire, gain)) = routes.next() {
            let first = self.place(wire);
            let Some((other_wire, other_gain)) = routes.next() else {
                self.simd.mix(signal, gain, &mut self.pool[first]);
                break;
            };
            let second = self.place(other_wire);
            if let Ok(sums) = self.pool.get_disjoint_mut([first.clone(), second]) {
                self.simd.mix_pair(signal, [gain, other_gain], sums, upcoming);
                upcoming = upcoming.get(signal.len()..).unwrap_or_default();
            } else {
                for gain in [gain, other_gain] {
                    self.simd.mix(signal, gain, &mut self.pool[first.clone()]);
                }
            }
        }
        prefetch(upcoming);
    }

    /// Where in the pool the sum at the end of a wire is. It starts silent.
    #[inline]
    fn place(&mut self, wire: Wire) -> Range<usize> {
        let index = usize::from(wire.node) * MAX_CHANNELS + usize::from(wire.channel);
        if self.buffers[index] == NONE {
            self.buffers[index] = self.used.len() as u16;
            self.used.push(index);
            let place = self.range(self.buffers[index]);
            self.pool[place].fill(0.0);
        }
        self.range(self.buffers[index])
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.used.iter().map(|index| index / MAX_CHANNELS)
    }

    pub fn get(&self, node: usize, channel: usize) -> Option<&[f32]> {
        let buffer = self.buffers[node * MAX_CHANNELS + channel];
        (buffer != NONE).then(|| &self.pool[self.range(buffer)])
    }

    #[inline]
    fn range(&self, buffer: u16) -> Range<usize> {
        let start = self.aligned_start + usize::from(buffer) * self.stride;
        start..start + self.block
    }
}
