//! Where a voice's samples come from.

use std::ops::Range;

use roomtone_kernels::{Cursor, Resampler};

use crate::assets::{FeedReader, Samples};

pub(crate) enum Source {
    Clip(ClipReader),
    Feed(Box<FeedReader>),
}

pub(crate) struct ClipReader {
    samples: Samples,
    repeat: Option<Range<i64>>,
    /// Whether the loop has come round, so that what precedes its start is its end.
    has_wrapped: bool,
}

impl Source {
    pub fn clip(samples: Samples, repeat: Option<Range<usize>>) -> Self {
        let repeat = repeat.map(|frames| frames.start as i64..frames.end as i64);
        Self::Clip(ClipReader { samples, repeat, has_wrapped: false })
    }

    pub fn rate(&self) -> u32 {
        match self {
            Self::Clip(clip) => clip.samples.rate,
            Self::Feed(feed) => feed.rate,
        }
    }

    #[inline]
    pub fn channels(&self) -> usize {
        match self {
            Self::Clip(clip) => clip.samples.channels.len(),
            Self::Feed(feed) => feed.channels(),
        }
    }

    /// Where a voice starts that is `lead` frames further on than `position`, or behind it.
    pub(super) fn start_position(&self, position: f64, lead: f64) -> f64 {
        match self {
            Self::Feed(feed) => feed.start_position() + position.fract(),
            // Going back past the start of a loop leads to its end.
            Self::Clip(ClipReader { repeat: Some(repeat), .. })
                if position >= repeat.start as f64 && position + lead < repeat.start as f64 =>
            {
                let (start, len) = (repeat.start as f64, (repeat.end - repeat.start) as f64);
                start + (position + lead - start).rem_euclid(len)
            }
            Self::Clip(_) => (position + lead).max(0.0),
        }
    }

    /// What reading `frames` of a channel from `cursor` is likely to need from far out in memory.
    #[inline]
    pub(super) fn upcoming(&self, channel: usize, cursor: Cursor, frames: usize) -> Option<&[f32]> {
        // The resampler loads whole vectors, which reach past the last sample that it uses.
        const OVERREACH: usize = 48;
        let Self::Clip(clip) = self else { return None };
        let samples = clip.samples.channels.get(channel)?.get(cursor.frame() as usize..)?;
        Some(&samples[..samples.len().min((cursor.step() * frames as f64) as usize + OVERREACH)])
    }

    /// Gets ready to read `frames` from `cursor`, and returns false if a feed ran dry.
    #[inline]
    pub(super) fn prepare(&mut self, cursor: &mut Cursor, frames: usize, looping: bool) -> bool {
        match self {
            Self::Clip(clip) => {
                if let Some(repeat) =
                    clip.repeat.as_ref().filter(|repeat| looping && cursor.frame() >= repeat.end)
                {
                    let len = repeat.end - repeat.start;
                    *cursor = cursor.shifted(-(cursor.frame() - repeat.start) / len * len);
                    clip.has_wrapped = true;
                }
                true
            }
            Self::Feed(feed) => feed.fill(cursor, frames),
        }
    }

    /// The samples that reading `frames` of a channel needs, and the cursor within them. They are
    /// gathered in `scratch` if they span the seam of a loop.
    #[inline]
    pub(super) fn window<'a>(
        &'a self,
        channel: usize,
        cursor: Cursor,
        frames: usize,
        looping: bool,
        scratch: &'a mut [f32],
    ) -> (&'a [f32], Cursor) {
        let clip = match self {
            Self::Clip(clip) => clip,
            Self::Feed(feed) => return (feed.window(channel), cursor),
        };
        let samples = &clip.samples.channels[channel];
        let Some(repeat) = &clip.repeat else { return (samples, cursor) };
        let reach = if cursor.is_verbatim() { 0 } else { Resampler::REACH as i64 };
        let span = cursor.frame() - reach..cursor.advanced(frames).frame() + reach + 1;
        // The signal is periodic below and above these.
        let low = if clip.has_wrapped { repeat.start } else { i64::MIN };
        let high = if looping { repeat.end } else { i64::MAX };
        if span.start >= low && span.end <= high {
            return (samples, cursor);
        }
        let window = &mut scratch[..(span.end - span.start) as usize];
        let mut frame = span.start;
        while frame < span.end {
            let rest = &mut window[(frame - span.start) as usize..];
            let from = if (low..high).contains(&frame) {
                frame..high.min(samples.len() as i64)
            } else {
                repeat.start + (frame - repeat.start).rem_euclid(repeat.end - repeat.start)
                    ..repeat.end
            };
            let len = if from.start < 0 || from.is_empty() {
                let len = if frame < 0 { rest.len().min(-frame as usize) } else { rest.len() };
                rest[..len].fill(0.0);
                len
            } else {
                let len = rest.len().min((from.end - from.start) as usize);
                rest[..len].copy_from_slice(&samples[from.start as usize..][..len]);
                len
            };
            frame += len as i64;
        }
        (window, cursor.shifted(-span.start))
    }

    /// Whether a voice at `cursor` has nothing more to read.
    #[inline]
    pub(super) fn is_spent(&self, cursor: Cursor, looping: bool) -> bool {
        match self {
            Self::Clip(clip) => {
                let ringing =
                    if cursor.is_verbatim() { 0 } else { 8 * cursor.step().ceil() as i64 };
                !(looping && clip.repeat.is_some())
                    && cursor.frame() >= clip.samples.frames() as i64 + ringing
            }
            Self::Feed(feed) => feed.is_spent(cursor),
        }
    }
}
