//! The show and the watch, a step at a time. They wait for events, never for a set time.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use notify::event::{AccessKind, Event, EventKind, ModifyKind};
use roomtone::{Config, Scene, Speakers};
use roomtone_cpal::Source;
use roomtone_kernels::testkit::measure::{click_db, error_db, peak};
use roomtone_kernels::testkit::signals::{noise, sine, widened};

use super::show::{AtEnd, Note, Show};
use super::watch::Watch;

const TIMELINE: &str = r#"<Timeline duration="2"><Play time="0" sound="Tone"/></Timeline>"#;

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.save_tone("tone.wav", 0.5);
        project.save_sounds(r#"filename="tone.wav""#);
        project.save_scene(TIMELINE);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    /// As an editor does: by renaming a new file over the old.
    fn save(&self, name: &str, write: impl FnOnce(&Path)) {
        write(&self.path("draft"));
        std::fs::rename(self.path("draft"), self.path(name)).unwrap();
    }

    fn save_scene(&self, body: &str) {
        let text = format!("<Scene>\n<Include filename=\"sounds.xml\"/>\n{body}</Scene>");
        self.save("scene.xml", |path| std::fs::write(path, text).unwrap());
    }

    fn save_sounds(&self, attributes: &str) {
        let text = format!("<Scene>\n<Sound name=\"Tone\" {attributes}/></Scene>");
        self.save("sounds.xml", |path| std::fs::write(path, text).unwrap());
    }

    fn save_tone(&self, name: &str, level: f32) {
        let sample_format = hound::SampleFormat::Float;
        let spec =
            hound::WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 32, sample_format };
        self.save(name, |path| {
            let mut wav = hound::WavWriter::create(path, spec).unwrap();
            tone(level).into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
            wav.finalize().unwrap();
        });
    }

    fn scene(&self) -> Scene {
        super::load(&self.path("scene.xml")).unwrap()
    }

    fn watch(&self) -> Watch {
        Watch::new(&self.path("scene.xml"), self.scene().files()).unwrap()
    }

    fn show(&self, at_end: AtEnd) -> (Show, Sender<anyhow::Result<Scene>>) {
        let (sender, edits) = mpsc::channel();
        let config = Config::default().offline(true).speakers(Speakers::Mono).limiter(false);
        (Show::new(self.scene(), config, at_end, Some(edits)).unwrap(), sender)
    }
}

fn tone(level: f32) -> Vec<f32> {
    sine(101.0, 48_000, 96_000).iter().map(|sample| level * sample).collect()
}

fn run(show: &mut Show, blocks: usize) -> Vec<f32> {
    let mut samples = Vec::new();
    for _ in 0..blocks {
        samples.extend(show.next_block().unwrap().unwrap_or_default());
        show.wait_for_edit();
    }
    samples
}

