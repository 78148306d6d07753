//! The renderer as a node.

use std::cell::Cell;

use firewheel::StreamInfo;
use firewheel::channel_config::ChannelConfig;
use firewheel::node::{
    AudioNode, AudioNodeInfo, AudioNodeProcessor, ConstructProcessorContext, EmptyConfig,
    NodeError, ProcBuffers, ProcExtra, ProcInfo, ProcStreamCtx, ProcessStatus,
};
use roomtone::{Renderer, Speakers};
use roomtone_host::Adapter;

/// A whole engine as a node with no inputs and an output for each speaker, in WAV order.
///
/// A stream rate under a sixteenth of the renderer's is an error.
pub struct RendererNode {
    /// Firewheel builds a node's processor once, through a shared reference.
    renderer: Cell<Option<Renderer>>,
    speakers: Speakers,
}

impl RendererNode {
    /// Keep the [`Engine`](roomtone::Engine), and update it as usual.
    pub fn new(renderer: Renderer) -> Self {
        Self { speakers: renderer.speakers(), renderer: Cell::new(Some(renderer)) }
    }

    /// Remixes to another layout than the renderer's.
    #[must_use]
    pub fn speakers(self, speakers: Speakers) -> Self {
        Self { speakers, ..self }
    }
}

impl AudioNode for RendererNode {
    type Configuration = EmptyConfig;

    fn info(&self, _: &EmptyConfig) -> Result<AudioNodeInfo, NodeError> {
        let channels = ChannelConfig::new(0, self.speakers.channels());
        Ok(AudioNodeInfo::new().debug_name("roomtone_renderer").channel_config(channels))
    }

    fn construct_processor(
        &self,
        _: &EmptyConfig,
        context: ConstructProcessorContext,
    ) -> Result<impl AudioNodeProcessor, NodeError> {
        let taken = || NodeError::from_boxed("the renderer is already playing".into());
        let mut adapter = Adapter::new(self.renderer.take().ok_or_else(taken)?);
        adapter.set_speakers(self.speakers);
        adapter.set_rate(context.stream_info.sample_rate.get())?;
        Ok(Processor { adapter, fits: true })
    }
}

struct Processor {
    adapter: Adapter,
    /// Whether the stream's rate can be converted to.
    fits: bool,
}

impl AudioNodeProcessor for Processor {
    fn process(
        &mut self,
        info: &ProcInfo,
        buffers: ProcBuffers,
        _: &mut ProcExtra,
    ) -> ProcessStatus {
        if !self.fits {
            return ProcessStatus::ClearAllOutputs;
        }
        self.adapter.render(info.frames, |done, channels| {
            for (output, channel) in buffers.outputs.iter_mut().zip(channels) {
                output[done..][..channel.len()].copy_from_slice(channel);
            }
        });
        ProcessStatus::OutputsModified
    }

    fn new_stream(&mut self, stream: &StreamInfo, context: &mut ProcStreamCtx) {
        self.fits = self.adapter.set_rate(stream.sample_rate.get()).is_ok();
        if !self.fits {
            let _ =
                context.logger.try_error("the stream's rate is too low for the Roomtone renderer");
        }
    }
}
