//! Tests of the whole engine, on the audio that it renders.

mod allocator;
mod buses;
mod chains;
mod direction;
mod faults;
mod headphones;
mod limits;
mod load_job;
mod measured_rooms;
mod playback;
mod rig;
mod soak;
mod sounds;
mod threads;
mod walking;
