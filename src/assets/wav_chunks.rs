//! The chunks of a WAV file. Writers get the sizes round the audio wrong in many ways, so the codec
//! is shown a tidy file that holds the format and the audio alone.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use symphonia::core::io::MediaSource;

/// A real file has a handful. This bounds the time that a damaged one can take.
const MAX_CHUNKS: usize = 1_024;
/// The longest format, that of ADPCM with every coefficient, is about half of this.
const MAX_FORMAT_BYTES: u64 = 2_048;
/// Nine words about the sampler, of which the eighth counts the loops, then six for the first.
const SAMPLER_BYTES: u64 = 60;

/// Reads as a header of our own, followed by the file's audio.
pub(super) struct TidyWav {
    /// The first loop in the `smpl` chunk.
    pub loop_points: Option<Range<usize>>,
    header: Vec<u8>,
    file: File,
    audio: Range<u64>,
    position: u64,
}

impl TidyWav {
    pub fn new(file: File) -> io::Result<Self> {
        let (end, mut reader) = (file.metadata()?.len(), BufReader::new(&file));
        let mut bytes_at = |at: u64, count: u64| {
            let mut bytes = Vec::new();
            reader.seek(SeekFrom::Start(at))?;
            reader.by_ref().take(count).read_to_end(&mut bytes).map(|_| bytes)
        };
        let is_finished = word(&bytes_at(4, 4)?, 0) + 8 == end;
        let (mut format, mut audio, mut loop_points) = (None, None, None);
        let mut at = 12;
        for _ in 0..MAX_CHUNKS {
            let Ok(chunk) = <[u8; 8]>::try_from(bytes_at(at, 8)?) else { break };
            let (start, mut size) = (at + 8, word(&chunk, 4));
            match &chunk[..4] {
                b"fmt " if format.is_none() => {
                    format = Some(bytes_at(start, size.min(MAX_FORMAT_BYTES))?);
                }
                b"data" if audio.is_none() => {
                    size = audio_size(size, end - start, is_finished)?;
                    audio = Some(start..start + size);
                }
                b"smpl" if size >= SAMPLER_BYTES && loop_points.is_none() => {
                    let sampler = bytes_at(start, SAMPLER_BYTES)?;
                    let [loops, first, last] = [28, 44, 48].map(|at| word(&sampler, at) as usize);
                    loop_points = (loops > 0 && last > 0).then_some(first..last.saturating_add(1));
                }
                _ => {}
            }
            at = start + size;
            // Some writers leave out the zero that should pad a chunk to an even size.
            let is_unpadded = |next: &[u8]| matches!(next, b"fmt " | b"data" | b"smpl" | b"LIST");
            at += u64::from(size % 2 == 1 && !is_unpadded(&bytes_at(at, 4)?));
        }
        let mut format = format.ok_or(io::Error::other("the WAV file has no `fmt ` chunk"))?;
        let audio = audio.ok_or(io::Error::other("the WAV file has no `data` chunk"))?;
        format.resize(format.len().next_multiple_of(2), 0);
        // All ones is "unknown", and the audio then runs to the end.
        let size = |bytes: u64| u32::try_from(bytes).unwrap_or(u32::MAX).to_le_bytes();
        let (format_size, audio_size) = (size(format.len() as u64), size(audio.end - audio.start));
        let header =
            [&b"RIFF\xff\xff\xff\xffWAVEfmt "[..], &format_size, &format, b"data", &audio_size];
        Ok(Self { loop_points, header: header.concat(), file, audio, position: 0 })
    }

    fn len(&self) -> u64 {
        self.header.len() as u64 + self.audio.end - self.audio.start
    }
}

/// The bytes of audio, given how many the chunk claims and how many the file has left.
fn audio_size(claimed: u64, left: u64, is_finished: bool) -> io::Result<u64> {
    match claimed {
        // A recorder that was stopped before it could fill in the sizes.
        0 if !is_finished => Ok(left),
        // Writers to a pipe cannot go back, and claim about the most that 31 or 32 bits hold.
        0x7fff_0000..=0x8000_0000 | 0xffff_0000.. if claimed > left => Ok(left),
        0xffff_ffff => Ok(left),
        _ if claimed <= left => Ok(claimed),
        _ => Err(io::Error::other(format!(
            "the file is cut short, with {left} of its {claimed} bytes of audio; \
             `ffmpeg -i IN.wav -c copy OUT.wav` keeps what there is"
        ))),
    }
}

/// Zero past the end.
fn word(bytes: &[u8], at: usize) -> u64 {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
    word.map_or(0, |&word| u32::from_le_bytes(word).into())
}

impl Read for TidyWav {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.header.len() as u64) {
            None => (&self.header[self.position as usize..]).read(buffer)?,
            Some(offset) => {
                let at = self.file.seek(SeekFrom::Start(self.audio.start + offset))?;
                (&self.file).take(self.audio.end.saturating_sub(at)).read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for TidyWav {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?.min(self.len());
        Ok(self.position)
    }
}

impl MediaSource for TidyWav {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len())
    }
}
