//! Tools for testing audio code, this crate's or your own. Needs the `testkit` feature.
//!
//! - [`properties`]: named checks to run on a convolver, a panner or a resampler.
//! - [`strategies`]: the `proptest` cases behind them.
//! - [`reference`](mod@reference): each kernel in plain `f64`.
//! - [`measure`]: error, clicks, decay time, echo density and correlation.
//! - [`signals`]: seeded noise, sines and rooms.
//!
//! This convolver forgets its input between calls. The kit finds that and shrinks the case:
//!
//! ```
//! use roomtone_kernels::testkit::properties::Convolution;
//!
//! let forgetful = Convolution::new(
//!     |taps, _block| taps.to_vec(),
//!     |taps, input, output| {
//!         for (n, sample) in output.iter_mut().enumerate() {
//!             *sample = taps.iter().zip(input[..=n].iter().rev()).map(|(h, x)| h * x).sum();
//!         }
//!     },
//!     |_taps| {},
//! );
//! let failure = forgetful.independence_of_call_sizes().unwrap_err();
//! assert_eq!((failure.case.taps.len(), failure.case.input.len()), (2, 1));
//! ```

pub mod measure;
pub mod properties;
pub mod reference;
pub mod signals;
pub mod strategies;

pub use proptest;
