//! Each mistake gets one report, at its place.

use crate::support::Folder;

/// Each line has one mistake, at `^`, and ends with part of its message.
const MISTAKES: &str = r#"
<Sound name="a" filename="tone.wav" ^volume="0,5"/> | a point (0.5)
<Sound name="b" filename="tone.wav" ^Volume="1"/> | did you mean `volume`?
<Sound name="c" ^filname="tone.wav"/> | did you mean `filename`?
<Sound ^Name="d" filename="tone.wav"/> | did you mean `name`?
^<sound name="e" filename="tone.wav"/> | did you mean `Sound`?
<Sound name="f" ^filename="Tone.wave"/> | did you mean `tone.wav`?
<Sound name="g" filename="tone.wav" loop="1" ^loopEnd="48.000"/> | between thousands
<Sound name="h" filename="tone.wav" ^loop="maybe" loopEnd="9"/> | must be 1 or 0
<Sound name="i" filename="tone.wav" ^maxInstance="1" limit="merge"/> | `maxInstances`?
<Sound name="j" filename="tone.wav" minDistance="500" ^maxDistance="400"/> | maximum distance
<Sound name="k" filename="tone.wav" minDistance="500" maxDistance="900" ^bus="master"/> | `Master`?
<Sound name="l"><Layer ^file="tone.wav"/></Sound> | did you mean `filename`?
<Sound name="m" ^filename="scene.xml"/> | cannot be read as WAV
<Sound name="éé" filename="tone.wav" ^pitch="NaN"/> | finite
<Sound ^name="a" filename="tone.wav"/> | already a Sound named `a`
^<Sound name="n"/> | needs `filename`
<Control name="C"><Pan>^<keyframe input="0" output="1"/></Pan></Control> | `Keyframe`?
^<Reverb name="Four" filename="four.wav"/> | four channels are ambiguous
<Reverb name="Long" ^decay="1000"/> | decay is 1000
<Bus name="Ring" ^parent="Ring"/> | would feed itself
<Room name="Flat" reverb="Four">^<Box min="0 0 0" max="1 0 1"/></Room> | empty
^<Room name="Bare" reverb="Long"/> | needs a shape
<Room name="Typo">^<box min="0 0 0" max="1 1 1"/></Room> | did you mean `Box`?
<Portal from="Flat" ^to="Bear" center="0 0 0" size="1 1" normal="1 0 0"/> | no Room named `Bear`
<Portal from="Typo" ^centre="0 0 0" size="1 1" normal="1 0 0"/> | did you mean `center`?
<Timeline duration="9"><Play sound="d"/><Play sound="e"/><Play ^sound="zz"/> | no Sound named
<Play time="1" sound="f" id="one" ^position="1,5 2 3"/> | decimal comma
<Stop time="0" ^id="one"/> | has not been played yet
<Stop ^time="1,5" id="one"/> | a point (1.5)
^<Play id="two"/><Stop id="two"/> | needs `sound`
<Play sound="a" ^ID="three"/><Stop id="three"/> | did you mean `id`?
<Set time="2" id="one" control="C" ^value="3e38"/> | value is
^Play sound="a"/></Timeline> | is a `<` missing?"#;

#[test]
fn every_mistake_is_reported_once_with_its_line_and_column() {
    let folder = Folder::new();
    folder.wav("four.wav", 4, &[0.5; 4_000]);
    let (mut xml, mut expected) = (String::from("<Scene>"), Vec::new());
    for (index, line) in MISTAKES.lines().enumerate().skip(1) {
        let (element, message) = line.split_once(" | ").unwrap();
        xml += &format!("\r\n{}", element.replace('^', ""));
        expected.push((index + 1, 1 + element.chars().position(|it| it == '^').unwrap(), message));
    }
    let problems = folder.problems(&(xml + "</Scene>"));
    for (problem, &(line, column, message)) in problems.iter().zip(&expected) {
        assert_eq!((problem.line, problem.column), (line, column), "{problem}");
        assert!(problem.message.contains(message), "{problem}");
    }
    assert_eq!(problems.len(), expected.len());
}

#[test]
fn one_mistake_does_not_hide_another_in_the_same_element() {
    let problems = Folder::new().problems(
        r#"<Scene><Sound name="a" filename="tone.wav" volume="-1" pan="5"/>
        <Room name="b" reverb="none" transmission="2"><Box min="0 0" max="0 0"/></Room></Scene>"#,
    );
    let places: Vec<_> = problems.iter().map(|it| (it.line, it.column)).collect();
    assert_eq!(places, [(1, 44), (1, 56), (2, 24), (2, 38), (2, 55)]);
}

#[test]
fn a_file_that_cannot_be_read_is_one_problem() {
    let folder = Folder::new();
    let scenes = [
        ("<Scene reverb='Hall'>\n<Include filename='gone.xml'/></Scene>", 2, "no such file"),
        ("<Scene version='2'>\n<Future/></Scene>", 1, "version 2"),
        ("<Scene>\n<Bus name='a'>\n</Scene>", 3, "not well-formed"),
        ("<Scene>\n<Bus name='a'/>", 2, "ends before"),
        ("\n<Level/>", 2, "must be <Scene>"),
        (" ", 1, "empty"),
    ];
    for (xml, line, message) in scenes {
        let [problem] = &folder.problems(xml)[..] else { panic!("{xml}: not one problem") };
        assert!(problem.line == line && problem.message.contains(message), "{problem}");
    }
    let error = roomtone::Scene::load(folder.write("latin.xml", b"<Scene>\n<!-- \xe9 --></Scene>"));
    assert!(error.unwrap_err().to_string().contains("line 2 is not UTF-8"));
}
