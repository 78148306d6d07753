use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use roomtone::kernels::testkit::signals::{decaying_noise, noise};

pub const ROOMTONE: &str = env!("CARGO_BIN_EXE_roomtone");

/// A temporary folder to run in, with `dry.wav`, `room.wav` and `scene.xml`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.wav("dry.wav", &[noise(1, 20_000)]);
        folder.wav("room.wav", &[decaying_noise(2, 9_000, 9_000)]);
        folder.scene("", "duration='1'>");
        folder
    }

    /// `timeline` is what follows `<Timeline `, up to the end tag.
    pub fn scene(&self, definitions: &str, timeline: &str) {
        let sound = "<Sound name='Dry' filename='dry.wav' volume='0.5'/>";
        self.write(
            "scene.xml",
            &format!("<Scene>{sound}{definitions}<Timeline {timeline}</Timeline></Scene>"),
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn wav(&self, name: &str, channels: &[Vec<f32>]) {
        let spec = hound::WavSpec {
            channels: channels.len() as u16,
            sample_rate: 48_000,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut writer = hound::WavWriter::create(self.path(name), spec).unwrap();
        for frame in 0..channels[0].len() {
            channels.iter().for_each(|channel| writer.write_sample(channel[frame]).unwrap());
        }
        writer.finalize().unwrap();
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(ROOMTONE, arguments).output().unwrap()
    }

    /// The channels that a command writes to `out.wav`.
    pub fn audio(&self, arguments: &str) -> Vec<Vec<f32>> {
        let run = self.run(&format!("{arguments} -o out.wav"));
        assert!(run.status.success(), "{arguments}: {}", String::from_utf8_lossy(&run.stderr));
        let mut reader = hound::WavReader::open(self.path("out.wav")).unwrap();
        let count = usize::from(reader.spec().channels);
        let samples: Vec<f32> = reader.samples().map(Result::unwrap).collect();
        (0..count).map(|at| samples.iter().skip(at).step_by(count).copied().collect()).collect()
    }

    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).unwrap_or_default())).collect()
    }

    /// It must exit with `code`, say `cause`, and leave the folder as it was.
    pub fn assert_fails(&self, run: impl FnOnce() -> Output, code: i32, cause: &str) {
        let (before, output) = (self.contents(), run());
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && said.contains(cause),
            "{}: {said}",
            output.status
        );
        assert!(self.contents() == before, "{said}");
    }
}
