use proptest::prelude::*;

use super::{Verdict, check, finite};
use crate::testkit::measure::energy;
use crate::testkit::strategies::{self, PanCase as Case};

/// The properties of a panner.
///
/// ```
/// use roomtone_kernels::testkit::properties::Panning;
///
/// let linear = Panning::new(|[x, _, _], _spread| vec![0.5 - 0.5 * x, 0.5 + 0.5 * x]);
/// assert_eq!(linear.all().unwrap_err().property, "constant power");
/// ```
pub struct Panning<F> {
    /// How far the power may be from 1. It starts at 1e-5.
    pub tolerance: f64,
    /// Cases for each property. It starts at 1,024.
    pub cases: u32,
    gains: F,
}

impl<F: Fn([f32; 3], f32) -> Vec<f32>> Panning<F> {
    /// `gains` takes a direction and a spread, and gives each channel's gain.
    pub fn new(gains: F) -> Self {
        Self { tolerance: 1e-5, cases: 1_024, gains }
    }

    /// Every property, up to the first that fails.
    pub fn all(&self) -> Verdict<Case> {
        self.finite_output()?;
        self.constant_power()
    }

    /// The gains are finite, even for a sound at the listener or straight above.
    pub fn finite_output(&self) -> Verdict<Case> {
        check("finite output", self.cases, strategies::pan(), |case| {
            finite(&(self.gains)(case.direction, case.spread))
        })
    }

    /// The squares of the gains sum to 1.
    pub fn constant_power(&self) -> Verdict<Case> {
        check("constant power", self.cases, strategies::pan(), |case| {
            let power = energy(&(self.gains)(case.direction, case.spread));
            prop_assert!((power - 1.0).abs() <= self.tolerance, "the power is {power}");
            Ok(())
        })
    }
}
