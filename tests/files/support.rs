use std::path::PathBuf;

use roomtone::{
    Clip, Config, Engine, Error, Play, Player, Problem, Renderer, Scene, Sound, Speakers, Tier,
};
use roomtone_kernels::testkit::signals::{decaying_noise, noise, sine};

pub const RATE: u32 = 48_000;

/// A temporary folder with `noise.wav`, `tone.wav`, `low.wav` and `room.wav` in it.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let half = |samples: Vec<f32>| samples.iter().map(|it| it / 2.0).collect::<Vec<_>>();
        folder.wav("noise.wav", 1, &half(noise(1, 4_800)));
        folder.wav("tone.wav", 1, &half(sine(200.0, RATE, 48_000)));
        folder.wav("low.wav", 1, &half(sine(130.0, RATE, 48_000)));
        folder.wav("room.wav", 1, &decaying_noise(2, 4_800, 4_800));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn wav(&self, name: &str, channels: u16, samples: &[f32]) -> PathBuf {
        let sample_format = hound::SampleFormat::Float;
        let spec =
            hound::WavSpec { channels, sample_rate: RATE, bits_per_sample: 32, sample_format };
        let mut writer = hound::WavWriter::create(self.write(name, ""), spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        self.path(name)
    }

    pub fn scene(&self, xml: impl AsRef<[u8]>) -> Scene {
        Scene::load(self.write("scene.xml", xml)).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn problems(&self, xml: &str) -> Vec<Problem> {
        match Scene::load(self.write("scene.xml", xml)) {
            Err(Error::Scene(problems)) => problems.list,
            other => panic!("{xml:.200} gave {:?}", other.map(|_| "a scene")),
        }
    }
}

/// Mono, with no limiter, so that a sound comes out as it went in.
pub fn config() -> Config {
    Config::default().speakers(Speakers::Mono).tier(Tier::Better).limiter(false).offline(true)
}

pub struct Stage {
    pub engine: Engine,
    pub player: Player,
    renderer: Renderer,
}

impl Stage {
    pub fn new(scene: &Scene, config: Config) -> Self {
        let (mut engine, renderer) = Engine::new(scene.configure(config)).unwrap();
        engine.load(scene).unwrap();
        Self { player: Player::new(scene, &engine), engine, renderer }
    }

    pub fn run(&mut self, blocks: usize) -> Vec<f32> {
        let block = self.renderer.block() * self.renderer.speakers().channels();
        let mut samples = vec![0.0; blocks * block];
        for block in samples.chunks_mut(block) {
            self.player.advance(&mut self.engine).unwrap();
            self.engine.update();
            self.renderer.render(block);
            self.engine.take_stream_error().inspect(|error| panic!("{error}"));
        }
        samples
    }

    pub fn switch(&mut self, scene: &Scene) {
        self.engine.load(scene).unwrap();
        self.player.switch(scene, &mut self.engine).unwrap();
    }
}

/// A stream must sound as the clip in memory does: from the start, after seeks, and round loops.
pub fn assert_streams_as_it_loads(path: &std::path::Path) {
    let (loaded, streamed) = (Clip::load(path).unwrap(), Clip::stream(path).unwrap());
    assert_eq!(streamed.frames(), loaded.frames(), "{path:?}");
    let (frames, rate) = (loaded.frames(), loaded.rate());
    let seconds = |frame: usize| frame as f64 / f64::from(rate);
    for (offset, repeat) in
        [(0, 0..frames), (frames * 3 / 4, frames / 2..frames - 777), (frames - 5, 0..frames)]
    {
        let render = |clip: &Clip| {
            let config = config().rate(rate).speakers(Speakers::Stereo);
            let mut stage = Stage::new(&Scene::default(), config);
            let layer = roomtone::Layer::from(clip.clone()).loop_start(repeat.start);
            let sound =
                stage.engine.add_sound(Sound::new(layer.loop_end(repeat.end)).looping(true));
            let play = Play::default().offset(seconds(offset));
            let voice = stage.engine.play(sound.unwrap(), play).unwrap();
            let first = stage.run(frames / 200);
            stage.engine.seek(voice, seconds(frames * 2 / 3)).unwrap();
            [first, stage.run(frames / 500)].concat()
        };
        let (expected, actual) = (render(&loaded), render(&streamed));
        assert!(expected.iter().any(|sample| sample.abs() > 0.01), "{path:?} is silent");
        let wrong = expected.iter().zip(&actual).position(|(a, b)| (a - b).abs() > 1e-5);
        assert_eq!(
            wrong.map(|at| at / 2),
            None,
            "{path:?} of {frames} from {offset} round {repeat:?}"
        );
    }
}
