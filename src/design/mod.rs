//! What a sound designer defines: sounds, controls and buses.

mod bus;
mod control;
mod sound;

pub use bus::{Bus, Effect};
pub(crate) use control::Modulation;
pub use control::{Control, Curve};
pub use sound::{Layer, Limit, Sound};
