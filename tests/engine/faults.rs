//! The ways in which audio engines are known to fail, where no other module covers them.

use roomtone::kernels::Planar;
use roomtone::{Clip, Effect, Engine, Listener, Play, Reverb, Sound, Speakers, Tier};

use crate::buses::Each;
use crate::rig::*;
use crate::sounds::solo;

const BLOCKS: [usize; 4] = [16, 128, 480, 2_048];
const LOW: &str = r#"filename="low" loop="1""#;

#[test]
fn leaving_and_returning_to_a_fast_path_makes_no_step() {
    let changes = [
        r#"pitch="1.5""#,
        r#"pitch="1""#,
        r#"lowPass="150""#,
        r#"lowPass="30000""#,
        r#"volume="0""#,
        r#"volume="1""#,
        r#"pitch="0.5""#,
    ];
    let events: String = changes
        .iter()
        .zip(1..)
        .map(|(change, n)| format!(r#"<Change time="{}" id="s" {change}/>"#, 0.3511 * f64::from(n)))
        .collect();
    for (block, tier) in
        BLOCKS.into_iter().flat_map(|block| [(block, Tier::Better), (block, Tier::Best)])
    {
        render(mono().block(block).tier(tier), &solo(LOW, "", &events))
            .assert_no_click(0.1..3.0, &format!("block {block}, {tier}"));
    }
}

#[test]
fn gain_pan_and_facing_that_jump_at_60_hz_come_out_as_ramps() {
    type Jump = fn(&mut Engine, roomtone::VoiceId, f32) -> roomtone::Result<()>;
    let jumps: [(Play, Jump); 3] = [
        (Play::default(), |engine, voice, side| engine.set_volume(voice, 0.5 + 0.5 * side)),
        (Play::default(), |engine, voice, side| engine.set_pan(voice, side)),
        (Play::at([1.0, 0.0, 0.0]), |engine, _, side| {
            engine.set_listener(Listener::default().facing([0.0, 0.0, side]))
        }),
    ];
    for (block, (play, jump)) in
        BLOCKS.into_iter().flat_map(|block| jumps.map(|jump| (block, jump)))
    {
        let mut rig =
            Rig::new(config().block(block), r#"<Sound name="S" filename="dc" loop="1"/>"#);
        let voice = rig.engine.play(rig.engine.sound_named("S").unwrap(), play).unwrap();
        let take = rig.run_with(1.0, |engine, time| {
            jump(engine, voice, [-1.0, 1.0][(time * 60.0) as usize % 2]).unwrap()
        });
        let steepest =
            take.channels[0].windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
        assert!(steepest > 0.0 && steepest <= 1.01 / 240.0, "block {block}: a step of {steepest}");
        take.assert_no_click(0.1..1.0, &format!("block {block}"));
    }
}

#[test]
fn a_stop_or_a_steal_at_a_peak_does_not_click() {
    for block in BLOCKS {
        for time in [1.0, 1.011, 1.022, 1.033] {
            render(
                mono().block(block),
                &solo(LOW, "", &format!(r#"<Stop time="{time}" id="s"/>"#)),
            )
            .assert_no_click(0.5..1.5, "a stop");
            let steal = format!(r#"<Play time="{time}" sound="S" volume="0.0001"/>"#);
            let take = render(
                mono().block(block),
                &solo(&format!(r#"{LOW} maxInstances="1" limit="oldest""#), "", &steal),
            );
            take.assert_no_click(0.5..1.5, "a steal");
            assert!(take.db(1.2..1.5) < -80.0);
        }
    }
}

#[test]
fn values_that_are_not_finite_are_refused_and_change_nothing() {
    let xml = format!(
        r#"<Scene reverb="R"><Reverb name="R" decay="1"/><Control name="C"/>{}</Scene>"#,
        solo(LOW, "", "")
    );
    let run = |meddle: bool| {
        let mut rig = Rig::new(config(), &xml);
        let (sound, control, master) = (
            rig.engine.sound_named("S").unwrap(),
            rig.engine.control_named("C").unwrap(),
            rig.engine.master(),
        );
        let voice = rig.engine.play(sound, Play::at([1.0, 0.0, 0.0])).unwrap();
        let take = rig.run_with(0.2, |engine, _| {
            for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].into_iter().filter(|_| meddle) {
                let outcomes = [
                    engine.set_volume(voice, bad),
                    engine.set_pitch(voice, bad.into()),
                    engine.set_pan(voice, bad),
                    engine.set_low_pass(voice, -bad.abs()),
                    engine.set_occlusion(voice, bad),
                    engine.set_position(voice, [0.0, bad, 0.0]),
                    engine.set_velocity(voice, [bad; 3]),
                    engine.set_control(voice, control, bad),
                    engine.fade_to(voice, bad, 1.0),
                    engine.fade_out(voice, bad),
                    engine.seek(voice, bad.into()),
                    engine.set_bus_volume(master, bad, 0.0),
                    engine.set_listener(Listener::default().facing([bad; 3])),
                    engine.set_listener(Listener::default().zoom(bad)),
                    engine.play(sound, Play::at([bad; 3])).map(|_| ()),
                    engine.add_reverb(Reverb::synthetic(bad)).map(|_| ()),
                    Clip::mono(vec![bad], RATE).map(|_| ()),
                ];
                assert_eq!(outcomes.iter().position(Result::is_ok), None, "{bad} was accepted");
            }
        });
        take.channels
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn an_effect_that_makes_nan_breaks_no_reverb_and_no_other_voice() {
    let xml = format!(
        r#"<Reverb name="R" decay="0.2"/><Bus name="Master" reverb="R"/><Bus name="B"/><Sound name="Other" filename="dc" bus="B"/>{}"#,
        solo(LOW, "", "")
    );
    let mut rig = Rig::new(config(), &xml);
    rig.engine
        .set_effects(rig.engine.bus_named("B").unwrap(), vec![Box::new(Each(|_| f32::NAN))])
        .unwrap();
    rig.engine.play(rig.engine.sound_named("Other").unwrap(), Play::default()).unwrap();
    assert_eq!(rig.run(3.0).channels, render(config(), &xml).channels);
}

#[test]
fn degenerate_values_have_sensible_results() {
    let level = |sound: &str, play: &str, rest: &str| {
        let takes = [Speakers::Stereo, Speakers::Surround714].map(|speakers| {
            render(config().speakers(speakers), &solo(&format!("{LOW} {sound}"), play, rest))
        });
        assert_near(takes[0].db(0.5..1.0).max(-200.0), takes[1].db(0.5..1.0).max(-200.0), 1e-3);
        takes[0].db(0.5..1.0)
    };
    let (ahead, full) = (r#"position="0 0 -1""#, 10.0 * 0.5f64.log10());
    assert_near(level(r#"lowPass="1e9""#, "", ""), full, 1e-3);
    assert_near(level(r#"doppler="1" radius="1""#, r#"position="0 0 0""#, ""), full, 1e-3);
    for listener in [
        r#"facing="0 0 0""#,
        r#"facing="0 1 0""#,
        r#"facing="0 -1 0" up="0 0 0""#,
        r#"facing="1e-30 0 0""#,
    ] {
        assert_near(level("", ahead, &format!("<Listener {listener}/>")), full, 1e-3);
    }
    assert!(level(r#"lowPass="0""#, "", "") < -50.0);
    assert_eq!(level(r#"pitch="0""#, "", ""), f64::NEG_INFINITY);
    let supersonic = r#"<Move time="3" id="s" position="1500 0 0"/>"#;
    assert_near(
        level(
            r#"doppler="1" minDistance="5000" maxDistance="9000""#,
            r#"position="-1500 0 0""#,
            supersonic,
        ),
        full,
        0.01,
    );
}

#[test]
fn a_voice_held_at_pitch_zero_puts_out_no_dc() {
    let take = render(
        mono(),
        &solo(
            r#"filename="dc" loop="1""#,
            "",
            r#"<Change time="1" id="s" pitch="0"/><Change time="2" id="s" pitch="1"/>"#,
        ),
    );
    assert!(take.is_silent(1.1..2.0) && take.at(0, 2.5) == 1.0);
}

/// Notes whether denormals were flushed where it ran.
pub struct DenormalProbe(pub std::sync::Arc<std::sync::atomic::AtomicUsize>);

impl Effect for DenormalProbe {
    fn process(&mut self, _: &mut Planar) {
        self.0.fetch_add(usize::from(makes_denormals()), std::sync::atomic::Ordering::Relaxed);
    }
}

pub fn makes_denormals() -> bool {
    (std::hint::black_box(f32::MIN_POSITIVE) * std::hint::black_box(0.5)).to_bits() != 0
}

#[test]
fn pitch_decay_time_and_reverb_level_are_the_same_at_every_rate() {
    let mut clips = clips();
    clips.insert(
        "thud".into(),
        clip(measure::band(&signals::padded(&echo(2_400), 4_800), RATE, 300.0..2_000.0)),
    );
    for reverb in [r#"filename="room1""#, r#"decay="0.4""#] {
        let xml = format!(
            r#"<Scene reverb="R"><Reverb name="R" {reverb}/><Sound name="S" filename="thud" send="SEND"/><Sound name="T" filename="1k"/>
                 <Timeline duration="2"><Play sound="S" position="0 0 -1"/><Play time="1" sound="T" pitch="1.5"/></Timeline></Scene>"#
        );
        let measured = |rate| {
            let tone = render_scene(mono().rate(rate), &scene(&xml.replace("SEND", "0"), &clips));
            assert_near(tone.frequency(1.1..1.5), 1_500.0, 0.01);
            assert_near(tone.tone(1_500.0, 1.1..1.5), 1.0, 0.02);
            let wet = wet(mono().rate(rate), &xml, &clips);
            (wet.db(0.0..1.0), measure::rt60(wet.span(0, 0.0..1.0), rate))
        };
        let usual = measured(RATE);
        for (level, decay) in [8_000, 22_050, 44_100, 96_000, 192_000].map(measured) {
            assert_near(level, usual.0, 0.5);
            assert_near(decay, 0.4, 0.04);
        }
    }
}

#[test]
fn a_flood_of_commands_degrades_by_priority_and_loses_no_stop() {
    let mut rig = Rig::new(
        mono().max_voices(32),
        r#"<Sound name="S" filename="dc" loop="1"/><Sound name="Vital" filename="1k" loop="1" priority="1"/>"#,
    );
    let [sound, vital] = ["S", "Vital"].map(|name| rig.engine.sound_named(name).unwrap());
    let mut voices = Vec::new();
    // The renderer is stalled all the while.
    for round in 0..200 {
        voices.extend((0..320).map(|_| {
            rig.engine.play(sound, Play::default().volume(1.5f32.powi(round % 10))).unwrap()
        }));
        voices.drain(..160).for_each(|voice| rig.engine.stop(voice).unwrap());
        rig.engine.update();
    }
    let vital = rig.engine.play(vital, Play::default().volume(0.5)).unwrap();
    let take = rig.run(0.3);
    assert_near(take.tone(1_000.0, 0.2..0.3), 0.5, 0.01);
    assert_eq!(take.peak(|stats| stats.voices), 32);
    voices.into_iter().chain([vital]).for_each(|voice| rig.engine.stop(voice).unwrap());
    assert!(rig.run(0.1).is_silent(0.03..0.1));
    assert_eq!((rig.engine.stats().voices, rig.engine.stats().virtual_voices), (0, 0));
}

#[test]
fn a_thousand_coherent_voices_stay_under_the_ceiling_and_a_quiet_mix_is_untouched() {
    let run = |limiter: bool, voices: usize| {
        let mut rig = Rig::new(config().limiter(limiter).max_voices(1_000), "");
        let sound = rig.engine.add_sound(Sound::new(clips()["low"].clone()).volume(1.25)).unwrap();
        (0..voices).for_each(|_| assert!(rig.engine.play(sound, Play::default()).is_ok()));
        (rig.run(0.5), rig.renderer.latency())
    };
    let (loud, latency) = run(true, 1_000);
    assert!(
        (0.9..=1.0).contains(&measure::peak(&loud.channels[0]))
            && loud.peak(|stats| stats.voices) == 1_000
    );
    assert_eq!(latency, 72);
    assert_eq!(run(true, 1).0.channels[0][72..24_000], run(false, 1).0.channels[0][..24_000 - 72]);
}
