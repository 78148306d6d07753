use std::f64::consts::TAU;

use proptest::test_runner::TestCaseResult;

use super::{Verdict, agree, check, finite, superposes};
use crate::testkit::signals::{calls, noise, widened};
use crate::testkit::strategies::{self, ResampleCase as Case};

const FRAMES: usize = 200;
/// Samples on either side of those read, so that a filter does not reach the ends.
const MARGIN: usize = 512;

/// The properties of a resampler that can read from any position.
///
/// ```
/// use roomtone_kernels::testkit::{properties::Resampling, reference::lagrange};
///
/// // 48 dB clean at worst, up to a tenth of the sample rate.
/// Resampling::new(-48.0, 0.1, |input, position, step, output| {
///     for (n, frame) in output.iter_mut().enumerate() {
///         *frame = lagrange(input, position + step * n as f64) as f32;
///     }
/// })
/// .all()
/// .unwrap();
/// ```
pub struct Resampling<F> {
    /// The most error allowed where only rounding should differ. It starts at -100.
    pub tolerance_db: f64,
    /// Cases for each property. It starts at 64.
    pub cases: u32,
    quality_db: f64,
    bandwidth: f64,
    read: F,
}

impl<F: Fn(&[f32], f64, f64, &mut [f32])> Resampling<F> {
    /// `read` takes the input, a position and a step, and overwrites its output. It claims an
    /// error of at most `quality_db` for sines up to `bandwidth`, a share of the sample rate.
    pub fn new(quality_db: f64, bandwidth: f64, read: F) -> Self {
        Self { tolerance_db: -100.0, cases: 64, quality_db, bandwidth, read }
    }

    /// Every property, up to the first that fails.
    pub fn all(&self) -> Verdict<Case> {
        self.finite_output()?;
        self.agreement_with_reference()?;
        self.linearity()?;
        self.time_invariance()?;
        self.independence_of_call_sizes()
    }

    /// A sine comes out as the exact sine at the positions read.
    pub fn agreement_with_reference(&self) -> Verdict<Case> {
        self.check("agreement with the reference", |case, input| {
            let exact: Vec<f64> = (0..FRAMES).map(|n| tone(case, position(case, n))).collect();
            agree(&self.render(case, input), &exact, self.quality_db)
        })
    }

    /// Scaling and adding inputs scales and adds the outputs.
    pub fn linearity(&self) -> Verdict<Case> {
        self.check("linearity", |case, input| {
            let render = |input: &[f32]| self.render(case, input);
            superposes(render, [input, &noise(1, input.len())], self.tolerance_db)
        })
    }

    /// Moving the input and the position by the same whole samples changes nothing.
    pub fn time_invariance(&self) -> Verdict<Case> {
        self.check("time invariance", |case, input| {
            let later = Case { fraction: case.fraction + case.calls[0] as f64, ..case.clone() };
            let output = self.render(&later, &[&vec![0.0; case.calls[0]], input].concat());
            agree(&output, &widened(&self.render(case, input)), self.tolerance_db)
        })
    }

    /// Many calls give what one long call gives.
    pub fn independence_of_call_sizes(&self) -> Verdict<Case> {
        self.check("independence of call sizes", |case, input| {
            let at_once = self.render(&Case { calls: vec![FRAMES], ..case.clone() }, input);
            agree(&self.render(case, input), &widened(&at_once), self.tolerance_db)
        })
    }

    /// Every frame is written and finite, from the first sample to past the last.
    pub fn finite_output(&self) -> Verdict<Case> {
        self.check("finite output", |case, input| {
            let mut output = [f32::NAN; FRAMES];
            (self.read)(&input[..FRAMES / 8], case.fraction, case.step, &mut output);
            finite(&output)
        })
    }

    fn check(
        &self,
        name: &'static str,
        test: impl Fn(&Case, &[f32]) -> TestCaseResult,
    ) -> Verdict<Case> {
        check(name, self.cases, strategies::resampling(self.bandwidth), |case| {
            let len = position(&case, FRAMES) as usize + MARGIN;
            test(&case, &(0..len).map(|n| tone(&case, n as f64) as f32).collect::<Vec<_>>())
        })
    }

    fn render(&self, case: &Case, input: &[f32]) -> Vec<f32> {
        let mut output = vec![f32::NAN; FRAMES];
        for call in calls(FRAMES, &case.calls) {
            (self.read)(input, position(case, call.start), case.step, &mut output[call]);
        }
        output
    }
}

fn position(case: &Case, frame: usize) -> f64 {
    MARGIN as f64 + case.fraction + case.step * frame as f64
}

fn tone(case: &Case, position: f64) -> f64 {
    (TAU * case.frequency / case.step.max(1.0) * position).sin()
}
