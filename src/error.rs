use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use glam::Vec3;

use crate::limits::{MAX_COORDINATE, MAX_GAIN, MAX_SECONDS};

/// The result of a call to the engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A refused call changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The voice has ended. Games that do not track their sounds can ignore this.
    #[error("the voice has ended")]
    VoiceEnded,
    /// A handle is not this engine's, or what it named has been removed.
    #[error("no such {0}")]
    UnknownHandle(&'static str),
    /// No loaded scene defines the name.
    #[error("there is no {kind} named `{name}`")]
    UnknownName {
        /// What was looked for.
        kind: &'static str,
        /// The name given.
        name: String,
    },
    /// A value is out of range, or a kernel refused its settings.
    #[error(transparent)]
    Value(#[from] roomtone_kernels::Error),
    /// A definition makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A scene has problems.
    #[cfg(feature = "files")]
    #[error(transparent)]
    Scene(#[from] crate::Problems),
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    #[cfg_attr(not(feature = "files"), expect(dead_code))]
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

pub(crate) fn check(
    name: &'static str,
    value: impl Into<f64>,
    range: RangeInclusive<f64>,
) -> Result<()> {
    Ok(roomtone_kernels::Error::check_range(name, value, range)?)
}

pub(crate) fn check_count(
    name: &'static str,
    count: usize,
    range: RangeInclusive<usize>,
) -> Result<()> {
    check(name, count as f64, *range.start() as f64..=*range.end() as f64)
}

pub(crate) fn check_gain(name: &'static str, gain: f32) -> Result<()> {
    check(name, gain, 0.0..=MAX_GAIN)
}

pub(crate) fn check_seconds(name: &'static str, seconds: impl Into<f64>) -> Result<()> {
    check(name, seconds, 0.0..=MAX_SECONDS)
}

pub(crate) fn check_pitch(pitch: f64) -> Result<()> {
    check("pitch", pitch, 0.0..=roomtone_kernels::Cursor::MAX_STEP)
}

pub(crate) fn check_cutoff(hertz: f32) -> Result<()> {
    check("low-pass cutoff", hertz, 0.0..=f64::INFINITY)
}

#[inline]
pub(crate) fn check_vector(name: &'static str, vector: [f32; 3]) -> Result<Vec3> {
    if !vector.iter().all(|part| part.abs() <= MAX_COORDINATE as f32) {
        vector.iter().try_for_each(|&part| check(name, part, -MAX_COORDINATE..=MAX_COORDINATE))?;
    }
    Ok(vector.into())
}
