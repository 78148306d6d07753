//! Renders scenes from clips in memory, and measures the result.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::ops::Range;

pub use roomtone::kernels::testkit::{measure, reference, signals};
use roomtone::{Clip, Config, Engine, Player, Renderer, Scene, Speakers, Stats, Tier};

pub const RATE: u32 = 48_000;
/// What comes out above 2 kHz must stay this far below a low sine.
const NO_CLICK_DB: f64 = -60.0;

pub fn config() -> Config {
    Config::default().tier(Tier::Better).limiter(false).offline(true)
}

pub fn mono() -> Config {
    config().speakers(Speakers::Mono)
}

pub fn clip(samples: Vec<f32>) -> Clip {
    Clip::mono(samples, RATE).unwrap()
}

/// A response that is one echo.
pub fn echo(delay: usize) -> Vec<f32> {
    (0..=delay).map(|frame| f32::from(frame == delay)).collect()
}

/// The clips that a test's scene can name. All but the responses loop with no seam.
pub fn clips() -> HashMap<String, Clip> {
    let room = |seed| signals::decaying_noise(seed, 19_200, 24_000);
    let mono = [
        ("low", signals::sine(200.0, RATE, 48_000)),
        ("1k", signals::sine(1_000.0, RATE, 48_000)),
        ("5k", signals::sine(5_000.0, RATE, 48_000)),
        ("dc", vec![1.0; 48_000]),
        ("count", (0..48_000).map(|frame| frame as f32 / 48_000.0).collect()),
        ("noise", signals::noise(1, 96_000)),
        ("burst", signals::noise(2, 2_400)),
        ("click", vec![1.0]),
        ("echo1000", echo(1_000)),
        ("echo3000", echo(3_000)),
        ("echo7000", echo(7_000)),
        ("room1", room(11)),
        ("room2", room(12)),
    ];
    let stereo = [
        ("stereo-room", [room(13), room(14)]),
        ("stereo-dc", [vec![0.2; 48_000], vec![0.6; 48_000]]),
    ];
    let stereo =
        stereo.map(|(name, channels)| (name, Clip::planar(channels.into(), RATE).unwrap()));
    mono.map(|(name, samples)| (name, clip(samples)))
        .into_iter()
        .chain(stereo)
        .map(|(name, clip)| (name.into(), clip))
        .collect()
}

pub fn scene(xml: &str, clips: &HashMap<String, Clip>) -> Scene {
    let xml = if xml.trim_start().starts_with("<Scene") {
        xml.into()
    } else {
        format!("<Scene>{xml}</Scene>")
    };
    Scene::parse_with_clips(&xml, "test.xml", clips).unwrap_or_else(|error| panic!("{error}"))
}

pub struct Rig {
    pub engine: Engine,
    pub renderer: Renderer,
    pub player: Player,
}

/// What was rendered, with the counters and the shake after each block.
#[derive(Default)]
pub struct Take {
    pub channels: Vec<Vec<f32>>,
    pub rate: u32,
    pub stats: Vec<Stats>,
    pub shakes: Vec<f32>,
}

impl Rig {
    pub fn new(config: Config, xml: &str) -> Self {
        Self::with_scene(config, &scene(xml, &clips()))
    }

    pub fn with_scene(config: Config, scene: &Scene) -> Self {
        let (mut engine, renderer) = Engine::new(scene.configure(config)).unwrap();
        engine.load(scene).unwrap();
        Self { player: Player::new(scene, &engine), engine, renderer }
    }

    /// Renders whole blocks for at least `seconds`.
    pub fn run(&mut self, seconds: f64) -> Take {
        self.run_with(seconds, |_, _| {})
    }

    /// Calls `each_block` with the seconds so far, before each update.
    pub fn run_with(&mut self, seconds: f64, mut each_block: impl FnMut(&mut Engine, f64)) -> Take {
        let (rate, block) = (self.renderer.rate(), self.renderer.block());
        let frames = ((seconds * f64::from(rate)) as usize).next_multiple_of(block);
        let channels = vec![vec![0.0; frames]; self.renderer.speakers().channels()];
        let mut take = Take { channels, rate, ..Take::default() };
        for start in (0..frames).step_by(block) {
            self.player.advance(&mut self.engine).unwrap();
            each_block(&mut self.engine, start as f64 / f64::from(rate));
            self.engine.update();
            let mut planes: Vec<_> = take
                .channels
                .iter_mut()
                .map(|channel| &mut channel[start..start + block])
                .collect();
            self.renderer.render_planar(&mut planes);
            take.stats.push(self.engine.stats());
            take.shakes.push(self.engine.shake());
        }
        take
    }
}

/// Renders a scene's timeline.
pub fn render(config: Config, xml: &str) -> Take {
    render_scene(config, &scene(xml, &clips()))
}

pub fn render_scene(config: Config, scene: &Scene) -> Take {
    Rig::with_scene(config, scene).run(scene.duration().expect("a timeline"))
}

/// The reverb alone: a scene whose sounds have `send="SEND"`, less the same with no send.
pub fn wet(config: Config, xml: &str, clips: &HashMap<String, Clip>) -> Take {
    let [mut wet, dry] = ["0.3", "0"]
        .map(|send| render_scene(config.clone(), &scene(&xml.replace("SEND", send), clips)));
    wet.channels
        .iter_mut()
        .flatten()
        .zip(dry.channels.iter().flatten())
        .for_each(|(wet, dry)| *wet -= dry);
    wet
}

