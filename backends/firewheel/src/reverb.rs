//! The reverb as a node.

// The `Patch` derive writes an enum whose variants have no docs.
#![allow(missing_docs)]

use firewheel::channel_config::ChannelConfig;
use firewheel::diff::{Diff, Patch};
use firewheel::event::ProcEvents;
use firewheel::node::{
    AudioNode, AudioNodeInfo, AudioNodeProcessor, ConstructProcessorContext, NodeError,
    ProcBuffers, ProcExtra, ProcInfo, ProcStreamCtx, ProcessStatus,
};
use firewheel::{StreamInfo, Volume};
use roomtone::kernels::MAX_BLOCK;
use roomtone_host::{Levels, Preset, StereoReverb};

/// A convolution or synthetic reverb with two inputs and two outputs. It adds no delay, and
/// reports silence once its tail has ended.
///
/// Change its levels as any node's, through [`Diff`].
#[derive(Clone, Debug, PartialEq, Diff, Patch)]
pub struct ReverbNode {
    /// The level of the input. Default silent, for use on a send.
    pub dry: Volume,
    /// The level of the reverb. Default unity.
    pub wet: Volume,
    #[diff(skip)]
    preset: Preset,
}

/// What is fixed when a [`ReverbNode`] is added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReverbConfig {
    /// The usual length of the stream's blocks, if it is less than the longest. Any length works,
    /// but this one costs least.
    pub block: Option<usize>,
}

impl ReverbNode {
    /// All wet.
    pub fn new(preset: Preset) -> Self {
        Self { dry: Volume::SILENT, wet: Volume::UNITY_GAIN, preset }
    }

    fn levels(&self) -> Levels {
        Levels { dry: self.dry.amp(), wet: self.wet.amp() }
    }

    fn reverb(&self, config: ReverbConfig, stream: &StreamInfo) -> roomtone::Result<StereoReverb> {
        let block = config.block.unwrap_or(MAX_BLOCK.min(stream.max_block_frames.get() as usize));
        StereoReverb::new(&self.preset, stream.sample_rate.get(), block, self.levels())
    }
}

impl AudioNode for ReverbNode {
    type Configuration = ReverbConfig;

    fn info(&self, _: &ReverbConfig) -> Result<AudioNodeInfo, NodeError> {
        Ok(AudioNodeInfo::new()
            .debug_name("roomtone_reverb")
            .channel_config(ChannelConfig::new(2, 2)))
    }

    fn construct_processor(
        &self,
        &config: &ReverbConfig,
        context: ConstructProcessorContext,
    ) -> Result<impl AudioNodeProcessor, NodeError> {
        Ok(Processor {
            reverb: self.reverb(config, context.stream_info)?,
            node: self.clone(),
            config,
        })
    }
}

struct Processor {
    node: ReverbNode,
    config: ReverbConfig,
    reverb: StereoReverb,
}

impl AudioNodeProcessor for Processor {
    fn events(&mut self, _: &ProcInfo, events: &mut ProcEvents, _: &mut ProcExtra) {
        for patch in events.drain_patches::<ReverbNode>() {
            self.node.apply(patch);
        }
        self.reverb.set_levels(self.node.levels());
    }

    fn bypassed(&mut self, bypassed: bool) {
        if !bypassed {
            self.reverb.reset();
        }
    }

    fn process(
        &mut self,
        info: &ProcInfo,
        buffers: ProcBuffers,
        _: &mut ProcExtra,
    ) -> ProcessStatus {
        if info.in_silence_mask.all_channels_silent(2) && self.reverb.remaining_tail() == 0 {
            self.reverb.settle();
            return ProcessStatus::ClearAllOutputs;
        }
        let (&[left, right], [to_left, to_right]) = (buffers.inputs, buffers.outputs) else {
            return ProcessStatus::ClearAllOutputs;
        };
        let len = info.frames;
        self.reverb
            .process([&left[..len], &right[..len]], [&mut to_left[..len], &mut to_right[..len]]);
        ProcessStatus::OutputsModified
    }

    // Firewheel calls this on the main thread, so it may allocate.
    fn new_stream(&mut self, stream: &StreamInfo, context: &mut ProcStreamCtx) {
        match self.node.reverb(self.config, stream) {
            Ok(reverb) => self.reverb = reverb,
            Err(error) => drop(context.logger.try_error(&error.to_string())),
        }
    }
}
