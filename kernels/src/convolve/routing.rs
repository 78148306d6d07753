//! Which input goes through which channel of a response to which output.

use crate::Error;

/// How the channels of an [`ImpulseResponse`](super::ImpulseResponse) join inputs to outputs.
///
/// Each input is transformed once, and outputs are summed before they are transformed back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routing {
    /// One input, and an output for each channel.
    FanOut,
    /// An input and an output for each channel.
    Parallel,
    /// This many inputs and outputs, all through a mono response.
    Shared(usize),
    /// Every input to every one of this many outputs. Channels run through the first input's
    /// outputs first, so true stereo (LL, LR, RL, RR) is `Matrix(2)`.
    Matrix(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub input: usize,
    pub channel: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Wiring {
    pub inputs: usize,
    /// What each output sums.
    pub outputs: Vec<Vec<Source>>,
}

impl Routing {
    pub(super) fn wire(self, channels: usize) -> Result<Wiring, Error> {
        let refuse = |needs| Err(Error::Routing { channels, needs });
        let one_each = |count: usize, source: fn(usize) -> Source| {
            (0..count).map(|output| vec![source(output)]).collect()
        };
        let (inputs, outputs) = match self {
            Self::FanOut => (1, one_each(channels, |channel| Source { input: 0, channel })),
            Self::Parallel => (channels, one_each(channels, |n| Source { input: n, channel: n })),
            Self::Shared(_) if channels != 1 => return refuse("one, to be shared"),
            Self::Shared(count) => {
                Error::check_range("channel count", count as f64, 1.0..=256.0)?;
                (count, one_each(count, |input| Source { input, channel: 0 }))
            }
            Self::Matrix(outputs) if !channels.is_multiple_of(outputs) => {
                return refuse("one for each pair of an input and an output");
            }
            Self::Matrix(outputs) => {
                let inputs = channels / outputs;
                let sources = |output| {
                    (0..inputs)
                        .map(|input| Source { input, channel: input * outputs + output })
                        .collect()
                };
                (inputs, (0..outputs).map(sources).collect())
            }
        };
        Ok(Wiring { inputs, outputs })
    }
}
