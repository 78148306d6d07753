//! What is wrong with a scene, and where.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A scene file's text, kept so that a place in it can be turned into a line and column.
#[derive(Debug)]
pub(super) struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(path: &Path, text: String) -> Arc<Self> {
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(Self { path: path.into(), text, line_starts })
    }
}

#[derive(Clone)]
pub(super) struct Location {
    pub file: Arc<SourceFile>,
    pub offset: usize,
}

impl Location {
    pub fn problem(&self, message: impl ToString) -> Problem {
        let line = self.file.line_starts.partition_point(|&start| start <= self.offset);
        let before = &self.file.text[self.file.line_starts[line - 1]..self.offset];
        let column = 1 + before.trim_start_matches('\u{feff}').chars().count();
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
    // Comparing is quadratic in length, and a scene may have very many names.
    let short = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let given = short(given);
    let scored = known
        .into_iter()
        .take(2_000)
        .map(|name| (strsim::jaro_winkler(&given, &short(name)), name));
    let nearest = scored
        .filter(|&(score, _)| score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
    nearest.map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}
