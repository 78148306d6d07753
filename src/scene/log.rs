//! Collects problems, so that reading can go on past them, and keeps one mistake to one report.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use super::Name;
use super::problem::{Location, Problem, Problems};

#[derive(Default)]
pub(super) struct Log {
    pub problems: RefCell<Vec<Problem>>,
    /// Every use of a name, with the kind of element that must define it.
    pub references: RefCell<Vec<(&'static str, Name)>>,
    /// Whether a file could not be read, and so might have defined anything.
    pub missed_file: Cell<bool>,
    /// Names that faulty elements may have been meant to define.
    excused: RefCell<HashSet<String>>,
}

impl Log {
    pub fn report(&self, at: &Location, message: impl ToString) {
        if !self.is_full() {
            self.problems.borrow_mut().push(at.problem(message));
        }
    }

    pub fn len(&self) -> usize {
        self.problems.borrow().len()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= Problems::MAX
    }

    pub fn excuse(&self, name: &str) {
        self.excused.borrow_mut().insert(name.trim().into());
    }

    /// Whether it is news that nothing defines `name`.
    pub fn would_miss(&self, name: &str) -> bool {
        !self.is_full() && !self.missed_file.get() && !self.excused.borrow().contains(name)
    }
}
