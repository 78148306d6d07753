//! An impulse response, transformed once and shared.

use std::fmt;
use std::sync::Arc;

use super::head::Head;
use super::level::Level;
use super::ring::Ring;
use super::{plan, threshold};
use crate::buffer::Aligned;
use crate::fft::{Complex, RealFft};
use crate::simd::Vector;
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
    /// Cuts each frequency band short, so long as the energy lost stays this many decibels
    /// (a negative number) from the whole. `None` is exact.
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
    /// Frames in a partition, and bins in a spectrum.
    pub block: usize,
    pub channels: usize,
    pub frames: usize,
    pub fft: RealFft,
    pub head: Head,
    pub levels: Vec<Level>,
}

/// Every partition's spectrum, before it is dealt to the head and the levels.
pub(super) struct Partitions {
    pub channels: Vec<Ring>,
    /// How many partitions each band keeps, of `whole`.
    pub kept: Vec<usize>,
    whole: usize,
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

    /// Its length, less what the threshold cut from every band.
    pub fn frames(&self) -> usize {
        self.0.frames
    }

    /// The frames in a partition, a power of two. Calls that are multiples of it cost least.
    pub fn block(&self) -> usize {
        self.0.block
    }

    /// The back end that it was planned for.
    pub fn simd(&self) -> Simd {
        self.0.simd
    }

    /// The memory that its spectra take.
    pub fn bytes(&self) -> usize {
        self.0.head.bytes() + self.0.levels.iter().map(Level::bytes).sum::<usize>()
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
        // A partition longer than the response only makes the transforms dearer.
        let block = options.block.min(frames.max(512)).next_power_of_two().max(16);
        let simd = options.simd;
        let fft = RealFft::new(simd, block);
        let mut partitions =
            dispatch!(simd, V => Partitions::new::<V>(channels, frames, block, &fft));
        if let Some(decibels) = options.threshold_db {
            let energies = dispatch!(simd, V => partitions.energies::<V>());
            let share = 10f64.powf(f64::from(decibels) / 10.0);
            partitions.kept = threshold::kept_partitions(&energies, share);
        }
        let longest = partitions.kept.iter().copied().max().unwrap_or(0).max(1);
        let spans = plan::choose(&partitions.kept);
        let head_taps = spans.first().map_or(longest, |span| span.start);
        let head = dispatch!(simd, V => Head::new::<V>(&partitions, head_taps));
        let level = |span| dispatch!(simd, V => Level::new::<V>(&partitions, span));
        let levels = spans.into_iter().map(level).collect();
        let frames = frames.min(longest * block);
        Ok(Self { simd, block, channels: channels.len(), frames, fft, head, levels })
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
        if let Some(frame) = taps.iter().position(|tap| !tap.is_finite()) {
            return Err(Error::NonFiniteTap { channel, frame });
        }
    }
    Ok(frames)
}

impl Partitions {
    #[inline(always)]
    fn new<V: Vector>(channels: &[&[f32]], frames: usize, block: usize, fft: &RealFft) -> Self {
        let (whole, bands) = (frames.div_ceil(block), block / V::LANES);
        let [mut padded, mut spectrum, mut scratch] = [0; 3].map(|_| Aligned::zeroed(2 * block));
        let mut rings = Vec::new();
        for taps in channels {
            let mut ring = Ring::new(whole, block);
            for (partition, taps) in taps.chunks(block).enumerate() {
                padded[..taps.len()].copy_from_slice(taps);
                padded[taps.len()..block].fill(0.0);
                fft.forward(&padded, &mut spectrum, &mut scratch);
                for band in 0..bands {
                    // Makes up for the gain of the inverse transform.
                    ring.band_mut::<V>(band)[partition] =
                        Complex::load(spectrum.view(), band).scaled(1.0 / block as f32);
                }
            }
            rings.push(ring);
        }
        Self { channels: rings, kept: vec![whole; bands], whole }
    }

    #[inline(always)]
    fn energies<V: Vector>(&self) -> Vec<Vec<f64>> {
        let mut energies = vec![vec![0.0; self.whole]; self.kept.len()];
        for ring in &self.channels {
            for (band, energies) in energies.iter_mut().enumerate() {
                for (energy, tap) in energies.iter_mut().zip(ring.band::<V>(band)) {
                    let parts = tap.re.lanes().iter().zip(tap.im.lanes());
                    let squares =
                        parts.map(|(&re, &im)| f64::from(re).powi(2) + f64::from(im).powi(2));
                    *energy += squares.sum::<f64>();
                }
            }
        }
        energies
    }

    /// One tap of a band's filter, faded and cut by the threshold.
    #[inline(always)]
    pub fn tap<V: Vector>(&self, channel: usize, band: usize, partition: usize) -> Complex<V> {
        if partition >= self.kept[band] {
            return Complex::zero();
        }
        let gain = threshold::fade(partition, self.kept[band], self.whole);
        self.channels[channel].band(band)[partition].scaled(gain)
    }
}
