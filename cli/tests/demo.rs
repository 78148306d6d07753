//! `roomtone demo`, and the page that `--report` writes.

use std::f64::consts::PI;
use std::fs;
use std::process::{Command, Output};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use roomtone_kernels::testkit::measure::{energy, peak};
use roomtone_kernels::testkit::signals::sine;
use serde_json::{Value, json};

const RATE: u32 = 48_000;
const ODD_NAME: &str = "</script><img src=x onerror=alert(1)><!-- \"a\" 'b' {c} & 洞";

/// A folder to run the command in. It starts with `tone.wav`, a second of 1 kHz at full scale.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let sample_format = hound::SampleFormat::Float;
        let spec =
            hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 32, sample_format };
        let mut wav = hound::WavWriter::create(folder.path("tone.wav"), spec).unwrap();
        sine(1_000.0, RATE, RATE as usize)
            .into_iter()
            .for_each(|sample| wav.write_sample(sample).unwrap());
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn output(&self, args: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_roomtone"))
            .args(args.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    fn run(&self, args: &str) -> String {
        let output = self.output(args);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn refuses(&self, args: &str, cause: &str) {
        let output = self.output(args);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
    }

    fn stereo(&self, name: &str) -> [Vec<f32>; 2] {
        let samples: Vec<f32> = hound::WavReader::open(self.path(name))
            .unwrap()
            .samples()
            .map(Result::unwrap)
            .collect();
        [0, 1].map(|channel| samples.iter().skip(channel).step_by(2).copied().collect())
    }

    /// Renders a scene that has a looping sound called `Tone`, and gives the data in its report.
    fn report(&self, elements: &str, options: &str) -> Value {
        let xml = format!(
            r#"<Scene><Sound name="Tone" filename="tone.wav" loop="1"/>{elements}</Scene>"#
        );
        fs::write(self.path("scene.xml"), xml).unwrap();
        self.run(&format!("render scene.xml -o out.wav --report page.html {options}"));
        self.data()
    }

    fn data(&self) -> Value {
        let page = String::from_utf8(self.read("page.html")).unwrap();
        let rest = page.split_once(r#"id="data">"#).unwrap().1;
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The entry for `seconds`, of a list that spans the render.
fn at<'a>(data: &Value, entries: &'a Value, seconds: f64) -> &'a Value {
    &entries[(seconds / number(&data["seconds"]) * list(entries).len() as f64) as usize]
}

fn during(samples: &[f32], from: f64, to: f64) -> &[f32] {
    &samples[(from * f64::from(RATE)) as usize..(to * f64::from(RATE)) as usize]
}

fn level(samples: &[f32]) -> f64 {
    10.0 * (energy(samples) / samples.len() as f64).log10()
}

/// One bin of a Hann-windowed transform, in dB.
fn level_at(samples: &[f32], hz: f64) -> f64 {
    let part = |wave: fn(f64) -> f64| {
        let terms = samples.iter().zip(0..).map(|(&sample, n): (_, u32)| {
            let window = (PI * f64::from(n) / samples.len() as f64).sin().powi(2);
            f64::from(sample) * window * wave(2.0 * PI * hz * f64::from(n) / f64::from(RATE))
        });
        terms.sum::<f64>() / samples.len() as f64
    };
    20.0 * part(f64::sin).hypot(part(f64::cos)).log10()
}

#[test]
fn the_demo_is_a_healthy_mix_in_which_each_effect_is_heard() {
    let folder = Folder::new();
    assert!(folder.run("demo --no-limiter").contains("of real time"));
    let [left, right] = folder.stereo("demo.wav");
    assert_eq!(left.len(), 33 * RATE as usize);
    assert!((0.5..1.0).contains(&peak(&left).max(peak(&right))));
    for second in (0..30).map(f64::from) {
        let heard = level(during(&left, second, second + 1.0)).max(level(during(
            &right,
            second,
            second + 1.0,
        )));
        assert!((-40.0..-12.0).contains(&heard), "{heard} dB at {second} s");
    }
    assert!(peak(during(&left, 32.95, 33.0)) < 1e-3, "it ends in silence");

    let lean = |from, to| level(during(&right, from, to)) - level(during(&left, from, to));
    assert!(lean(1.5, 2.2) < -4.0 && lean(3.0, 3.8) > 4.0, "the plane crosses from left to right");
    assert!(lean(15.5, 16.5) > 4.0, "the generator's door is on the right");
    let whine = |from, to| level_at(during(&right, from, to), 880.0);
    assert!(whine(15.5, 16.5) > whine(13.3, 14.0) + 12.0, "opening it lets the generator out");

    // The engine's note is 96 Hz, and the plane flies at 42 m/s.
    let note = |from, to, hz| level_at(during(&left, from, to), hz);
    assert!(note(1.2, 2.0, 109.0) > note(1.2, 2.0, 86.0) + 6.0, "it is sharp as it comes");
    assert!(note(3.2, 4.0, 86.0) > note(3.2, 4.0, 109.0) + 6.0, "and flat as it goes");
}

#[test]
fn the_export_renders_the_same_bytes_whatever_the_threads_and_with_a_report() {
    let folder = Folder::new();
    folder.run("demo --export new/project");
    assert!(!folder.path("demo.wav").exists());
    folder.run("demo -o built-in.wav --threads 1");
    folder.run("render new/project/scene.xml -o exported.wav --threads 3 --report page.html");
    assert!(folder.read("built-in.wav") == folder.read("exported.wav"));
    assert_eq!(
        list(&folder.data()["activity"]["reverbs"]).len(),
        7,
        "five rooms, a zone and the field"
    );
}

#[test]
fn export_overwrites_nothing() {
    let folder = Folder::new();
    fs::write(folder.path("hall.wav"), "mine").unwrap();
    folder.refuses("demo --export .", "hall.wav already exists");
    assert_eq!(folder.read("hall.wav"), b"mine");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
}

#[test]
fn the_report_measures_a_known_tone() {
    let play = r#"<Timeline duration="4"><Play time="2" sound="Tone" volume="0.5"/></Timeline>"#;
    let data = Folder::new().report(play, "--speakers mono");
    let signal = &data["signal"];
    assert!((number(&signal["peak"]) + 6.02).abs() < 0.01);
    assert!((number(&signal["rms"]) + 12.04).abs() < 0.01);
    assert!((number(at(&data, &signal["levels"], 3.0)) + 9.03).abs() < 0.01);
    assert_eq!(number(at(&data, &signal["peaks"], 1.99)), -120.0);
    assert_eq!(
        [1.9, 2.1].map(|time| number(at(&data, &data["activity"]["voices"], time))),
        [0.0, 1.0]
    );

    let shades = BASE64_STANDARD.decode(signal["spectrogram"].as_str().unwrap()).unwrap();
    let last = shades.chunks(128).last().unwrap();
    let loudest = (0..128).min_by_key(|&band| last[band]).unwrap();
    let hz = 40.0 * 500f64.powf((loudest as f64 + 0.5) / 128.0);
    assert!(
        (950.0..1_050.0).contains(&hz) && (4..=8).contains(&last[loudest]),
        "{hz} Hz, {last:?}"
    );
}

#[test]
fn the_report_follows_sounds_through_a_door_until_it_shuts() {
    let data = Folder::new().report(
        r#"<Reverb name="R" decay="0.3"/>
        <Room name="A" reverb="R"><Box min="-5 -2 -5" max="5 2 5"/></Room>
        <Room name="B" reverb="R"><Box min="5 -2 -5" max="15 2 5"/></Room>
        <Portal name="Door" from="A" to="B" center="5 0 0" size="1 2" normal="1 0 0"/>
        <Timeline duration="3">
          <Play time="1" sound="Tone" position="10 0 0"/><Play time="1" sound="Tone" position="12 0 0"/>
          <Open time="2" portal="Door" value="0"/>
        </Timeline>"#,
        "--threads 1",
    );
    let (open, shut) = (at(&data, &data["moments"], 1.5), at(&data, &data["moments"], 2.5));
    assert_eq!(open["room"], "A");
    assert_eq!(
        open["paths"][0]["points"],
        json!([[10.0, 0.0, 0.0], [5.0, 0.0, 0.0], [0.0, 0.0, 0.0]])
    );
    assert!((number(&open["paths"][0]["db"]) + 20.0).abs() < 0.5);
    assert_eq!(shut["paths"][0]["through_walls"], true);
    assert_eq!(shut["moved"][data["plan"]["portals"][0]["key"].as_str().unwrap()], 0.0);

    let lane = list(&data["activity"]["reverbs"]).iter().find(|lane| lane["name"] == "B").unwrap();
    assert_eq!([0.5, 1.5].map(|time| number(at(&data, &lane["sounds"], time))), [-1.0, 2.0]);
    let kinds: Vec<_> =
        list(&open["block"]["spans"]).iter().map(|span| span[1].as_str().unwrap()).collect();
    assert!(
        ["voices", "reverb", "link", "bus"].iter().all(|kind| kinds.contains(kind)),
        "{kinds:?}"
    );
    assert_eq!(data["jobs"]["busy"].as_object().unwrap().len(), 1);
}

#[test]
fn the_plan_lies_in_the_plane_of_the_game() {
    for (room, position, flat) in [
        (r#"<Room name="A"><Box min="0 0" max="9 9"/></Room>"#, "3 4", true),
        (r#"<Room name="A"><Box min="0 0 0" max="9 9 9"/></Room>"#, "3 4", false),
        ("", "3 4", true),
        ("", "3 1 4", false),
    ] {
        let scene = format!(
            r#"{room}<Timeline duration="0.1"><Play sound="Tone" position="{position}"/></Timeline>"#
        );
        assert_eq!(Folder::new().report(&scene, "")["plan"]["flat"], flat, "{scene}");
    }
}

fn report_odd_names(folder: &Folder) -> Value {
    let name = html_escape::encode_quoted_attribute(ODD_NAME);
    let scene = format!(
        r#"<Reverb name="R" decay="0.3"/><Bus name="{name}"/><Sound name="{name}" bus="{name}" filename="tone.wav"/>
        <Room name="{name}" reverb="R"><Box min="-5 -2 -5" max="5 2 5"/></Room>
        <Timeline duration="0.5"><Play sound="{name}" position="2 0 0"/></Timeline>"#
    );
    folder.report(&scene, "")
}

#[test]
fn names_stay_text() {
    let folder = Folder::new();
    let data = report_odd_names(&folder);
    assert_eq!(data["plan"]["shapes"][0]["name"], ODD_NAME);
    assert_eq!(data["moments"][9]["paths"][0]["sound"], ODD_NAME);

    fs::rename(folder.path("scene.xml"), folder.path("R&lt'.xml")).unwrap();
    folder.run("render R&lt'.xml -o out.wav --report page.html");
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    assert!(page.contains("<h1>R&amp;lt&#x27;.xml</h1>"));
    assert!(!page.contains("<img") && !page.contains("<!--") && !page.contains("://"));
    assert_eq!(page.matches("</script").count(), 2);
}

#[test]
fn a_long_render_of_a_large_level_stays_within_the_caps() {
    let room = |n: i32| {
        let (name, x) = (format!("{n}{}", "é".repeat(200)), 4 * n);
        format!(
            r#"<Room name="{name}" reverb="R"><Box min="{x} -2 -2" max="{} 2 2"/></Room>
            <Portal from="{name}" center="{x} 0 2" size="1 1" normal="0 0 1"/>"#,
            x + 4
        )
    };
    let play = |n: i32| format!(r#"<Play sound="Tone" position="{} 0 0"/>"#, 4 * n + 2);
    let scene = format!(
        r#"<Reverb name="R" decay="0.1"/>{}<Timeline duration="70">{}
        <Listener time="0" position="0 0 0"/><Listener time="70" position="300 0 0"/></Timeline>"#,
        (0..1_000).rev().map(room).collect::<String>(),
        (0..75).map(play).collect::<String>()
    );
    let folder = Folder::new();
    let data = folder.report(&scene, "--rate 8000 --threads 1");
    assert_eq!(data["plan"]["left_out"], 600 + 400);
    let first = data["plan"]["shapes"][0]["corners"][0][0].as_f64().unwrap();
    assert!(first <= 300.0, "the rooms on the walk are kept");
    assert_eq!(
        (list(&data["moments"]).len(), list(&data["activity"]["voices"]).len()),
        (330, 1_000)
    );
    assert_eq!(list(&data["activity"]["reverbs"])[48]["name"], "All the others");
    assert!(folder.read("page.html").len() < 3 << 20);
}

#[test]
fn a_report_that_cannot_be_written_stops_the_render_and_harms_nothing() {
    let folder = Folder::new();
    folder.report(r#"<Timeline duration="0"/>"#, "");
    let scene = folder.read("scene.xml");
    for (page, cause) in [
        ("scene.xml", "one of the inputs"),
        ("new.wav", "two outputs"),
        ("no/page.html", "cannot write"),
    ] {
        folder.refuses(&format!("render scene.xml -o new.wav --report {page}"), cause);
    }
    assert!(folder.read("scene.xml") == scene && !folder.path("new.wav").exists());
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn the_page_draws_itself_in_a_browser() {
    let folder = Folder::new();
    let shown = || {
        // Chromium's sandbox will not start as root.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        let output = Command::new("chromium")
            .args([
                "--headless",
                "--disable-gpu",
                "--no-first-run",
                "--disable-sync",
                "--disable-quic",
            ])
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.path("profile").display()))
            .args(["--enable-logging=stderr", "--dump-dom"])
            .arg(folder.path("page.html"))
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("CONSOLE"), "{log}");
        String::from_utf8(output.stdout).unwrap()
    };
    report_odd_names(&folder);
    let (page, name) = (shown(), html_escape::encode_text(ODD_NAME));
    assert!(
        page.contains(&format!("Heard in {name}</h2>")) && page.contains(&format!(">{name}</td>"))
    );
    assert!(page.contains("The block at 0."), "the last part is drawn");

    folder.report(r#"<Timeline duration="0"/>"#, "--no-limiter");
    assert!(shown().contains("0.00 s</output>"));
}
