//! Scenes as people save them, and includes.

use roomtone::Speakers;

use crate::support::{Folder, Stage, config};

const SCENE: &str = r#"<Scene>
  <Reverb name="Hall" filename="room.wav"/>
  <Sound name="Hiss" filename="sounds/hiss.wav" loop="1" volume="0.5" loopEnd="4000"/>
  <Room name="Nave" reverb="Hall"><Box min="-5 -5 -5" max="5 5 5"/></Room>
  <Timeline duration="1">
    <Play time="0.01" sound="Hiss" position="1.5 0 -2"/>
  </Timeline>
</Scene>
"#;

#[test]
fn every_way_of_saving_a_scene_sounds_the_same() {
    let folder = Folder::new();
    for name in ["sounds/hiss.wav", "sounds/шум 音 & é.wav"] {
        folder.write(name, std::fs::read(folder.path("noise.wav")).unwrap());
    }
    let render =
        |xml: &[u8]| Stage::new(&folder.scene(xml), config().speakers(Speakers::Stereo)).run(16);
    let expected = render(SCENE.as_bytes());
    assert!(expected[expected.len() - 100..].iter().any(|sample| sample.abs() > 0.01));
    let edits = [
        ("<Scene>", "\u{feff}<Scene>"),
        ("<Scene>", "\u{feff}<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<Scene version=\"1.0\">"),
        ("<Scene>", "<!DOCTYPE Scene>\n<?editor tabs?><Scene xmlns=\"urn:scene\">"),
        ("<Scene>", "<Scene xmlns:xsi=\"urn:xsi\" xsi:noNamespaceSchemaLocation=\"scene.xsd\">"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "<!-- it's <Old a=\"> -->\n"),
        ("\"", "'"),
        ("=\"", " = \" \t"),
        ("\"/>", " \"/>"),
        ("loop=\"1\"", "loop=\"True\""),
        ("1.5 0 -2", "1.5,0,-2"),
        ("1.5 0 -2", "+1.50, 0.0,\n -2e0"),
        ("0.5", ".5"),
        ("4000", "4000.0"),
        ("sounds/", ".\\sounds\\"),
        ("hiss.wav", "шум 音 &amp; é.wav"),
        ("Hiss", "هسهسة 🔊"),
    ];
    for (from, to) in edits {
        assert!(SCENE.contains(from));
        assert!(render(SCENE.replace(from, to).as_bytes()) == expected, "{to}");
    }
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<_> = format!("\u{feff}{SCENE}").encode_utf16().flat_map(bytes).collect();
        assert!(render(&utf16) == expected);
    }
}

#[test]
fn a_file_included_twice_is_read_once_with_paths_from_its_own_folder() {
    let folder = Folder::new();
    folder.write("shared/sounds.xml", r#"<Scene><Sound name="A" filename="../tone.wav"/></Scene>"#);
    folder.write("left.xml", r#"<Scene><Include filename="shared/sounds.xml"/></Scene>"#);
    folder
        .write("shared/right.xml", r#"<Scene><Include filename="../shared/sounds.xml"/></Scene>"#);
    let xml = r#"<Scene><Timeline duration="1"><Play sound="A"/></Timeline>
        <Include filename="left.xml"/><Include filename="shared\right.xml"/></Scene>"#;
    assert!(Stage::new(&folder.scene(xml), config()).run(1)[60] > 0.49);

    folder.write("shared/sounds.xml", "<Scene><Sound></Scene>");
    let [problem] = &folder.problems(xml)[..] else { panic!("not one problem") };
    assert!(problem.path.ends_with("sounds.xml"));
}

#[test]
fn a_cycle_of_includes_is_refused_where_it_closes() {
    let folder = Folder::new();
    folder.write("other.xml", "<Scene>\n <Include filename='./scene.xml'/></Scene>");
    let problems = folder.problems("<Scene><Include filename='other.xml'/></Scene>");
    assert_eq!((problems.len(), problems[0].line, problems[0].column), (1, 2, 2));
    assert!(problems[0].path.ends_with("other.xml") && problems[0].message.contains("itself"));
}
