//! Hours of random commands, reloads and changes of tier.

use std::f64::consts::TAU;

use roomtone::{Engine, Play, Tier, VoiceId};

use crate::allocator::{bytes_held, heap_calls};
use crate::rig::*;
use crate::threads::busy_scene;

/// A loop that plays throughout, at 64 frames a cycle.
const METRONOME: &str =
    r#"<Sound name="Metronome" filename="1k" loop="1" pitch="0.75" priority="9" pan="-1"/><Zone "#;

fn meddle(engine: &mut Engine, voices: &mut Vec<VoiceId>, random: &mut fastrand::Rng) {
    let place = [44.0 * random.f32() - 2.0, 1.5, 24.0 * random.f32() - 2.0];
    voices.retain(|&voice| engine.is_playing(voice));
    let voice = random.choice(&*voices).copied().unwrap_or_default();
    let outcome = match random.u8(..16) {
        0..3 if voices.len() < 150 => {
            let sound =
                engine.sound_named(random.choice(["Loop", "Shot", "Dull"]).unwrap()).unwrap();
            engine
                .play(sound, Play::at(place).pitch(0.5 + random.f64()))
                .map(|voice| voices.push(voice))
        }
        0..4 => engine.stop(voice),
        4..7 => engine.set_position(voice, place),
        7 => engine.set_pitch(voice, 3.0 * random.f64()),
        8 => engine.set_paused(voice, random.bool()),
        9 => engine.seek(voice, 3.0 * random.f64()),
        10 => engine.set_low_pass(voice, 30_000.0 * random.f32()),
        11 => engine.fade_to(voice, random.f32(), random.f32()),
        12 => engine.set_portal_open(
            engine.portal_named(&format!("D{}", random.u8(..8))).unwrap(),
            random.f32().round(),
            random.f32(),
        ),
        13 => engine.set_bus_volume(engine.bus_named("B").unwrap(), random.f32(), random.f32()),
        14 if random.u8(..8) == 0 => {
            engine.set_listener(engine.listener().position(place).zoom(0.5 + 2.0 * random.f32()))
        }
        _ => engine.set_occlusion(voice, random.f32()),
    };
    std::assert_matches!(outcome, Ok(()) | Err(roomtone::Error::VoiceEnded));
}

fn soak(minutes: u64) {
    let xml = busy_scene().replace("<Zone ", METRONOME);
    let scenes = [xml.clone(), xml.replace("stereo-room", "room2").replace("noise", "low")]
        .map(|xml| scene(&xml, &clips()));
    let Rig { mut engine, mut renderer, .. } = Rig::with_scene(config(), &scenes[0]);
    engine.play(engine.sound_named("Metronome").unwrap(), Play::default()).unwrap();
    let (mut random, mut voices, mut block) =
        (fastrand::Rng::with_seed(1), Vec::new(), [0.0; 1_024]);
    let mut held = Vec::with_capacity(minutes as usize);
    const BLOCKS_A_MINUTE: u64 = 60 * RATE as u64 / 512;
    for index in 0..minutes * BLOCKS_A_MINUTE {
        // The last ten seconds of each minute are left to the metronome.
        let blocks_left = BLOCKS_A_MINUTE - index % BLOCKS_A_MINUTE;
        match blocks_left {
            ..900 => {}
            900 => {
                voices.drain(..).for_each(|voice| drop(engine.stop(voice)));
                engine.load(&scenes[0]).and(engine.set_tier(Tier::Best)).unwrap();
            }
            _ if random.u16(..600) == 0 => engine.load(&scenes[random.usize(..2)]).unwrap(),
            _ if random.u16(..600) == 0 => engine
                .set_tier(random.choice([Tier::Base, Tier::Better, Tier::Best]).unwrap())
                .unwrap(),
            _ => meddle(&mut engine, &mut voices, &mut random),
        }
        engine.update();
        assert_eq!(engine.now(), 512 * index);
        assert_eq!(heap_calls(|| renderer.render(&mut block)), 0);
        assert!(block.iter().all(|sample| sample.abs() < 100.0), "block {index}");
        if blocks_left == 1 {
            let left: Vec<_> = block.into_iter().step_by(2).collect();
            let ideal: Vec<_> = (512 * index..512 * index + 512)
                .map(|frame| (TAU * (frame % 64) as f64 / 64.0).sin())
                .collect();
            assert!(
                measure::error_db(&left, &ideal) < -80.0,
                "the loop has drifted, or something still sounds"
            );
            held.push(bytes_held());
        }
    }
    // Spare reverb nodes come and go, so compare the peaks of the halves.
    let (early, late) = held.split_at(held.len() / 2);
    println!(
        "held at most {:?} bytes in the first half, and {:?} in the second",
        early.iter().max(),
        late.iter().max()
    );
    assert!(late.iter().max().unwrap() - early.iter().max().unwrap() < 4 << 20, "{held:?}");
}

#[test]
fn two_minutes() {
    soak(2);
}

#[test]
#[ignore = "takes minutes"]
fn two_hours() {
    soak(120);
}
