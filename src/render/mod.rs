//! The audio thread's half of the engine. Nothing here allocates, frees or locks once it is built.
//!
//! A sample goes from its `source`, through a `batch` of voices, along `routes` into each `node`
//! of the `graph` in the order of the `plan`, and out through `output`.

mod batch;
mod graph;
mod node;
mod output;
mod plan;
mod routes;
mod source;
mod sums;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use roomtone_kernels::{FlushDenormals, MAX_CHANNELS};

pub(crate) use graph::Graph;
pub(crate) use node::Node;
use output::Output;
pub(crate) use routes::MAX_ROUTES;
pub(crate) use source::Source;

use crate::jobs::Foreman;
use crate::protocol::{Event, OUTPUT, Returned};
use crate::{Config, Result, Speakers};

/// Makes the engine's sound. Move it to the audio thread.
///
/// Rendering never allocates, frees, locks or panics, and leaves the thread's floating-point mode
/// as it found it. For one CPU, SIMD back end and block size, the output is the same to the bit
/// whatever the threads and the lengths of the calls.
pub struct Renderer {
    graph: Arc<Graph>,
    foreman: Foreman,
    events: rtrb::Consumer<(u64, Event)>,
    returns: rtrb::Producer<Returned>,
    output: Output,
    speakers: Speakers,
    /// Frames of the last block that have been handed out.
    delivered: usize,
    blocks: u64,
}

impl Renderer {
    pub(crate) fn new(
        config: &Config,
        graph: Arc<Graph>,
        foreman: Foreman,
        events: rtrb::Consumer<(u64, Event)>,
        returns: rtrb::Producer<Returned>,
    ) -> Result<Self> {
        let (output, speakers) = (Output::new(config)?, config.speakers);
        Ok(Self {
            graph,
            foreman,
            events,
            returns,
            output,
            speakers,
            delivered: config.block,
            blocks: 0,
        })
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.graph.format.rate
    }

    /// Frames that it renders at a time. Calls of this length take the most even time.
    pub fn block(&self) -> usize {
        self.graph.format.block
    }

    /// The output layout.
    pub fn speakers(&self) -> Speakers {
        self.speakers
    }

    /// Frames by which the limiter delays the output: about 1.5 ms, or 0 without it.
    pub fn latency(&self) -> usize {
        self.output.latency()
    }

    /// Overwrites `samples` with interleaved frames, as many as fit. Any part of a frame that is
    /// left at the end is silenced.
    pub fn render(&mut self, samples: &mut [f32]) {
        let (channels, simd) = (self.speakers.channels(), self.graph.format.simd);
        let frames = samples.len() / channels;
        self.deliver(frames, |done, planes| {
            simd.interleave(planes, &mut samples[done * channels..][..planes[0].len() * channels]);
        });
        samples[frames * channels..].fill(0.0);
    }

    /// Overwrites one buffer for each speaker. It renders as many frames as the shortest holds, and
    /// silences the rest, and any buffers that the layout has no speaker for.
    pub fn render_planar(&mut self, channels: &mut [impl AsMut<[f32]>]) {
        let frames = channels.iter_mut().map(|channel| channel.as_mut().len()).min().unwrap_or(0);
        self.deliver(frames, |done, planes| {
            for (channel, plane) in channels.iter_mut().zip(planes) {
                channel.as_mut()[done..][..plane.len()].copy_from_slice(plane);
            }
        });
        for (index, channel) in channels.iter_mut().enumerate() {
            let written = if index < self.speakers.channels() { frames } else { 0 };
            channel.as_mut()[written..].fill(0.0);
        }
    }

    /// Passes `frames` to `write` in pieces, each with the count of those before it.
    fn deliver(&mut self, frames: usize, mut write: impl FnMut(usize, &[&[f32]])) {
        let mut done = 0;
        while done < frames {
            if self.delivered == self.block() {
                self.render_block();
                self.delivered = 0;
            }
            let len = (frames - done).min(self.block() - self.delivered);
            let mut planes: [&[f32]; MAX_CHANNELS] = Default::default();
            for (plane, channel) in planes.iter_mut().zip(self.output.block.iter()) {
                *plane = &channel[self.delivered..][..len];
            }
            write(done, &planes[..self.speakers.channels()]);
            self.delivered += len;
            done += len;
        }
    }

    fn render_block(&mut self) {
        let _mode = FlushDenormals::enable();
        let graph = &*self.graph;
        graph.meters.clock.store((self.blocks + 1) * graph.format.block as u64, Release);
        let serial = graph.begin_block(self.blocks);
        while self.events.peek().is_ok_and(|&(known_from, _)| known_from <= serial)
            && let Ok((_, event)) = self.events.pop()
        {
            graph.apply(event);
        }

        let width = graph.post_jobs();
        self.foreman.run(graph, width);

        graph.with_signal(OUTPUT, |mix| self.output.finish(mix));
        let voices = graph.end_block(|returned| {
            // There is room for all that can be out. If that were ever wrong, leak rather than free.
            std::mem::forget(self.returns.push(returned));
        });
        graph.meters.voices.store(voices, Relaxed);
        self.blocks += 1;
    }
}
