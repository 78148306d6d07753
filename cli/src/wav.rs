//! 32-bit float WAV files, with the channel mask of their layout.

use anyhow::{Result, ensure};
use roomtone::Speakers;

use crate::output::Output;

const HEADER_BYTES: u64 = 80;
/// Sizes in the header have 32 bits.
const MAX_DATA_BYTES: u64 = u32::MAX as u64 - HEADER_BYTES;
const FLUSH_BYTES: usize = 1 << 18;

pub struct WavWriter {
    output: Output,
    channels: usize,
    rate: u32,
    /// What the header says, and what has come.
    stated_frames: u64,
    samples: u64,
    buffer: Vec<u8>,
}

impl WavWriter {
    /// If `frames` turns out wrong, the header is mended at the end.
    pub fn new(output: Output, channels: usize, rate: u32, frames: u64) -> Result<Self> {
        let mut writer =
            Self { output, channels, rate, stated_frames: frames, samples: 0, buffer: Vec::new() };
        writer.check_size(frames.saturating_mul(channels as u64))?;
        writer.buffer = writer.header();
        Ok(writer)
    }

    pub fn write(&mut self, interleaved: &[f32]) -> Result<()> {
        self.samples += interleaved.len() as u64;
        self.check_size(self.samples)?;
        self.buffer.extend(interleaved.iter().flat_map(|sample| sample.to_le_bytes()));
        if self.buffer.len() >= FLUSH_BYTES {
            self.output.write(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    /// The file, ready to be committed.
    pub fn finish(mut self) -> Result<Output> {
        self.output.write(&self.buffer)?;
        let frames = self.samples / self.channels as u64;
        if std::mem::replace(&mut self.stated_frames, frames) != frames {
            self.output.rewrite_start(&self.header())?;
        }
        Ok(self.output)
    }

    fn check_size(&self, samples: u64) -> Result<()> {
        let most_seconds = MAX_DATA_BYTES / 4 / self.channels as u64 / u64::from(self.rate);
        ensure!(
            samples <= MAX_DATA_BYTES / 4,
            "{}: a WAV file holds at most 4 GB, which is {most_seconds} s of {} channels at {} Hz",
            self.output.path.display(),
            self.channels,
            self.rate,
        );
        Ok(())
    }

    fn header(&self) -> Vec<u8> {
        const EXTENSIBLE: u16 = 0xfffe;
        const FLOAT_GUID: [u8; 16] =
            [3, 0, 0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];
        let (frames, frame_bytes) = (self.stated_frames as u32, 4 * self.channels as u32);
        let mask = Speakers::with_channels(self.channels).map_or(0, Speakers::wav_mask);
        let (short, long) = (u16::to_le_bytes, u32::to_le_bytes);
        let fields: [&[u8]; 20] = [
            b"RIFF",
            &long(HEADER_BYTES as u32 - 8 + frames * frame_bytes),
            b"WAVE",
            b"fmt ",
            &long(40),
            &short(EXTENSIBLE),
            &short(self.channels as u16),
            &long(self.rate),
            &long(self.rate * frame_bytes),
            &short(frame_bytes as u16),
            &short(32),
            &short(22),
            &short(32),
            &long(mask),
            &FLOAT_GUID,
            b"fact",
            &long(4),
            &long(frames),
            b"data",
            &long(frames * frame_bytes),
        ];
        fields.concat()
    }
}
