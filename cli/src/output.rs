//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// Written beside its destination, and moved there by [`commit`](Self::commit).
pub struct Output {
    /// As the user gave it.
    pub path: PathBuf,
    destination: PathBuf,
    file: File,
    /// None for a device or a pipe, which is written directly.
    temporary: Option<TempPath>,
}

impl Output {
    /// Refuses to replace any of `inputs`.
    pub fn create(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        crate::interrupt::catch();
        Self::open(path, inputs).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) {
            let file = File::options().write(true).open(path)?;
            return Ok(Self { path: path.into(), destination: path.into(), file, temporary: None });
        }
        let is_input =
            |input: &Path| input.is_file() && same_file::is_same_file(path, input).unwrap_or(false);
        ensure!(!inputs.iter().any(|input| is_input(input.as_ref())), "it is one of the inputs");
        ensure!(
            !existing.as_ref().is_some_and(|it| it.permissions().readonly()),
            "it is read-only"
        );

        // Going by the real path replaces a link's target, not the link.
        let path_in_full = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path_in_full.parent().context("it is not a file")?.canonicalize()?;
        let destination = folder.join(path_in_full.file_name().context("it is not a file")?);
        let temporary = tempfile::Builder::new()
            .prefix(".roomtone-")
            .make_in(folder, |path| File::create_new(path))?;
        let (file, temporary) = temporary.into_parts();
        crate::interrupt::remove_on_exit(&temporary);
        existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        Ok(Self { path: path.into(), destination, file, temporary: Some(temporary) })
    }

    /// Refuses two outputs that would be one file.
    pub fn check_distinct<'a>(outputs: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let mut seen = Vec::new();
        for output in outputs.into_iter().filter(|output| output.is_file()) {
            ensure!(
                !seen.contains(&&output.destination),
                "{} is named for two outputs",
                output.path.display()
            );
            seen.push(&output.destination);
        }
        Ok(())
    }

    /// If not, it may be the standard output, where nothing else should be said.
    pub fn is_file(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.file.write_all(bytes);
        self.blame(written)
    }

    /// Writes over the first bytes.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.file.rewind().and_then(|()| self.file.write_all(bytes));
        self.blame(written)
    }

    pub fn commit(mut self) -> Result<()> {
        crate::interrupt::check()?;
        let moved = self
            .temporary
            .take()
            .map_or(Ok(()), |temporary| Ok(temporary.persist(&self.destination)?));
        self.blame(moved)
    }

    fn blame(&self, outcome: io::Result<()>) -> Result<()> {
        outcome.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Prints a line. A reader that has gone, such as `head`, is no reason to panic.
pub fn say(text: impl std::fmt::Display) {
    let _ = writeln!(io::stdout(), "{text}");
}
