//! Run-time choice of instruction set. All of the crate's `unsafe` is in this module.
//!
//! A kernel is an `#[inline(always)]` function generic over [`Vector`], called through
//! `dispatch!`. It gets the wide instructions only where it is inlined all the way.
#![allow(unsafe_code)]

#[macro_use]
mod vector;

mod baseline;
mod denormals;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod dispatched;
#[cfg(target_arch = "aarch64")]
mod neon;
mod prefetch;
mod scalar;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;
use std::str::FromStr;

pub(crate) use baseline::Baseline;
pub use denormals::FlushDenormals;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) use dispatched::{Dispatched, InstructionSet};
pub use prefetch::prefetch;
pub(crate) use prefetch::prefetch_ahead;
pub(crate) use scalar::Scalar;
pub(crate) use vector::{MAX_LANES, Stretches, Vector, update, update_each_from, update_from};

use crate::Error;

/// A SIMD back end that this CPU can run.
///
/// The default is the widest. Results agree between back ends to rounding, not to the bit.
///
/// ```
/// use roomtone_kernels::Simd;
///
/// let forced: Simd = "baseline".parse()?;
/// assert!(Simd::available().any(|simd| simd == forced));
/// assert!(Simd::default().lanes() >= forced.lanes());
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Simd(Backend);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Backend {
    Scalar,
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

/// Evaluates `$body` with the type `$V` bound to the vector of the back end `$simd`.
macro_rules! dispatch {
    ($simd:expr, $V:ident => $body:expr) => {
        match $simd.backend() {
            $crate::simd::Backend::Scalar => {
                type $V = $crate::simd::Scalar;
                $body
            }
            $crate::simd::Backend::Baseline => {
                type $V = $crate::simd::Baseline;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2 => dispatch!(@enable pulp::x86::V3, $V => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx512 => dispatch!(@enable pulp::x86::V4, $V => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Backend::Neon => dispatch!(@enable pulp::aarch64::Neon, $V => $body),
        }
    };
    (@enable $set:ty, $V:ident => $body:expr) => {
        <$set as $crate::simd::InstructionSet>::TOKEN.vectorize($crate::simd::once(
            #[inline(always)]
            || {
                type $V = $crate::simd::Dispatched<$set>;
                $body
            },
        ))
    };
}

/// Makes a closure `FnOnce` only. Any other is called through a shim that may not be inlined.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub(crate) fn once<R, F: FnOnce() -> R>(body: F) -> F {
    body
}

impl Simd {
    /// The back ends that this CPU can run, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Backend::Scalar, true),
            (Backend::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            (Backend::Avx2, pulp::x86::V3::is_available()),
            #[cfg(target_arch = "x86_64")]
            (Backend::Avx512, pulp::x86::V4::is_available()),
            #[cfg(target_arch = "aarch64")]
            (Backend::Neon, pulp::aarch64::Neon::is_available()),
        ]
        .into_iter()
        .filter_map(|(backend, detected)| detected.then_some(Self(backend)))
    }

    /// One of `scalar` (plain Rust), `baseline` (SSE2, wasm SIMD), `avx2`, `avx512` and `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Backend::Scalar => "scalar",
            Backend::Baseline => "baseline",
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => "avx512",
            #[cfg(target_arch = "aarch64")]
            Backend::Neon => "neon",
        }
    }

    /// How many samples a kernel takes at a time.
    pub fn lanes(self) -> usize {
        dispatch!(self, V => V::LANES)
    }

    /// This back end, or the widest narrower one, for work that cannot fill more than `lanes`.
    pub(crate) fn at_most(self, lanes: usize) -> Self {
        if self.lanes() <= lanes {
            return self;
        }
        Self::available().filter(|simd| simd.lanes() <= lanes).last().unwrap_or(self)
    }

    #[inline(always)]
    pub(crate) fn backend(self) -> Backend {
        self.0
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self::available().last().unwrap_or(Self(Backend::Baseline))
    }
}

impl FromStr for Simd {
    type Err = Error;

    /// Takes a [name](Self::name) or `auto`, and refuses a back end that this CPU lacks.
    fn from_str(name: &str) -> Result<Self, Error> {
        if name == "auto" {
            return Ok(Self::default());
        }
        Self::available().find(|simd| simd.name() == name).ok_or_else(|| Error::UnknownName {
            kind: "SIMD back end",
            name: name.into(),
            known: Self::available().map(Self::name).chain(["auto"]).collect(),
        })
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
