//! Runs the effect and the sound in kira's own mixer, at its own block size.

use kira::backend::{Backend, Renderer};
use kira::effect::Effect;
use kira::info::Info;
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Frame, Mix, Tween};
use roomtone::kernels::SyntheticSettings;
use roomtone::{Clip, Config, Engine, Play, Reverb, Sound};
use roomtone_kernels::testkit::measure::{error_db, peak};
use roomtone_kernels::testkit::reference::{band_limited, convolve, synthetic_reverb};
use roomtone_kernels::testkit::signals::{calls, decaying_noise, noise, sine, widened};
use roomtone_kira::{Preset, RendererData, ReverbBuilder, ReverbHandle};

/// A backend that hands its output to the test.
struct Capture(Option<Renderer>);

impl Backend for Capture {
    type Settings = u32;
    type Error = ();

    fn setup(rate: u32, _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

struct Host(AudioManager<Capture>);

impl Host {
    fn new(rate: u32, main_track_builder: MainTrackBuilder) -> Self {
        let settings = AudioManagerSettings {
            backend_settings: rate,
            main_track_builder,
            ..Default::default()
        };
        Self(AudioManager::new(settings).unwrap())
    }

    fn with_reverb(rate: u32, input: &[Vec<f32>; 2], reverb: Reverb) -> (Self, ReverbHandle) {
        let frames: Vec<_> =
            input[0].iter().zip(&input[1]).map(|(&l, &r)| Frame::new(l, r)).collect();
        let mut track =
            MainTrackBuilder::new().with_built_effect(Box::new(Tape(frames.into_iter())));
        let handle =
            track.add_effect(ReverbBuilder::new(Preset::new(&reverb).unwrap()).mix(Mix::WET));
        (Self::new(rate, track), handle)
    }

    fn renderer(&mut self) -> &mut Renderer {
        self.0.backend_mut().0.as_mut().unwrap()
    }

    fn run(&mut self, frames: usize) -> [Vec<f32>; 2] {
        let (mut samples, renderer) = (vec![0.0; 2 * frames], self.renderer());
        let counted = allocation_counter::measure(|| {
            for call in calls(frames, &[512, 441, 1, 1_024]) {
                renderer.on_start_processing();
                renderer.process(&mut samples[2 * call.start..2 * call.end], 2);
            }
        });
        assert_eq!((counted.count_total, counted.count_current), (0, 0));
        sides(&samples)
    }
}

/// Puts exact samples on a track, which kira's own sounds would interpolate.
struct Tape(std::vec::IntoIter<Frame>);

impl Effect for Tape {
    fn process(&mut self, frames: &mut [Frame], _: f64, _: &Info) {
        frames.fill_with(|| self.0.next().unwrap_or(Frame::ZERO));
    }
}

fn sides(samples: &[f32]) -> [Vec<f32>; 2] {
    [0, 1].map(|side| samples.iter().skip(side).step_by(2).copied().collect())
}

/// Quiet, because kira clips its output.
fn input(frames: usize) -> [Vec<f32>; 2] {
    [1, 2].map(|seed| noise(seed, frames).iter().map(|sample| 0.1 * sample).collect())
}

#[test]
fn convolution_matches_the_reference_and_the_mix_can_be_changed() {
    let (input, taps) = (input(40_000), [3, 4].map(|seed| decaying_noise(seed, 20_000, 20_000)));
    let room = Reverb::measured(Clip::planar(taps.to_vec(), 48_000).unwrap());
    let (mut host, mut handle) =
        Host::with_reverb(48_000, &input, room.trim(false).normalize(false));
    for (side, output) in host.run(30_000).iter().enumerate() {
        let error = error_db(output, &convolve(&input[side][..30_000], &taps[side]));
        assert!(error < -110.0, "{error} dB");
    }
    handle.set_mix(Mix::DRY, Tween::default());
    host.run(5_000);
    assert!(host.run(5_000)[1] == input[1][35_000..]);
}

#[test]
fn the_synthetic_reverb_matches_the_reference_after_a_change_of_rate() {
    let input = input(20_000);
    let (mut host, _) = Host::with_reverb(48_000, &input, Reverb::synthetic(0.7));
    host.run(5_000);
    host.renderer().on_change_sample_rate(44_100);
    for (side, output) in host.run(15_000).iter().enumerate() {
        let settings = SyntheticSettings { decay: 0.7, variant: side as u32, ..Default::default() };
        let error = error_db(output, &synthetic_reverb(&input[side][5_000..], 44_100, settings)[0]);
        assert!(error < -100.0, "{error} dB");
    }
}

#[test]
fn an_echo_keeps_its_time_and_level_at_another_rate() {
    let mut taps = vec![0.0; 9_600];
    taps[4_800] = 0.5;
    let echo = Reverb::measured(Clip::mono(taps, 48_000).unwrap()).trim(false).normalize(false);
    let tone = sine(333.0, 44_100, 30_000);
    let (mut host, _) =
        Host::with_reverb(44_100, &[tone.clone(), tone.clone()], echo.predelay(0.1));
    let late: Vec<_> = widened(&tone[1_000..11_000]).iter().map(|sample| sample / 2.0).collect();
    let error = error_db(&host.run(19_820)[1][9_820..], &late);
    assert!(error < -80.0, "{error} dB");
}

#[test]
fn the_renderer_plays_exactly_then_follows_a_change_of_rate_then_stops() {
    let tone = || {
        let (mut engine, renderer) = Engine::new(Config::default()).unwrap();
        let clip = Clip::mono(sine(440.0, 48_000, 48_000), 48_000).unwrap();
        let sound = engine.add_sound(Sound::new(clip)).unwrap();
        engine.play(sound, Play::default().pan(0.3)).unwrap();
        engine.update();
        (engine, renderer)
    };
    let mut direct = vec![0.0; 2 * 12_000];
    tone().1.render(&mut direct);

    let (mut host, (_engine, renderer)) = (Host::new(48_000, MainTrackBuilder::new()), tone());
    let mut handle = host.0.play(RendererData::new(renderer)).unwrap();
    assert!(host.run(5_000) == sides(&direct[..10_000]) && peak(&direct) > 0.5);

    host.renderer().on_change_sample_rate(96_000);
    let right = &sides(&direct)[1];
    let ideal: Vec<_> =
        (0..4_000).map(|n| band_limited(right, 5_000.0 + f64::from(n) / 2.0, 0.5)).collect();
    let error = error_db(&host.run(4_000)[1], &ideal);
    assert!(error < -75.0, "{error} dB");

    handle.stop(Tween::default());
    host.run(4_000);
    assert_eq!((peak(&host.run(500)[0]), host.0.main_track().num_sounds()), (0.0, 0));
}
