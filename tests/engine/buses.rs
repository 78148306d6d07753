//! The bus graph, its reverbs and the user's effects.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use roomtone::kernels::Planar;
use roomtone::{Bus, Effect, Format, Play, Tier};

use crate::rig::*;
use crate::sounds::solo;

const RAW_ROOM: &str = r#"<Reverb name="R" filename="room1" trim="0" normalize="0"/>"#;

#[test]
fn a_bus_with_a_reverb_matches_an_f64_convolution() {
    let buses = r#"<Bus name="Inner" parent="Outer" volume="0.5" reverb="R" send="0.4"/><Bus name="Outer" volume="0.8"/><Bus name="Master" volume="0.5"/>"#;
    let take = render(
        mono().tier(Tier::Best),
        &format!("{RAW_ROOM}{buses}{}", solo(r#"filename="noise" bus="Inner""#, "", "")),
    );
    let dry = signals::padded(&signals::noise(1, 96_000), take.channels[0].len());
    let wet = reference::convolve(&dry, clips()["room1"].channel(0).unwrap());
    let expected: Vec<_> =
        dry.iter().zip(wet).map(|(&dry, wet)| 0.2 * (f64::from(dry) + 0.4 * wet)).collect();
    assert!(measure::error_db(&take.channels[0], &expected) < -120.0);
}

#[test]
fn level_wide_reverb_is_for_positioned_sounds_and_follows_their_bus() {
    let scene = |play: &str| {
        let sound = solo(r#"filename="click" bus="B" send="0.4""#, play, "");
        format!(
            r#"<Scene reverb="E"><Reverb name="E" filename="echo3000" trim="0" volume="0.5" predelay="0.01"/><Bus name="B" volume="0.5"/>{sound}</Scene>"#
        )
    };
    let placed = render(mono(), &scene(r#"position="0 0 -4""#));
    assert_near(placed.channels[0][0].into(), 0.5 / 4.0, 1e-6);
    assert_near(placed.channels[0][3_480].into(), 0.5 * 0.4 * 0.5 / 2.0, 1e-6);
    assert!(render(mono(), &scene("")).is_silent(0.001..1.0));
}

#[test]
fn a_response_loses_its_direct_sound_and_gets_unit_energy() {
    let mut clips = clips();
    let room = signals::decaying_noise(5, 9_600, 12_000).into_iter().map(|tap| 0.02 * tap);
    clips.insert(
        "hall".into(),
        clip(echo(5_000).into_iter().chain([0.0; 400]).chain(room).collect()),
    );
    let sound = solo(r#"filename="click" send="SEND""#, r#"position="0 0 -1""#, "");
    let take = wet(
        mono().tier(Tier::Best),
        &format!(r#"<Scene reverb="R"><Reverb name="R" filename="hall"/>{sound}</Scene>"#),
        &clips,
    );
    assert_near(measure::energy(&take.channels[0]), 0.09, 1e-4);
    assert!(
        measure::peak(&take.channels[0]) < 0.03
            && take.db(0.0..0.005) < -120.0
            && take.db(0.007..0.01) > -50.0
    );
}

#[test]
fn a_reverb_outlives_its_source_then_sleeps_and_wakes_with_nothing_stale() {
    for reverb in [RAW_ROOM, r#"<Reverb name="R" decay="0.3"/>"#] {
        let sound = solo(r#"filename="burst" bus="B""#, "", r#"<Play time="1.536" sound="S"/>"#);
        let take = render(config(), &format!(r#"{reverb}<Bus name="B" reverb="R"/>{sound}"#));
        assert!(take.db(0.1..0.2) > -60.0 && take.is_silent(0.7..1.536));
        assert_eq!([10, 100, 150, 270].map(|block| take.stats[block].reverbs), [1, 0, 1, 0]);
        assert_eq!(take.span(0, 0.0..1.0), take.span(0, 1.536..2.536));
    }
}

#[test]
fn a_bus_fades_in_a_straight_line_with_no_click() {
    let xml = format!(
        r#"<Bus name="B"/>{}"#,
        solo(
            r#"filename="dc" loop="1" bus="B""#,
            "",
            r#"<BusVolume time="1" bus="B" value="0" fade="1"/>"#
        )
    );
    assert_near(render(mono(), &xml).at(0, 1.52), 0.5, 0.005);
    render(mono(), &xml.replace("dc", "low").replace(r#"fade="1""#, ""))
        .assert_no_click(0.1..2.0, "muting a bus");
}

/// Delays by a block, and counts its calls.
struct Delay {
    held: Planar,
    tail: usize,
    calls: Arc<AtomicUsize>,
}

impl Effect for Delay {
    fn prepare(&mut self, format: Format) {
        self.held = Planar::new(format.channels, format.block);
    }

    fn process(&mut self, block: &mut Planar) {
        std::mem::swap(block, &mut self.held);
        self.tail = if self.held.iter().flatten().any(|&sample| sample != 0.0) {
            block.frames()
        } else {
            0
        };
        self.calls.fetch_add(1, Relaxed);
    }

    fn remaining_tail(&self) -> usize {
        self.tail
    }
}

pub struct Each<F>(pub F);

impl<F: FnMut(f32) -> f32 + Send> Effect for Each<F> {
    fn process(&mut self, block: &mut Planar) {
        block.iter_mut().flatten().for_each(|sample| *sample = self.0(*sample));
    }
}

#[test]
fn effects_run_in_order_play_their_tails_and_then_cost_nothing() {
    let mut rig = Rig::new(
        mono(),
        &format!(r#"<Bus name="B" volume="0.5"/>{}"#, solo(r#"filename="click" bus="B""#, "", "")),
    );
    let calls = Arc::new(AtomicUsize::new(0));
    let delay = Delay { held: Planar::new(0, 0), tail: 0, calls: calls.clone() };
    let effects: Vec<Box<dyn Effect>> =
        vec![Box::new(Each(|x| 3.0 * x)), Box::new(delay), Box::new(Each(|x| x * x))];
    rig.engine.set_effects(rig.engine.bus_named("B").unwrap(), effects).unwrap();
    let take = rig.run(1.0);
    assert_eq!((take.channels[0][512], measure::energy(&take.channels[0])), (4.5, 4.5 * 4.5));
    assert_eq!(calls.load(Relaxed), 2);
    assert!(rig.engine.activity().all(|activity| !activity.awake));
}

#[test]
fn buses_can_be_rewired_and_removed_while_they_play() {
    let mut rig = Rig::new(
        mono(),
        r#"<Bus name="A" volume="0.5"/><Bus name="B" parent="A"/><Sound name="S" filename="low" loop="1" bus="B"/>"#,
    );
    let [a, b] = ["A", "B"].map(|name| rig.engine.bus_named(name).unwrap());
    rig.engine.play(rig.engine.sound_named("S").unwrap(), Play::default()).unwrap();
    assert!(rig.engine.replace_bus(a, Bus::default().parent(b)).is_err());
    let mut step = 0;
    let take = rig.run_with(2.0, |engine, time| {
        if time > 0.5 * f64::from(step + 1) {
            step += 1;
            match step {
                1 => engine
                    .replace_bus(b, Bus::default())
                    .and(engine.replace_bus(a, Bus::default().parent(b))),
                2 => engine.set_effects(b, vec![Box::new(Each(|x| 0.25 * x))]),
                _ => engine.remove_bus(b),
            }
            .unwrap();
        }
    });
    take.assert_no_click(0.1..2.0, "rewiring");
    for (start, level) in [(0.2, 0.5), (0.7, 1.0), (1.2, 0.25), (1.7, 1.0)] {
        assert_near(take.tone(200.0, start..start + 0.2), level, 1e-5);
    }
}
