use std::fmt;
use std::ops::RangeInclusive;

/// Why a kernel could not be set up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The impulse response has no taps.
    EmptyResponse,
    /// A tap of the impulse response is NaN or infinite.
    NonFiniteTap {
        /// The channel that holds it, from 0.
        channel: usize,
        /// Its place in the channel, from 0.
        frame: usize,
    },
    /// The channels of an impulse response cannot be routed as asked.
    Routing {
        /// How many channels the response has.
        channels: usize,
        /// What the routing needs.
        needs: &'static str,
    },
    /// A setting is outside its range.
    OutOfRange {
        /// What the setting is called.
        name: &'static str,
        /// The value given.
        value: f64,
        /// The values allowed.
        range: RangeInclusive<f64>,
    },
    /// A name is not one of those allowed.
    UnknownName {
        /// What was being named.
        kind: &'static str,
        /// The name given.
        name: String,
        /// The names allowed.
        known: Vec<&'static str>,
    },
}

impl Error {
    /// Refuses a `value` that is outside `range`, or NaN.
    pub fn check_range(
        name: &'static str,
        value: impl Into<f64>,
        range: RangeInclusive<f64>,
    ) -> Result<(), Self> {
        let value = value.into();
        if range.contains(&value) { Ok(()) } else { Err(Self::OutOfRange { name, value, range }) }
    }

    /// Refuses a sample rate outside 1 to 768 kHz.
    pub fn check_rate(rate: u32) -> Result<(), Self> {
        Self::check_range("sample rate", rate, 1_000.0..=768_000.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyResponse => write!(f, "the impulse response is empty"),
            Self::NonFiniteTap { channel, frame } => {
                write!(f, "the impulse response is not finite at frame {frame}, channel {channel}")
            }
            Self::Routing { channels, needs } => {
                write!(f, "the impulse response has {channels} channels, but needs {needs}")
            }
            Self::OutOfRange { name, value, range } => {
                // Most settings are `f32`, whose widened digits would only confuse.
                let value = if value.fract() == 0.0 && value.abs() < 1e15 {
                    value.to_string()
                } else {
                    format!("{:?}", *value as f32)
                };
                write!(
                    f,
                    "{name} is {value}, but must be from {} to {}",
                    range.start(),
                    range.end()
                )
            }
            Self::UnknownName { kind, name, known } => {
                write!(f, "no {kind} `{name}` here; choose from {}", known.join(", "))
            }
        }
    }
}

impl std::error::Error for Error {}
