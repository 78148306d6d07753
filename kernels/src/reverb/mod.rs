//! Reverbs built on more than one convolution, or on none.

mod decorrelator;
mod delay_line;
mod directional;
mod synthetic;
pub(crate) mod tuning;

pub use decorrelator::Decorrelator;
pub use directional::DirectionalReverb;
pub use synthetic::SyntheticReverb;
pub use tuning::SyntheticSettings;
