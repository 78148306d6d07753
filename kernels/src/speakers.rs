//! Speaker layouts.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A speaker layout. Channels are in WAV order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Speakers {
    /// C.
    Mono,
    /// L, R.
    #[default]
    Stereo,
    /// L, R, back L, back R.
    Quad,
    /// L, R, C, LFE, surround L, surround R.
    Surround51,
    /// L, R, C, LFE, back L, back R, side L, side R.
    Surround71,
    /// As 7.1, then top front L and R, and top back L and R.
    Surround714,
}

/// What a channel of a layout feeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Speaker {
    /// At ear height, this many degrees clockwise from the front.
    Level(f32),
    /// Raised by 45 degrees.
    Top(f32),
    Lfe,
}

impl Speakers {
    /// Every layout, smallest first.
    pub const ALL: [Self; 6] = [
        Self::Mono,
        Self::Stereo,
        Self::Quad,
        Self::Surround51,
        Self::Surround71,
        Self::Surround714,
    ];

    /// How many channels it has.
    pub fn channels(self) -> usize {
        self.placement().len()
    }

    /// The layout with this many channels.
    pub fn with_channels(channels: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|speakers| speakers.channels() == channels)
    }

    /// One of `mono`, `stereo`, `quad`, `5.1`, `7.1` and `7.1.4`.
    pub fn name(self) -> &'static str {
        ["mono", "stereo", "quad", "5.1", "7.1", "7.1.4"][self as usize]
    }

    /// Its `dwChannelMask` in a WAV file.
    pub fn wav_mask(self) -> u32 {
        [0x4, 0x3, 0x33, 0x3f, 0x63f, 0x2d63f][self as usize]
    }

    pub(crate) fn placement(self) -> &'static [Speaker] {
        use Speaker::{Level, Lfe, Top};
        #[rustfmt::skip]
        const FULL: [Speaker; 12] = [
            Level(-30.0), Level(30.0), Level(0.0), Lfe,
            Level(-150.0), Level(150.0), Level(-90.0), Level(90.0),
            Top(-45.0), Top(45.0), Top(-135.0), Top(135.0),
        ];
        match self {
            Self::Mono => &[Level(0.0)],
            Self::Stereo => &FULL[..2],
            Self::Quad => &[Level(-45.0), Level(45.0), Level(-135.0), Level(135.0)],
            Self::Surround51 => {
                &[Level(-30.0), Level(30.0), Level(0.0), Lfe, Level(-110.0), Level(110.0)]
            }
            Self::Surround71 => &FULL[..8],
            Self::Surround714 => &FULL,
        }
    }
}

impl FromStr for Speakers {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|speakers| speakers.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).into();
            Error::UnknownName { kind: "speaker layout", name: name.into(), known }
        })
    }
}

impl fmt::Display for Speakers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
