//! A recording.

use std::fmt;
use std::ops::Range;
#[cfg(feature = "files")]
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use roomtone_kernels::{Remix, Simd, Speakers};

use super::rate;
use crate::error::check_count;
use crate::limits::{MAX_CLIP_SAMPLES, MAX_FILE_CHANNELS};
use crate::{Error, Result};

/// Planar samples, cheap to clone.
#[derive(Clone)]
pub(crate) struct Samples {
    pub rate: u32,
    pub channels: Arc<[Vec<f32>]>,
}

impl Samples {
    #[inline]
    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }
}

/// Audio in memory, or a file to stream. Clones share it.
///
/// ```
/// let clip = roomtone::Clip::interleaved(&[0.1, 0.2, 0.3, 0.4], 2, 44_100)?;
/// assert_eq!((clip.frames(), clip.channel(1)), (2, Some(&[0.2, 0.4][..])));
/// # Ok::<(), roomtone::Error>(())
/// ```
#[derive(Clone)]
pub struct Clip(Arc<Shared>);

struct Shared {
    content: Content,
    rate: u32,
    channels: usize,
    frames: usize,
    loop_points: Option<Range<usize>>,
    mono: OnceLock<Samples>,
    /// The last conversion, for as long as something uses it.
    converted: Mutex<Weak<Shared>>,
}

pub(crate) enum Content {
    Memory(Samples),
    #[cfg(feature = "files")]
    Stream(PathBuf),
}

impl Clip {
    /// A clip from one buffer for each channel.
    ///
    /// # Errors
    /// If it is empty or too long, the channels differ in length, a sample is not finite, or the
    /// rate is out of range.
    pub fn planar(channels: Vec<Vec<f32>>, rate: u32) -> Result<Self> {
        Self::from_memory(channels, rate, None)
    }

    /// A mono clip. Errors are those of [`planar`](Self::planar).
    pub fn mono(samples: Vec<f32>, rate: u32) -> Result<Self> {
        Self::planar(vec![samples], rate)
    }

    /// A clip from interleaved frames. Errors are those of [`planar`](Self::planar).
    pub fn interleaved(samples: &[f32], channels: usize, rate: u32) -> Result<Self> {
        check_count("the number of channels", channels, 1..=MAX_FILE_CHANNELS)?;
        if !samples.len().is_multiple_of(channels) {
            return Err(Error::invalid(format!(
                "{} samples are not whole frames of {channels}",
                samples.len()
            )));
        }
        let mut planar = vec![vec![0.0; samples.len() / channels]; channels];
        Simd::default().deinterleave(samples, &mut planar);
        Self::planar(planar, rate)
    }

