//! The callback and the recovery from a lost device, on mock devices with a mock clock.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cpal::{ErrorKind, FromSample, I24, SizedSample};
use roomtone::{Clip, Config, Engine, Play, Renderer, Sound, Speakers};
use roomtone_host::{Adapter, Source};
use roomtone_kernels::testkit::measure::error_db;
use roomtone_kernels::testkit::reference::band_limited;
use roomtone_kernels::testkit::signals::{calls, sine};

use crate::callback::{Callback, Counters, Health};
use crate::keeper::{Device, Keeper, RETRY, STALL};
use crate::wiring::{Order, Wiring};
use crate::{DeviceInfo, Error, Event};

type Fill = Box<dyn FnMut(&mut [f32])>;

/// The devices that are plugged in, and every stream ever opened: like the worst hosts, it keeps
/// their callbacks for good.
#[derive(Default)]
struct Rack {
    plugged: Vec<Wiring>,
    streams: Vec<(Fill, Health)>,
}

struct Mock(Rc<RefCell<Rack>>, Wiring);

impl Device for Mock {
    type Stream = ();

    fn name(&self) -> String {
        "mock".into()
    }

    fn negotiate(&mut self, _: u32, _: Speakers) -> Wiring {
        self.1
    }

    fn start<S: Source>(&self, mut callback: Callback<S>) -> Result<(), Error> {
        let health = callback.health.clone();
        self.0.borrow_mut().streams.push((Box::new(move |out| callback.fill(out)), health));
        Ok(())
    }

    fn successors(&self) -> impl Iterator<Item = Self> {
        self.0.borrow().plugged.clone().into_iter().map(|wiring| Self(self.0.clone(), wiring))
    }
}

struct Rig {
    rack: Rc<RefCell<Rack>>,
    keeper: Keeper<Mock, Renderer>,
    counters: Arc<Counters>,
    now: Instant,
    _engine: Engine,
}

fn tone() -> (Engine, Renderer) {
    let (mut engine, renderer) = Engine::new(Config::default()).unwrap();
    let clip = Clip::mono(sine(440.0, 48_000, 200_000), 48_000).unwrap();
    let sound = engine.add_sound(Sound::new(clip)).unwrap();
    engine.play(sound, Play::default().pan(-0.5)).unwrap();
    engine.update();
    (engine, renderer)
}

fn rendered(frames: usize) -> Vec<f32> {
    let mut samples = vec![0.0; 2 * frames];
    tone().1.render(&mut samples);
    assert!(samples.iter().any(|&sample| sample > 0.5));
    samples
}

impl Rig {
    fn new() -> Self {
        let (rack, counters, now) = (Rc::default(), Arc::default(), Instant::now());
        let (_engine, renderer) = tone();
        let device = Mock(Rc::clone(&rack), Wiring::new(48_000, 2, Order::Wav));
        let (keeper, _) = Keeper::start(device, renderer, Arc::clone(&counters), now).unwrap();
        Self { rack, keeper, counters, now, _engine }
    }

    fn pull(&self, stream: usize, samples: usize) -> Vec<f32> {
        let (mut output, fill) =
            (vec![9.0; samples], &mut self.rack.borrow_mut().streams[stream].0);
        let counted = allocation_counter::measure(|| fill(&mut output));
        assert_eq!((counted.count_total, counted.count_current), (0, 0));
        output
    }

    fn report(&self, stream: usize, error: ErrorKind) {
        self.rack.borrow().streams[stream].1.report(error);
    }

    fn poll_after(&mut self, time: Duration) -> Option<Event> {
        self.now += time;
        self.keeper.poll(self.now)
    }
}

#[test]
fn a_matching_device_gets_the_renderers_bits_at_any_callback_size() {
    let rig = Rig::new();
    let sizes = calls(120_000, &[1, 682, 0, 96_000, 511, 7]);
    let played: Vec<_> = sizes.flat_map(|call| rig.pull(0, 2 * call.len())).collect();
    assert!(played == rendered(120_000));
}

