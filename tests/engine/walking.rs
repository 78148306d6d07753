//! Nothing clicks or lurches while things move and change.

use roomtone::{Listener, Play, Portal, Reverb, Room, Shape, Tier};

use crate::rig::*;

const REVERBS: &str = r#"<Reverb name="A" filename="room1"/><Reverb name="B" filename="stereo-room"/><Reverb name="C" decay="0.6"/>"#;
const TIERS: [Tier; 3] = [Tier::Base, Tier::Better, Tier::Best];

/// A sine shows clicks. It also beats against its own reverb, so noise is what shows the level.
#[track_caller]
fn assert_smooth(
    config: roomtone::Config,
    level: &str,
    events: &str,
    most_step_db: f64,
    what: &str,
) {
    let scene = |clip: &str| {
        format!(
            r#"{REVERBS}{level}<Sound name="S" filename="{clip}" loop="1" minDistance="3"/><Timeline duration="8">{events}</Timeline>"#
        )
    };
    let what = format!("{what}, {}", config.tier);
    render(config.clone(), &scene("low")).assert_no_click(0.8..8.0, &what);
    let take = render(config, &scene("noise"));
    let levels: Vec<_> =
        (8..80).map(|step| take.db(0.1 * f64::from(step)..0.1 * f64::from(step + 1))).collect();
    let steepest = levels.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    assert!(steepest < most_step_db, "{what}: a step of {steepest:.1} dB in {levels:.1?}");
}

#[test]
fn the_listener_walks_through_doors() {
    for (reverbs, z) in [(["A", "B", "C"], 5.0), (["A", "A", "A"], 5.6)] {
        let events = format!(
            r#"<Play sound="S" position="3 1.5 4"/><Listener time="1" position="7 1.5 {z}"/><Listener time="8" position="23 1.5 {z}"/>"#
        );
        TIERS.into_iter().for_each(|tier| {
            assert_smooth(config().tier(tier), &row_of_rooms(&reverbs), &events, 1.5, "walking")
        });
    }
}

#[test]
fn a_sound_walks_through_doors() {
    let events = r#"<Listener position="15 1.5 7"/><Play sound="S" id="s" position="7 1.5 5.3"/><Move time="8" id="s" position="23 1.5 5.3"/>"#;
    TIERS.into_iter().for_each(|tier| {
        assert_smooth(
            config().tier(tier),
            &row_of_rooms(&["A", "B", "C"]),
            events,
            1.5,
            "a moving sound",
        )
    });
}

#[test]
fn stepping_outside_brings_a_sound_behind_the_building_in_gradually() {
    let level = r#"<Room name="Hall"><Box min="0 0 0" max="10 4 10"/></Room><Portal from="Hall" center="10 1.5 5" size="1 2" normal="1 0 0"/>"#;
    let listener = r#"<Play sound="S" position="-5 1.5 5"/><Listener position="7 1.5 5"/><Listener time="8" position="11 1.5 5"/>"#;
    let source = r#"<Listener position="-5 1.5 5"/><Play sound="S" id="s" position="7 1.5 5"/><Move time="8" id="s" position="11 1.5 5"/>"#;
    [listener, source]
        .into_iter()
        .for_each(|events| assert_smooth(config(), level, events, 2.5, "stepping out"));
}

