//! Runs the nodes in Firewheel's own graph, at its own block size.

mod graph;

use firewheel::Volume;
use firewheel::diff::Diff;
use graph::Graph;
use roomtone::kernels::SyntheticSettings;
use roomtone::{Clip, Config, Engine, Play, Reverb, Sound, Speakers};
use roomtone_firewheel::{Preset, RendererNode, ReverbNode};
use roomtone_kernels::testkit::measure::{error_db, peak};
use roomtone_kernels::testkit::reference::{band_limited, convolve, synthetic_reverb};
use roomtone_kernels::testkit::signals::{calls, decaying_noise, noise, padded, sine};

const MAX_BLOCK: usize = 1_024;

fn run(graph: &mut Graph, input: &[f32]) -> Vec<f32> {
    let mut output = vec![9.0; input.len()];
    let counted = allocation_counter::measure(|| {
        for call in calls(input.len(), &[2_048, 882, 2, 5_000]) {
            graph.process(&input[call.clone()], &mut output[call]);
        }
    });
    assert_eq!((counted.count_total, counted.count_current), (0, 0));
    output
}

fn side(samples: &[f32], side: usize) -> Vec<f32> {
    samples.iter().skip(side).step_by(2).copied().collect()
}

#[test]
fn convolution_matches_the_reference_through_sleep_and_takes_new_levels() {
    let taps = [3, 4].map(|seed| decaying_noise(seed, 20_000, 10_000));
    let room = Reverb::measured(Clip::planar(taps.to_vec(), 48_000).unwrap());
    let node = ReverbNode::new(Preset::new(&room.trim(false).normalize(false)).unwrap());
    let (mut graph, id) = Graph::new(node.clone(), Default::default());
    graph.start_stream(48_000, MAX_BLOCK);
    let input = padded(&noise(1, 10_000), 50_000).repeat(2);
    let output = run(&mut graph, &input);
    for (index, taps) in taps.iter().enumerate() {
        let error = error_db(&side(&output, index), &convolve(&side(&input, index), taps));
        assert!(error < -110.0, "{error} dB");
    }

    let mut dry = node.clone();
    (dry.dry, dry.wet) = (Volume::UNITY_GAIN, Volume::SILENT);
    dry.diff(&node, Default::default(), &mut graph.context.event_queue(id));
    graph.context.update().unwrap();
    assert!(run(&mut graph, &input)[2_000..] == input[2_000..]);
}

#[test]
fn the_synthetic_reverb_matches_the_reference_at_each_streams_rate() {
    let node = ReverbNode::new(Preset::new(&Reverb::synthetic(0.7)).unwrap());
    let ((mut graph, _), input) = (Graph::new(node, Default::default()), noise(1, 30_000));
    for rate in [48_000, 44_100] {
        graph.start_stream(rate, MAX_BLOCK);
        let output = run(&mut graph, &input);
        for index in 0..2 {
            let settings =
                SyntheticSettings { decay: 0.7, variant: index as u32, ..Default::default() };
            let ideal = &synthetic_reverb(&side(&input, index), rate, settings)[0];
            let error = error_db(&side(&output, index), ideal);
            assert!(error < -100.0, "{rate} Hz: {error} dB");
        }
    }
}

fn tone(speakers: Speakers) -> (Engine, roomtone::Renderer) {
    let (mut engine, renderer) = Engine::new(Config::default().speakers(speakers)).unwrap();
    let clip = Clip::mono(sine(440.0, 48_000, 48_000), 48_000).unwrap();
    let sound = engine.add_sound(Sound::new(clip).volume(0.8)).unwrap();
    engine.play(sound, Play::default().pan(0.3)).unwrap();
    engine.update();
    (engine, renderer)
}

#[test]
fn the_renderer_plays_exactly_then_follows_a_change_of_rate() {
    let mut direct = vec![0.0; 2 * 12_000];
    tone(Speakers::Stereo).1.render(&mut direct);
    let (_engine, renderer) = tone(Speakers::Stereo);
    let (mut graph, _) = Graph::new(RendererNode::new(renderer), Default::default());
    graph.start_stream(48_000, MAX_BLOCK);
    assert!(run(&mut graph, &[0.0; 10_000]) == direct[..10_000] && peak(&direct) > 0.5);

    graph.start_stream(32_000, MAX_BLOCK);
    let right = side(&direct, 1);
    let ideal: Vec<_> =
        (0..3_000).map(|n| band_limited(&right, 5_000.0 + 1.5 * f64::from(n), 1.5)).collect();
    let error = error_db(&side(&run(&mut graph, &[0.0; 6_000]), 1), &ideal);
    assert!(error < -75.0, "{error} dB");
}

#[test]
fn a_mono_renderer_reaches_both_sides_at_equal_power() {
    let mut direct = vec![0.0; 2_000];
    tone(Speakers::Mono).1.render(&mut direct);
    let (_engine, renderer) = tone(Speakers::Mono);
    let node = RendererNode::new(renderer).speakers(Speakers::Stereo);
    let (mut graph, _) = Graph::new(node, Default::default());
    graph.start_stream(48_000, MAX_BLOCK);
    let both: Vec<_> = direct.iter().flat_map(|&it| [f64::from(it) * 0.5f64.sqrt(); 2]).collect();
    assert!(error_db(&run(&mut graph, &[0.0; 4_000]), &both) < -120.0);
}