#[test]
fn playback_resumes_on_the_next_device_at_its_rate_and_layout() {
    let mut rig = Rig::new();
    rig.pull(0, 2 * 5_000);
    rig.report(0, ErrorKind::DeviceNotAvailable);
    assert_eq!(rig.poll_after(Duration::ZERO), Some(Event::Lost));
    assert_eq!(rig.poll_after(10 * RETRY), None);

    // The first is too slow to convert to.
    rig.rack.borrow_mut().plugged =
        vec![Wiring::new(1_000, 2, Order::Wav), Wiring::new(44_100, 1, Order::Wav)];
    assert_eq!(rig.poll_after(RETRY / 2), None);
    let next = DeviceInfo { name: "mock".into(), rate: 44_100, speakers: Speakers::Mono };
    assert_eq!(rig.poll_after(RETRY / 2), Some(Event::Resumed(next)));

    // The dead stream can neither take audio nor bring the new one down.
    assert_eq!(rig.pull(0, 64), [0.0; 64]);
    rig.report(0, ErrorKind::DeviceNotAvailable);
    assert_eq!(rig.poll_after(RETRY), None);

    let mono: Vec<_> = rendered(12_000).chunks(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    let step = 48_000.0 / 44_100.0;
    let ideal: Vec<_> =
        (0..4_000).map(|n| band_limited(&mono, 5_000.0 + f64::from(n) * step, step)).collect();
    let error = error_db(&rig.pull(1, 4_000), &ideal);
    assert!(error < -75.0, "{error} dB");
    assert!(rig.keeper.stop().is_some());
}

#[test]
fn a_device_that_goes_quiet_is_lost_but_one_that_underruns_is_kept() {
    let mut rig = Rig::new();
    for error in [ErrorKind::Xrun, ErrorKind::DeviceChanged, ErrorKind::RealtimeDenied] {
        rig.pull(0, 64);
        rig.report(0, error);
        assert_eq!(rig.poll_after(STALL), None);
    }
    assert_eq!(rig.counters.underruns.load(Relaxed), 1);
    assert_eq!(rig.poll_after(STALL / 2), None);
    assert_eq!(rig.poll_after(STALL / 2), Some(Event::Lost));
}

/// A constant on each speaker, after a wait.
struct Steady(Vec<f32>, Duration);

impl Source for Steady {
    fn rate(&self) -> u32 {
        48_000
    }

    fn speakers(&self) -> Speakers {
        Speakers::with_channels(self.0.len()).unwrap()
    }

    fn fill(&mut self, channels: &mut [&mut [f32]]) {
        std::thread::sleep(self.1);
        channels.iter_mut().zip(&self.0).for_each(|(channel, &level)| channel.fill(level));
    }
}

fn callback(source: Steady, wiring: Wiring) -> Callback<Steady> {
    let wiring = wiring.preferring(source.speakers());
    let mut adapter = Adapter::new(source);
    adapter.set_speakers(wiring.speakers);
    let health = Health { counters: Arc::default(), is_lost: Arc::default() };
    Callback { seat: Arc::new(try_lock::TryLock::new(Some(adapter))), wiring, health }
}

fn frame<T: SizedSample + FromSample<f32>>(
    levels: &[f32],
    channels: usize,
    order: Order,
) -> Vec<T> {
    let mut frame = vec![T::from_sample(0.25f32); channels];
    callback(Steady(levels.into(), Duration::ZERO), Wiring::new(48_000, channels, order))
        .fill(&mut frame);
    frame
}

#[test]
fn each_speaker_lands_on_its_channel() {
    let wav = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    assert_eq!(frame::<f32>(&wav, 8, Order::Wav), wav);
    assert_eq!(frame::<f32>(&wav, 8, Order::Alsa), [1.0, 2.0, 5.0, 6.0, 3.0, 4.0, 7.0, 8.0]);
    assert_eq!(frame::<f32>(&wav[..6], 6, Order::Alsa), [1.0, 2.0, 5.0, 6.0, 3.0, 4.0]);
    assert_eq!(frame::<f32>(&wav[..4], 4, Order::Alsa), wav[..4]);
    assert_eq!(frame::<f32>(&wav[..2], 3, Order::Alsa), [1.0, 2.0, 0.0]);
    assert_eq!(frame::<f32>(&wav[..4], 5, Order::Wav), [1.0, 2.0, 3.0, 4.0, 0.0]);
}

#[test]
fn integer_formats_clip_and_floats_do_not() {
    let levels = [0.5, -2.0, 1.0, 2.0];
    assert_eq!(frame::<i16>(&levels, 4, Order::Wav), [16_384, -32_768, 32_767, 32_767]);
    assert_eq!(frame::<u8>(&levels, 5, Order::Wav), [192, 0, 255, 255, 128]);
    let wide: Vec<_> = frame::<I24>(&levels, 4, Order::Wav).iter().map(|it| it.inner()).collect();
    assert_eq!(wide, [1 << 22, -(1 << 23), (1 << 23) - 1, (1 << 23) - 1]);
    assert_eq!(frame::<f64>(&levels, 4, Order::Wav), [0.5, -2.0, 1.0, 2.0]);
}

#[test]
fn a_block_is_late_when_it_takes_longer_than_it_lasts() {
    // Filling takes at least 2 ms. The buffer lasts 1 ms at the first rate, and minutes at the second.
    for (rate, frames, late) in [(48_000, 48, 1), (1, 256, 0)] {
        let slow = Steady(vec![0.0], Duration::from_millis(2));
        let mut callback = callback(slow, Wiring::new(rate, 1, Order::Wav));
        callback.fill(&mut vec![0.0f32; frames]);
        assert_eq!(callback.health.counters.late_blocks.load(Relaxed), late);
    }
}
