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
//! use roomtone_kernels::{Convolver, ImpulseResponse};
//!
//! let forgetful = Convolution::new(
//!     |taps, block| Convolver::new(&ImpulseResponse::new(taps, block).unwrap()),
//!     |convolver, input, output| {
//!         convolver.reset();
//!         convolver.process(input, output);
//!     },
//!     Convolver::reset,
//! );
//! let case = forgetful.independence_of_call_sizes().unwrap_err().case;
//! assert_eq!(case.taps.len(), 2);
//! assert_eq!(case.input.iter().filter(|&&sample| sample != 0.0).count(), 1);
//! ```

pub mod measure;
pub mod properties;
pub mod reference;
pub mod signals;
pub mod strategies;

pub use proptest;
