//! The DSP on its own, with no engine.

pub mod convolver;
pub mod mix;
pub mod resample;
pub mod reverb;
