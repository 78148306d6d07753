//! What every audio host needs to run Roomtone, whatever its rate, layout and call sizes.
//!
//! `roomtone-cpal`, `roomtone-kira` and `roomtone-firewheel` are thin layers over the two types
//! here. Start from them to support another host.
//!
//! - [`Adapter`] plays a [`Renderer`](roomtone::Renderer) at another rate and on other speakers.
//! - [`StereoReverb`] runs a [`Reverb`](roomtone::Reverb) as an effect, with no engine.
#![forbid(unsafe_code)]

mod adapter;
mod reverb;

pub use adapter::{Adapter, Source};
pub use reverb::{Levels, Preset, StereoReverb};
