//! What is past a limit is refused by name.

use roomtone::Scene;
use roomtone::limits::{MAX_BUSES, MAX_INCLUDE_DEPTH, MAX_SCENE_BYTES, MAX_SCENE_ELEMENTS};

use crate::support::Folder;

#[test]
fn scenes_past_a_limit_are_refused() {
    let folder = Folder::new();
    let many = |count, item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    folder.write("half.xml", format!("<Scene>{}</Scene>", "<a/>".repeat(MAX_SCENE_ELEMENTS - 1)));
    for depth in 0..=MAX_INCLUDE_DEPTH {
        let next = format!("<Scene><Include filename='{}.xml'/></Scene>", depth + 1);
        folder.write(&format!("{depth}.xml"), next);
    }
    let bodies = [
        ("<a>".repeat(100_000), "nest over 64"),
        (format!("<Bus {}/>", many(100_000, |n| format!("a{n}='' "))), "64 attributes"),
        ("<a/>".repeat(MAX_SCENE_ELEMENTS), "500000 elements"),
        ("<!---->".repeat(MAX_SCENE_ELEMENTS), "500000 elements"),
        ("<Include filename='half.xml'/>".into(), "500000 elements"),
        ("<Include filename='0.xml'/>".into(), "nest over 32"),
        (many(MAX_BUSES + 1, |n| format!("<Bus name='{n}'/>")), "4096 buses"),
        ("<Timeline duration='1e9'/>".into(), "604800"),
    ];
    for (body, limit) in bodies {
        let problems = folder.problems(&format!("<Scene>{body}</Scene>"));
        assert!(problems.len() == 1 && problems[0].message.contains(limit), "{}", problems[0]);
    }
    let entities = folder.problems("<!DOCTYPE Scene [<!ENTITY a 'aa'>]><Scene/>");
    assert!(entities[0].message.contains("DOCTYPE"));
    assert_eq!(folder.problems(&format!("<Scene>{}</Scene>", "<a/>".repeat(5_000))).len(), 1_000);

    let huge = std::fs::File::create(folder.path("huge.xml")).unwrap();
    huge.set_len(MAX_SCENE_BYTES + 1).unwrap();
    assert!(
        Scene::load(folder.path("huge.xml")).unwrap_err().to_string().contains("33554432 bytes")
    );
}