impl Take {
    pub fn frames(&self, seconds: &Range<f64>) -> Range<usize> {
        let frame = |time: f64| {
            ((time * f64::from(self.rate)).round() as usize).min(self.channels[0].len())
        };
        frame(seconds.start)..frame(seconds.end)
    }

    pub fn span(&self, channel: usize, seconds: Range<f64>) -> &[f32] {
        &self.channels[channel][self.frames(&seconds)]
    }

    pub fn at(&self, channel: usize, seconds: f64) -> f64 {
        self.span(channel, seconds..f64::MAX)[0].into()
    }

    /// The mean power of one channel, in decibels.
    pub fn channel_db(&self, channel: usize, seconds: Range<f64>) -> f64 {
        let span = self.span(channel, seconds);
        10.0 * (measure::energy(span) / span.len() as f64).log10()
    }

    /// The same for all channels together.
    pub fn db(&self, seconds: Range<f64>) -> f64 {
        let power = |channel| 10f64.powf(self.channel_db(channel, seconds.clone()) / 10.0);
        10.0 * (0..self.channels.len()).map(power).sum::<f64>().log10()
    }

    /// How much louder the left is than the right.
    pub fn left_db(&self, seconds: Range<f64>) -> f64 {
        self.channel_db(0, seconds.clone()) - self.channel_db(1, seconds)
    }

    /// The amplitude of a sine in the first channel.
    pub fn tone(&self, hz: f64, seconds: Range<f64>) -> f64 {
        let (sin, cos) = fit(self.span(0, seconds), hz / f64::from(self.rate));
        sin.hypot(cos)
    }

    /// The frequency of the first channel, by its rising zero crossings.
    pub fn frequency(&self, seconds: Range<f64>) -> f64 {
        let span = self.span(0, seconds);
        let rising =
            span.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
        let crossings: Vec<_> = rising
            .map(|(frame, pair)| frame as f64 + f64::from(pair[0] / (pair[0] - pair[1])))
            .collect();
        f64::from(self.rate) * (crossings.len() - 1) as f64
            / (crossings[crossings.len() - 1] - crossings[0])
    }

    pub fn peak(&self, of: impl Fn(&Stats) -> usize) -> usize {
        self.stats.iter().map(of).max().unwrap()
    }

    pub fn is_silent(&self, seconds: Range<f64>) -> bool {
        self.db(seconds) == f64::NEG_INFINITY
    }

    #[track_caller]
    pub fn assert_no_click(&self, seconds: Range<f64>, what: &str) {
        let spans = || (0..self.channels.len()).map(|channel| self.span(channel, seconds.clone()));
        let peak = spans().map(measure::peak).fold(0.0, f64::max);
        assert!(peak > 1e-3, "{what}: nothing was heard");
        let click =
            spans().map(|span| measure::click_db(span, self.rate, peak)).fold(f64::MIN, f64::max);
        assert!(click < NO_CLICK_DB, "{what}: a click at {click:.1} dB");
    }
}

/// The amplitudes of the sine and cosine that best fit `samples`, at `frequency` cycles a frame.
pub fn fit(samples: &[f32], frequency: f64) -> (f64, f64) {
    let [mut ss, mut sc, mut cc, mut xs, mut xc] = [0.0; 5];
    for (frame, &sample) in samples.iter().enumerate() {
        let ((s, c), x) = ((TAU * frequency * frame as f64).sin_cos(), f64::from(sample));
        [ss, sc, cc, xs, xc] = [ss + s * s, sc + s * c, cc + c * c, xs + x * s, xc + x * c];
    }
    ((xs * cc - xc * sc) / (ss * cc - sc * sc), (xc * ss - xs * sc) / (ss * cc - sc * sc))
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

/// Rooms 10 m square in a row along X, the first from 0, with a door in the middle of each wall
/// between two. `reverbs` names their presets.
pub fn row_of_rooms(reverbs: &[&str]) -> String {
    let room = |(n, reverb): (usize, &&str)| {
        let (from, to) = (10 * n, 10 * n + 10);
        let door = format!(
            r#"<Portal name="D{n}" from="R{}" to="R{n}" center="{from} 1.5 5" size="1.5 3" normal="1 0 0"/>"#,
            n.wrapping_sub(1)
        );
        format!(
            r#"<Room name="R{n}" reverb="{reverb}"><Box min="{from} 0 0" max="{to} 4 10"/></Room>{}"#,
            if n > 0 { &door } else { "" }
        )
    };
    reverbs.iter().enumerate().map(room).collect()
}

/// `count` rooms round the edge of a rectangle two rooms deep, each with a door to the next.
pub fn ring_of_rooms(count: usize, reverb: &str) -> String {
    let half = count / 2;
    let corner = |n: usize| if n < half { (10 * n, 0) } else { (10 * (count - 1 - n), 10) };
    let room = |n: usize| {
        let ((x, z), next) = (corner(n), (n + 1) % count);
        let (next_x, next_z) = corner(next);
        let (center, normal) = (
            format!("{} 1.5 {}", (x + next_x) / 2 + 5, (z + next_z) / 2 + 5),
            if z == next_z { "1 0 0" } else { "0 0 1" },
        );
        format!(
            r#"<Room name="R{n}" reverb="{reverb}"><Box min="{x} 0 {z}" max="{} 4 {}"/></Room>
               <Portal name="D{n}" from="R{n}" to="R{next}" center="{center}" size="1.5 3" normal="{normal}"/>"#,
            x + 10,
            z + 10
        )
    };
    (0..count).map(room).collect()
}
