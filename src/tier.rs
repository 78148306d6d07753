//! Quality tiers, and the choice of one from the core count.

use std::fmt;
use std::str::FromStr;

use roomtone_kernels::Interpolation;

/// How much CPU to spend on rooms. Occlusion and diffraction apply in every tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// Every positioned sound gets the reverb of the listener's room. Mono responses, cut at -50 dB.
    Base,
    /// Each sound gets its own room's reverb, chained and directional. Responses as in `Base`.
    Better,
    /// As `Better`, with whole stereo responses and band-limited resampling.
    Best,
}

impl Tier {
    /// The default for a CPU with this many physical cores.
    ///
    /// ```
    /// use roomtone::Tier;
    ///
    /// assert_eq!([4, 5, 6, 7].map(Tier::for_cores), [Tier::Base, Tier::Better, Tier::Better, Tier::Best]);
    /// ```
    pub fn for_cores(cores: usize) -> Self {
        match cores {
            ..=4 => Self::Base,
            5 | 6 => Self::Better,
            _ => Self::Best,
        }
    }

    /// The default for this machine.
    pub fn detect() -> Self {
        Self::for_cores(usable_cores())
    }

    /// One of `base`, `better` and `best`.
    pub fn name(self) -> &'static str {
        ["base", "better", "best"][self as usize]
    }

    pub(crate) fn threshold_db(self) -> f32 {
        if self == Self::Best { -144.0 } else { -50.0 }
    }

    pub(crate) fn interpolation(self) -> Interpolation {
        if self == Self::Best { Interpolation::Sinc } else { Interpolation::Cubic }
    }
}

impl FromStr for Tier {
    type Err = roomtone_kernels::Error;

    /// Takes a [name](Self::name), or `auto` to [detect](Self::detect).
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "base" => Ok(Self::Base),
            "better" => Ok(Self::Better),
            "best" => Ok(Self::Best),
            "auto" => Ok(Self::detect()),
            _ => Err(Self::Err::UnknownName {
                kind: "tier",
                name: name.into(),
                known: vec!["auto", "base", "better", "best"],
            }),
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The physical cores, or fewer if affinity or a quota keeps the process from using them all.
pub fn usable_cores() -> usize {
    num_cpus::get_physical().min(std::thread::available_parallelism().map_or(1, usize::from))
}
