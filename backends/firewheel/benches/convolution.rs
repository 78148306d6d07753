//! A Firewheel graph with our reverb node, against one with Firewheel's convolution node.
//!
//! Both run the whole of a 3 s stereo response. At each block size, every partition size of each
//! node takes turns on the same input, and each node's fastest is reported. It fails if the outputs
//! differ, or ours is under three times as fast.

#[path = "../tests/graph/mod.rs"]
mod graph;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use firewheel::Volume;
use firewheel::collector::ArcGc;
use firewheel::nodes::convolution::{ConvolutionNode, ConvolutionNodeConfig};
use firewheel::sample_resource::SampleResourceF32;
use graph::Graph;
use roomtone::{Clip, Reverb};
use roomtone_firewheel::{Preset, ReverbConfig, ReverbNode};
use roomtone_kernels::testkit::measure::error_db;
use roomtone_kernels::testkit::signals::{decaying_noise, noise, widened};

const RATE: u32 = 48_000;
const TAPS: usize = 3 * RATE as usize;
/// Longer than the response, and a whole number of every partition.
const ROUND_FRAMES: usize = 5 << 15;
const BAR: f64 = 3.0;

struct Entry {
    is_ours: bool,
    partition: usize,
    graph: Graph,
    seconds: Vec<f64>,
}

fn ours(taps: &[Vec<f32>], partition: usize) -> Entry {
    let room = Reverb::measured(Clip::planar(taps.into(), RATE).unwrap());
    let node = ReverbNode::new(Preset::new(&room.trim(false).normalize(false)).unwrap());
    let (graph, _) = Graph::new(node, ReverbConfig { block: Some(partition) });
    Entry { is_ours: true, partition, graph, seconds: Vec::new() }
}

fn theirs(taps: &[Vec<f32>], partition: usize) -> Entry {
    let response = || Arc::new(taps.to_vec()) as Arc<dyn SampleResourceF32 + Send + Sync>;
    let node = ConvolutionNode {
        impulse_response: Some(ArcGc::new_unsized(response)),
        wet_gain: Volume::UNITY_GAIN,
        ..Default::default()
    };
    let config = ConvolutionNodeConfig {
        max_impulse_length_seconds: 3.0,
        partition_size: partition,
        ..Default::default()
    };
    let (mut graph, id) = Graph::new(node.clone(), config);
    // Their node passes its input through until it is told to resume.
    let paused = ConvolutionNode { pause: true, ..node.clone() };
    let mut queue = graph.context.event_queue(id);
    firewheel::diff::Diff::diff(&node, &paused, Default::default(), &mut queue);
    Entry { is_ours: false, partition, graph, seconds: Vec::new() }
}

/// The partition size and the median time of the fastest entry of one node.
fn fastest(entries: &mut [Entry], is_ours: bool) -> (usize, f64) {
    let medians = entries.iter_mut().filter(|entry| entry.is_ours == is_ours).map(|entry| {
        entry.seconds.sort_by(f64::total_cmp);
        (entry.partition, entry.seconds[entry.seconds.len() / 2])
    });
    medians.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

fn main() -> ExitCode {
    // Under `cargo test`, it only checks the outputs.
    let is_timed = std::env::args().any(|argument| argument == "--bench");
    let (rounds, blocks) =
        if is_timed { (9, &[128, 256, 512, 1_024][..]) } else { (1, &[1_024][..]) };
    let taps = [1, 2].map(|seed| decaying_noise(seed, TAPS, TAPS));
    let input = noise(3, 2 * ROUND_FRAMES);
    let mut meets_bar = true;
    for &block in blocks {
        let partitions = (0..5).map(|doublings| block << doublings);
        let mut entries: Vec<_> =
            partitions.flat_map(|size| [ours(&taps, size), theirs(&taps, size)]).collect();
        entries.iter_mut().for_each(|entry| entry.graph.start_stream(RATE, block));
        let mut worst_db = f64::NEG_INFINITY;
        // Round 0 fills the history, and lets their node fade in.
        for round in 0..=rounds {
            let (mut output, mut first) = (vec![0.0; input.len()], None);
            for entry in &mut entries {
                let start = Instant::now();
                for (input, output) in input.chunks(2 * block).zip(output.chunks_mut(2 * block)) {
                    entry.graph.process(input, output);
                }
                if round > 0 {
                    entry.seconds.push(start.elapsed().as_secs_f64());
                    let error = error_db(&output, first.get_or_insert_with(|| widened(&output)));
                    assert!(error < -100.0, "the outputs differ by {error} dB");
                    worst_db = worst_db.max(error);
                }
            }
        }
        println!("block {block}: the outputs agree to {worst_db:.0} dB");
        if is_timed {
            let (ours, theirs) = (fastest(&mut entries, true), fastest(&mut entries, false));
            for (name, (partition, seconds)) in [("roomtone", ours), ("firewheel", theirs)] {
                let micros = 1e6 * seconds / (ROUND_FRAMES / block) as f64;
                println!("  {name:9} {micros:7.1} us a block, with partitions of {partition}");
            }
            println!("  {:.1} times as fast", theirs.1 / ours.1);
            meets_bar &= theirs.1 >= BAR * ours.1;
        }
    }
    if meets_bar { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
