//! A game audio engine that gives every room its own reverb.
//!
//! [`Engine::new`] returns two halves. The game thread keeps the [`Engine`], plays sounds on it and
//! calls [`update`](Engine::update) once a frame. The audio thread keeps the [`Renderer`], which
//! never allocates, locks or waits for the game.
//!
//! ```
//! use roomtone::{Clip, Config, Engine, Play, Reverb, Room, Shape, Sound};
//!
//! let (mut engine, mut renderer) = Engine::new(Config::default())?;
//! let hall = engine.add_reverb(Reverb::synthetic(2.0))?;
//! engine.add_room(Room::new(Shape::cuboid([-5.0, -2.0, -5.0], [5.0, 2.0, 5.0])?).reverb(hall))?;
//! let click = engine.add_sound(Sound::new(Clip::mono(vec![0.5; 48], 48_000)?))?;
//!
//! engine.play(click, Play::at([2.0, 0.0, -1.0]))?;
//! engine.update();
//!
//! let mut stereo = vec![0.0; 2 * 24_000];
//! renderer.render(&mut stereo);
//! assert!(stereo[2 * 23_000..].iter().any(|&sample| sample != 0.0)); // The hall still rings.
//! # Ok::<(), roomtone::Error>(())
//! ```
//!
//! Units are metres, seconds and linear gain. Axes are right-handed with +Y up; the listener starts
//! at the origin facing -Z. The DSP underneath is in [`kernels`].
#![forbid(unsafe_code)]

#[macro_use]
mod setters;

mod assets;
mod config;
mod design;
mod engine;
mod error;
mod fade;
mod ids;
mod jobs;
pub mod limits;
mod protocol;
mod render;
mod reverb;
#[cfg(feature = "files")]
mod scene;
mod tier;
mod world;

#[cfg(feature = "files")]
pub use assets::Decoder;
pub use assets::{Clip, Feed, Hrtf};
pub use config::{Config, Format};
pub use design::{Bus, Control, Curve, Effect, Layer, Limit, Sound};
pub use engine::{
    Activity, Engine, HeardPath, Listener, Play, PreparedTier, Stats, Subject, TierJob,
};
pub use error::{Error, Result};
pub use ids::{BusId, ControlId, PortalId, ReverbId, RoomId, SoundId, VoiceId, ZoneId};
pub use jobs::{JobKind, JobSpan, Relay, Scheduler, Task, Work};
pub use render::Renderer;
pub use reverb::{FourChannels, Reverb, ReverbSource};
pub use roomtone_kernels as kernels;
pub use roomtone_kernels::{Simd, Speakers};
#[cfg(feature = "files")]
pub use scene::{LoadJob, Player, PreparedScene, Problem, Problems, Scene};
pub use tier::{Tier, usable_cores};
pub use world::{Portal, PropagationJob, Room, Shape, Zone};

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/engine.md")]
struct Manual;

#[cfg(all(doctest, feature = "files"))]
#[doc = include_str!("../README.md")]
struct Readme;
