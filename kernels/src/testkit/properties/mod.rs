//! Named properties. Wrap your code in closures, then run one property or `all` of them.
//!
//! Runs are seeded, so they give the same verdict every time, and they write no files. A panic in
//! the code under test is a failure like any other.

mod convolution;
mod panning;
mod resampling;

use std::fmt;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestError, TestRunner};

pub use convolution::Convolution;
pub use panning::Panning;
pub use resampling::Resampling;

use super::measure::error_db;

/// A property that does not hold, with the smallest case found.
#[derive(Clone, Debug)]
pub struct Failure<Case> {
    /// The property's name.
    pub property: &'static str,
    /// What went wrong.
    pub reason: String,
    /// The shrunk case.
    pub case: Case,
}

/// The verdict on a property.
pub type Verdict<Case> = Result<(), Box<Failure<Case>>>;

impl<Case: fmt::Debug> fmt::Display for Failure<Case> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} fails: {}, for {:?}", self.property, self.reason, self.case)
    }
}

impl<Case: fmt::Debug> std::error::Error for Failure<Case> {}

/// Runs a property of your own on `cases` seeded cases.
///
/// # Errors
/// With the shrunk case, if `test` fails or panics.
///
/// # Panics
/// If too many cases are rejected to reach a verdict.
pub fn check<S: Strategy>(
    property: &'static str,
    cases: u32,
    strategy: S,
    test: impl Fn(S::Value) -> TestCaseResult,
) -> Verdict<S::Value> {
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 20_000,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    TestRunner::new(config).run(&strategy, test).map_err(|error| match error {
        TestError::Fail(reason, case) => {
            Box::new(Failure { property, reason: reason.to_string(), case })
        }
        TestError::Abort(reason) => panic!("{property} reached no verdict: {reason}"),
    })
}

fn agree(actual: &[f32], expected: &[f64], tolerance_db: f64) -> TestCaseResult {
    let error = error_db(actual, expected);
    prop_assert!(error <= tolerance_db, "the error is {error:.1} dB, over {tolerance_db} dB");
    Ok(())
}

fn finite(samples: &[f32]) -> TestCaseResult {
    let broken = samples.iter().position(|sample| !sample.is_finite());
    prop_assert!(broken.is_none(), "the value at {broken:?} is not finite");
    Ok(())
}

/// Whether `system` of a blend of two inputs is the same blend of its two outputs.
fn superposes(
    system: impl Fn(&[f32]) -> Vec<f32>,
    [a, b]: [&[f32]; 2],
    tolerance_db: f64,
) -> TestCaseResult {
    let blend =
        |a: &[f32], b: &[f32]| -> Vec<f32> { a.iter().zip(b).map(|(a, b)| 4.0 * a - b).collect() };
    let expected = super::signals::widened(&blend(&system(a), &system(b)));
    agree(&system(&blend(a, b)), &expected, tolerance_db)
}
