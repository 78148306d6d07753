//! An impulse response, transformed once and shared.

use std::fmt;
use std::sync::Arc;

use super::level::Level;
use super::plan;
use super::threshold::Taps;
use crate::fft::MIN_BINS;
use crate::{Error, FlushDenormals, Simd};

/// The largest block that a response can be planned for.
pub const MAX_BLOCK: usize = 1 << 16;
/// The most taps in a response, over all its channels: 23 minutes of mono at 48 kHz.
pub const MAX_TAPS: usize = 1 << 26;

/// How to plan an [`ImpulseResponse`].
#[derive(Clone, Copy, Debug)]
pub struct ResponseOptions {
    /// The usual length of a call, from 1 to [`MAX_BLOCK`]. Calls of any length work.
    pub block: usize,
    /// Fades the response out early, and cuts frequency bands shorter still, so long as the energy
    /// lost stays this many decibels (a negative number) from the whole. `None` is exact.
    pub threshold_db: Option<f32>,
    /// The back end that its convolvers run on.
    pub simd: Simd,
}

impl ResponseOptions {
    /// Exact convolution on the widest back end.
    pub fn new(block: usize) -> Self {
        Self { block, threshold_db: None, simd: Simd::default() }
    }
}

/// The spectra of an impulse response. Clones, and convolvers made from it, share one copy.
///
/// ```
/// use roomtone_kernels::{ImpulseResponse, ResponseOptions};
///
/// let decay: Vec<f32> = (0..48_000).map(|n| (-n as f32 / 2_000.0).exp()).collect();
/// let options = ResponseOptions { threshold_db: Some(-50.0), ..ResponseOptions::new(512) };
/// let trimmed = ImpulseResponse::with_options(&[&decay, &decay], options)?;
/// assert_eq!(trimmed.channels(), 2);
/// assert!(trimmed.frames() < 24_000);
/// # Ok::<(), roomtone_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct ImpulseResponse(pub(super) Arc<Spectra>);

pub(super) struct Spectra {
    pub simd: Simd,
    /// Frames in a partition of the head.
    pub block: usize,
    pub channels: usize,
    pub frames: usize,
    /// Where in their periods its levels start. Slices are only roughly equal, so this is drawn
    /// from the response: convolvers of different ones then mostly peak in different blocks.
    pub first_block: usize,
    /// The head, then the later levels.
    pub levels: Vec<Level>,
}

impl ImpulseResponse {
    /// Plans an exact mono response for calls of about `block` frames.
    ///
    /// # Errors
    /// As for [`with_options`](Self::with_options).
    pub fn new(taps: &[f32], block: usize) -> Result<Self, Error> {
        Self::with_options(&[taps], ResponseOptions::new(block))
    }

    /// Plans a response of one or more channels. Shorter channels are padded with silence.
    ///
    /// # Errors
    /// If there are no taps or over [`MAX_TAPS`], a tap is not finite, or an option is out of range.
    pub fn with_options(
        channels: &[impl AsRef<[f32]>],
        options: ResponseOptions,
    ) -> Result<Self, Error> {
        let channels: Vec<&[f32]> = channels.iter().map(AsRef::as_ref).collect();
        Spectra::new(&channels, options).map(|spectra| Self(Arc::new(spectra)))
    }

    /// How many channels it has.
    pub fn channels(&self) -> usize {
        self.0.channels
    }

    /// Its length, less what the threshold cut from its end.
    pub fn frames(&self) -> usize {
        self.0.frames
    }

    /// The frames in its shortest partition, a power of two from 64 up. Calls that are multiples
    /// of it cost least.
    pub fn block(&self) -> usize {
        self.0.block
    }

    /// The back end that it was planned for.
    pub fn simd(&self) -> Simd {
        self.0.simd
    }

    /// The memory that its spectra take.
    pub fn bytes(&self) -> usize {
        self.0.levels.iter().map(Level::bytes).sum()
    }
}

impl fmt::Debug for ImpulseResponse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImpulseResponse")
            .field("channels", &self.channels())
            .field("frames", &self.frames())
            .field("block", &self.block())
            .field("levels", &self.0.levels.iter().map(|level| level.span).collect::<Vec<_>>())
            .finish()
    }
}

impl Spectra {
    fn new(channels: &[&[f32]], options: ResponseOptions) -> Result<Self, Error> {
        let frames = validate(channels, options)?;
        let _mode = FlushDenormals::enable();
        let ResponseOptions { block, threshold_db, simd } = options;
        let mut taps = Taps::whole(channels, frames);
        if let Some(decibels) = threshold_db {
            taps = taps.cut(10f64.powf(f64::from(decibels) / 10.0));
        }
        // A partition longer than the response only makes the transforms dearer.
        let block = block.min(frames.max(512)).next_power_of_two().max(MIN_BINS);
        let level = |span| Level::new(simd, block, span, &taps);
        let mut levels: Vec<_> = plan::choose(taps.frames, block).into_iter().map(level).collect();
        if taps.allowance > 0.0 {
            // A cut in the head would tick in every block.
            Level::cut_bands(&mut levels[1..], block, &taps);
            levels.retain(|level| level.span.segments > 0);
        }
        let frames =
            levels.iter().map(|level| level.span.end()).max().unwrap_or(0).min(taps.frames);
        let middle_taps = channels.iter().filter_map(|taps| taps.get(taps.len() / 2));
        // The prime brings in the high bits: taps from a 16-bit file have no low ones.
        let first_block =
            middle_taps.map(|tap| tap.to_bits() as usize % 65_521).sum::<usize>() + frames % 65_521;
        Ok(Self { simd, block, channels: channels.len(), frames, first_block, levels })
    }
}

/// Returns the length of the longest channel.
fn validate(channels: &[&[f32]], options: ResponseOptions) -> Result<usize, Error> {
    Error::check_range("block size", options.block as f64, 1.0..=MAX_BLOCK as f64)?;
    Error::check_range("threshold", options.threshold_db.unwrap_or(0.0), -400.0..=0.0)?;
    let frames = channels.iter().map(|taps| taps.len()).max().unwrap_or(0);
    if frames == 0 {
        return Err(Error::EmptyResponse);
    }
    Error::check_range("channel count", channels.len() as f64, 1.0..=256.0)?;
    let taps = frames as f64 * channels.len() as f64;
    Error::check_range("the number of taps", taps, 1.0..=MAX_TAPS as f64)?;
    for (channel, taps) in channels.iter().enumerate() {
        // A search that can stop early is not vectorised, so it waits until it is needed.
        let all_finite = taps.iter().fold(true, |all, tap| all & tap.is_finite());
        if !all_finite && let Some(frame) = taps.iter().position(|tap| !tap.is_finite()) {
            return Err(Error::NonFiniteTap { channel, frame });
        }
    }
    Ok(frames)
}