#[test]
fn edits_to_an_include_and_a_clip_are_heard_in_phase_and_a_broken_one_is_not() {
    let project = Project::new();
    let (mut watch, (mut show, edits)) = (project.watch(), project.show(AtEnd::Wait));
    let mut heard = run(&mut show, 20);
    let mut expect = |level: f32| {
        edits.send(watch.next_edit()).unwrap();
        heard.extend(run(&mut show, 20));
        let settled = heard.len() - 4_096..heard.len();
        let error = error_db(&heard[settled.clone()], &widened(&tone(level)[settled]));
        assert!(error < -100.0, "at level {level}: {error} dB");
        show.take_notes()
    };
    project.save_sounds(r#"filename="tone.wav" volume="0.5""#);
    assert!(matches!(expect(0.25)[..], [Note::Reloaded]));

    project.save_sounds(r#"filename="tone.wav" volume="loud""#);
    let [Note::Failed(error)] = &expect(0.25)[..] else { panic!("no error") };
    assert!(error.to_string().contains("sounds.xml:2:"), "{error}");

    project.save_sounds(r#"filename="tone.wav""#);
    assert!(matches!(expect(0.5)[..], [Note::Reloaded]));
    project.save_tone("tone.wav", 0.8);
    assert!(matches!(expect(0.8)[..], [Note::Reloaded]));
    assert!(click_db(&heard[2_048..], 48_000, 0.8) < -60.0);
}

#[test]
fn a_missing_file_is_waited_for_even_in_a_missing_folder() {
    let project = Project::new();
    let mut watch = project.watch();
    project.save_sounds(r#"filename="new/tone.wav""#);
    assert!(watch.next_edit().unwrap_err().to_string().contains("tone.wav"));
    std::fs::create_dir(project.path("new")).unwrap();
    assert!(watch.next_edit().is_err());
    project.save_tone("new/tone.wav", 0.1);
    assert!(watch.next_edit().is_ok());

    std::fs::remove_file(project.path("scene.xml")).unwrap();
    assert!(watch.next_edit().is_err());
    project.save_scene("");
    assert!(watch.next_edit().unwrap_err().to_string().contains("no <Timeline>"));
}

#[test]
fn reads_and_other_files_are_ignored() {
    let project = Project::new();
    let watch = project.watch();
    let matters = |kind, name| watch.matters(&Ok(Event::new(kind).add_path(project.path(name))));
    assert!(matters(EventKind::Modify(ModifyKind::Any), "tone.wav"));
    assert!(!matters(EventKind::Modify(ModifyKind::Any), ".scene.xml.swp"));
    assert!(!matters(EventKind::Access(AccessKind::Any), "tone.wav"));
}

#[test]
fn a_loop_starts_each_pass_as_the_first() {
    let project = Project::new();
    project.save_scene(
        r#"<Timeline duration="0.32"><Play time="0.05" sound="Tone"/>
           <BusVolume time="0.2" bus="Master" value="0.1"/></Timeline>"#,
    );
    let heard = run(&mut project.show(AtEnd::Loop).0, 90);
    let passes: Vec<_> = heard.chunks(15_360).map(|pass| &pass[2_400..]).collect();
    assert!(peak(passes[0]) > 0.49);
    assert!(passes[1..].iter().all(|pass| error_db(pass, &widened(passes[0])) < -100.0));
}

#[test]
fn a_watched_timeline_that_is_over_plays_again_at_an_edit() {
    let project = Project::new();
    project.save_scene(&TIMELINE.replace('2', "0.1"));
    let (mut show, edits) = project.show(AtEnd::Wait);
    run(&mut show, 20);
    assert!(matches!(show.take_notes()[..], [Note::Waiting]));
    assert_eq!(peak(&run(&mut show, 5)), 0.0);
    edits.send(Ok(project.scene())).unwrap();
    assert!(error_db(&run(&mut show, 5)[512..], &widened(&tone(0.5)[..2_048])) < -100.0);
}

#[test]
fn fading_out_ends_in_silence_with_no_click() {
    let (mut show, _) = Project::new().show(AtEnd::Loop);
    let mut heard = run(&mut show, 10);
    for _ in 0..30 {
        show.fade_out();
        heard.extend(run(&mut show, 1));
    }
    assert_eq!(heard.len(), 5_120 + 7_200);
    heard.extend([0.0; 2_000]);
    assert!(click_db(&heard[2_048..], 48_000, 0.5) < -60.0);
}

#[test]
fn a_device_that_outruns_the_queue_loses_nothing() {
    let (mut queue, mut tap) = super::queue::new(&Config::default().speakers(Speakers::Mono), 0);
    let device = std::thread::spawn(move || {
        let mut buffer = vec![9.0; 96_000];
        tap.fill(&mut [&mut buffer]);
        buffer
    });
    let sent = noise(1, 60_000);
    for block in sent.chunks(512) {
        while !queue.wants_more(96_000) {
            std::thread::yield_now();
        }
        queue.push(block);
    }
    drop(queue);
    let heard = device.join().unwrap();
    assert!(heard[..60_000] == sent && peak(&heard[60_000..]) == 0.0);
}
