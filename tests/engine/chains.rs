//! Which reverbs a sound passes through.

use roomtone::{Subject, Tier};

use crate::rig::*;

/// Presets that are one echo each, so that the time of an echo names the rooms it went through.
const ECHOES: &str = r#"<Reverb name="A" filename="echo1000" trim="0"/><Reverb name="B" filename="echo3000" trim="0"/>
    <Reverb name="C" filename="echo7000" trim="0"/><Sound name="S" filename="click"/>"#;

/// The delays of the echoes of a click at the start.
fn echoes(take: &Take) -> Vec<usize> {
    let samples = &take.channels[0];
    let is_echo = |&frame: &usize| {
        f64::from(samples[frame].abs())
            >= measure::peak(&samples[frame - 300..frame + 300]).max(2e-4)
    };
    (500..15_000).filter(is_echo).collect()
}

fn click(level: &str, listener: &str, source: &str) -> String {
    format!(
        r#"{ECHOES}{level}<Timeline duration="0.5"><Listener position="{listener}"/><Play sound="S" position="{source}"/></Timeline>"#
    )
}

#[test]
fn from_a_bunker_a_shot_in_the_field_has_the_fields_reverb_in_better_but_not_in_base() {
    let xml = format!(
        r#"<Scene reverb="C">{}</Scene>"#,
        click(
            r#"<Room name="Bunker" reverb="A"><Box min="0 0 0" max="10 4 10"/></Room><Portal from="Bunker" center="10 1.5 5" size="1 2" normal="1 0 0"/>"#,
            "5 1.5 5",
            "25 1.5 5"
        )
    );
    assert_eq!(echoes(&render(mono().tier(Tier::Base), &xml)), [1_000]);
    assert_eq!(echoes(&render(mono().tier(Tier::Better), &xml)), [7_000, 8_000]);
}

#[test]
fn from_a_through_b_to_c_a_sound_passes_the_three_in_turn_whichever_way() {
    let level = row_of_rooms(&["A", "B", "C"]);
    for block in [64, 512] {
        for tier in [Tier::Better, Tier::Best] {
            let config = mono().tier(tier).block(block);
            assert_eq!(
                echoes(&render(config.clone(), &click(&level, "25 1.5 5", "5 1.5 5"))),
                [1_000, 4_000, 11_000]
            );
            assert_eq!(
                echoes(&render(config, &click(&level, "5 1.5 5", "25 1.5 5"))),
                [7_000, 10_000, 11_000]
            );
        }
    }
}

#[test]
fn fifty_sounds_in_three_rooms_wake_three_reverbs() {
    let plays: String = (0..50)
        .map(|n| {
            format!(
                r#"<Play sound="N" position="{} 1.5 {}"/>"#,
                10 * (n % 3) + 3 + n % 5,
                1 + n % 9
            )
        })
        .collect();
    let xml = format!(
        r#"{ECHOES}{}<Sound name="N" filename="noise"/><Timeline duration="1"><Listener position="25 1.5 5"/>{plays}</Timeline>"#,
        row_of_rooms(&["A", "B", "C", "A", "B"])
    );
    let mut rig = Rig::new(config(), &xml);
    assert_eq!(rig.run(1.0).peak(|stats| stats.reverbs), 3);
    let rooms =
        rig.engine.activity().filter(|activity| matches!(activity.subject, Subject::Room(..)));
    assert_eq!(
        rooms.map(|room| (room.sounds, room.channels)).collect::<Vec<_>>(),
        [(17, 1), (17, 1), (16, 4)]
    );
    assert_eq!(render(config().tier(Tier::Base), &xml).peak(|stats| stats.reverbs), 1);
}

#[test]
fn over_the_budget_a_rooms_sounds_feed_the_next_on_their_way() {
    let xml = format!(
        r#"<Scene maxReverbs="1">{}</Scene>"#,
        click(&row_of_rooms(&["A", "B", "C"]), "25 1.5 5", "5 1.5 5")
    );
    assert_eq!(echoes(&render(mono(), &xml)), [7_000]);
}

