//! Partitioned convolution with no delay and a flat load.
//!
//! The response is divided between *levels*, each of which applies its stretch by overlap-save.
//! The first, the *head*, has partitions of one block and answers at once. Each later level has
//! longer partitions, which cost less per tap, and starts at twice their length. That
//! leaves it a whole partition's time for its work, of which every block does an equal slice.
//!
//! Read `plan` for the shape, `response` for what is shared, then `convolver` and `level`.

mod convolver;
mod emphasis;
mod history;
mod level;
mod plan;
mod response;
mod routing;
mod swap;
mod threshold;

pub use convolver::Convolver;
pub use emphasis::Emphasis;
pub use response::{ImpulseResponse, MAX_BLOCK, MAX_TAPS, ResponseOptions};
pub use routing::Routing;
pub use swap::SwappableConvolver;
