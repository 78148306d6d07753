//! Keeps `docs/scenes.md` in step with the parser.

use std::collections::BTreeSet;

use crate::support::{Folder, Stage, config};

const MANUAL: &str = include_str!("../../docs/scenes.md");
const PARSER: [&str; 4] = [
    include_str!("../../src/scene/parse/mod.rs"),
    include_str!("../../src/scene/parse/sounds.rs"),
    include_str!("../../src/scene/parse/level.rs"),
    include_str!("../../src/scene/parse/events.rs"),
];

/// The words that stand alone between two of `quote`.
fn quoted(text: &str, quote: char) -> BTreeSet<&str> {
    let is_word = |it: &&str| {
        it.starts_with(char::is_alphabetic)
            && it.chars().all(|it| it.is_ascii_alphabetic() || it == '-')
    };
    text.split(quote).filter(is_word).collect()
}

/// The names in the first column of the table under a heading.
fn first_column(heading: &str) -> BTreeSet<&'static str> {
    let section = MANUAL.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
    let cells = section.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| quoted(cell, '`')).collect()
}

#[test]
fn every_word_that_the_parser_knows_is_in_the_manual() {
    // These only appear in messages.
    let documented = &quoted(MANUAL, '`') | &BTreeSet::from(["synthetic", "measured"]);
    let known: BTreeSet<_> = PARSER.iter().flat_map(|source| quoted(source, '"')).collect();
    assert!(known.len() > 80);
    assert_eq!(&known - &documented, BTreeSet::new());
}

#[test]
fn each_table_lists_exactly_the_attributes_of_its_element() {
    let folder = Folder::new();
    let words: BTreeSet<_> = PARSER.iter().flat_map(|source| quoted(source, '"')).collect();
    let words = &words | &quoted(MANUAL, '`');
    let places = [
        ("Scene", "<Scene @/>"),
        ("Sound", "<Scene><Sound @/></Scene>"),
        ("Layer", "<Scene><Sound><Layer @/></Sound></Scene>"),
        ("Bus", "<Scene><Bus @/></Scene>"),
        ("Reverb", "<Scene><Reverb @/></Scene>"),
        ("Room", "<Scene><Room @/></Scene>"),
        ("Zone", "<Scene><Zone @/></Scene>"),
        ("Portal", "<Scene><Portal @/></Scene>"),
    ];
    for (element, xml) in places {
        let is_known = |word: &&str| {
            let xml = xml.replace('@', &format!("{word}='?'"));
            let error = roomtone::Scene::parse(&xml, folder.path("scene.xml")).err();
            error.is_none_or(|error| !error.to_string().contains("has no attribute"))
        };
        let known: BTreeSet<_> = words.iter().copied().filter(is_known).collect();
        assert_eq!(first_column(&format!("`{element}`")), known, "<{element}>");
    }
}

#[test]
fn the_example_plays() {
    let example = MANUAL.split("```xml\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = Folder::new();
    for (name, like) in
        [("hall.wav", "room.wav"), ("step.wav", "noise.wav"), ("motor.wav", "tone.wav")]
    {
        std::fs::copy(folder.path(like), folder.path(name)).unwrap();
    }
    let output = Stage::new(&folder.scene(example), config()).run(100);
    assert!(output.iter().any(|sample| sample.abs() > 0.05));
}
