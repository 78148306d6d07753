//! Limits on instances, the voice cap, and virtual voices.

use std::f64::consts::TAU;

use roomtone::Play;

use crate::rig::*;

fn limited(attributes: &str, events: &str) -> String {
    format!(r#"<Sound name="S" {attributes}/><Timeline duration="2">{events}</Timeline>"#)
}

#[test]
fn a_hundred_shots_at_once_render_four_voices() {
    for limit in ["reject", "oldest", "quietest", "merge"] {
        let sound = format!(r#"filename="dc" maxInstances="4" limit="{limit}""#);
        let take = render(
            mono(),
            &limited(&sound, &r#"<Play time="0.1" sound="S" position="1 0 0"/>"#.repeat(100)),
        );
        assert_eq!(take.peak(|stats| stats.voices), 4);
        assert!(
            take.span(0, 0.1..1.1).iter().all(|&sample| sample == 4.0) && take.is_silent(1.1..2.0),
            "{limit}"
        );
    }
}

#[test]
fn each_limit_picks_its_own_loser() {
    // The volumes are powers of two, so that their sum names the ones that play.
    let events = r#"<Play sound="S" volume="2"/><Play time="0.1" sound="S" volume="1"/><Play time="0.2" sound="S" volume="4"/>"#;
    for (limit, sum) in [("reject", 3.0), ("oldest", 5.0), ("quietest", 6.0)] {
        let xml = limited(&format!(r#"filename="dc" maxInstances="2" limit="{limit}""#), events);
        assert_near(render(mono(), &xml).at(0, 0.5), sum, 1e-6);
    }
}

#[test]
fn a_sound_out_of_earshot_takes_no_place() {
    let events =
        r#"<Play sound="S" position="500 0 0"/><Play time="0.1" sound="S" position="2 0 0"/>"#;
    assert_near(
        render(mono(), &limited(r#"filename="dc" maxInstances="1""#, events)).at(0, 0.1),
        0.5,
        1e-6,
    );
}

#[test]
fn a_rejected_loop_waits_its_turn_and_keeps_time() {
    let events =
        r#"<Play sound="S" id="a"/><Play time="0.25" sound="S"/><Stop time="0.5" id="a"/>"#;
    let take = render(mono(), &limited(r#"filename="count" loop="1" maxInstances="1""#, events));
    assert_near(take.at(0, 0.4), 0.4, 1e-6);
    assert_near(take.at(0, 0.75), 0.5, 1e-6);
}

const MERGING: &str = r#"filename="low" loop="1" maxInstances="1" limit="merge""#;

#[test]
fn two_merged_loops_at_a_half_equal_one_at_full() {
    let two = render(
        config(),
        &limited(MERGING, &r#"<Play sound="S" volume="0.5" position="1 0 -2"/>"#.repeat(2)),
    );
    assert_eq!(
        two.channels,
        render(config(), &limited(MERGING, r#"<Play sound="S" position="1 0 -2"/>"#)).channels
    );
    assert_eq!(two.peak(|stats| stats.voices), 1);
}

#[test]
fn merged_loops_pan_by_weight_and_stop_at_the_ceiling() {
    let events = r#"<Play sound="S" volume="0.75" position="-1 0 0"/><Play sound="S" volume="0.25" position="1 0 0"/>"#;
    let take = render(config(), &limited(MERGING, events));
    assert_near(take.left_db(0.0..1.0), 10.0 * 3f64.log10(), 0.01);
    assert_near(take.db(0.0..1.0), -3.01, 0.01);
    let crowd = render(
        mono(),
        &limited(&format!(r#"{MERGING} mergeCeiling="1.5""#), &r#"<Play sound="S"/>"#.repeat(50)),
    );
    assert_near(crowd.tone(200.0, 0.0..1.0), 1.5, 1e-5);
}

#[test]
fn a_merged_loop_carries_on_in_phase_when_the_first_stops() {
    for sustain in [0.0, 0.3] {
        let events = r#"<Play sound="S" id="a" volume="0.5"/><Play time="0.2013" sound="S" volume="0.25"/><Stop time="1" id="a"/>"#;
        let take = render(mono(), &limited(&format!(r#"{MERGING} sustain="{sustain}""#), events));
        take.assert_no_click(0.1..2.0, "handing over");
        for (seconds, level) in [(0.5..1.0, 0.75), (1.5..2.0, 0.25)] {
            let (in_phase, out_of_phase) = fit(take.span(0, seconds), 200.0 / 48_000.0);
            assert_near(in_phase, level, 1e-4);
            assert_near(out_of_phase, 0.0, 1e-4);
        }
    }
}

#[test]
fn past_the_cap_priority_counts_before_loudness() {
    let take = render(
        mono(),
        r#"<Scene maxVoices="2"><Sound name="S" filename="dc" loop="1"/><Sound name="Vital" filename="dc" loop="1" priority="1"/>
             <Sound name="Spare" filename="dc" loop="1" priority="-1"/>
             <Timeline duration="1"><Play sound="S" volume="2"/><Play sound="S" volume="4"/><Play sound="Spare" volume="8"/>
               <Play time="0.5" sound="Vital" volume="1"/></Timeline></Scene>"#,
    );
    assert_eq!((take.at(0, 0.4), take.at(0, 0.9)), (6.0, 5.0));
    assert_eq!((take.peak(|stats| stats.voices), take.peak(|stats| stats.virtual_voices)), (2, 2));
}

#[test]
fn a_voice_returns_from_virtual_in_phase_and_with_no_click() {
    for block in [64, 512] {
        let take = render(
            mono().block(block),
            r#"<Scene maxVoices="1"><Sound name="S" filename="low" loop="1" pitch="1.2345"/>
                 <Sound name="Thief" filename="low" loop="1" priority="1" volume="0.001"/>
                 <Timeline duration="4"><Play sound="S"/><Play time="0.5" sound="Thief" id="t"/><Stop time="3" id="t"/></Timeline></Scene>"#,
        );
        assert!(take.db(0.6..2.9) < -60.0);
        let frames = take.frames(&(3.1..4.0));
        let ideal: Vec<_> =
            frames.clone().map(|n| (TAU * 246.9 * n as f64 / 48_000.0).sin()).collect();
        assert!(measure::error_db(&take.channels[0][frames], &ideal) < -90.0);
        take.assert_no_click(0.1..4.0, "a steal and a return");
    }
}

#[test]
fn of_ten_thousand_moving_emitters_the_nearest_get_the_voices() {
    let mut rig = Rig::new(
        mono().max_voices(64),
        r#"<Sound name="S" filename="dc" loop="1" maxDistance="1e6"/>"#,
    );
    let sound = rig.engine.sound_named("S").unwrap();
    let voices: Vec<_> = (0..10_000)
        .map(|n| rig.engine.play(sound, Play::at([1.0 + n as f32, 0.0, 0.0])).unwrap())
        .collect();
    let nearest: f64 = (1..=64).map(|distance| 1.0 / f64::from(distance)).sum();
    assert_near(rig.run(0.05).at(0, 0.04), nearest, 1e-4);
    assert_eq!(rig.engine.stats().lookups, 0, "emitters that stay put are not looked up again");

    rig.engine.set_position(voices[5], [6.0, 0.0, 0.0]).unwrap();
    rig.engine.set_position(voices[6], [0.0, 7.0, 0.0]).unwrap();
    assert_eq!(rig.run(0.01).stats[0].lookups, 1);
    voices.iter().rev().enumerate().for_each(|(n, &voice)| {
        rig.engine.set_position(voice, [1.0 + n as f32, 0.0, 0.0]).unwrap()
    });
    let take = rig.run(0.1);
    assert_near(take.at(0, 0.09), nearest, 1e-4);
    assert_eq!(
        (take.peak(|stats| stats.voices), take.peak(|stats| stats.virtual_voices)),
        (64, 9_936)
    );
}

#[test]
fn a_merged_loop_that_left_earshot_comes_back_in_its_own_time() {
    let take = render(
        mono(),
        r#"<Sound name="M" filename="count" loop="1" maxInstances="1" limit="merge"/><Sound name="Z" filename="dc" volume="1e-5"/>
           <Timeline duration="4"><Play sound="M" id="a" position="0 0 -1"/><Play sound="M" id="b" position="0 0 -1"/>
             <Move time="0.5" id="b" position="0 0 -500" jump="1"/><Stop time="1" id="a"/>
             <Play time="2.7" sound="Z"/><Play time="2.7" sound="Z"/><Move time="3" id="b" position="0 0 -1" jump="1"/></Timeline>"#,
    );
    assert_near(take.at(0, 3.25), 0.25, 1e-4);
}

#[test]
fn instances_that_follow_on_without_overlap_are_no_rivals() {
    let plays: String =
        (0..20).map(|n| format!(r#"<Play time="{}" sound="S"/>"#, 0.05 * f64::from(n))).collect();
    for (block, offline) in [(64, true), (512, true), (2_048, true), (512, false)] {
        let take = render(
            mono().block(block).offline(offline),
            &limited(r#"filename="burst" maxInstances="1""#, &plays),
        );
        let expected = signals::noise(2, 2_400).repeat(20);
        // In real time the first two are scheduled at once, and judged together.
        let from = if offline { 0 } else { 4_800 };
        assert!(take.channels[0][from..48_000] == expected[from..], "block {block}");
    }
}
