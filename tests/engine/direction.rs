//! Where sounds and reverbs seem to be, and what corners and walls do to them.

use roomtone::{Speakers, Tier};

use crate::rig::*;

const PRESETS: [&str; 3] = [r#"filename="room1""#, r#"filename="stereo-room""#, r#"decay="0.5""#];

fn in_rooms(reverb: &str, level: &str, listener: &str, source: &str) -> String {
    format!(
        r#"<Reverb name="R" {reverb}/><Sound name="S" filename="noise" send="SEND"/>{level}
           <Timeline duration="1"><Listener {listener}/><Play sound="S" position="{source}"/></Timeline>"#
    )
}

#[test]
fn a_room_is_heard_at_its_door_whichever_way_the_listener_faces() {
    for (reverb, tier) in
        PRESETS.into_iter().flat_map(|reverb| [(reverb, Tier::Better), (reverb, Tier::Best)])
    {
        for x in [13, 15, 19] {
            let left = |facing: &str| {
                let listener = format!(r#"position="{x} 1.5 5" facing="{facing}""#);
                wet(
                    config().tier(tier),
                    &in_rooms(reverb, &row_of_rooms(&["R", "R"]), &listener, "3 1.5 8"),
                    &clips(),
                )
                .left_db(0.0..1.0)
            };
            assert!(
                left("0 0 -1") > 6.0 && left("0 0 1") < -6.0,
                "{reverb}, {tier}, at {x}: {} and {}",
                left("0 0 -1"),
                left("0 0 1")
            );
        }
    }
}

#[test]
fn in_the_listeners_room_a_sound_has_its_reverb_on_its_own_side() {
    for (reverb, tier) in
        PRESETS.into_iter().flat_map(|reverb| [(reverb, Tier::Better), (reverb, Tier::Best)])
    {
        for (source, side) in
            [("1 1.5 5", 1.0), ("2 1.5 2", 1.0), ("9 1.5 5", -1.0), ("8 1.5 8", -1.0)]
        {
            let xml = in_rooms(reverb, &row_of_rooms(&["R"]), r#"position="5 1.5 5""#, source);
            let left = wet(config().tier(tier), &xml, &clips()).left_db(0.0..1.0);
            assert!(side * left > 6.0, "{reverb}, {tier}, at {source}: {left}");
        }
    }
}

#[test]
fn silent_channels_are_skipped_and_the_rest_are_upmixed_to_the_speakers() {
    let xml = in_rooms(PRESETS[0], &row_of_rooms(&["R"]), r#"position="5 1.5 5""#, "2 1.5 8");
    let mut rig = Rig::new(config(), &xml.replace("SEND", "0.3"));
    rig.run(0.1);
    assert_eq!(rig.engine.activity().map(|activity| activity.channels).sum::<usize>(), 1);
    let take = wet(config().speakers(Speakers::Surround51), &xml, &clips());
    let level = |channel| take.channel_db(channel, 0.0..1.0);
    assert!(
        [0, 1, 2].into_iter().all(|front| level(4) > level(front) + 6.0)
            && level(3) == f64::NEG_INFINITY
    );
}

#[test]
fn the_parts_of_a_split_room_are_panned_separately() {
    let hangar =
        r#"<Room name="Hangar" reverb="R" split="20"><Box min="0 0 0" max="100 8 20"/></Room>"#;
    let xml = in_rooms(PRESETS[0], hangar, r#"position="50 1.5 10""#, "10 1.5 10").replace(
        "</Timeline>",
        r#"<Play sound="S" position="90 1.5 10" volume="0.01"/></Timeline>"#,
    );
    let take = wet(config(), &xml, &clips());
    assert!(take.left_db(0.0..1.0) > 12.0, "{}", take.left_db(0.0..1.0));
    assert_eq!(take.peak(|stats| stats.reverbs), 2);
}

/// The dry sound through the door of `row_of_rooms`, from 4 m behind it and `degrees` off its axis.
fn round_the_door(config: roomtone::Config, clip: &str, degrees: f32, events: &str) -> Take {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let xml = format!(
        r#"<Reverb name="R" decay="1"/><Sound name="S" filename="{clip}" send="0"/>{}
           <Timeline duration="0.5"><Listener position="14 1.5 5"/><Play sound="S" position="{} 1.5 {}"/>{events}</Timeline>"#,
        row_of_rooms(&["R", "R"]),
        10.0 - 4.0 * cos,
        5.0 + 4.0 * sin
    );
    render(config, &xml)
}

#[test]
fn highs_fall_steadily_as_the_bend_round_a_door_grows_in_every_tier() {
    for tier in [Tier::Base, Tier::Better, Tier::Best] {
        let level =
            |clip, degrees| round_the_door(mono().tier(tier), clip, degrees, "").db(0.2..0.5);
        assert_near(level("5k", 0.0), 20.0 * (0.5f64.sqrt() / 8.0).log10(), 0.01);
        let tilts = [0.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 89.0]
            .map(|degrees| level("5k", degrees) - level("low", degrees));
        assert!(
            tilts.windows(2).all(|pair| pair[1] < pair[0]) && tilts[7] < -12.0,
            "{tier}: {tilts:?}"
        );
        assert!(level("low", 89.0) > level("low", 0.0) - 12.0);
    }
}

#[test]
fn a_sound_round_a_corner_comes_from_the_door() {
    // The source is 40 degrees behind the listener's left, and the door all but straight left.
    let take = round_the_door(config().speakers(Speakers::Surround71), "low", 85.0, "");
    assert!(take.channel_db(6, 0.2..0.5) > take.channel_db(4, 0.2..0.5) + 10.0);
}

#[test]
fn a_closing_door_dulls_and_dims_until_only_the_wall_is_left() {
    let level = |clip, open: f32| {
        round_the_door(mono(), clip, 0.0, &format!(r#"<Open portal="D1" value="{open}"/>"#))
            .db(0.2..0.5)
    };
    let [lows, highs] = ["low", "5k"]
        .map(|clip| [1.0, 0.6, 0.3, 0.0].map(|open| level(clip, open) - level(clip, 1.0)));
    assert!((1..4).all(|n| lows[n] < lows[n - 1] - 3.0 && highs[n] - lows[n] < highs[n - 1] - lows[n - 1]), "{lows:?} {highs:?}");
    assert_near(lows[3], 20.0 * 0.03f64.log10(), 0.5);
}

#[test]
fn a_sound_comes_by_both_ways_round_a_loop() {
    // From the opposite corner of a ring of four, the doors are ahead on the left and on the right.
    let xml = format!(
        r#"<Reverb name="R" decay="1"/><Sound name="S" filename="low" send="0"/>{}
           <Timeline duration="0.5"><Listener position="5 1.5 5" facing="1 0 1"/><Play sound="S" position="15 1.5 15"/></Timeline>"#,
        ring_of_rooms(4, "R")
    );
    assert_near(render(config(), &xml).left_db(0.2..0.5), 0.0, 0.1);
    assert!(
        render(
            config(),
            &xml.replace("</Timeline>", r#"<Open portal="D0" value="0"/></Timeline>"#)
        )
        .left_db(0.2..0.5)
            < -6.0
    );
}

#[test]
fn a_door_in_plain_sight_is_heard_however_many_are_nearer() {
    let window =
        |n| format!(r#"<Portal from="Barn" center="0 1.5 {n}" size="0.5 1" normal="1 0 0"/>"#);
    let xml = format!(
        r#"<Room name="Barn"><Box min="0 0 0" max="20 4 20"/></Room><Portal from="Barn" center="20 1.5 10" size="3 3" normal="1 0 0"/>{}
           <Sound name="S" filename="dc"/><Timeline duration="0.1"><Listener position="5 1.5 10"/><Play sound="S" position="25 1.5 10"/></Timeline>"#,
        (1..20).map(window).collect::<String>()
    );
    assert_near(render(mono(), &xml).at(0, 0.05), 1.0 / 20.0, 1e-4);
}

#[test]
fn a_tail_stays_centred_as_the_listener_walks_in_or_the_tier_rises() {
    let walk = r#"<Listener time="0.1" position="13 1.5 5" facing="-1 0 0"/><Listener time="0.2" position="6 1.5 5"/>"#;
    let rise =
        r#"<Listener position="6 1.5 5" facing="-1 0 0"/><Tier time="0.15" value="better"/>"#;
    for (tier, events) in [(Tier::Better, walk), (Tier::Base, rise)] {
        let xml = format!(
            r#"<Reverb name="R" decay="2"/><Sound name="S" filename="burst"/>{}
               <Timeline duration="1"><Play sound="S" position="2 1.5 5"/>{events}</Timeline>"#,
            row_of_rooms(&["R", "R"])
        );
        assert_near(render(config().tier(tier), &xml).left_db(0.4..1.0), 0.0, 1.0);
    }
}
