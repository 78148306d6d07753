//! The slow part of loading a scene into an engine.

use super::{Name, Named, Problems, Scene};
use crate::engine::{PreparedReverb, PreparedSound};
use crate::{Error, Format, Result, Tier};

/// The slow part of a load, to be run on any thread. See [`begin_load`](crate::Engine::begin_load).
#[must_use = "it does nothing until it is run"]
pub struct LoadJob {
    pub(super) scene: Scene,
    pub(super) format: Format,
    pub(super) tier: Tier,
    /// For each reverb that the engine does not have already.
    pub(super) seeds: Vec<Option<u32>>,
}

/// A scene's sounds and reverbs, ready to play. See [`apply_load`](crate::Engine::apply_load).
#[must_use = "it does nothing until it is applied"]
pub struct PreparedScene {
    pub(super) scene: Scene,
    pub(super) format: Format,
    pub(super) tier: Tier,
    pub(super) reverbs: Vec<Option<PreparedReverb>>,
    pub(super) sounds: Vec<PreparedSound>,
}

impl LoadJob {
    /// Converts the clips, and transforms each response that has changed.
    ///
    /// # Errors
    /// If a response's file can no longer be used.
    pub fn run(self) -> Result<PreparedScene> {
        let Self { scene, format, tier, seeds } = self;
        let located = |name: &Name, error: Error| Problems {
            list: vec![name.at.problem(error)],
            files: scene.files.clone(),
        };
        let (mut reverbs, mut sounds) = (Vec::new(), Vec::new());
        for (Named { name, value: (reverb, stamp) }, seed) in scene.reverbs.iter().zip(seeds) {
            let read = scene.responses.take(&name.text, reverb, *stamp);
            let reverb =
                seed.map(|seed| PreparedReverb::new(reverb.clone(), read, format, tier, seed));
            reverbs.push(reverb.transpose().map_err(|error| located(name, error))?);
        }
        for Named { name, value } in &scene.sounds {
            let sound = PreparedSound::new(value.0.clone(), format.rate);
            sounds.push(sound.map_err(|error| located(name, error))?);
        }
        Ok(PreparedScene { scene, format, tier, reverbs, sounds })
    }
}
