//! A scene with both kinds of reverb, a door and a moving voice, rendered with no files or threads.
#![expect(unsafe_code, reason = "exported symbols")]

use std::collections::HashMap;
use std::sync::LazyLock;

use roomtone::{Clip, Config, Engine, Player, Result, Scene, Tier};

/// The scene in every tier, one after another, as interleaved stereo.
pub static SAMPLES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    [Tier::Base, Tier::Better, Tier::Best].map(|tier| render(tier).expect("a valid scene")).concat()
});

/// Where [`SAMPLES`] start in the module's memory.
#[unsafe(no_mangle)]
pub extern "C" fn samples() -> *const f32 {
    SAMPLES.as_ptr()
}

/// The length of [`SAMPLES`].
#[unsafe(no_mangle)]
pub extern "C" fn sample_count() -> usize {
    SAMPLES.len()
}

fn render(tier: Tier) -> Result<Vec<f32>> {
    let hum = (0..4_400).map(|n| (n as f32 * std::f32::consts::TAU / 200.0).sin()).collect();
    let clips = HashMap::from([
        ("hall".into(), Clip::mono(dying_noise(48_000), 48_000)?),
        ("knock".into(), Clip::mono(dying_noise(4_000), 44_100)?),
        ("hum".into(), Clip::mono(hum, 44_100)?),
    ]);
    let scene = Scene::parse_with_clips(include_str!("scene.xml"), "scene.xml", &clips)?;
    let (mut engine, mut renderer) =
        Engine::new(scene.configure(Config::default().tier(tier).offline(true)))?;
    engine.load(&scene)?;

    let mut player = Player::new(&scene, &engine);
    let (mut samples, mut block) = (Vec::new(), vec![0.0; 2 * renderer.block()]);
    while !player.is_over(&engine) {
        player.advance(&mut engine)?;
        engine.update();
        renderer.render(&mut block);
        samples.extend(&block);
    }
    Ok(samples)
}

fn dying_noise(frames: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(frames as u64);
    (0..frames).map(|n| (random.f32() - 0.5) * (-7.0 * n as f32 / frames as f32).exp()).collect()
}
