//! Plays a Roomtone engine on a sound device, through [cpal].
//!
//! ```no_run
//! use roomtone::{Config, Engine};
//! use roomtone_cpal::Output;
//!
//! let output = Output::find(None, None)?;
//! let (mut engine, renderer) = Engine::new(output.configure(Config::default()))?;
//! let playback = output.play(renderer)?;
//! // Play sounds and call `engine.update()`. Dropping `playback` closes the device.
//! println!("{} late blocks", playback.status().late_blocks);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The renderer runs in the device's callback, which does not allocate or lock. Any rate, layout,
//! PCM sample format and callback size works. If the device is lost, playback moves to the next one
//! with every voice where it was.
#![forbid(unsafe_code)]

mod callback;
mod device;
mod keeper;
mod playback;
#[cfg(test)]
mod tests;
mod wiring;

pub use cpal;
pub use device::{DeviceInfo, Output};
pub use playback::{Event, Playback, Status};
pub use roomtone_host::Source;

/// Why a device cannot be played on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no such host or device. The text lists those that there are.
    #[error("{0}")]
    NotFound(String),
    /// The host or the device refused.
    #[error("cannot open {name}: {cause}")]
    Refused {
        /// The host or device.
        name: String,
        /// What it said.
        cause: cpal::Error,
    },
    /// The device's rate is under a sixteenth of the source's.
    #[error(transparent)]
    Rate(#[from] roomtone::Error),
    /// The thread that looks after the device could not be started.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}
