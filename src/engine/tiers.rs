//! Changing tier while playing.

use std::sync::Arc;

use super::Engine;
use super::library::PreparedReverb;
use crate::reverb::Preset;
use crate::{Format, Result, ReverbId, Tier};

/// The slow part of a change of tier, to be run on any thread. See [`Engine::begin_tier`].
#[must_use = "it does nothing until it is run"]
pub struct TierJob(PreparedTier);

/// Every reverb, ready for a new tier. See [`Engine::apply_tier`].
#[must_use = "it does nothing until it is applied"]
pub struct PreparedTier {
    tier: Tier,
    format: Format,
    reverbs: Vec<(ReverbId, PreparedReverb)>,
}

impl TierJob {
    /// Reads and transforms each response.
    ///
    /// # Errors
    /// If a response's file can no longer be used.
    pub fn run(self) -> Result<PreparedTier> {
        let mut prepared = self.0;
        for (_, entry) in &mut prepared.reverbs {
            entry.preset = Arc::new(Preset::new(
                &entry.reverb,
                None,
                prepared.format,
                prepared.tier,
                entry.seed,
            )?);
        }
        Ok(prepared)
    }
}

impl Engine {
    /// The tier that it is running in.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// Changes tier with no click. The old tier's responses are freed as their tails end.
    ///
    /// It takes a few milliseconds for each reverb. To spare the game thread, use
    /// [`begin_tier`](Self::begin_tier).
    ///
    /// # Errors
    /// If a response's file can no longer be used. The tier is then unchanged.
    pub fn set_tier(&mut self, tier: Tier) -> Result<()> {
        if tier == self.tier { Ok(()) } else { self.apply_tier(self.begin_tier(tier).run()?) }
    }

    /// Starts a change of tier. Run the job anywhere, and pass its result to
    /// [`apply_tier`](Self::apply_tier).
    pub fn begin_tier(&self, tier: Tier) -> TierJob {
        let reverbs = self.library.reverbs.iter().map(|(id, entry)| (id, entry.clone())).collect();
        TierJob(PreparedTier { tier, format: self.format, reverbs })
    }

    /// Completes a change of tier. Reverbs that changed since it began are prepared here.
    ///
    /// # Errors
    /// If one of those can no longer be used. The tier is then unchanged.
    pub fn apply_tier(&mut self, prepared: PreparedTier) -> Result<()> {
        let ready: slotmap::SecondaryMap<_, _> = prepared.reverbs.into_iter().collect();
        let preset = |(id, entry): (ReverbId, &PreparedReverb)| match ready.get(id) {
            Some(ready) if Arc::ptr_eq(&ready.reverb, &entry.reverb) => Ok(ready.preset.clone()),
            _ => Preset::new(&entry.reverb, None, self.format, prepared.tier, entry.seed)
                .map(Arc::new),
        };
        let presets = self.library.reverbs.iter().map(preset).collect::<Result<Vec<_>>>()?;
        self.library
            .reverbs
            .values_mut()
            .zip(presets)
            .for_each(|(entry, preset)| entry.preset = preset);
        self.tier = prepared.tier;
        Ok(())
    }
}
