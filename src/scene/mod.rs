//! Scene files: definitions, and a timeline that plays them.

mod apply;
mod element;
mod load_job;
mod log;
mod parse;
mod player;
mod problem;
mod responses;
mod source;
mod switch;
mod timeline;
mod value;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use apply::Loaded;
pub use load_job::{LoadJob, PreparedScene};
pub use player::Player;
use problem::Location;
pub use problem::{Problem, Problems};
use timeline::Timeline;

use responses::{ReadResponses, Stamp};

use crate::{Bus, Config, Control, Portal, Result, Reverb, Room, Sound, Zone};

/// A scene file, read and checked, with its sounds decoded. `docs/scenes.md` lists every element.
///
/// ```no_run
/// use roomtone::{Config, Engine, Play, Scene};
///
/// let scene = Scene::load("level.xml")?;
/// let (mut engine, renderer) = Engine::new(scene.configure(Config::default()))?;
/// engine.load(&scene)?;
/// engine.play(engine.sound_named("Cannon")?, Play::at([20.0, 1.0, 5.0]))?;
/// # Ok::<(), roomtone::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    level_reverb: Option<Name>,
    max_voices: Option<usize>,
    max_reverbs: Option<usize>,
    seed: Option<u64>,
    limiter: Option<bool>,
    reverbs: Vec<Named<(Reverb, Stamp)>>,
    responses: ReadResponses,
    /// Parents come before their children.
    buses: Vec<Named<BusEntry>>,
    /// Each with its bus.
    sounds: Vec<Named<(Sound, Option<Name>)>>,
    /// One inside a sound is named `Sound/Control`.
    controls: Vec<Named<Control>>,
    /// Rooms and zones, each with its reverb.
    rooms: Vec<Named<(Room, Option<Name>)>>,
    zones: Vec<Named<(Zone, Name)>>,
    /// Each with the rooms that it leads from and to.
    portals: Vec<Named<(Portal, Name, Option<Name>)>>,
    timeline: Option<Timeline>,
    files: Vec<PathBuf>,
    /// The files that are streamed, each with where it is first named.
    streams: Vec<(PathBuf, Location)>,
}

/// A definition whose handles are still names.
#[derive(Clone, Debug)]
struct Named<T> {
    name: Name,
    value: T,
}

#[derive(Clone, Debug)]
struct Name {
    text: String,
    at: Location,
}

#[derive(Clone, Debug)]
struct BusEntry {
    bus: Bus,
    parent: Option<Name>,
    reverb: Option<Name>,
}

impl Scene {
    /// Reads a scene, what it includes, and its sounds. It also holds up to 256 MB of its responses,
    /// until it is first loaded into an engine.
    ///
    /// # Errors
    /// [`Error::Scene`](crate::Error::Scene) lists every problem, each with its line and column.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        parse::file(path.as_ref())
    }

    /// Reads a scene from text, as if it were the file at `path`, which need not exist. The files
    /// that it names are found from there.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse(xml: &str, path: impl AsRef<Path>) -> Result<Self> {
        parse::text(xml, path.as_ref(), &HashMap::new())
    }

    /// As [`parse`](Self::parse), with clips in memory standing in for the sound and response files
    /// of the same `filename`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse_with_clips(
        xml: &str,
        path: impl AsRef<Path>,
        clips: &HashMap<String, crate::Clip>,
    ) -> Result<Self> {
        parse::text(xml, path.as_ref(), clips)
    }

    /// `config`, with the caps, seed and limiter that the scene asks for and room for its buses.
    pub fn configure(&self, config: Config) -> Config {
        Config {
            max_voices: self.max_voices.unwrap_or(config.max_voices),
            max_reverbs: self.max_reverbs.unwrap_or(config.max_reverbs),
            max_buses: config.max_buses.max(self.buses.len()),
            seed: self.seed.unwrap_or(config.seed),
            limiter: self.limiter.unwrap_or(config.limiter),
            ..config
        }
    }

    /// Decodes every streamed file to its end, which loading does not.
    ///
    /// # Errors
    /// If any is damaged.
    pub fn check_streams(&self) -> Result<()> {
        let decode = |path| {
            let mut decoder = crate::Decoder::open(path)?;
            while decoder.read()?.is_some() {}
            Result::<()>::Ok(())
        };
        let list: Vec<_> = self
            .streams
            .iter()
            .filter_map(|(path, at)| Some(at.problem(decode(path).err()?)))
            .collect();
        if list.is_empty() {
            Ok(())
        } else {
            Err(Problems { list, files: self.files.clone() }.into())
        }
    }

    /// Seconds in its timeline, if it has one.
    pub fn duration(&self) -> Option<f64> {
        self.timeline.as_ref().map(|timeline| timeline.duration)
    }

    /// Every file that it was read from or refers to, for watching.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