    /// Decodes a WAV, FLAC, Ogg Vorbis or MP3 file into memory.
    ///
    /// # Errors
    /// If the file is missing, empty, damaged, too long or of another format.
    #[cfg(feature = "files")]
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        super::Decoder::open(path)?.into_clip()
    }

    /// Opens a file to be decoded as it plays, in a few hundred kilobytes for each voice.
    ///
    /// # Errors
    /// If the file is missing, empty or of another format.
    #[cfg(feature = "files")]
    pub fn stream(path: impl AsRef<Path>) -> Result<Self> {
        let decoder = super::Decoder::open(&path)?;
        let (rate, channels, loop_points) =
            (decoder.rate(), decoder.channels(), decoder.loop_points());
        let content = Content::Stream(
            std::path::absolute(&path).map_err(|cause| Error::file(path.as_ref(), cause))?,
        );
        Ok(Self::new(content, rate, channels, decoder.count_frames()?, loop_points))
    }

    pub(super) fn from_memory(
        channels: Vec<Vec<f32>>,
        rate: u32,
        loop_points: Option<Range<usize>>,
    ) -> Result<Self> {
        roomtone_kernels::Error::check_rate(rate)?;
        check_count("the number of channels", channels.len(), 1..=MAX_FILE_CHANNELS)?;
        let (count, frames) = (channels.len(), channels[0].len());
        if frames == 0 {
            return Err(Error::invalid("the audio is empty"));
        }
        check_count("the number of samples", count * frames, 1..=MAX_CLIP_SAMPLES)?;
        if channels.iter().any(|channel| channel.len() != frames) {
            return Err(Error::invalid("the channels differ in length"));
        }
        let is_sound = |sample: &f32| sample.abs() <= 1e15;
        // A search that can stop early is not vectorised, so it waits until it is needed.
        for channel in
            channels.iter().filter(|it| !it.iter().fold(true, |all, s| all & is_sound(s)))
        {
            if let Some(frame) = channel.iter().position(|sample| !is_sound(sample)) {
                return Err(Error::invalid(format!(
                    "frame {frame} holds the sample {}",
                    channel[frame]
                )));
            }
        }
        Ok(Self::new(
            Content::Memory(Samples { rate, channels: channels.into() }),
            rate,
            count,
            frames,
            loop_points,
        ))
    }

    fn new(
        content: Content,
        rate: u32,
        channels: usize,
        frames: usize,
        loop_points: Option<Range<usize>>,
    ) -> Self {
        let loop_points = loop_points
            .map(|points| points.start..points.end.min(frames))
            .filter(|points| !points.is_empty());
        let (mono, converted) = Default::default();
        Self(Arc::new(Shared { content, rate, channels, frames, loop_points, mono, converted }))
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.0.rate
    }

    /// How many channels it has. Sounds fold more than two down to stereo.
    pub fn channels(&self) -> usize {
        self.0.channels
    }

    /// Its length in frames.
    pub fn frames(&self) -> usize {
        self.0.frames
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate())
    }

    /// The loop that a WAV file's `smpl` chunk marks.
    pub fn loop_points(&self) -> Option<Range<usize>> {
        self.0.loop_points.clone()
    }

    /// The samples of a channel, unless it is streamed or has no such channel.
    pub fn channel(&self, index: usize) -> Option<&[f32]> {
        self.samples()?.channels.get(index).map(Vec::as_slice)
    }

    /// Its channels as the taps of the same filter at another rate. A streamed clip has none.
    pub fn to_response(&self, rate: u32) -> Result<Vec<Vec<f32>>> {
        roomtone_kernels::Error::check_rate(rate)?;
        let frames = self.frames() as f64 * f64::from(rate) / f64::from(self.rate());
        let samples = frames as usize * self.channels();
        check_count("the number of samples after rate conversion", samples, 0..=MAX_CLIP_SAMPLES)?;
        let channels = (0..self.channels()).filter_map(|index| self.channel(index));
        Ok(channels.map(|taps| rate::convert_response(taps.to_vec(), self.rate(), rate)).collect())
    }

    pub(crate) fn content(&self) -> &Content {
        &self.0.content
    }

    pub(crate) fn samples(&self) -> Option<&Samples> {
        match self.content() {
            Content::Memory(samples) => Some(samples),
            #[cfg(feature = "files")]
            Content::Stream(_) => None,
        }
    }

    /// Its samples, which are copied only if something else holds them too.
    pub(crate) fn into_channels(mut self) -> Option<Vec<Vec<f32>>> {
        if let Some(Shared { content: Content::Memory(samples), .. }) = Arc::get_mut(&mut self.0)
            && let Some(channels) = Arc::get_mut(&mut samples.channels)
        {
            return Some(channels.iter_mut().map(std::mem::take).collect());
        }
        Some(self.samples()?.channels.to_vec())
    }

    /// The mean of a stereo clip's channels, which is all that a positioned sound needs.
    pub(crate) fn mono_samples(&self) -> Option<&Samples> {
        let samples = self.samples()?;
        let [left, right] = &*samples.channels else { return Some(samples) };
        Some(self.0.mono.get_or_init(|| {
            let mean = left.iter().zip(right).map(|(left, right)| 0.5 * (left + right)).collect();
            Samples { rate: samples.rate, channels: [mean].into() }
        }))
    }

    #[cfg(feature = "files")]
    pub(crate) fn check_playable(&self) -> Result<()> {
        stereo_fold(self.channels()).map(drop)
    }

    /// At most stereo, and at `rate` unless it is streamed.
    pub(crate) fn for_playing(&self, rate: u32) -> Result<Self> {
        let fold = stereo_fold(self.channels())?;
        let Some(samples) = self.samples().filter(|_| rate != self.rate() || fold.is_some()) else {
            return Ok(self.clone());
        };
        let mut converted = self.0.converted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = converted.upgrade().filter(|shared| shared.rate == rate) {
            return Ok(Self(shared));
        }
        let frames = self.frames() as f64 * f64::from(rate) / f64::from(self.rate());
        check_count(
            "the number of samples after rate conversion",
            frames as usize * self.channels().min(2),
            0..=MAX_CLIP_SAMPLES,
        )?;
        let folded = fold.map(|fold| {
            let mut stereo = vec![vec![0.0; self.frames()]; 2];
            fold.process(&samples.channels, &mut stereo);
            stereo
        });
        let channels = folded.as_deref().unwrap_or(&samples.channels).iter();
        let clip = Self::planar(
            channels.map(|channel| rate::convert(channel, self.rate(), rate)).collect(),
            rate,
        )?;
        *converted = Arc::downgrade(&clip.0);
        Ok(clip)
    }
}

/// How to play more than two channels.
pub(super) fn stereo_fold(channels: usize) -> Result<Option<Remix>> {
    match Speakers::with_channels(channels) {
        Some(Speakers::Mono | Speakers::Stereo) => Ok(None),
        Some(layout) => Ok(Some(Remix::new(Simd::default(), layout, Speakers::Stereo))),
        None => {
            Err(Error::invalid(format!("a sound has 1, 2, 4, 6, 8 or 12 channels, not {channels}")))
        }
    }
}

impl PartialEq for Clip {
    /// Whether they hold the same audio, or stream the same file.
    fn eq(&self, other: &Self) -> bool {
        let same_content = || match (self.content(), other.content()) {
            (Content::Memory(ours), Content::Memory(theirs)) => ours.channels == theirs.channels,
            #[cfg(feature = "files")]
            (Content::Stream(ours), Content::Stream(theirs)) => ours == theirs,
            #[cfg(feature = "files")]
            _ => false,
        };
        let shape = |clip: &Self| (clip.rate(), clip.frames(), clip.loop_points());
        Arc::ptr_eq(&self.0, &other.0) || (shape(self) == shape(other) && same_content())
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Clip({} frames of {} at {} Hz)", self.frames(), self.channels(), self.rate())
    }
}
