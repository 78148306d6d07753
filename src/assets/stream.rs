//! Decodes long files into feeds, just ahead of their voices.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use roomtone_kernels::{Cursor, Resampler};

use super::clip::stereo_fold;
use super::{Decoder, Feed, FeedReader};
use crate::{Clip, Error, Format, Result};

const PUMP_INTERVAL: Duration = Duration::from_millis(10);

/// Runs an engine's streams: on a thread that starts with the first, or offline in `pump`.
pub(crate) struct Streamer {
    format: Format,
    offline: Option<Vec<Stream>>,
    thread: Option<Sender<Stream>>,
    failures: (Sender<Error>, Receiver<Error>),
}

/// Lets a stream out of its loop.
pub(crate) struct StreamHandle(Arc<AtomicBool>);

impl StreamHandle {
    pub fn set_looping(&self, looping: bool) {
        self.0.store(looping, Relaxed);
    }
}

struct Stream {
    path: PathBuf,
    decoder: Option<Decoder>,
    feed: Feed,
    repeat: Option<Range<usize>>,
    looping: Arc<AtomicBool>,
    /// The frame after those in `pending`.
    frame: usize,
    /// Interleaved samples that the feed had no room for.
    pending: Vec<f32>,
    failures: Sender<Error>,
}

impl Streamer {
    pub fn new(format: Format, offline: bool) -> Self {
        Self { format, offline: offline.then(Vec::new), thread: None, failures: mpsc::channel() }
    }

    pub fn open(
        &mut self,
        path: &Path,
        clip: &Clip,
        frame: usize,
        repeat: Option<Range<usize>>,
    ) -> (Box<FeedReader>, StreamHandle) {
        let fastest_block = self.format.block * Cursor::MAX_STEP as usize + 2 * Resampler::REACH;
        let capacity = clip.rate() as usize / 2 + fastest_block;
        let (feed, reader) =
            Feed::new(clip.rate(), clip.channels().min(2), capacity, self.format.block);
        let looping = Arc::new(AtomicBool::new(true));
        let (handle, failures) = (StreamHandle(looping.clone()), self.failures.0.clone());
        let stream = Stream {
            path: path.into(),
            decoder: None,
            feed,
            repeat,
            looping,
            frame,
            pending: Vec::new(),
            failures,
        };
        match &mut self.offline {
            Some(streams) => streams.push(stream),
            None => drop(self.thread.get_or_insert_with(|| spawn(&self.failures.0)).send(stream)),
        }
        (reader, handle)
    }

    pub fn pump(&mut self) {
        if let Some(streams) = &mut self.offline {
            streams.retain_mut(Stream::pump);
        }
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.failures.1.try_recv().ok()
    }
}

fn spawn(failures: &Sender<Error>) -> Sender<Stream> {
    let (sender, arrivals) = mpsc::channel();
    let run = move || {
        let mut streams = Vec::new();
        loop {
            match arrivals.recv_timeout(if streams.is_empty() {
                Duration::MAX
            } else {
                PUMP_INTERVAL
            }) {
                Ok(stream) => streams.push(stream),
                Err(RecvTimeoutError::Timeout) => {}
                // Voices play on for as long as the renderer does.
                Err(RecvTimeoutError::Disconnected) if streams.is_empty() => return,
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(PUMP_INTERVAL),
            }
            streams.retain_mut(Stream::pump);
        }
    };
    if let Err(cause) = std::thread::Builder::new().name("roomtone-streams".into()).spawn(run) {
        let _ =
            failures.send(Error::invalid(format!("cannot start the streaming thread: {cause}")));
    }
    sender
}

impl Stream {
    /// Fills the feed, and returns whether there is more to do.
    fn pump(&mut self) -> bool {
        while !self.feed.is_closed() {
            let taken = self.feed.push(&self.pending);
            self.pending.drain(..taken * self.feed.channels());
            if !self.pending.is_empty() {
                return true;
            }
            match self.decode() {
                Ok(true) => {}
                Ok(false) => break,
                Err(failure) => {
                    let _ = self.failures.send(failure);
                    break;
                }
            }
        }
        false
    }

    /// Refills `pending`, and returns false at the end.
    fn decode(&mut self) -> Result<bool> {
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            None => {
                let decoder = self.decoder.insert(Decoder::open(&self.path)?);
                if decoder.channels().min(2) != self.feed.channels() {
                    return Err(Error::file(
                        &self.path,
                        "the file has changed since it was loaded",
                    ));
                }
                decoder.seek(self.frame)?;
                decoder
            }
        };
        let repeat = self
            .repeat
            .clone()
            .filter(|repeat| self.looping.load(Relaxed) && self.frame < repeat.end);
        let fold = stereo_fold(decoder.channels())?;
        let piece = decoder.read()?;
        let frames = piece.map_or(0, |piece| {
            piece[0].len().min(repeat.as_ref().map_or(usize::MAX, |repeat| repeat.end - self.frame))
        });
        if let Some(piece) = piece {
            let mut stereo = Vec::new();
            if let Some(fold) = fold {
                stereo.resize(2, vec![0.0; piece[0].len()]);
                fold.process(piece, &mut stereo);
            }
            let channels = if stereo.is_empty() { piece } else { &stereo };
            self.pending.extend(
                (0..frames).flat_map(|frame| channels.iter().map(move |channel| channel[frame])),
            );
        }
        self.frame += frames;
        match repeat {
            // A file that ends before its loop starts has nothing to repeat.
            Some(repeat)
                if self.frame == repeat.end || (frames == 0 && self.frame > repeat.start) =>
            {
                self.frame = repeat.start;
                decoder.seek(repeat.start).map(|()| true)
            }
            _ => Ok(frames > 0),
        }
    }
}
