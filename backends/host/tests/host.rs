//! The adapter and the reverb, against closed forms and `f64` references.

use roomtone::{Clip, Reverb, Speakers};
use roomtone_host::{Adapter, Levels, Preset, Source, StereoReverb};
use roomtone_kernels::testkit::measure::{click_db, error_db};
use roomtone_kernels::testkit::signals::{calls, noise, sine, widened};

const UNEVEN: [usize; 6] = [1, 682, 3, 256, 9_000, 257];

/// The same samples on both sides, then silence.
struct Tape(std::vec::IntoIter<f32>, u32);

impl Source for Tape {
    fn rate(&self) -> u32 {
        self.1
    }

    fn speakers(&self) -> Speakers {
        Speakers::Stereo
    }

    fn fill(&mut self, channels: &mut [&mut [f32]]) {
        let [left, right] = channels else { panic!("not stereo") };
        left.fill_with(|| self.0.next().unwrap_or(0.0));
        right.copy_from_slice(left);
    }
}

fn first_channel(adapter: &mut Adapter<Tape>, frames: usize, sizes: &[usize]) -> Vec<f32> {
    let mut output = Vec::with_capacity(frames);
    for call in calls(frames, sizes) {
        let counted = allocation_counter::measure(|| {
            adapter.render(call.len(), |_, channels| output.extend(channels[0]));
        });
        assert_eq!(counted.count_total, 0);
    }
    output
}

#[test]
fn matching_formats_pass_unchanged() {
    let input = noise(1, 20_000);
    let mut adapter = Adapter::new(Tape(input.clone().into_iter(), 48_000));
    assert_eq!(first_channel(&mut adapter, input.len(), &UNEVEN), input);
}

#[test]
fn a_tone_keeps_its_pitch_and_phase_at_any_rate_and_call_size() {
    let pairs =
        [(48_000, 44_100), (44_100, 48_000), (48_000, 8_000), (8_000, 384_000), (128_000, 8_000)];
    for (from, to) in pairs {
        let [even, uneven] = [&[96_000][..], &UNEVEN].map(|sizes| {
            let tone = sine(1_000.0, from, from as usize);
            let mut adapter = Adapter::new(Tape(tone.into_iter(), from));
            adapter.set_rate(to).unwrap();
            adapter.set_speakers(Speakers::Mono);
            first_channel(&mut adapter, to as usize / 2, sizes)
        });
        assert!(even == uneven, "{from} to {to} Hz depends on the calls");
        let (ideal, onset) = (widened(&sine(1_000.0, to, even.len())), to as usize / 100);
        let error = error_db(&even[onset..], &ideal[onset..]);
        assert!(error < -75.0, "{from} to {to} Hz: {error} dB");
    }
}

#[test]
fn a_change_of_rate_carries_on_from_the_same_place() {
    let input = noise(2, 20_000);
    let mut adapter = Adapter::new(Tape(input.clone().into_iter(), 48_000));
    first_channel(&mut adapter, 1_000, &UNEVEN);
    adapter.set_rate(44_100).unwrap();
    first_channel(&mut adapter, 4_410, &UNEVEN);
    assert!(adapter.set_rate(2_999).is_err() && adapter.set_rate(0).is_err());
    adapter.set_rate(48_000).unwrap();
    assert_eq!(first_channel(&mut adapter, 1_000, &UNEVEN), input[5_800..6_800]);
}

#[test]
fn levels_change_with_no_click_and_bad_values_are_contained() {
    let echo = Reverb::measured(Clip::mono(vec![1.0], 48_000).unwrap()).trim(false).volume(0.5);
    let preset = Preset::new(&echo).unwrap();
    let mut reverb = StereoReverb::new(&preset, 48_000, 64, Levels { dry: 1.0, wet: 0.0 }).unwrap();
    let input = sine(100.0, 48_000, 24_000);
    let (mut left, mut right) = (input.clone(), input.clone());
    for call in calls(input.len(), &[37]) {
        if call.start > 6_100 {
            reverb.set_levels(Levels { dry: 0.0, wet: 0.5 });
            reverb.set_levels(Levels { dry: f32::NAN, wet: f32::INFINITY });
        }
        let broken = &[f32::NAN; 37][..call.len()];
        reverb.process([&input[call.clone()], broken], [&mut left[call.clone()], &mut right[call]]);
    }
    assert!(click_db(&left, 48_000, 1.0) < -60.0);
    let quarter: Vec<_> = input[8_000..].iter().map(|&sample| f64::from(sample) / 4.0).collect();
    assert!(error_db(&left[8_000..], &quarter) < -110.0);
    assert!(right.iter().all(|&sample| sample == 0.0));
}

#[test]
fn bad_presets_name_the_cause() {
    let message = |reverb| Preset::new(&reverb).unwrap_err().to_string();
    assert!(message(Reverb::synthetic(0.0)).contains("decay"));
    assert!(message(Reverb::synthetic(1.0).volume(f32::NAN)).contains("volume"));
    let clip = |tap| Clip::mono(vec![tap; 9], 48_000).unwrap();
    assert!(message(Reverb::measured(clip(0.0))).contains("silent"));
    assert!(message(Reverb::measured(clip(1.0)).trim(false).predelay(-1.0)).contains("predelay"));
}
