//! Audio on its way in: clips, files, streams, the host's own samples, and HRTFs.

mod clip;
#[cfg(feature = "files")]
mod decoder;
mod feed;
#[cfg(feature = "files")]
mod foreign;
mod hrtf;
mod rate;
#[cfg(feature = "files")]
mod stream;
#[cfg(feature = "files")]
mod wav_chunks;

pub use clip::Clip;
#[cfg(feature = "files")]
pub(crate) use clip::Content;
pub(crate) use clip::Samples;
#[cfg(feature = "files")]
pub use decoder::Decoder;
pub use feed::Feed;
pub(crate) use feed::FeedReader;
pub use hrtf::Hrtf;
pub(crate) use rate::convert_response;
#[cfg(feature = "files")]
pub(crate) use stream::{StreamHandle, Streamer};
