//! Real sounds through real rooms.

use std::path::PathBuf;

use roomtone::Tier;

use crate::rig::*;

fn files(folder: &str) -> Vec<PathBuf> {
    let data = PathBuf::from(
        std::env::var("ROOMTONE_TEST_DATA").expect("ROOMTONE_TEST_DATA names the data folder"),
    );
    let mut files: Vec<_> = data
        .join(folder)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path().canonicalize().unwrap())
        .collect();
    files.sort();
    assert!(files.len() > 5);
    files
}

fn reverb(name: &str, file: &std::path::Path) -> String {
    let layout =
        if file.to_string_lossy().contains("bformat") { r#"layout="bformat""# } else { "" };
    format!(r#"<Reverb name="{name}" filename="{}" {layout}/>"#, file.display())
}

fn wet_db(config: roomtone::Config, level: &str, sound: &std::path::Path, listener: usize) -> f64 {
    let xml = format!(
        r#"{level}<Sound name="S" filename="{}" send="SEND" sustain="0.1"/><Timeline duration="4"><Listener position="{} 1.5 5"/>
           <Play sound="S" id="s" position="2 1.5 5"/><Stop time="1" id="s"/></Timeline>"#,
        sound.display(),
        10 * listener + 7
    );
    wet(config, &xml, &clips()).db(0.0..4.0)
}

#[test]
#[ignore = "needs ROOMTONE_TEST_DATA"]
fn each_further_room_leaves_the_reverb_no_louder_and_still_audible() {
    let (rooms, sounds) = (files("ir"), files("sfx"));
    let (mut least, mut most) = (f64::MAX, f64::MIN);
    for (index, room) in rooms.iter().enumerate() {
        let presets: String = ["A", "B", "C"]
            .iter()
            .zip(rooms.iter().cycle().skip(index))
            .map(|(name, file)| reverb(name, file))
            .collect();
        for (row, sound) in [["A", "A", "A"], ["A", "B", "C"]]
            .iter()
            .flat_map(|row| sounds.iter().map(move |sound| (row, sound)))
        {
            let level = if row[1] == "A" { reverb("A", room) } else { presets.clone() }
                + &row_of_rooms(row);
            let tier = [Tier::Better, Tier::Best][index % 2];
            let levels =
                [0, 1, 2].map(|listener| wet_db(config().tier(tier), &level, sound, listener));
            for drop in [levels[0] - levels[1], levels[1] - levels[2]] {
                assert!(
                    (0.0..15.0).contains(&drop),
                    "{sound:?} in {row:?} from {room:?}: {levels:.1?}"
                );
                (least, most) = (least.min(drop), most.max(drop));
            }
        }
    }
    println!("each further room took {least:.1} to {most:.1} dB");
}

#[test]
#[ignore = "needs ROOMTONE_TEST_DATA"]
fn a_measured_room_has_one_energy_across_tiers_keeps_its_side_and_does_not_click() {
    for room in files("ir") {
        let scene = |clip: &str, events: &str| {
            format!(
                r#"{}{}<Sound name="S" filename="{clip}" send="SEND"/><Timeline duration="6"><Listener position="15 1.5 5"/>{events}</Timeline>"#,
                reverb("A", &room),
                row_of_rooms(&["A", "A"])
            )
        };
        for source in ["15 1.5 2", "12.5 1.5 5"] {
            let xml = scene("click", &format!(r#"<Play sound="S" position="{source}"/>"#));
            let takes = [Tier::Base, Tier::Better, Tier::Best]
                .map(|tier| wet(config().tier(tier), &xml, &clips()));
            let levels = takes.each_ref().map(|take| take.db(0.0..6.0));
            assert!(
                levels.iter().all(|a| levels.iter().all(|b| a - b < 1.0)),
                "{room:?} from {source}: {levels:.2?}"
            );
            assert!(
                source.starts_with("15")
                    || takes[1..].iter().all(|take| take.left_db(0.0..6.0) > 6.0),
                "{room:?}"
            );
        }
        let walk = r#"<Play sound="S" position="5 1.5 5" fade="0.3"/><Listener time="6" position="7 1.5 5"/><Tier time="2" value="base"/><Tier time="4" value="best"/>"#;
        let xml = scene("low", walk).replace(r#"send="SEND""#, r#"loop="1""#);
        render(config(), &xml).assert_no_click(0.1..6.0, &format!("{room:?}"));
    }
}