#[test]
fn a_room_with_no_reverb_passes_its_sounds_on() {
    let level = row_of_rooms(&["A", "B", "C"]);
    let without = |reverb: &str| {
        echoes(&render(
            mono(),
            &click(&level.replace(&format!(r#"reverb="{reverb}""#), ""), "25 1.5 5", "5 1.5 5"),
        ))
    };
    assert_eq!((without("A"), without("B")), (vec![3_000, 10_000], vec![1_000, 8_000]));
}

#[test]
fn a_zone_gives_its_reverb_to_the_sounds_inside_and_no_others_in_every_tier() {
    let zone = r#"<Zone reverb="B"><Box min="0 0 0" max="10 4 10"/></Zone>"#;
    for tier in [Tier::Base, Tier::Better, Tier::Best] {
        assert_eq!(echoes(&render(mono().tier(tier), &click(zone, "12 1 5", "8 1 5"))), [3_000]);
        assert_eq!(echoes(&render(mono().tier(tier), &click(zone, "8 1 5", "10.1 1 5"))), [0; 0]);
    }
}

#[test]
fn the_innermost_room_wins_unless_priority_says_otherwise() {
    for inner in [
        r#"<Box min="-2 -2 -0.5" max="2 2 0.5" rotation="-45"/>"#,
        r#"<Cone apex="0 5 0" base="0 -1 0" radius="3"/>"#,
        r#"<Convex><Point position="-1 -1 -1"/><Point position="9 -1 -1"/><Point position="-1 9 -1"/><Point position="-1 -1 9"/></Convex>"#,
    ] {
        for (priority, expected) in [(0, 1_000), (1, 3_000)] {
            let level = format!(
                r#"<Room name="Inner" reverb="A">{inner}</Room><Room name="Outer" reverb="B" priority="{priority}"><Box min="-20 -20 -20" max="20 20 20"/></Room>"#
            );
            assert_eq!(
                echoes(&render(mono(), &click(&level, "0 0 0", "1 0 1"))),
                [expected],
                "{inner}"
            );
        }
    }
}

#[test]
fn near_a_portal_a_sound_also_feeds_the_room_beyond() {
    let level = row_of_rooms(&["A", "C"]);
    let beyond = |x: f32| {
        f64::from(
            render(mono(), &click(&level, "15 1.5 5", &format!("{x} 1.5 5"))).channels[0][7_000],
        )
    };
    assert!(beyond(7.9).abs() < 1e-6 && beyond(8.5) > 0.01 && beyond(9.5) > 2.0 * beyond(8.5));
    assert_near(beyond(9.999), beyond(10.001), 1e-4);
}

#[test]
fn a_ring_of_fifty_rooms_dies_away() {
    let plays: String = (0..50)
        .map(|n| {
            format!(r#"<Play sound="S" position="{} 1.5 {}"/>"#, 5 + 10 * (n / 2), 5 + 10 * (n % 2))
        })
        .collect();
    for budget in [16, 64] {
        let take = render(
            config(),
            &format!(
                r#"<Scene maxReverbs="{budget}"><Reverb name="R" filename="room1" trim="0"/><Sound name="S" filename="burst" maxDistance="1000"/>{}
                     <Timeline duration="6"><Listener position="5 1.5 5"/><Listener time="1" position="25 1.5 5"/>{plays}</Timeline></Scene>"#,
                ring_of_rooms(50, "R")
            ),
        );
        let levels: Vec<_> =
            (0..6).map(|step| take.db(0.5 * f64::from(step)..0.5 * f64::from(step + 1))).collect();
        assert!(levels.windows(2).all(|pair| pair[1] <= pair[0] - 15.0), "{levels:?}");
        assert!(take.is_silent(5.0..6.0) && take.stats.last().unwrap().reverbs == 0);
        assert_eq!(take.peak(|stats| stats.reverbs), budget.min(50));
    }
}

#[test]
fn a_presets_energy_is_the_same_in_every_tier_and_only_one_tiers_spectra_stay() {
    for reverb in [r#"filename="room1""#, r#"filename="stereo-room""#, r#"decay="0.5""#] {
        let xml = format!(
            r#"<Scene reverb="R"><Reverb name="R" {reverb}/><Sound name="S" filename="click" send="SEND"/>
                 <Timeline duration="1"><Play sound="S" position="1 0 -2"/></Timeline></Scene>"#
        );
        let levels = [Tier::Base, Tier::Better, Tier::Best]
            .map(|tier| wet(config().tier(tier), &xml, &clips()).db(0.0..1.0));
        assert!(levels.iter().all(|a| levels.iter().all(|b| a - b < 1.0)), "{reverb}: {levels:?}");
    }
    let xml = r#"<Scene reverb="R"><Reverb name="R" filename="stereo-room"/><Sound name="S" filename="low" loop="1"/>
        <Timeline duration="3"><Play sound="S" position="1 0 -2"/><Tier time="1" value="base"/></Timeline></Scene>"#;
    let (switched, base) =
        (render(config().tier(Tier::Best), xml), render(config().tier(Tier::Base), xml));
    let bytes = |take: &Take, block: usize| take.stats[block].response_bytes;
    assert!(
        bytes(&switched, 50) > 2 * bytes(&base, 50) && bytes(&switched, 100) > bytes(&switched, 50)
    );
    assert_eq!(bytes(&switched, 250), bytes(&base, 250));
}

#[test]
fn a_loud_shot_takes_a_faint_zones_place_in_time_for_its_attack() {
    let xml = format!(
        r#"<Scene maxReverbs="1">{ECHOES}<Sound name="Hum" filename="low" loop="1" volume="1e-4"/>
             <Zone reverb="A"><Box min="5 -1 -1" max="7 1 1"/></Zone><Zone reverb="B"><Box min="-2 -2 -2" max="2 2 2"/></Zone>
             <Timeline duration="1"><Play sound="Hum" position="6 0 0"/><Play time="0.5" sound="S" position="0 0 -1"/></Timeline></Scene>"#
    );
    assert_near(render(mono(), &xml).channels[0][27_000].into(), 0.3, 1e-3);
}
