//! Calls into the libraries that parse files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symphonia::core::io::MediaSource;

/// Why a file cannot be used. The caller adds its name.
pub(super) type Cause = Box<dyn std::error::Error>;

/// Some damaged files make a parser panic, which must not take a game down.
pub(super) fn contained<T>(parse: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err("the file is malformed".into()))
}

/// Refuses pipes and devices, which cannot be sought in and may never end.
pub(super) fn open_file(path: &Path) -> Result<File, Cause> {
    match path.metadata()? {
        metadata if !metadata.is_file() => Err("not a regular file".into()),
        metadata if metadata.len() == 0 => Err("the file is empty".into()),
        _ => Ok(File::open(path)?),
    }
}

/// A file that does not tell its size. Given that, the MP3 reader guesses a length from the first
/// frames' bit rate when no header states one, and drops whatever comes after it.
pub(super) struct Unmeasured(pub File);

impl Read for Unmeasured {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Unmeasured {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl MediaSource for Unmeasured {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        None
    }
}
