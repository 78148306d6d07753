//! The same bits whatever the threads and the calls, and nothing forbidden on any of them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;

use roomtone::kernels::Planar;
use roomtone::{Config, Effect, Play, Relay, Scheduler, Tier, Work};

use crate::allocator::heap_calls;
use crate::buses::Each;
use crate::faults::{DenormalProbe, makes_denormals};
use crate::rig::*;

/// Voices start and end, move through rooms and are stolen, while the tier changes.
pub fn busy_scene() -> String {
    let play = |n: usize| {
        let (time, sound, x) = (0.005 * n as f64, ["Loop", "Shot", "Dull"][n % 3], n % 37);
        format!(
            r#"<Play time="{time}" sound="{sound}" id="v{n}" pitch="{}" position="{x} 1.5 {}"/><Move time="2" id="v{n}" position="{} 1.5 5"/>"#,
            1.0 + 0.1 * (n % 4) as f64,
            n % 19,
            39 - x
        )
    };
    format!(
        r#"<Scene reverb="C" maxVoices="100"><Reverb name="A" filename="stereo-room"/><Reverb name="C" decay="0.5"/>{}
             <Bus name="B" reverb="C"/><Bus name="D" parent="B" reverb="A"/><Zone reverb="A"><Box min="0 0 0" max="5 5 5"/></Zone>
             <Sound name="Loop" filename="noise" loop="1" doppler="1"/><Sound name="Shot" filename="burst" bus="B"/>
             <Sound name="Dull" filename="stereo-dc" bus="D" lowPass="900"/>
             <Timeline duration="2">{}<Listener position="5 1.5 5"/><Listener time="2" position="35 1.5 5"/>
               <Tier time="0.7" value="best"/><Tier time="1.4" value="base"/><Open time="1" portal="D1" value="0" fade="0.3"/></Timeline></Scene>"#,
        ring_of_rooms(8, "A"),
        (0..300).map(play).collect::<String>()
    )
}

fn eager(threads: usize) -> Relay {
    roomtone_rayon::with_threads(threads).unwrap().with_work_per_thread(Duration::ZERO)
}

/// Workers that are asked for every block, and do `respond` about it.
struct Pool(Vec<mpsc::SyncSender<Work>>);

impl Pool {
    fn new(workers: usize, respond: impl Fn(usize, Work) + Clone + Send + 'static) -> Self {
        let worker = |index| {
            let ((sender, requests), respond) = (mpsc::sync_channel(2), respond.clone());
            std::thread::spawn(move || requests.into_iter().for_each(|work| respond(index, work)));
            sender
        };
        Self((0..workers).map(worker).collect())
    }
}

impl Scheduler for Pool {
    fn threads(&self) -> usize {
        self.0.len() + 1
    }

    fn request(&self, work: &Work, workers: usize) {
        self.0[..workers].iter().for_each(|worker| drop(worker.try_send(work.clone())));
    }

