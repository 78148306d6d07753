//! Tiers, and changing them.

use std::mem::MaybeUninit;

use roomtone::{PreparedTier, Tier, TierJob};

use super::{ask, change, roomtone_engine};
use crate::choices;
use crate::status::{Result, create, destroy, roomtone_status};

/// The slow part of a change of tier, to be run on any thread.
pub struct roomtone_tier_job(TierJob);

/// Every reverb, ready for a new tier.
pub struct roomtone_prepared_tier(PreparedTier);

/// How much CPU to spend on rooms.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub enum roomtone_tier {
    /// Every positioned sound gets the reverb of the listener's room.
    #[default]
    ROOMTONE_TIER_BASE,
    /// Each sound gets its own room's reverb, chained and directional.
    ROOMTONE_TIER_BETTER,
    /// As BETTER, with whole stereo responses and band-limited resampling.
    ROOMTONE_TIER_BEST,
}

impl From<Tier> for roomtone_tier {
    fn from(tier: Tier) -> Self {
        match tier {
            Tier::Base => Self::ROOMTONE_TIER_BASE,
            Tier::Better => Self::ROOMTONE_TIER_BETTER,
            Tier::Best => Self::ROOMTONE_TIER_BEST,
        }
    }
}

pub(super) fn pick(tier: MaybeUninit<roomtone_tier>) -> Result<Tier> {
    choices::pick("tier", tier, &[Tier::Base, Tier::Better, Tier::Best])
}

/// The tier that it is running in.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_tier(
    engine: Option<&roomtone_engine>,
    out: Option<&mut roomtone_tier>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.tier().into()))
}

/// Changes tier with no click. It takes a few milliseconds for each reverb; to spare the game
/// thread, use roomtone_tier_job_begin.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_set_tier(
    engine: Option<&mut roomtone_engine>,
    tier: MaybeUninit<roomtone_tier>,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_tier(pick(tier)?)?))
}

/// Starts a change of tier.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_tier_job_begin(
    engine: Option<&roomtone_engine>,
    tier: MaybeUninit<roomtone_tier>,
    out: Option<&mut *mut roomtone_tier_job>,
) -> roomtone_status {
    create(out, || Ok(roomtone_tier_job(given!(engine).0.begin_tier(pick(tier)?))))
}

/// Prepares each reverb, on any thread. It frees the job, even if it fails.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_tier_job_run(
    job: Option<Box<roomtone_tier_job>>,
    out: Option<&mut *mut roomtone_prepared_tier>,
) -> roomtone_status {
    create(out, || Ok(roomtone_prepared_tier(given!(job).0.run()?)))
}

/// Frees a job that will not be run.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_tier_job_destroy(job: Option<Box<roomtone_tier_job>>) {
    destroy(job);
}

/// Completes a change of tier. It frees `prepared`, even if it fails.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_apply_tier(
    engine: Option<&mut roomtone_engine>,
    prepared: Option<Box<roomtone_prepared_tier>>,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.apply_tier(given!(prepared).0)?))
}

/// Frees a tier that will not be applied.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_prepared_tier_destroy(prepared: Option<Box<roomtone_prepared_tier>>) {
    destroy(prepared);
}
