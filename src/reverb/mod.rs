//! Reverb presets: what they are, and how they are made fit to run.

mod condition;
mod link;
mod preset;
mod unit;

#[cfg(feature = "files")]
use std::path::PathBuf;

pub(crate) use condition::Response;
pub(crate) use preset::{PAIRS, Preset};
use roomtone_kernels::SyntheticSettings;
pub(crate) use unit::Unit;

use crate::error::{check, check_gain};
use crate::{Clip, Result};

/// What the channels of a four-channel impulse response are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FourChannels {
    /// First-order ambisonics in Furse-Malham order: W, X, Y, Z.
    BFormat,
    /// First-order ambisonics in ACN order with SN3D gains: W, Y, Z, X.
    AmbiX,
    /// Left to left, left to right, right to left, right to right.
    TrueStereo,
    /// Front left and right, back left and right.
    Quad,
}

/// Where a reverb's sound comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReverbSource {
    /// A feedback delay network.
    Synthetic {
        /// RT60, in seconds.
        decay: f32,
    },
    /// An impulse response in memory, which is kept for changes of tier.
    Clip(Clip),
    /// An impulse response in a file, which is read again at each change of tier.
    #[cfg(feature = "files")]
    File(PathBuf),
}

/// A reverb preset. Any number of rooms, zones and buses can share one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reverb {
    /// Where its sound comes from.
    pub source: ReverbSource,
    /// Default 1.
    pub volume: f32,
    /// Seconds added before it. Default 0.
    pub predelay: f32,
    /// For a synthetic reverb, how much faster the highs die, from 0 to 1. Default 0.3.
    pub damping: f32,
    /// Whether to remove a response's leading silence and direct sound, which would comb against
    /// the dry sound. Default true.
    pub trim: bool,
    /// Whether to scale a response to unit energy (as it would have at 48 kHz). Default true.
    pub normalize: bool,
    /// Needed for a response with four channels.
    pub layout: Option<FourChannels>,
}

setters!(Reverb { volume: f32, predelay: f32, damping: f32, trim: bool, normalize: bool, layout: FourChannels => Some });

impl Reverb {
    /// A synthetic reverb that falls by 60 dB in `decay` seconds.
    pub fn synthetic(decay: f32) -> Self {
        Self::new(ReverbSource::Synthetic { decay })
    }

    /// A convolution reverb from a response in memory.
    pub fn measured(response: Clip) -> Self {
        Self::new(ReverbSource::Clip(response))
    }

    /// A convolution reverb from a response in a file.
    #[cfg(feature = "files")]
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        // It is read again later, when the working directory may have changed.
        Self::new(ReverbSource::File(std::path::absolute(&path).unwrap_or(path)))
    }

    fn new(source: ReverbSource) -> Self {
        let damping = SyntheticSettings::default().damping;
        Self {
            source,
            volume: 1.0,
            predelay: 0.0,
            damping,
            trim: true,
            normalize: true,
            layout: None,
        }
    }

    /// A measured reverb's response as the engine uses it: trimmed, normalised, and folded to one
    /// or two channels. `volume` and `predelay` are not applied.
    ///
    /// # Errors
    /// If the reverb is synthetic, or its response cannot be read or used.
    pub fn response(&self) -> Result<Clip> {
        let response = condition::read(self)?.finished(self, true);
        Clip::planar(response.channels, response.rate)
    }

    fn synthetic_settings(&self, decay: f32) -> SyntheticSettings {
        SyntheticSettings { decay, damping: self.damping, predelay: self.predelay, variant: 0 }
    }

    /// Checks everything that does not depend on the engine, reading the file if there is one.
    #[cfg(feature = "files")]
    pub(crate) fn validate(&self) -> Result<()> {
        self.checked_response().map(drop)
    }

    /// As [`validate`](Self::validate), and returns the response that it read.
    #[cfg(feature = "files")]
    pub(crate) fn checked_response(&self) -> Result<Option<Response>> {
        self.check_settings()?;
        match self.source {
            ReverbSource::Synthetic { decay } => {
                self.synthetic_settings(decay).validate()?;
                Ok(None)
            }
            _ => condition::read(self).map(Some),
        }
    }

    fn check_settings(&self) -> Result<()> {
        check_gain("volume", self.volume)?;
        check("predelay", self.predelay, 0.0..=10.0)
    }
}
