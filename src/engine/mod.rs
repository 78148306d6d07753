//! The game thread's half of the engine.
//!
//! `library`, `buses`, `level`, `playback`, `tiers` and `inspect` are its interface. `update` turns
//! what they set into one snapshot for the renderer, by way of the other modules.

mod buses;
mod casting;
mod ear;
mod emitter;
mod inspect;
mod level;
mod library;
mod mix;
mod outbox;
mod playback;
mod reverbs;
mod shake;
mod survey;
mod tiers;
mod update;
mod voices;

use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

pub use ear::Listener;
pub use inspect::{Activity, HeardPath, Stats, Subject};
pub use playback::Play;
use slotmap::DenseSlotMap;
pub use tiers::{PreparedTier, TierJob};

#[cfg(feature = "files")]
pub(crate) use library::{PreparedReverb, PreparedSound};

use crate::jobs::{Foreman, Jobs};
use crate::render::Graph;
use crate::world::{Propagator, World};
use crate::{Config, Format, Renderer, Result, Tier, VoiceId, Work, protocol};

/// Plays sounds and keeps the world. Nothing that it is told is heard until [`update`](Self::update).
pub struct Engine {
    config: Config,
    format: Format,
    tier: Tier,
    library: library::Library,
    buses: buses::Buses,
    world: World,
    propagator: Propagator,
    ear: ear::Ear,
    emitters: DenseSlotMap<VoiceId, emitter::Emitter>,
    plays: u64,
    random: fastrand::Rng,
    survey: survey::Survey,
    casting: casting::Casting,
    voices: voices::Voices,
    reverbs: reverbs::Reverbs,
    shakes: shake::Shakes,
    outbox: outbox::Outbox,
    graph: Arc<Graph>,
    ended: Vec<VoiceId>,
    last_update: u64,
    #[cfg(feature = "files")]
    pub(crate) loaded: crate::scene::Loaded,
}

impl Engine {
    /// An engine for the game thread, and its renderer for the audio thread.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(config: Config) -> Result<(Self, Renderer)> {
        config.validate()?;
        let format = config.format();
        let (game_end, audio_end) = protocol::connect(&config);
        let graph = Arc::new(Graph::new(&config, audio_end.snapshots, audio_end.meters));
        let surveyors = Arc::new(survey::Surveyors::new(config.lanes()));
        let work = Work::new([graph.clone() as Arc<dyn Jobs>, surveyors.clone()]);
        let foreman = || Foreman::new(config.scheduler.clone(), work.clone());
        let renderer =
            Renderer::new(&config, graph.clone(), foreman(), audio_end.events, audio_end.returns)?;

        let mut outbox = outbox::Outbox::new(game_end, &config);
        let mut world = World::default();
        let mut engine = Self {
            format,
            tier: config.tier,
            library: Default::default(),
            buses: buses::Buses::new(format, &mut outbox)?,
            propagator: Propagator::new(&mut world),
            world,
            ear: ear::Ear::new(&config),
            emitters: Default::default(),
            plays: 0,
            random: fastrand::Rng::with_seed(config.seed),
            survey: survey::Survey::new(surveyors, foreman()),
            casting: casting::Casting::new(config.max_voices),
            voices: voices::Voices::new(&config),
            reverbs: reverbs::Reverbs::new(config.max_reverbs),
            shakes: Default::default(),
            outbox,
            graph,
            ended: Vec::new(),
            last_update: 0,
            #[cfg(feature = "files")]
            loaded: Default::default(),
            config,
        };
        engine.update();
        Ok((engine, renderer))
    }

    /// The settings that it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The clock: the first frame of the next block that the renderer will begin.
    pub fn now(&self) -> u64 {
        self.outbox.meters().clock.load(Acquire)
    }

    /// Lowers the caps on voices and reverbs, or raises them back as far as the [`Config`]'s.
    ///
    /// # Errors
    /// If one is 0 or above the configured one.
    pub fn set_caps(&mut self, max_voices: usize, max_reverbs: usize) -> Result<()> {
        crate::error::check_count("the voice cap", max_voices, 1..=self.config.max_voices)?;
        crate::error::check_count("the reverb budget", max_reverbs, 1..=self.config.max_reverbs)?;
        (self.casting.max_voices, self.reverbs.budget) = (max_voices, max_reverbs);
        Ok(())
    }
}
