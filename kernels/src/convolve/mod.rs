//! Partitioned convolution with no delay and a flat load.
//!
//! Overlap-save with one block per partition turns each frequency bin into a complex FIR filter
//! along block time. A *band* is one vector of neighbouring bins. The first few taps of each
//! filter, the *head*, are applied directly in every block. Later taps need only past input, so a
//! *level* makes many blocks of their output at once, by a second overlap-save along block time.
//! Bands take turns at that, which gives every block the same share of the work.
//!
//! Read `plan` for the shape, `response` for what is shared, then `convolver`, `head` and `level`.

mod convolver;
mod emphasis;
mod head;
mod level;
mod plan;
mod response;
mod ring;
mod routing;
mod swap;
mod threshold;

pub use convolver::Convolver;
pub use emphasis::Emphasis;
pub use response::{ImpulseResponse, MAX_BLOCK, MAX_TAPS, ResponseOptions};
pub use routing::Routing;
pub use swap::SwappableConvolver;