    fn work_per_thread(&self) -> Duration {
        Duration::ZERO
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads_or_on_how_they_behave() {
    let scene = scene(&busy_scene(), &clips());
    let serial = render_scene(config(), &scene);
    assert!(serial.db(0.0..2.0) > -30.0 && serial.peak(|stats| stats.voices) == 100);
    let late = |index: usize, work: Work| {
        std::thread::sleep(Duration::from_micros(300 * index as u64));
        work.help();
    };
    let stuck = Relay::new(4, |_, _| {
        loop {
            std::thread::park()
        }
    })
    .unwrap()
    .with_work_per_thread(Duration::ZERO);
    let configs: [(&str, Config); 7] = [
        ("2 threads", config().scheduler(eager(2))),
        ("5 threads", config().scheduler(eager(5))),
        ("16 threads", config().scheduler(eager(16))),
        ("the global pool", config().scheduler(roomtone_rayon::on_global_pool().unwrap())),
        ("late workers", config().scheduler(Pool::new(8, late))),
        ("absent workers", config().scheduler(Pool::new(3, |_, _| {}))),
        ("a parallel-for that never returns", config().scheduler(stuck)),
    ];
    for (name, config) in configs {
        assert!(render_scene(config, &scene).channels == serial.channels, "{name}");
    }
}

#[test]
fn thousands_of_emitters_update_alike_in_parallel() {
    let run = |config: Config| {
        let mut rig = Rig::new(config, &busy_scene());
        let sound = rig.engine.sound_named("Loop").unwrap();
        let voices: Vec<_> =
            (0..5_000).map(|_| rig.engine.play(sound, Play::at([0.0; 3])).unwrap()).collect();
        let take = rig.run_with(0.2, |engine, time| {
            for (n, &voice) in voices.iter().enumerate() {
                engine
                    .set_position(
                        voice,
                        [(n as f32 * 0.37 + 20.0 * time as f32) % 40.0, 1.5, n as f32 % 20.0],
                    )
                    .unwrap();
            }
        });
        take.channels
    };
    assert!(run(config()) == run(config().scheduler(eager(4))));
}

#[test]
fn the_bits_do_not_depend_on_the_lengths_of_the_calls() {
    let run = |sizes: &[usize]| {
        let mut rig = Rig::new(config().limiter(true), &busy_scene());
        rig.run(0.5);
        let mut samples = vec![0.0; 2 * 100_000];
        signals::calls(100_000, sizes)
            .for_each(|call| rig.renderer.render(&mut samples[2 * call.start..2 * call.end]));
        samples
    };
    let whole_blocks = run(&[512]);
    assert!(measure::peak(&whole_blocks) > 0.1);
    for sizes in [&[1][..], &[96_000], &[511, 0, 513, 7, 682, 30_011]] {
        assert!(run(sizes) == whole_blocks, "{sizes:?}");
    }
}

/// Holds up its job until another thread reaches its twin, which proves that a worker took part.
struct Rendezvous(Option<Arc<Barrier>>);

impl Effect for Rendezvous {
    fn process(&mut self, _: &mut Planar) {
        self.0.as_ref().map(|barrier| barrier.wait());
    }
}

#[test]
fn no_thread_allocates_frees_or_makes_denormals_in_render() {
    let [worker_calls, denormals] = [0; 2].map(|_| Arc::new(AtomicUsize::new(0)));
    let (calls, mode_kept) = (worker_calls.clone(), Arc::new(AtomicBool::new(true)));
    let kept = mode_kept.clone();
    let pool = Pool::new(2, move |_, work| {
        calls.fetch_add(heap_calls(|| work.help()), Relaxed);
        kept.fetch_and(makes_denormals(), Relaxed);
    });
    let twins = r#"<Bus name="X"/><Bus name="Y"/><Sound name="X" filename="dc" loop="1" bus="X" priority="1"/><Sound name="Y" filename="dc" loop="1" bus="Y" priority="1"/><Zone "#;
    let xml = busy_scene().replace("<Zone ", twins);
    let edited = scene(&xml.replace("stereo-room", "room2").replace("noise", "low"), &clips());
    let mut rig = Rig::new(config().limiter(true).trace_jobs(true).scheduler(pool), &xml);
    let barrier = Arc::new(Barrier::new(2));
    for name in ["X", "Y"] {
        let effects: Vec<Box<dyn Effect>> = vec![
            Box::new(Rendezvous(Some(barrier.clone()))),
            Box::new(DenormalProbe(denormals.clone())),
        ];
        rig.engine.set_effects(rig.engine.bus_named(name).unwrap(), effects).unwrap();
        rig.engine.play(rig.engine.sound_named(name).unwrap(), Play::default()).unwrap();
    }
    let mut block = [0.0; 1_024];
    for index in 0..300 {
        if index == 100 {
            rig.engine.load(&edited).unwrap();
        }
        rig.player.advance(&mut rig.engine).unwrap();
        rig.engine.update();
        assert_eq!(heap_calls(|| rig.renderer.render(&mut block)), 0, "block {index}");
    }
    assert_eq!(worker_calls.load(Relaxed), 0);
    assert!(
        makes_denormals() && mode_kept.load(Relaxed),
        "the floating-point mode is left as found"
    );
    assert!(
        denormals.load(Relaxed) == 0 || !cfg!(any(target_arch = "x86_64", target_arch = "aarch64"))
    );
    assert!(
        rig.engine
            .job_spans()
            .map(|span| span.thread)
            .collect::<std::collections::HashSet<_>>()
            .len()
            > 1
    );
}

#[test]
fn a_panic_in_an_effect_bypasses_it_and_hangs_nothing() {
    let scene = scene(&busy_scene(), &clips());
    let expected = render_scene(config(), &scene);
    for config in [config(), config().scheduler(eager(5))] {
        let mut rig = Rig::with_scene(config, &scene);
        for name in ["B", "D"] {
            let effect = Each(|_| std::panic::resume_unwind(Box::new("an effect's bug")));
            rig.engine
                .set_effects(rig.engine.bus_named(name).unwrap(), vec![Box::new(effect)])
                .unwrap();
        }
        let take = rig.run(2.0);
        assert!(
            measure::error_db(&take.channels[0], &signals::widened(&expected.channels[0])) < -120.0
        );
        assert_eq!(rig.engine.stats().failed_effects, 2);
    }
}

#[test]
fn the_game_and_the_renderer_can_run_flat_out_on_different_threads() {
    let Rig { mut engine, mut renderer, .. } =
        Rig::new(config().offline(false).block(64).scheduler(eager(6)), &busy_scene());
    let (sound, done) = (engine.sound_named("Loop").unwrap(), AtomicBool::new(false));
    let mut random = fastrand::Rng::with_seed(7);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut block = [0.0; 128];
            while !done.load(Relaxed) {
                renderer.render(&mut block);
                assert!(block.iter().all(|sample| sample.abs() < 1e3));
            }
        });
        let mut voices = Vec::new();
        for round in 0..1_500 {
            voices.extend((0..8).map(|_| {
                engine
                    .play(sound, Play::at([40.0 * random.f32(), 1.5, 20.0 * random.f32()]))
                    .unwrap()
            }));
            voices.retain(|&voice| random.u8(..20) > 0 || engine.stop(voice).is_err());
            engine
                .set_listener(engine.listener().position([
                    40.0 * random.f32(),
                    1.5,
                    20.0 * random.f32(),
                ]))
                .unwrap();
            engine.set_tier([Tier::Better, Tier::Best, Tier::Base][round / 100 % 3]).unwrap();
            engine.update();
        }
        voices.into_iter().for_each(|voice| engine.stop(voice).unwrap());
        done.store(true, Relaxed);
    });
    let mut rig =
        Rig { player: roomtone::Player::new(&Default::default(), &engine), engine, renderer };
    assert!(rig.run(6.0).is_silent(5.5..6.0));
    assert_eq!(rig.engine.stats().voices, 0);
}
