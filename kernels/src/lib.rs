//! SIMD kernels for game audio, on planar `f32` buffers.
//!
//! Each kernel is written once and runs on the widest instruction set that the CPU has; see
//! [`Simd`]. Constructors allocate. Methods that process audio never allocate, lock or do I/O.
//!
//! ```
//! use roomtone_kernels::{Convolver, ImpulseResponse};
//!
//! let ir = ImpulseResponse::new(&[1.0, 0.0, 0.5], 512)?;
//! let mut convolver = Convolver::new(&ir);
//! let mut output = [0.0; 4];
//! convolver.process(&[2.0, 0.0, 0.0, 0.0], &mut output);
//! assert!((output[0] - 2.0).abs() < 1e-6 && (output[2] - 1.0).abs() < 1e-6);
//! # Ok::<(), roomtone_kernels::Error>(())
//! ```
//!
//! | Job | Start at |
//! |---|---|
//! | Convolution | [`ImpulseResponse`], [`Convolver`], [`SwappableConvolver`] |
//! | Reverb | [`SyntheticReverb`], [`DirectionalReverb`], [`Decorrelator`] |
//! | Pitch and rate | [`Resampler`] |
//! | Filtering | [`LowPass`] |
//! | Gain and mixing | [`Simd::mix`], [`Ramp`], [`Glide`] |
//! | Speakers | [`Speakers`], [`Panner`], [`Remix`], [`Simd::interleave`] |
//! | Levels | [`Simd::meter`], [`Simd::spectral_peaks`], [`Limiter`] |
//! | Testing your own DSP | `testkit`, with the feature of that name |

// Kernels index small arrays by lane; iterator adaptors may not inline into the dispatched body.
#![allow(clippy::needless_range_loop)]

#[macro_use]
mod simd;

mod buffer;
mod convolve;
mod error;
mod fft;
mod interleave;
mod limiter;
mod low_pass;
mod meter;
mod mix;
mod pan;
mod ramp;
mod remix;
mod resample;
mod reverb;
mod speakers;
mod spectrum;
#[cfg(feature = "testkit")]
pub mod testkit;

pub use buffer::Planar;
pub use convolve::{
    Convolver, Emphasis, ImpulseResponse, MAX_BLOCK, MAX_TAPS, ResponseOptions, Routing,
    SwappableConvolver,
};
pub use error::Error;
pub use limiter::Limiter;
pub use low_pass::LowPass;
pub use meter::Level;
pub use pan::{MAX_CHANNELS, Panner, Shares};
pub use ramp::{Glide, Ramp};
pub use remix::Remix;
pub use resample::{Cursor, Interpolation, Resampler};
pub use reverb::{Decorrelator, DirectionalReverb, SyntheticReverb, SyntheticSettings};
pub use simd::{FlushDenormals, Simd, prefetch};
pub use speakers::Speakers;
