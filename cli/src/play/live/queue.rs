//! Rendered frames on their way to the device.

use std::time::Duration;

use roomtone::{Config, Speakers};
use roomtone_cpal::Source;

const NAP: Duration = Duration::from_micros(200);

pub struct Queue {
    samples: rtrb::Producer<f32>,
    channels: usize,
    ahead: usize,
    /// The most of a device's buffer that there is room to render ahead for.
    max_buffer: usize,
}

/// The device's end. When it runs dry it waits rather than make up silence: a device that has no
/// clock is held back, and one that has is late, which the backend counts.
pub struct Tap {
    samples: rtrb::Consumer<f32>,
    rate: u32,
    speakers: Speakers,
}

pub fn new(config: &Config, ahead: usize) -> (Queue, Tap) {
    let (channels, max_buffer) = (config.speakers.channels(), config.rate as usize);
    let (producer, consumer) =
        rtrb::RingBuffer::new((ahead + max_buffer + config.block) * channels);
    (
        Queue { samples: producer, channels, ahead, max_buffer },
        Tap { samples: consumer, rate: config.rate, speakers: config.speakers },
    )
}

impl Queue {
    fn frames(&self) -> usize {
        (self.samples.buffer().capacity() - self.samples.slots()) / self.channels
    }

    pub fn is_empty(&self) -> bool {
        self.frames() == 0
    }

    /// Whether the next buffer of the device would leave it less than far enough ahead.
    pub fn wants_more(&self, buffer: usize) -> bool {
        self.frames() <= self.ahead + buffer.min(self.max_buffer)
    }

    /// Takes up to a block, when it [wants more](Self::wants_more).
    pub fn push(&mut self, interleaved: &[f32]) {
        self.samples
            .push_entire_slice(interleaved)
            .expect("it has room for a block beyond its target");
    }
}

impl Source for Tap {
    fn rate(&self) -> u32 {
        self.rate
    }

    fn speakers(&self) -> Speakers {
        self.speakers
    }

    fn fill(&mut self, channels: &mut [&mut [f32]]) {
        for frame in 0..channels[0].len() {
            // Frames are pushed whole.
            while self.samples.is_empty() && !self.samples.is_abandoned() {
                std::thread::sleep(NAP);
            }
            for channel in channels.iter_mut() {
                channel[frame] = self.samples.pop().unwrap_or(0.0);
            }
        }
    }
}