#[test]
fn a_thick_wall_has_no_outside_in_its_doorway() {
    let level = row_of_rooms(&["A", "B"])
        .replace(r#"max="10 4"#, r#"max="9.7 4"#)
        .replace(r#"min="10 0"#, r#"min="10.3 0"#);
    let events = r#"<Play sound="S" position="3 1.5 5"/><Listener time="1" position="8 1.5 5"/><Listener time="8" position="12 1.5 5"/>"#;
    assert_smooth(config(), &level, events, 1.0, "a thick wall");
}

#[test]
fn the_listener_or_the_sound_goes_round_a_loop_of_rooms() {
    let corners = ["5 1.5 5", "15 1.5 5", "15 1.5 15", "5 1.5 15", "5 1.5 5"];
    let keys = |tag: &str| -> String {
        (0..5).map(|n| format!(r#"<{tag} time="{}" position="{}"/>"#, 2 * n, corners[n])).collect()
    };
    let listener = format!(r#"<Play sound="S" position="3 1.5 3"/>{}"#, keys("Listener"));
    let sound = format!(
        r#"<Listener position="3 1.5 3"/><Play sound="S" id="s" position="5 1.5 5"/>{}"#,
        keys(r#"Move id="s""#)
    );
    for (events, tier) in [
        (&listener, Tier::Better),
        (&listener, Tier::Best),
        (&listener, Tier::Base),
        (&sound, Tier::Better),
    ] {
        // This is a sprint: half a metre between one measurement and the next.
        assert_smooth(config().tier(tier), &ring_of_rooms(4, "B"), events, 3.0, "a loop");
    }
}

#[test]
fn a_door_shuts_and_opens() {
    let events = |fade: f32| {
        format!(
            r#"<Listener position="15 1.5 5"/><Play sound="S" position="5 1.5 5"/>
               <Open time="1" portal="D1" value="0" fade="{fade}"/><Open time="4.5" portal="D1" value="1" fade="{fade}"/>"#
        )
    };
    for tier in TIERS {
        assert_smooth(
            config().tier(tier),
            &row_of_rooms(&["A", "B"]),
            &events(3.0),
            6.0,
            "a slow door",
        );
        assert_smooth(
            config().tier(tier),
            &row_of_rooms(&["A", "B"]),
            &events(0.0),
            f64::INFINITY,
            "a slammed door",
        );
    }
}

#[test]
fn the_tier_changes() {
    let tiers: String = ["base", "best", "better", "base", "better", "best"]
        .iter()
        .zip(1..)
        .map(|(tier, time)| format!(r#"<Tier time="{time}" value="{tier}"/>"#))
        .collect();
    for source in ["12 1.5 3", "5 1.5 5"] {
        let events = format!(
            r#"<Listener position="15 1.5 5"/><Play sound="S" pitch="1.1" position="{source}"/>{tiers}"#
        );
        assert_smooth(config(), &row_of_rooms(&["A", "B"]), &events, 1.5, "changing tier");
    }
}

#[test]
fn rooms_are_evicted_and_admitted_within_the_budget() {
    let plays: String =
        (0..6).map(|n| format!(r#"<Play sound="S" position="{} 1.5 5"/>"#, 5 + 10 * n)).collect();
    let xml = format!(
        r#"<Scene maxReverbs="2">{REVERBS}{}<Sound name="S" filename="low" loop="1"/>
             <Timeline duration="8">{plays}<Listener position="2 1.5 4.6"/><Listener time="8" position="58 1.5 4.6"/></Timeline></Scene>"#,
        row_of_rooms(&["A", "B", "C", "A", "B", "C"])
    );
    let take = render(config(), &xml);
    take.assert_no_click(0.8..8.0, "evicting");
    assert_eq!(take.peak(|stats| stats.reverbs), 2);
}

#[test]
fn the_level_and_its_reverbs_are_edited_while_a_sound_plays() {
    let mut rig =
        Rig::new(config(), &format!(r#"{REVERBS}<Sound name="S" filename="low" loop="1"/>"#));
    let reverb = rig.engine.reverb_named("A").unwrap();
    rig.engine.play(rig.engine.sound_named("S").unwrap(), Play::at([0.0, 0.0, -4.0])).unwrap();
    let (mut step, mut room) = (0, Default::default());
    let take = rig.run_with(6.0, |engine, time| {
        if time > f64::from(step + 1) {
            step += 1;
            match step {
                1 => {
                    room = engine
                        .add_room(
                            Room::new(Shape::cuboid([-2.0, -2.0, -8.0], [2.0, 2.0, -1.5]).unwrap())
                                .reverb(reverb),
                        )
                        .unwrap()
                }
                2 => engine
                    .add_portal(Portal::new(room, [0.0, 0.0, -1.5], [1.0, 2.0], [0.0, 0.0, 1.0]))
                    .map(|_| ())
                    .unwrap(),
                3 => engine.replace_reverb(reverb, Reverb::synthetic(0.3)).unwrap(),
                _ => engine.remove_room(room).unwrap_or_default(),
            }
        }
    });
    take.assert_no_click(0.1..6.0, "editing");
    assert!(
        take.db(1.7..2.0) < take.db(0.5..1.0) - 20.0
            && take.db(2.7..3.0) > take.db(0.5..1.0) - 10.0
    );
    assert_eq!(take.span(0, 5.5..6.0), take.span(0, 0.5..1.0));
    assert_eq!(rig.engine.portals().count(), 0);
}

#[test]
fn propagation_can_run_as_a_job_that_no_update_waits_for() {
    let mut rig = Rig::new(
        mono().offline(false),
        &format!(
            r#"{REVERBS}{}<Sound name="S" filename="low" loop="1" send="0"/>"#,
            row_of_rooms(&["A", "A"])
        ),
    );
    rig.engine.set_listener(Listener::default().position([9.0, 1.5, 5.0])).unwrap();
    rig.engine.play(rig.engine.sound_named("S").unwrap(), Play::at([11.0, 1.5, 5.0])).unwrap();
    let open = rig.run(0.2).db(0.1..0.2);
    assert!(rig.engine.begin_propagation().is_none(), "nothing has changed");

    rig.engine.set_portal_open(rig.engine.portal_named("D1").unwrap(), 0.0, 0.0).unwrap();
    let job = rig.engine.begin_propagation().unwrap();
    assert_near(rig.run(0.2).db(0.1..0.2), open, 1e-3);
    std::thread::spawn(|| job.run()).join().unwrap();
    assert_near(rig.run(0.2).db(0.1..0.2), open - 30.5, 0.5);
}
