//! What the decoder does not tell us about a WAV file.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

/// A real file has a handful. This bounds the time that a damaged one can take.
const MAX_CHUNKS: usize = 1_024;

/// The first loop in the `smpl` chunk, if this is a WAV file with one.
pub(super) fn loop_points(file: &mut (impl Read + Seek)) -> io::Result<Option<Range<usize>>> {
    let word =
        |bytes: &[u8], at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| bytes[at + byte]));
    let mut header = [0; 12];
    file.read_exact(&mut header)?;
    if &header[..4] != b"RIFF" || &header[8..] != b"WAVE" {
        return Ok(None);
    }
    for _ in 0..MAX_CHUNKS {
        file.read_exact(&mut header[..8])?;
        let size = word(&header, 4);
        // Nine words about the sampler, of which the eighth counts the loops, then six for each.
        let mut sampler = [0; 60];
        if &header[..4] == b"smpl" && size as usize >= sampler.len() {
            file.read_exact(&mut sampler)?;
            let (first, last) = (word(&sampler, 44) as usize, word(&sampler, 48) as usize);
            return Ok((word(&sampler, 28) > 0).then_some(first..last.saturating_add(1)));
        }
        file.seek(SeekFrom::Current(i64::from(size) + i64::from(size % 2)))?;
    }
    Ok(None)
}
