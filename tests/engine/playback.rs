//! Loops, pausing, seeking, fades, ends and feeds.

use roomtone::{Clip, Error, Layer, Play, Sound, Tier};

use crate::rig::*;
use crate::sounds::solo;

#[test]
fn a_loop_equals_its_clip_repeated_at_any_pitch_and_length() {
    for (len, start) in [(1, 0), (7, 0), (100, 30), (511, 0), (5_000, 1_234)] {
        for (pitch, tier) in [
            (1.0, Tier::Better),
            (0.37, Tier::Better),
            (1.37, Tier::Best),
            (9.5, Tier::Best),
            (16.0, Tier::Better),
        ] {
            let samples = signals::noise(len as u64, start + len + 50);
            let repeated = samples[..start]
                .iter()
                .chain(samples[start..start + len].iter().cycle())
                .take(180_000)
                .copied()
                .collect();
            let looped =
                Sound::new(Layer::from(clip(samples)).loop_start(start).loop_end(start + len))
                    .looping(true);
            let [looped, repeated] = [looped, Sound::new(clip(repeated))].map(|sound| {
                let mut rig = Rig::new(mono().tier(tier), "");
                let sound = rig.engine.add_sound(sound.pitch(pitch)).unwrap();
                rig.engine.play(sound, Play::default()).unwrap();
                rig.run(0.2).channels.remove(0)
            });
            assert!(
                looped == repeated && looped.iter().any(|&sample| sample != 0.0),
                "{len} frames at pitch {pitch}"
            );
        }
    }
}

#[test]
fn a_loop_at_another_rate_keeps_its_pitch_and_has_no_seam() {
    for rate in [8_000, 22_050, 44_100, 96_000, 384_000] {
        let mut rig = Rig::new(mono(), "");
        let cycles = Clip::mono(signals::sine(150.0, rate, rate as usize / 50), rate).unwrap();
        let sound = rig.engine.add_sound(Sound::new(cycles).looping(true)).unwrap();
        rig.engine.play(sound, Play::default()).unwrap();
        let take = rig.run(1.0);
        assert_near(take.frequency(0.1..1.0), 150.0, 0.001);
        take.assert_no_click(0.1..1.0, &format!("a loop at {rate} Hz"));
    }
}

#[test]
fn a_short_loop_that_is_replaced_as_its_pitch_rises_has_no_gap() {
    let mut rig = Rig::new(mono(), "");
    let level = |frames| Sound::new(clip(vec![1.0; frames])).looping(true);
    let sound = rig.engine.add_sound(level(100)).unwrap();
    let voice = rig.engine.play(sound, Play::default()).unwrap();
    rig.run(0.05);
    // The glide leaves the renderer many laps behind the game thread's reckoning.
    rig.engine.set_pitch(voice, 8.0).unwrap();
    rig.run(0.05);
    rig.engine.replace_sound(sound, level(101)).unwrap();
    assert!(rig.run(0.1).channels[0].iter().all(|sample| (sample - 1.0).abs() < 1e-4));
}

