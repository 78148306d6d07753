//! What is wrong with a scene, and where.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const STRIDE: usize = 1_024;

/// A scene file's text, kept so that a place in it can be turned into a line and column.
#[derive(Debug)]
pub(super) struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    /// The line and column at every `STRIDE` bytes, so that no place is far from a known one.
    marks: Vec<(usize, usize)>,
}

impl SourceFile {
    pub fn new(path: &Path, text: String) -> Arc<Self> {
        let mut marks = vec![(1, usize::from(!text.starts_with('\u{feff}')))];
        for stretch in text.as_bytes().chunks(STRIDE) {
            marks.push(place_after(marks[marks.len() - 1], stretch));
        }
        Arc::new(Self { path: path.into(), text, marks })
    }
}

fn place_after(start: (usize, usize), utf8: &[u8]) -> (usize, usize) {
    utf8.iter().fold(start, |(line, column), byte| match byte {
        b'\n' => (line + 1, 1),
        // The later bytes of a character.
        0x80..0xc0 => (line, column),
        _ => (line, column + 1),
    })
}

#[derive(Clone)]
pub(super) struct Location {
    pub file: Arc<SourceFile>,
    pub offset: usize,
}

impl Location {
    pub fn problem(&self, message: impl ToString) -> Problem {
        let mark = self.offset / STRIDE;
        let since = &self.file.text.as_bytes()[mark * STRIDE..self.offset];
        let (line, column) = place_after(self.file.marks[mark], since);
        // A byte-order mark is column 0.
        let column = column.max(1);
        Problem { path: self.file.path.clone(), line, column, message: message.to_string() }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.file.path.display(), self.offset)
    }
}

/// One thing that is wrong with a scene.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Problem {
    /// The scene file that it is in.
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// What is wrong, and often what to do.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.path.display(), self.line, self.column, self.message)
    }
}

/// All that is wrong with a scene, in order. It displays one problem to a line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Problems {
    /// The problems, or the first 1,000.
    pub list: Vec<Problem>,
    /// The files that were read or looked for. Changing one may mend the scene.
    pub files: Vec<PathBuf>,
}

impl Problems {
    pub(super) const MAX: usize = 1_000;
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.list.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Problems {}

/// "; did you mean `x`?" for the nearest of `known`, if any is near.
pub(super) fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(given, known).map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}

pub(super) fn nearest<'a>(
    given: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Comparing is quadratic in length, and a scene may have very many names.
    let short = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let given = short(given);
    let scored =
        known.into_iter().take(500).map(|name| (strsim::jaro_winkler(&given, &short(name)), name));
    let nearest = scored
        .filter(|&(score, _)| score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
    nearest.map(|(_, name)| name)
}
