//! Results, as rows of a Markdown table.

use std::fmt;

pub const HEADING: &str = "| Work | Roomtone | Against | Theirs | Ratio | Bar | Aim | Reaches |\n\
                           |---|--:|---|--:|--:|--:|--:|---|";

/// The bar that a figure must reach, and the aim beyond it.
#[derive(Clone, Copy)]
pub enum Goal {
    /// Their time over ours, at least.
    Faster(f64, Option<f64>),
    /// Our time over theirs, at most.
    Within(f64, Option<f64>),
    /// Our time as a percentage of theirs, at most.
    Percent(f64, Option<f64>),
}

/// Two times in microseconds, and what they should come to.
pub struct Row {
    pub name: String,
    pub ours: f64,
    /// What our time is made of.
    pub note: String,
    pub against: String,
    pub theirs: f64,
    pub goal: Goal,
}

impl Row {
    pub fn new(name: &str, ours: f64, against: impl Into<String>, theirs: f64, goal: Goal) -> Self {
        Self { name: name.into(), ours, note: String::new(), against: against.into(), theirs, goal }
    }

    /// The figure, the bar and the aim.
    pub fn figures(&self) -> (f64, f64, Option<f64>) {
        match self.goal {
            Goal::Faster(bar, aim) => (self.theirs / self.ours, bar, aim),
            Goal::Within(bar, aim) => (self.ours / self.theirs, bar, aim),
            Goal::Percent(bar, aim) => (100.0 * self.ours / self.theirs, bar, aim),
        }
    }

    pub fn reaches(&self, mark: f64) -> bool {
        let (figure, ..) = self.figures();
        if matches!(self.goal, Goal::Faster(..)) { figure >= mark } else { figure <= mark }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (figure, bar, aim) = self.figures();
        let (under, unit) = match self.goal {
            Goal::Faster(..) => ("", "x"),
            Goal::Within(..) => ("under ", "x"),
            Goal::Percent(..) => ("under ", "%"),
        };
        let verdict = match (self.reaches(bar), aim.is_some_and(|aim| self.reaches(aim))) {
            (true, true) => "aim",
            (true, false) => "bar",
            _ => "**neither**",
        };
        let aim = aim.map_or(String::new(), |aim| format!("{under}{aim}{unit}"));
        let (Self { name, note, against, .. }, ours, theirs) =
            (self, time(self.ours), time(self.theirs));
        write!(
            f,
            "| {name} | {ours}{note} | {against} | {theirs} | {figure:.2}{unit} | {under}{bar}{unit} | {aim} | {verdict} |"
        )
    }
}

pub fn time(micros: f64) -> String {
    match micros {
        ..10.0 => format!("{micros:.2} µs"),
        ..100.0 => format!("{micros:.1} µs"),
        ..100_000.0 => format!("{micros:.0} µs"),
        _ => format!("{:.0} ms", micros / 1e3),
    }
}