#[test]
fn leaving_a_loop_plays_the_rest_of_the_clip_and_ends() {
    let sound = r#"filename="count" loop="1" loopStart="4800" loopEnd="9600""#;
    let take = render(mono(), &solo(sound, "", r#"<LeaveLoop time="1.05" id="s"/>"#));
    for (time, position) in [(0.05, 0.05), (0.25, 0.15), (1.02, 0.12), (1.15, 0.25), (1.85, 0.95)] {
        assert_near(take.at(0, time), position, 1e-6);
    }
    assert!(take.is_silent(1.9..3.0));
}

#[test]
fn a_pause_holds_the_place_on_a_voice_and_on_a_bus() {
    for target in [r#"id="s""#, r#"bus="Outer""#] {
        let events = format!(r#"<Pause time="0.32" {target}/><Resume time="1.28" {target}/>"#);
        let xml = format!(
            r#"<Bus name="Outer"/><Bus name="Inner" parent="Outer"/>{}"#,
            solo(r#"filename="count" bus="Inner""#, "", &events)
        );
        let take = render(mono(), &xml);
        assert!(take.is_silent(0.35..1.28));
        assert_near(take.at(0, 1.48), 0.52, 1e-6);
        render(mono(), &xml.replace("count", "low")).assert_no_click(0.1..1.6, "pausing");
    }
}

#[test]
fn a_seek_crossfades_to_the_new_place() {
    let xml = solo(
        r#"filename="count""#,
        r#"offset="0.1""#,
        r#"<Seek time="0.32" id="s" value="0.70125"/>"#,
    );
    let take = render(mono(), &xml);
    assert_near(take.at(0, 0.3), 0.4, 1e-6);
    assert_near(take.at(0, 0.42), 0.80125, 1e-6);
    render(mono(), &xml.replace("count", "low")).assert_no_click(0.1..0.55, "seeking");
}

#[test]
fn a_seek_to_the_beginning_is_a_crossfade_too() {
    let seek = r#"<Seek time="0.32" id="s" value="0"/>"#;
    let take = render(mono(), &solo(r#"filename="dc" loop="1""#, "", seek));
    assert!(take.channels[0].iter().all(|sample| (sample - 1.0).abs() < 1e-5));
}

#[test]
fn fades_are_straight_lines() {
    let take = render(
        mono(),
        &solo(
            r#"filename="dc" loop="1""#,
            r#"fade="1""#,
            r#"<Fade time="1.28" id="s" value="0.2" fade="1"/>"#,
        ),
    );
    for (time, level) in [(0.0, 0.0), (0.25, 0.25), (0.9, 0.9), (1.2, 1.0), (1.78, 0.6), (2.5, 0.2)]
    {
        assert_near(take.at(0, time), level, 1e-3);
    }
}

#[test]
fn the_game_learns_once_that_a_sound_has_ended_whether_it_was_heard_or_not() {
    let mut rig = Rig::new(mono(), r#"<Sound name="S" filename="burst"/>"#);
    let sound = rig.engine.sound_named("S").unwrap();
    let voices = [Play::default(), Play::at([1e4, 0.0, 0.0])]
        .map(|play| rig.engine.play(sound, play).unwrap());
    let mut ends = Vec::new();
    rig.run_with(0.3, |engine, time| {
        ends.extend(engine.ended().iter().map(|&voice| (voice, time)))
    });
    assert!(ends.len() == 2 && voices.iter().all(|voice| ends.iter().any(|end| end.0 == *voice)));
    assert!(ends.iter().all(|end| (0.05..0.08).contains(&end.1)), "{ends:?}");
    assert!(!rig.engine.is_playing(voices[0]));
    let next = rig.engine.play(sound, Play::default()).unwrap();
    assert!(
        voices.iter().all(|&stale| matches!(rig.engine.stop(stale), Err(Error::VoiceEnded)))
            && rig.engine.is_playing(next)
    );
}

#[test]
fn a_start_far_ahead_lands_on_its_frame_though_updates_are_rare() {
    let mut rig = Rig::new(mono().offline(false), r#"<Sound name="S" filename="click"/>"#);
    let sound = rig.engine.sound_named("S").unwrap();
    rig.engine.play(sound, Play::default().start_frame(30_001)).unwrap();
    let cancelled = rig.engine.play(sound, Play::default().start_frame(20_000)).unwrap();
    rig.engine.stop(cancelled).unwrap();
    let mut samples = vec![0.0; 40_000];
    for piece in samples.chunks_mut(4_000) {
        rig.engine.update();
        rig.renderer.render(piece);
    }
    assert_eq!(samples, signals::padded(&echo(30_001), 40_000));
}

#[test]
fn a_sound_keeps_its_attack_when_the_renderer_runs_on_before_the_update() {
    let mut rig = Rig::new(mono().offline(false), r#"<Sound name="S" filename="burst"/>"#);
    rig.engine.play(rig.engine.sound_named("S").unwrap(), Play::default()).unwrap();
    rig.renderer.render(&mut [0.0; 1_024]);
    assert_eq!(rig.run(0.1).channels[0][..2_400], signals::noise(2, 2_400));
}

#[test]
fn a_feed_plays_the_hosts_samples_waits_when_dry_and_ends_when_dropped() {
    let mut rig = Rig::new(config(), "");
    let sound = rig.engine.add_sound(Sound::default()).unwrap();
    let (voice, mut feed) = rig.engine.play_feed(sound, Play::default(), 2, RATE).unwrap();
    assert!(rig.run(0.1).is_silent(0.0..0.1));
    let samples = signals::noise(3, 2 * 512 * 200);
    let mut pieces = samples.chunks(2 * 512);
    let take = rig.run_with(512.0 * 200.0 / 48_000.0 - 0.001, |_, _| {
        assert_eq!(feed.push(pieces.next().unwrap()), 512)
    });
    assert!(take.channels[1].iter().eq(samples.iter().skip(1).step_by(2)));
    assert_eq!(rig.engine.stats().starved_blocks, 0);

    assert!(rig.run(0.03).is_silent(0.0..0.03) && rig.engine.stats().starved_blocks == 3);
    feed.push(&[0.5, f32::NAN]);
    drop(feed);
    let last = rig.run(0.05);
    assert_eq!((last.channels[0][0], last.channels[1][0]), (0.5, 0.0));
    assert!(!rig.engine.is_playing(voice));
}

#[test]
fn a_feed_at_another_rate_is_converted_and_survives_a_pause() {
    let mut rig = Rig::new(mono(), "");
    let sound = rig.engine.add_sound(Sound::default()).unwrap();
    let (voice, mut feed) = rig.engine.play_feed(sound, Play::default(), 1, 16_000).unwrap();
    let (samples, mut sent) = (signals::sine(200.0, 16_000, 48_000), 0);
    let take = rig.run_with(2.0, |engine, time| {
        sent += feed.push(&samples[sent..]);
        engine.set_paused(voice, (1.0..1.3).contains(&time)).unwrap();
    });
    assert_near(take.frequency(0.1..1.0), 200.0, 0.001);
    assert!(take.is_silent(1.05..1.3));
    assert_near(take.tone(200.0, 1.5..2.0), 1.0, 1e-3);
    take.assert_no_click(0.1..2.0, "a paused feed");
}
