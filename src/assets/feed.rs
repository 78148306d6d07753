//! Samples that arrive while a voice plays.

use roomtone_kernels::{Cursor, Resampler};
use rtrb::{Consumer, Producer, RingBuffer};

/// Where the host writes the samples of a voice: speech from the network, video sound, a synth.
///
/// The voice waits for the first samples, plays silence whenever they run out, and ends once the
/// feed has been dropped and what it held has played. It can be moved to any thread.
#[derive(Debug)]
pub struct Feed {
    producer: Producer<f32>,
    channels: usize,
}

impl Feed {
    pub(crate) fn new(
        rate: u32,
        channels: usize,
        capacity: usize,
        block: usize,
    ) -> (Self, Box<FeedReader>) {
        let (producer, consumer) = RingBuffer::new(capacity * channels);
        let window = vec![0.0; block * Cursor::MAX_STEP as usize + 2 * Resampler::REACH + 4];
        let windows = vec![window; channels];
        let reader = FeedReader { rate, consumer, windows, buffered: 0, next: 0, padding: 0 };
        (Self { producer, channels }, Box::new(reader))
    }

    /// Queues as many whole interleaved frames as there is room for, and returns how many.
    /// Samples that are not finite become silence. It never blocks.
    pub fn push(&mut self, samples: &[f32]) -> usize {
        let frames = self.free_frames().min(samples.len() / self.channels);
        let finite = samples.iter().map(|&sample| if sample.abs() <= 1e15 { sample } else { 0.0 });
        let chunk = self.producer.write_chunk_uninit(frames * self.channels);
        chunk.map_or(0, |chunk| chunk.fill_from_iter(finite) / self.channels)
    }

    /// How many frames [`push`](Self::push) would take now.
    pub fn free_frames(&self) -> usize {
        self.producer.slots() / self.channels
    }

    /// How many samples make a frame.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Whether the voice has gone, so that nothing pushed will be heard.
    pub fn is_closed(&self) -> bool {
        self.producer.is_abandoned()
    }
}

/// The voice's end of a [`Feed`]: a window that slides along the samples.
pub(crate) struct FeedReader {
    pub rate: u32,
    consumer: Consumer<f32>,
    windows: Vec<Vec<f32>>,
    /// Frames in the windows.
    buffered: usize,
    /// The first of them that has not been played.
    next: usize,
    /// How many of them, at the end, are silence that stands in for samples.
    padding: usize,
}

impl FeedReader {
    pub fn channels(&self) -> usize {
        self.windows.len()
    }

    pub fn is_primed(&self) -> bool {
        !self.consumer.is_empty() || self.consumer.is_abandoned()
    }

    /// Where a voice that takes this over should start.
    pub fn start_position(&self) -> f64 {
        self.next as f64
    }

    pub fn window(&self, channel: usize) -> &[f32] {
        &self.windows[channel][..self.buffered]
    }

    /// Slides the windows, and `cursor` with them, to cover a read of `frames`. Returns false if
    /// samples were due and had not come.
    pub fn fill(&mut self, cursor: &mut Cursor, frames: usize) -> bool {
        let passed =
            (cursor.frame().max(0) as usize).saturating_sub(Resampler::REACH).min(self.buffered);
        self.windows.iter_mut().for_each(|window| window.copy_within(passed..self.buffered, 0));
        self.buffered -= passed;
        *cursor = cursor.shifted(-(passed as i64));

        let end = cursor.advanced(frames);
        // No further than the filter reaches, so that a host need keep little ahead.
        let reach = if cursor.is_verbatim() {
            0
        } else {
            (11.0 * cursor.step().max(end.step())) as usize + 9
        };
        self.next = end.frame().max(0) as usize;
        let wanted = (self.next + reach.min(Resampler::REACH + 1)).min(self.windows[0].len());
        let (missing, channels) = (wanted.saturating_sub(self.buffered), self.channels());
        let has_ended = self.consumer.is_abandoned();
        let arrived = missing.min(self.consumer.slots() / channels);
        if let Ok(chunk) = self.consumer.read_chunk(arrived * channels) {
            for (channel, window) in self.windows.iter_mut().enumerate() {
                // The ring holds whole frames, so it wraps between two.
                let (first, second) = chunk.as_slices();
                let frames = first.chunks_exact(channels).chain(second.chunks_exact(channels));
                let (fresh, rest) = window[self.buffered..][..missing].split_at_mut(arrived);
                fresh.iter_mut().zip(frames).for_each(|(sample, frame)| *sample = frame[channel]);
                rest.fill(0.0);
            }
            chunk.commit_all();
        }
        self.buffered += missing;
        self.padding = missing - arrived + if arrived > 0 { 0 } else { self.padding };
        arrived == missing || has_ended
    }

    pub fn is_spent(&self, cursor: Cursor) -> bool {
        self.is_drained() && cursor.frame() + self.padding as i64 >= self.buffered as i64
    }

    pub fn is_drained(&self) -> bool {
        self.consumer.is_abandoned() && self.consumer.is_empty()
    }

    /// Throws away the frames that a virtual voice would have played.
    pub fn skip(&mut self, frames: usize) {
        let samples = self.consumer.slots().min(frames.saturating_mul(self.channels()));
        if let Ok(chunk) = self.consumer.read_chunk(samples) {
            chunk.commit_all();
        }
    }
}
