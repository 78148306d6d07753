//! Which speaker each channel of a device feeds.

use roomtone::Speakers;

/// How a host orders the channels of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Wav,
    /// The back pair comes before the centre and LFE.
    Alsa,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wiring {
    pub rate: u32,
    pub channels: usize,
    pub speakers: Speakers,
    order: Order,
}

impl Wiring {
    /// A channel count that is no layout's is an audio interface, whose first pair is the monitors.
    pub fn new(rate: u32, channels: usize, order: Order) -> Self {
        Self {
            rate,
            channels,
            speakers: Speakers::with_channels(channels).unwrap_or_default(),
            order,
        }
    }

    /// Uses the first channels for `speakers`, if the device has no layout but has enough.
    pub fn preferring(self, speakers: Speakers) -> Self {
        let is_free = self.speakers.channels() != self.channels;
        let fits = (3..=self.channels).contains(&speakers.channels());
        if is_free && fits { Self { speakers, ..self } } else { self }
    }

    /// The device's channel for a channel of the layout.
    pub fn slot(self, channel: usize) -> usize {
        match channel {
            2..6 if self.order == Order::Alsa && self.speakers.channels() >= 6 => {
                [4, 5, 2, 3][channel - 2]
            }
            _ => channel,
        }
    }
}
