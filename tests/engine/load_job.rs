//! Loading a scene in steps.

use roomtone::{Clip, Config, Engine, Play, Scene, Tier};
use roomtone_kernels::testkit::measure::peak;
use roomtone_kernels::testkit::signals::{decaying_noise, noise};

fn scene(predelay: f32) -> Scene {
    let room = [1, 2].map(|seed| decaying_noise(seed, 5_000, 5_000));
    let clips = [
        ("room".into(), Clip::planar(room.into(), 48_000).unwrap()),
        ("burst".into(), Clip::mono(noise(3, 441), 44_100).unwrap()),
    ];
    let xml = format!(
        r#"<Scene reverb="Room"><Reverb name="Room" filename="room" predelay="{predelay}"/>
           <Sound name="Burst" filename="burst"/></Scene>"#
    );
    Scene::parse_with_clips(&xml, "scene.xml", &clips.into()).unwrap()
}

fn heard(tier: Tier, load: impl FnOnce(&mut Engine)) -> Vec<f32> {
    let config = Config::default().tier(tier).offline(true);
    let (mut engine, mut renderer) = Engine::new(config).unwrap();
    load(&mut engine);
    engine.play(engine.sound_named("Burst").unwrap(), Play::at([1.0, 0.0, 0.0])).unwrap();
    let mut samples = vec![0.0; 8_192];
    for block in samples.chunks_mut(1_024) {
        engine.update();
        renderer.render(block);
    }
    assert!(peak(&samples[4_096..]) > 1e-4, "there is no reverb");
    samples
}

#[test]
fn a_load_that_went_stale_while_it_ran_sounds_like_a_plain_one() {
    let load_despite = |engine: &mut Engine, meanwhile: fn(&mut Engine)| {
        let job = engine.begin_load(&scene(0.0));
        let worker = std::thread::spawn(|| job.run().unwrap());
        meanwhile(engine);
        engine.apply_load(worker.join().unwrap()).unwrap();
    };
    let plain = heard(Tier::Best, |engine| engine.load(&scene(0.0)).unwrap());
    assert!(plain == heard(Tier::Best, |engine| load_despite(engine, |_| {})));
    let new_tier = heard(Tier::Base, |engine| {
        load_despite(engine, |engine| engine.set_tier(Tier::Best).unwrap());
    });
    assert!(plain == new_tier);
    let other_scene = heard(Tier::Best, |engine| {
        engine.load(&scene(0.0)).unwrap();
        load_despite(engine, |engine| engine.load(&scene(0.02)).unwrap());
    });
    assert!(plain == other_scene);
}
