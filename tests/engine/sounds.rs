//! Pitch, pan, distance, zoom, controls and shake.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use roomtone::{Clip, Layer, Play, Sound, Speakers, Tier};

use crate::rig::*;

/// One sound, played once from the start.
pub fn solo(sound: &str, play: &str, rest: &str) -> String {
    format!(
        r#"<Sound name="S" {sound}/><Timeline duration="3"><Play sound="S" id="s" {play}/>{rest}</Timeline>"#
    )
}

#[test]
fn a_sound_starts_on_its_frame_at_full_gain_and_comes_out_unchanged() {
    for block in [16, 100, 512, 4_096] {
        let take =
            render(mono().block(block), &solo(r#"filename="burst""#, r#"time="0.25021""#, ""));
        let expected = [vec![0.0; 12_010], signals::noise(2, 2_400)].concat();
        assert_eq!(
            take.channels[0],
            signals::padded(&expected, take.channels[0].len()),
            "block {block}"
        );
    }
}

#[test]
fn twelve_semitones_double_the_frequency_within_a_cent() {
    let take = render(mono(), &solo(r#"filename="1k" loop="1" semitoneChange="12""#, "", ""));
    assert_near(1200.0 * (take.frequency(0.1..2.9) / 2_000.0).log2(), 0.0, 1.0);
}

#[test]
fn a_pitched_tone_is_57_db_clean_with_cubic_and_80_with_sinc() {
    for (tier, clean_db) in [(Tier::Better, 57.0), (Tier::Best, 80.0)] {
        let take =
            render(mono().tier(tier), &solo(r#"filename="5k" loop="1" pitch="1.37""#, "", ""));
        let (span, frequency) = (take.span(0, 0.1..2.9), 5_000.0 * 1.37 / 48_000.0);
        let (sin, cos) = fit(span, frequency);
        let tone: Vec<_> = (0..span.len())
            .map(|n| (TAU * frequency * n as f64).sin_cos())
            .map(|(s, c)| sin * s + cos * c)
            .collect();
        assert!(
            measure::error_db(span, &tone) < -clean_db,
            "{tier}: {}",
            measure::error_db(span, &tone)
        );
    }
}

#[test]
fn the_progress_control_sweeps_pitch_and_pan() {
    let take = render(
        config(),
        r#"<Sound name="Sparkle" filename="1k" loop="1"/>
           <Control name="Progress">
             <Pitch><Keyframe input="0.0" output="0.5"/><Keyframe input="1.0" output="1.5"/></Pitch>
             <Pan><Keyframe input="0.0" output="-1.0"/><Keyframe input="1.0" output="1.0"/></Pan>
           </Control>
           <Timeline duration="4"><Play sound="Sparkle" id="s"/>
             <Set time="1" id="s" control="Progress" value="0"/><Set time="3" id="s" control="Progress" value="1"/>
           </Timeline>"#,
    );
    assert_near(take.frequency(0.1..0.9), 500.0, 0.1);
    assert_near(take.frequency(1.9..2.1), 1_000.0, 10.0);
    let right = Take { channels: vec![take.channels[1].clone()], rate: RATE, ..Take::default() };
    assert_near(right.frequency(3.1..3.9), 1_500.0, 0.1);
    assert!(take.left_db(0.0..0.9) > 100.0 && take.left_db(3.1..3.9) < -100.0);
    assert_near(take.left_db(1.9..2.1), 0.0, 0.5);
    for step in 0..39 {
        assert_near(take.db(0.1 * f64::from(step)..0.1 * f64::from(step + 1)), -3.01, 0.05);
    }
}

#[test]
fn controls_also_drive_volume_and_low_pass() {
    let take = render(
        mono(),
        r#"<Sound name="S" filename="5k" loop="1"><Control name="Muffle">
             <Volume><Keyframe input="0" output="1"/><Keyframe input="1" output="0.5"/></Volume>
             <LowPass><Keyframe input="0" output="24000"/><Keyframe input="1" output="5000"/></LowPass>
           </Control></Sound>
           <Timeline duration="1"><Play sound="S" id="s"/><Set time="0.5" id="s" control="Muffle" value="7" jump="1"/></Timeline>"#,
    );
    assert_near(take.tone(5_000.0, 0.0..0.5), 1.0, 1e-5);
    assert_near(take.tone(5_000.0, 0.7..1.0), 0.5 * FRAC_1_SQRT_2, 1e-3);
}

#[test]
fn sustain_fades_for_that_long_after_the_stop() {
    let take = render(
        mono(),
        &solo(r#"filename="dc" loop="1" sustain="1.0""#, "", r#"<Stop time="1" id="s"/>"#),
    );
    for (time, level) in [(0.99, 1.0), (1.25, 0.75), (1.5, 0.5), (1.9, 0.1)] {
        assert_near(take.at(0, time), level, 0.01);
    }
    assert!(take.is_silent(2.05..3.0));
}

#[test]
fn gain_falls_as_one_over_distance_and_is_gone_at_the_maximum() {
    for (distance, gain) in [
        (0.5, 1.0),
        (2.0, 1.0),
        (8.0, 0.25),
        (30.0, 2.0 / 30.0),
        (35.0, 1.0 / 35.0),
        (40.0, 0.0),
        (1e6, 0.0),
    ] {
        let sound = r#"filename="dc" minDistance="2" maxDistance="40""#;
        let take = render(mono(), &solo(sound, &format!(r#"position="0 0 -{distance}""#), ""));
        assert_near(take.at(0, 0.0), gain, 1e-6);
    }
}

#[test]
fn stereo_clips_stay_stereo_until_they_have_a_position() {
    let stereo = r#"filename="stereo-dc""#;
    let flat = render(config(), &solo(stereo, "", r#"<Move time="0.5" id="s" position="1 0 0"/>"#));
    assert_eq!([flat.channels[0][0], flat.channels[1][0]], [0.2, 0.6]);
    let placed = render(config(), &solo(stereo, r#"position="1 0 0""#, ""));
    for take in [flat, placed] {
        assert_near(take.at(0, 0.9), 0.0, 1e-6);
        assert_near(take.at(1, 0.9), 0.4, 1e-6);
    }
}

#[test]
fn radius_widens_a_source_when_near() {
    let left = |x: f32| {
        render(
            config(),
            &solo(r#"filename="dc" radius="4""#, &format!(r#"position="{x} 0 0""#), ""),
        )
        .left_db(0.0..0.5)
    };
    assert_near(left(-3.0), 0.0, 0.01);
    assert!(left(-8.0) > 3.0 && left(-60.0) > left(-8.0) + 6.0);
}

#[test]
fn doppler_follows_the_speed_and_a_jump_has_none() {
    let sound = r#"filename="1k" loop="1" doppler="1" maxDistance="1000""#;
    let pass = render(
        mono(),
        &solo(sound, r#"position="-51.45 0 0""#, r#"<Move time="3" id="s" position="51.45 0 0"/>"#),
    );
    assert_near(pass.frequency(0.1..1.2), 1_000.0 / 0.9, 0.5);
    assert_near(pass.frequency(1.8..2.9), 1_000.0 / 1.1, 0.5);
    let cut = render(
        mono(),
        &solo(
            sound,
            r#"position="-50 0 0""#,
            r#"<Move time="1" id="s" position="-5 0 0" jump="1"/>"#,
        ),
    );
    assert_near(cut.frequency(0.5..1.5), 1_000.0, 0.01);
    assert_near(cut.tone(1_000.0, 0.5..1.0), 0.02, 1e-5);
}

#[test]
fn zooming_out_drops_the_high_layer_then_the_low_while_far_sounds_come_in() {
    let take = render(
        mono(),
        r#"<Sound name="Near" loop="1"><Layer filename="5k" zoomFadeOut="2 8"/><Layer filename="low" zoomFadeOut="20 100"/></Sound>
           <Sound name="Far" filename="1k" loop="1"/>
           <Timeline duration="5"><Play sound="Near" position="0 0 -1"/><Play sound="Far" position="0 0 -500"/>
             <Listener time="0" zoom="1"/><Listener time="1" zoom="4" jump="1"/><Listener time="2" zoom="10" jump="1"/>
             <Listener time="3" zoom="100" jump="1"/>
           </Timeline>"#,
    );
    for (second, expected) in [[1.0, 1.0, 0.0], [0.5, 1.0, 0.0], [0.0, 1.0, 0.02], [0.0, 0.0, 0.2]]
        .into_iter()
        .enumerate()
    {
        for (hz, level) in [5_000.0, 200.0, 1_000.0].into_iter().zip(expected) {
            assert_near(take.tone(hz, second as f64 + 0.5..second as f64 + 1.0), level, 1e-4);
        }
    }
}

#[test]
fn a_hundredfold_zoom_in_a_second_makes_no_click_and_layers_stay_in_step() {
    let take = render(
        mono(),
        r#"<Sound name="S" loop="1" pitch="1.013"><Layer filename="low" zoomFadeOut="4 40"/><Layer filename="low" zoomFadeIn="4 40"/></Sound>
           <Timeline duration="3"><Play sound="S" position="0 0 -1"/>
             <Listener time="0.5" zoom="1"/><Listener time="1.5" zoom="100"/><Listener time="2.5" zoom="1"/></Timeline>"#,
    );
    take.assert_no_click(0.1..3.0, "zooming");
    let ideal: Vec<_> =
        (0..take.channels[0].len()).map(|n| (TAU * 202.6 * n as f64 / 48_000.0).sin()).collect();
    assert!(measure::error_db(&take.channels[0], &ideal) < -80.0);
}

#[test]
fn shakes_add_up_fade_like_their_sound_and_outlive_a_rejection() {
    let take = render(
        mono(),
        r#"<Sound name="S" filename="dc" shake="0.3" shakeDuration="0.512" maxInstances="1" zoomFadeOut="4 16"/>
           <Timeline duration="3"><Play sound="S" position="1 0 0"/><Play sound="S" position="1 0 0"/><Play sound="S" position="3 0 0"/>
             <Listener time="1.5" zoom="8" jump="1"/><Play time="2.048" sound="S" position="16 0 0"/></Timeline>"#,
    );
    for (block, shake) in [(0, 0.7), (24, 0.35), (48, 0.0), (191, 0.0), (192, 0.3 * 0.5 * 0.5)] {
        assert_near(take.shakes[block].into(), shake, 1e-5);
    }
}

#[test]
fn variation_is_seeded_stays_in_range_and_never_repeats_a_clip() {
    let plays = |seed| -> Vec<(f32, usize)> {
        let mut rig = Rig::new(mono().seed(seed), "");
        let clips = [1.0, 10.0, 100.0].map(|level| Clip::mono(vec![level; 960], RATE).unwrap());
        let sound = rig
            .engine
            .add_sound(Sound::new(Layer::random(clips)).random_volume(0.5).random_semitones(12.0))
            .unwrap();
        let play = |_| {
            rig.engine.play(sound, Play::default()).unwrap();
            let samples = rig.run(0.06).channels.remove(0);
            (samples[0], samples.iter().filter(|&&sample| sample > samples[0] / 2.0).count())
        };
        (0..40).map(play).collect()
    };
    let first = plays(1);
    assert!(first == plays(1) && first != plays(2));
    let clip_of = |level: f32| (level * 2.5).log10().floor();
    assert!(first.windows(2).all(|pair| clip_of(pair[0].0) != clip_of(pair[1].0)));
    assert!(
        first
            .iter()
            .all(|&(level, frames)| (0.5..=1.0).contains(&(level / 10f32.powf(clip_of(level))))
                && (480..=1_920).contains(&frames))
    );
    assert!(first.iter().any(|play| play.1 < 700) && first.iter().any(|play| play.1 > 1_400));
}

#[test]
fn each_speaker_gets_the_sound_in_its_direction_and_lfe_gets_none() {
    let level = |degrees: f32| [degrees.to_radians().sin(), 0.0, -degrees.to_radians().cos()];
    let top = |degrees: f32| {
        [level(degrees)[0] * 0.5f32.sqrt(), 0.5f32.sqrt(), level(degrees)[2] * 0.5f32.sqrt()]
    };
    let seven = [(0, -30.0), (1, 30.0), (2, 0.0), (4, -150.0), (5, 150.0), (6, -90.0), (7, 90.0)]
        .map(|(n, degrees)| (n, level(degrees)));
    let layouts = [
        (Speakers::Stereo, vec![(0, level(-90.0)), (1, level(90.0))]),
        (Speakers::Quad, [-45.0, 45.0, -135.0, 135.0].map(level).into_iter().enumerate().collect()),
        (Speakers::Surround51, [&seven[..3], &[(4, level(-110.0)), (5, level(110.0))]].concat()),
        (Speakers::Surround71, seven.into()),
        (
            Speakers::Surround714,
            seven.into_iter().chain((8..).zip([-45.0, 45.0, -135.0, 135.0].map(top))).collect(),
        ),
    ];
    for (speakers, directions) in layouts {
        let mut rig =
            Rig::new(config().speakers(speakers), r#"<Sound name="S" filename="click"/>"#);
        for (speaker, direction) in directions {
            rig.engine.play(rig.engine.sound_named("S").unwrap(), Play::at(direction)).unwrap();
            for (channel, samples) in rig.run(0.01).channels.iter().enumerate() {
                assert_near(samples[0].into(), f64::from(channel == speaker), 1e-3);
            }
        }
    }
}

#[test]
fn a_hosts_occlusion_dims_and_muffles() {
    let tone = |name: &str, hz, occlusion: f32| {
        let change = format!(r#"<Change id="s" occlusion="{occlusion}"/>"#);
        render(mono(), &solo(&format!(r#"filename="{name}""#), r#"position="1 0 0""#, &change))
            .tone(hz, 0.5..1.0)
    };
    assert_near(tone("low", 200.0, 1.0), 0.03, 0.001);
    assert!(tone("5k", 5_000.0, 0.5) < 0.5 * tone("low", 200.0, 0.5));
}
