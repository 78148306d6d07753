//! Editing a scene while it plays.

use roomtone::Scene;
use roomtone_kernels::testkit::measure::{click_db, peak};

use crate::support::{Folder, RATE, Stage, config};

const SCENE: &str = r#"<Scene><Bus name="Music"/>
  <Sound name="Tone" filename="tone.wav" loop="1" bus="Music"/>
  <Timeline duration="9"><Play sound="Tone" id="it"/><!-- --></Timeline></Scene>"#;

fn with(event: &str) -> String {
    SCENE.replace("<!-- -->", event)
}

#[test]
fn loading_the_same_scene_again_changes_nothing() {
    let folder = Folder::new();
    // Events fall in every block, so that none may be lost or done twice at a switch.
    let events = (0..40).map(|n| format!("<BusVolume time='{n}e-2' bus='Music' value='0.{n}'/><Play time='{n}.3e-2' sound='Tone'/>"));
    let scene =
        folder.scene(with(&(events.collect::<String>() + "<Stop time='0.1' id='it' fade='1'/>")));
    let mut stage = Stage::new(&scene, config());
    let mut switched = Vec::new();
    for _ in 0..40 {
        stage.switch(&scene);
        switched.extend(stage.run(1));
    }
    assert!(switched == Stage::new(&scene, config()).run(40));
}

#[test]
fn an_edit_applies_with_no_click() {
    let folder = Folder::new();
    let duck = with("<BusVolume time='0.01' bus='Music' value='0.5'/>");
    let stop = with("<Stop time='0.01' id='it'/>");
    let edits = [
        (SCENE, SCENE.replace("loop=", "volume='0.5' loop="), 0.25),
        (SCENE, SCENE.replace("id=", "volume='0.5' id="), 0.25),
        (SCENE, SCENE.replace("name=\"Music\"", "name='Music' volume='0.5'"), 0.25),
        (SCENE, SCENE.replace("tone.wav", "low.wav"), 0.5),
        (SCENE, SCENE.replace("loop=", "stream='1' loop="), 0.5),
        (SCENE, SCENE.replace("Music", "Score"), 0.5),
        (SCENE, SCENE.replace("Tone", "Drone"), 0.5),
        (SCENE, "<Scene/>".into(), 0.0),
        (SCENE, with("<Change time='0.01' id='it' volume='0.5'/>"), 0.25),
        (SCENE, duck.clone(), 0.25),
        (SCENE, stop.clone(), 0.0),
        (&duck, SCENE.into(), 0.5),
        (&stop, SCENE.into(), 0.5),
    ];
    let mut faults = Vec::new();
    for (before, after, level) in edits {
        let mut stage = Stage::new(&folder.scene(before), config());
        let first = stage.run(21);
        stage.switch(&folder.scene(&after));
        let whole = [first, stage.run(21)].concat();
        let (click, last) = (click_db(&whole[4_096..], RATE, 0.5), peak(&whole[18_000..]));
        faults
            .extend((click > -60.0 || (last - level).abs() > 0.01).then_some((click, last, after)));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_edited_clip_is_heard_and_a_broken_edit_is_not() {
    let folder = Folder::new();
    let scene = folder.scene(SCENE);
    let (mut stage, mut untouched) = (Stage::new(&scene, config()), Stage::new(&scene, config()));
    assert!(stage.run(5) == untouched.run(5));

    assert!(Scene::load(folder.write("scene.xml", &SCENE[..90])).is_err());
    // This one goes bad between being read and being loaded.
    let late = folder.scene("<Scene><Reverb name='Hall' filename='room.wav'/></Scene>");
    folder.write("room.wav", "");
    assert!(stage.engine.load(&late).unwrap_err().to_string().contains("room.wav"));
    assert!(stage.run(5) == untouched.run(5));

    folder.wav("tone.wav", 1, &[0.125; 100]);
    stage.switch(&folder.scene(SCENE));
    assert!((stage.run(10)[5_000] - 0.125).abs() < 1e-6);
}

#[test]
fn the_first_load_of_a_scene_hears_the_same_response_as_later_ones() {
    let folder = Folder::new();
    let scene = |response: &[f32]| {
        folder.wav("room.wav", 1, response);
        let reverb = "<Reverb name='Hall' filename='room.wav' trim='0'/><Bus reverb='Hall' ";
        folder.scene(SCENE.replace("<Bus ", reverb))
    };
    let heard = |scene: &Scene| Stage::new(scene, config()).run(5);
    let short = scene(&[0.5, 0.25]);
    let first = heard(&short);
    assert!(heard(&short) == first);

    // The file changes after one scene has read it, and before that is loaded.
    let (stale, long) = (scene(&[0.5, 0.25]), scene(&[0.5, 0.0, -0.5]));
    let changed = heard(&long);
    assert!(heard(&stale) == changed && changed != first);
}
