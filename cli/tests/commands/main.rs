//! `convolve`, `render` and `check`, run as a user runs them.

mod convolve;
mod render;
#[cfg(unix)]
mod safety;
mod support;
