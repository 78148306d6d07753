//! Every kernel, on every back end that this CPU has.

mod convolver;
mod gain;
mod kit;
mod limiter;
mod low_pass;
mod panning;
mod real_time;
mod resampler;
mod reverb;
mod support;
mod swap;
mod threshold;
