//! A Firewheel graph of one node, driven as a backend would.

use audioadapter_buffers::direct::InterleavedSlice;
use firewheel::backend::BackendProcessInfo;
use firewheel::channel_config::ChannelCount;
use firewheel::node::{AudioNode, NodeID, StreamStatus};
use firewheel::processor::FirewheelProcessor;
use firewheel::{ActivateInfo, FirewheelConfig, FirewheelContext};

pub struct Graph {
    /// Before the context, which waits for it to be dropped.
    processor: Option<FirewheelProcessor>,
    pub context: FirewheelContext,
}

impl Graph {
    pub fn new<N: AudioNode + 'static>(node: N, config: N::Configuration) -> (Self, NodeID) {
        let mut context = FirewheelContext::new(FirewheelConfig {
            num_graph_inputs: ChannelCount::STEREO,
            clamp_graph_inputs_below: None,
            ..Default::default()
        });
        let (node, pair) = (context.add_node(node, Some(config)).unwrap(), [(0, 0), (1, 1)]);
        if context.node_info(node).unwrap().info.channel_config.num_inputs.get() > 0 {
            context.connect(context.graph_in_node_id(), node, &pair, false).unwrap();
        }
        context.connect(node, context.graph_out_node_id(), &pair, false).unwrap();
        (Self { processor: None, context }, node)
    }

    pub fn start_stream(&mut self, rate: u32, max_block: usize) {
        self.processor = None;
        let info = ActivateInfo {
            sample_rate: rate.try_into().unwrap(),
            max_block_frames: (max_block as u32).try_into().unwrap(),
            num_stream_in_channels: 2,
            num_stream_out_channels: 2,
            input_to_output_latency_seconds: 0.0,
        };
        self.processor = Some(self.context.activate(info).unwrap());
        self.context.update().unwrap();
    }

    /// One callback, on interleaved stereo.
    pub fn process(&mut self, input: &[f32], output: &mut [f32]) {
        let frames = input.len() / 2;
        self.processor.as_mut().unwrap().process(
            &InterleavedSlice::new(input, 2, frames).unwrap(),
            &mut InterleavedSlice::new_mut(output, 2, frames).unwrap(),
            BackendProcessInfo {
                frames,
                process_timestamp: None,
                duration_since_stream_start: Default::default(),
                input_stream_status: StreamStatus::empty(),
                output_stream_status: StreamStatus::empty(),
                dropped_frames: 0,
                process_to_playback_delay: None,
            },
        );
    }
}
