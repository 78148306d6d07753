//! Any text is refused with a place, or is a scene that loads, plays and reloads.
#![no_main]

use std::collections::HashMap;

use libfuzzer_sys::fuzz_target;
use roomtone::{Clip, Config, Engine, Error, Player, Scene, Tier};
use roomtone_kernels::testkit::signals::decaying_noise;

fuzz_target!(|xml: &str| {
    // The fuzzer has no business outside its empty folder.
    if xml.split(['"', '\'']).any(leaves_folder) {
        return;
    }
    let clip = Clip::mono(decaying_noise(1, 400, 400), 8_000).unwrap();
    let clips = HashMap::from([("a.wav".into(), clip)]);
    match Scene::parse_with_clips(xml, "no-such-folder/scene.xml", &clips) {
        Ok(scene) => play(&scene),
        Err(Error::Scene(problems)) => {
            assert!(!problems.list.is_empty());
            let lines = 1..=xml.split(['\n', '\r']).count();
            assert!(problems.list.iter().all(|it| lines.contains(&it.line) && it.column > 0));
        }
        Err(error) => panic!("an error with no place: {error}"),
    }
});

fn leaves_folder(value: &str) -> bool {
    let value = value.trim_start();
    value.starts_with(['/', '\\', '&']) && !value.starts_with("/>")
}

fn play(scene: &Scene) {
    let config = Config::default().rate(8_000).block(64).tier(Tier::Better).offline(true);
    let config = scene.configure(config.max_voices(4).max_reverbs(2).max_buses(2));
    if config.max_voices > 64 || config.max_reverbs > 8 {
        return;
    }
    let (mut engine, mut renderer) = Engine::new(config).unwrap();
    engine.load(scene).unwrap();
    let mut player = Player::new(scene, &engine);
    let mut block = [0.0; 128];
    for index in 0..8 {
        if index == 5 {
            engine.load(scene).unwrap();
            player.switch(scene, &mut engine).unwrap();
        }
        player.advance(&mut engine).unwrap();
        engine.update();
        renderer.render(&mut block);
        assert!(block.iter().all(|sample| sample.is_finite()));
    }
}
