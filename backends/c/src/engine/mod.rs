//! The whole engine. This file makes one; the others follow the Rust API, a subject to a file.

pub mod bus;
pub mod clip;
pub mod control;
pub mod feed;
pub mod ids;
pub mod inspect;
pub mod listener;
pub mod names;
pub mod renderer;
pub mod reverb;
pub mod rooms;
pub mod scene;
pub mod shape;
pub mod sound;
pub mod tier;
pub mod voice;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use roomtone::{Config, Engine, Hrtf};

use crate::choices::{self, roomtone_simd, roomtone_speakers};
use crate::jobs::roomtone_scheduler;
use crate::pointers;
use crate::status::{Result, answer, call, destroy, roomtone_status};
use renderer::roomtone_renderer;
use tier::roomtone_tier;

/// The game thread's half: it plays sounds and keeps the world. Nothing that it is told is heard
/// until roomtone_engine_update.
pub struct roomtone_engine(pub(crate) Engine);

/// What is fixed when an engine is made.
#[repr(C)]
pub struct roomtone_config {
    /// Frames a second, from 8,000 to 384,000. Default 48,000.
    pub rate: u32,
    /// Frames rendered at a time, from 16 up. Commands take effect between blocks. Default 512.
    pub block: usize,
    /// The output layout. Default stereo.
    pub speakers: MaybeUninit<roomtone_speakers>,
    /// A SOFA file, to render binaurally. The layout must be stereo. Default NULL.
    pub hrtf_path: *const c_char,
    /// The tier to start in. The default goes by the number of cores.
    pub tier: MaybeUninit<roomtone_tier>,
    /// The SIMD back end.
    pub simd: MaybeUninit<roomtone_simd>,
    /// The most voices rendered at once; the rest go virtual. Default 256.
    pub max_voices: usize,
    /// The most rooms and zones whose reverb runs at once. Default 16.
    pub max_reverbs: usize,
    /// The most buses, apart from the master. Default 128.
    pub max_buses: usize,
    /// Seeds the random variation of sounds. Default 0.
    pub seed: u64,
    /// Whether a limiter holds the output's peaks under 1. Default true.
    pub limiter: bool,
    /// For rendering to a file: update waits for streams and propagation, so that the output does
    /// not depend on timing. Default false.
    pub offline: bool,
    /// The host's job system. Default none.
    pub scheduler: roomtone_scheduler,
}

impl roomtone_config {
    /// The fields that need no checking here.
    fn plain(&self) -> Config {
        Config::default()
            .rate(self.rate)
            .block(self.block)
            .max_voices(self.max_voices)
            .max_reverbs(self.max_reverbs)
            .max_buses(self.max_buses)
            .seed(self.seed)
            .limiter(self.limiter)
            .offline(self.offline)
    }

    /// Takes the [plain](Self::plain) fields from `config`.
    fn with_plain(&self, config: &Config) -> Self {
        let &Config {
            rate, block, max_voices, max_reverbs, max_buses, seed, limiter, offline, ..
        } = config;
        Self { rate, block, max_voices, max_reverbs, max_buses, seed, limiter, offline, ..*self }
    }
}

/// Stereo at 48 kHz, on the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_config_default() -> roomtone_config {
    let Config {
        rate,
        block,
        tier,
        max_voices,
        max_reverbs,
        max_buses,
        seed,
        limiter,
        offline,
        ..
    } = Config::default();
    roomtone_config {
        rate,
        block,
        speakers: MaybeUninit::new(roomtone_speakers::ROOMTONE_SPEAKERS_STEREO),
        hrtf_path: std::ptr::null(),
        tier: MaybeUninit::new(tier.into()),
        simd: choices::AUTO_SIMD,
        max_voices,
        max_reverbs,
        max_buses,
        seed,
        limiter,
        offline,
        scheduler: roomtone_scheduler::SERIAL,
    }
}

/// Makes an engine for the game thread and its renderer for the audio thread. Destroy both, in
/// either order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_engine_create(
    config: Option<&roomtone_config>,
    mut out_engine: Option<&mut *mut roomtone_engine>,
    mut out_renderer: Option<&mut *mut roomtone_renderer>,
) -> roomtone_status {
    call(|| {
        out_engine.as_deref_mut().map(std::mem::take);
        out_renderer.as_deref_mut().map(std::mem::take);
        let from = given!(config);
        let mut config = from.plain();
        // SAFETY: the contract. This comes first, so that any failure releases the host's pool.
        config.scheduler = unsafe { from.scheduler.start() }?;
        let (out_engine, out_renderer) = (given!(out_engine), given!(out_renderer));
        config.speakers = choices::speakers(from.speakers)?;
        config.simd = choices::simd(from.simd)?;
        config.tier = tier::pick(from.tier)?;
        if !from.hrtf_path.is_null() {
            // SAFETY: the contract.
            config.hrtf =
                Some(Hrtf::load(unsafe { pointers::path("hrtf_path", from.hrtf_path) }?)?);
        }
        let (engine, renderer) = Engine::new(config)?;
        *out_engine = Box::into_raw(Box::new(roomtone_engine(engine)));
        *out_renderer = Box::into_raw(Box::new(roomtone_renderer(renderer)));
        Ok(())
    })
}

/// Applies limits, follows sounds through the rooms, and hands the result to the renderer. Call it
/// once a frame. It never waits for the renderer.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_update(engine: Option<&mut roomtone_engine>) -> roomtone_status {
    change(engine, |engine| {
        engine.update();
        Ok(())
    })
}

/// Lowers the caps on voices and reverbs, or raises them back as far as the config's.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_set_caps(
    engine: Option<&mut roomtone_engine>,
    max_voices: usize,
    max_reverbs: usize,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_caps(max_voices, max_reverbs)?))
}

/// Frees an engine.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_destroy(engine: Option<Box<roomtone_engine>>) {
    destroy(engine);
}

/// The body of a call that changes an engine.
#[inline(always)]
fn change(
    engine: Option<&mut roomtone_engine>,
    body: impl FnOnce(&mut Engine) -> Result,
) -> roomtone_status {
    call(|| body(&mut given!(engine).0))
}

/// The body of a call that adds to an engine, and gives an id.
fn add<Id, Out: From<Id> + Default>(
    engine: Option<&mut roomtone_engine>,
    out: Option<&mut Out>,
    body: impl FnOnce(&mut Engine) -> Result<Id>,
) -> roomtone_status {
    answer(out, || body(&mut given!(engine).0).map(Out::from))
}

/// The body of a call that asks an engine something.
#[inline(always)]
fn ask<T: Default>(
    engine: Option<&roomtone_engine>,
    out: Option<&mut T>,
    body: impl FnOnce(&Engine) -> Result<T>,
) -> roomtone_status {
    answer(out, || body(&given!(engine).0))
}
