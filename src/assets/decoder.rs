//! Sound files.

use std::io::{ErrorKind, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as CodecError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_MP3;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::units::Timestamp;

use super::foreign::{Cause, Unmeasured, contained, open_file};
use super::wav_chunks::TidyWav;
use crate::error::{check_count, check_seconds};
use crate::limits::{MAX_CLIP_SAMPLES, MAX_FILE_CHANNELS};
use crate::{Clip, Error, Result};

/// Lossy codecs need this many frames to settle after a seek.
const PRE_ROLL: usize = 16_384;

/// Reads a WAV, FLAC, Ogg Vorbis or MP3 file a piece at a time, without any encoder padding.
///
/// ```no_run
/// let mut decoder = roomtone::Decoder::open("music.ogg")?;
/// let mut frames = 0;
/// while let Some(channels) = decoder.read()? {
///     frames += channels[0].len();
/// }
/// # Ok::<(), roomtone::Error>(())
/// ```
pub struct Decoder {
    path: PathBuf,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    rate: u32,
    channels: usize,
    frames: Option<u64>,
    /// Seeks in ADPCM land in the wrong place, so it is decoded from the start.
    can_seek: bool,
    loop_points: Option<Range<usize>>,
    piece: Vec<Vec<f32>>,
    /// The frame after the last that was decoded. After a seek, the next packet tells.
    decoded: Option<usize>,
    /// Frames before this are thrown away.
    wanted: usize,
}

impl Decoder {
    /// Reads the file's header.
    ///
    /// # Errors
    /// If the file is missing, empty or of another format. The error names it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        contained(|| Self::try_open(path)).map_err(|cause| Error::file(path, cause))
    }

    fn try_open(path: &Path) -> Result<Self, Cause> {
        let mut file = open_file(path)?;
        let mut magic = Vec::new();
        file.by_ref().take(4).read_to_end(&mut magic)?;
        file.rewind()?;
        let (loop_points, source): (_, Box<dyn MediaSource>) = match str::from_utf8(&magic) {
            Ok(name @ ("RF64" | "RIFX" | "BW64")) => Err(format!(
                "{name} files are not supported; convert it with `ffmpeg -i IN.wav -c:a pcm_f32le OUT.wav`"
            ))?,
            Ok("RIFF") => {
                let wav = TidyWav::new(file)?;
                (wav.loop_points.clone(), Box::new(wav))
            }
            _ => (None, Box::new(file)),
        };

        let unreadable =
            |cause| format!("cannot be read as WAV, FLAC, Ogg Vorbis or MP3 ({cause})");
        let probe = |source| {
            let (stream, hint) = (MediaSourceStream::new(source, Default::default()), Hint::new());
            let probe = symphonia::default::get_probe();
            probe.probe(&hint, stream, Default::default(), Default::default()).map_err(unreadable)
        };
        let mut format = probe(source)?;
        if format.format_info().format == FORMAT_ID_MP3 {
            format = probe(Box::new(Unmeasured(open_file(path)?)))?;
        }
        let track =
            format.default_track(TrackType::Audio).ok_or("it has no audio that can be decoded")?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let parameters = parameters.ok_or("it has no audio that can be decoded")?;
        let rate = parameters.sample_rate.ok_or("it does not state its sample rate")?;
        let channels = parameters.channels.as_ref().map_or(0, |channels| channels.count());
        roomtone_kernels::Error::check_rate(rate)?;
        check_count("the number of channels", channels, 1..=MAX_FILE_CHANNELS)?;
        let codec =
            symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default());
        Ok(Self {
            path: path.into(),
            codec: codec.map_err(unreadable)?,
            track: track.id,
            frames: track.num_frames,
            can_seek: parameters.frames_per_block.is_none_or(|frames| frames == 1),
            format,
            rate,
            channels,
            loop_points,
            piece: Vec::new(),
            decoded: Some(0),
            wanted: 0,
        })
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// How many channels it has.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The length that the header states, if it states one.
    pub fn frames(&self) -> Option<u64> {
        self.frames
    }

    pub(super) fn loop_points(&self) -> Option<Range<usize>> {
        self.loop_points.clone()
    }

    /// The next frames, one buffer for each channel, or `None` at the end.
    ///
    /// # Errors
    /// If the file is damaged, is cut short of the length that it states, or has no frames at all.
    pub fn read(&mut self) -> Result<Option<&[Vec<f32>]>> {
        match contained(|| self.decode_piece()) {
            Ok(true) => Ok(Some(&self.piece)),
            Ok(false) if self.decoded == Some(0) => {
                Err(Error::file(&self.path, "the file holds no audio"))
            }
            Ok(false) => match self.decoded.zip(self.frames) {
                Some((found, stated)) if (found as u64) < stated => Err(Error::file(
                    &self.path,
                    format!("the file is cut short, with {found} of its {stated} frames"),
                )),
                _ => Ok(None),
            },
            Err(cause) => {
                let seconds = self.decoded.unwrap_or(self.wanted) as f64 / f64::from(self.rate);
                Err(Error::file(&self.path, format!("damaged at {seconds:.3} s: {cause}")))
            }
        }
    }

    fn decode_piece(&mut self) -> Result<bool, Cause> {
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return Ok(false),
                // Whether that is too soon is judged by the stated length.
                Err(CodecError::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(false);
                }
                Err(CodecError::ResetRequired) => Err("several streams are chained; join them")?,
                Err(cause) => Err(cause)?,
            };
            let audio = match self.codec.decode(&packet) {
                Ok(audio) => audio,
                // An MP3 frame just after a seek may need bits from before it.
                Err(CodecError::DecodeError(_)) if self.decoded.is_none() => continue,
                Err(cause) => Err(cause)?,
            };
            if audio.spec().channels().count() != self.channels || audio.spec().rate() != self.rate
            {
                return Err("the rate or the channels change".into());
            }
            if audio.frames() == 0 {
                continue;
            }
            let stamped =
                packet.pts.get().saturating_add_unsigned(packet.trim_start.get()).max(0) as usize;
            let first = self.decoded.unwrap_or(stamped);
            self.decoded = Some(first + audio.frames());
            if first + audio.frames() > self.wanted {
                audio.copy_to_vecs_planar(&mut self.piece);
                self.piece
                    .iter_mut()
                    .for_each(|channel| drop(channel.drain(..self.wanted.saturating_sub(first))));
                return Ok(true);
            }
        }
    }

    /// Makes the next read start at `frame`.
    pub(super) fn seek(&mut self, frame: usize) -> Result<()> {
        let ts = Timestamp::new(frame.saturating_sub(PRE_ROLL) as i64);
        let to = SeekTo::Timestamp { ts, track_id: self.track };
        let is_far = frame > PRE_ROLL && self.can_seek;
        if is_far && contained(|| Ok(self.format.seek(SeekMode::Accurate, to)?)).is_ok() {
            self.codec.reset();
            self.decoded = None;
        } else if self.decoded != Some(0) || is_far {
            let fresh = Self::open(&self.path)?;
            if (fresh.rate, fresh.channels) != (self.rate, self.channels) {
                return Err(Error::file(&self.path, "the file has changed since it was loaded"));
            }
            *self = fresh;
        }
        self.wanted = frame;
        Ok(())
    }

    /// The length, by going through the file if the header does not say. Nothing more can be read.
    pub(super) fn count_frames(mut self) -> Result<usize> {
        self.read()?;
        let mut frames = self.decoded.unwrap_or(0) as u64;
        let counted = contained(|| {
            while self.frames.is_none()
                && let Ok(Some(packet)) = self.format.next_packet()
            {
                frames += if packet.track_id == self.track { packet.dur.get() } else { 0 };
            }
            let frames = self.frames.unwrap_or(frames);
            check_seconds("the length in seconds", frames as f64 / f64::from(self.rate))?;
            Ok(usize::try_from(frames.max(1))?)
        });
        counted.map_err(|cause| Error::file(&self.path, cause))
    }

    /// Decodes all that is left.
    ///
    /// # Errors
    /// As for [`read`](Self::read), and if it is too long to hold in memory.
    pub fn into_clip(mut self) -> Result<Clip> {
        // A header may lie, so it is trusted with only so much.
        let likely = self.frames.unwrap_or(0).min(1 << 18) as usize;
        let mut channels: Vec<_> = (0..self.channels).map(|_| Vec::with_capacity(likely)).collect();
        let (path, most_frames) = (self.path.clone(), MAX_CLIP_SAMPLES / self.channels);
        let too_long = || {
            Error::file(
                &path,
                format!("over {most_frames} frames is too long to hold in memory; stream it"),
            )
        };
        if self.frames.is_some_and(|frames| frames > most_frames as u64) {
            return Err(too_long());
        }
        while let Some(piece) = self.read()? {
            channels
                .iter_mut()
                .zip(piece)
                .for_each(|(channel, piece)| channel.extend_from_slice(piece));
            if channels[0].len() > most_frames {
                return Err(too_long());
            }
        }
        channels.iter_mut().for_each(Vec::shrink_to_fit);
        Clip::from_memory(channels, self.rate, self.loop_points)
            .map_err(|cause| Error::file(&path, cause))
    }
}
