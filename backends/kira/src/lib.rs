//! Roomtone inside [kira]: its reverb as an effect, and its whole engine as a sound.
//!
//! ```
//! use kira::track::TrackBuilder;
//! use kira::{AudioManager, AudioManagerSettings, Mix};
//! use roomtone::{Config, Engine, Reverb};
//! use roomtone_kira::{Preset, RendererData, ReverbBuilder};
//! # type Backend = kira::backend::mock::MockBackend;
//!
//! let mut manager = AudioManager::<Backend>::new(AudioManagerSettings::default()).unwrap();
//!
//! let mut track = TrackBuilder::new();
//! let hall = Preset::new(&Reverb::synthetic(2.0))?;
//! let reverb = track.add_effect(ReverbBuilder::new(hall).mix(Mix(0.2)));
//! let track = manager.add_sub_track(track)?;
//!
//! let (engine, renderer) = Engine::new(Config::default())?;
//! let sound = manager.play(RendererData::new(renderer)).unwrap();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Both follow kira's sample rate when it changes, and neither allocates while processing.
#![forbid(unsafe_code)]

mod effect;
mod sound;

pub use effect::{ReverbBuilder, ReverbHandle};
pub use roomtone_host::Preset;
pub use sound::{RendererData, RendererHandle};

fn weave(left: &[f32], right: &[f32], frames: &mut [kira::Frame]) {
    for ((frame, &left), &right) in frames.iter_mut().zip(left).zip(right) {
        *frame = kira::Frame { left, right };
    }
}
