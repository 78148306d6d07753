use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::{Verdict, agree, check, finite, superposes};
use crate::testkit::measure::peak;
use crate::testkit::reference::convolve_direct;
use crate::testkit::signals::{calls, padded, widened};
use crate::testkit::strategies::{self, ConvolutionCase as Case};

type Build<'a, C> = Box<dyn Fn(&[f32], usize) -> C + 'a>;
type Process<'a, C> = Box<dyn Fn(&mut C, &[f32], &mut [f32]) + 'a>;

/// The properties of a mono convolver with no delay.
///
/// ```
/// use fft_convolver::FFTConvolver;
/// use roomtone_kernels::testkit::properties::Convolution;
///
/// Convolution::new(
///     |taps, block| {
///         let mut convolver = FFTConvolver::default();
///         convolver.init(block, taps).unwrap();
///         convolver
///     },
///     |convolver, input, output| convolver.process(input, output).unwrap(),
///     FFTConvolver::reset,
/// )
/// .all()
/// .unwrap();
/// ```
pub struct Convolution<'a, C> {
    /// The most error allowed. It starts at -120.
    pub tolerance_db: f64,
    /// Cases for each property. It starts at 32.
    pub cases: u32,
    build: Build<'a, C>,
    process: Process<'a, C>,
    reset: Box<dyn Fn(&mut C) + 'a>,
}

impl<'a, C> Convolution<'a, C> {
    /// `build` takes the taps and a block size. `process` overwrites its output.
    pub fn new(
        build: impl Fn(&[f32], usize) -> C + 'a,
        process: impl Fn(&mut C, &[f32], &mut [f32]) + 'a,
        reset: impl Fn(&mut C) + 'a,
    ) -> Self {
        let (build, process, reset) = (Box::new(build), Box::new(process), Box::new(reset));
        Self { tolerance_db: -120.0, cases: 32, build, process, reset }
    }

    /// Every property, up to the first that fails.
    pub fn all(&self) -> Verdict<Case> {
        self.finite_output()?;
        self.agreement_with_reference()?;
        self.linearity()?;
        self.time_invariance()?;
        self.independence_of_call_sizes()?;
        self.silence_after_reset()
    }

    /// The output is that of direct convolution in `f64`.
    pub fn agreement_with_reference(&self) -> Verdict<Case> {
        self.check("agreement with the reference", |case| {
            let expected = convolve_direct(&with_tail(&case, &case.input), &case.taps);
            agree(&self.render(&case, &case.input), &expected, self.tolerance_db)
        })
    }

    /// Scaling and adding inputs scales and adds the outputs.
    pub fn linearity(&self) -> Verdict<Case> {
        self.check("linearity", |case| {
            let reversed: Vec<f32> = case.input.iter().rev().copied().collect();
            let render = |input: &[f32]| self.render(&case, input);
            superposes(render, [&case.input, &reversed], self.tolerance_db)
        })
    }

    /// A later input gives the same output, later.
    pub fn time_invariance(&self) -> Verdict<Case> {
        self.check("time invariance", |case| {
            let delayed = |samples: &[f32]| [&vec![0.0; case.calls[0]], samples].concat();
            let expected = widened(&delayed(&self.render(&case, &case.input)));
            agree(&self.render(&case, &delayed(&case.input)), &expected, self.tolerance_db)
        })
    }

    /// Many calls give what one long call gives.
    pub fn independence_of_call_sizes(&self) -> Verdict<Case> {
        self.check("independence of call sizes", |case| {
            let at_once = Case { calls: vec![usize::MAX], ..case.clone() };
            let expected = widened(&self.render(&at_once, &case.input));
            agree(&self.render(&case, &case.input), &expected, self.tolerance_db)
        })
    }

    /// Every frame is written and finite, for input that is very loud or denormal too.
    pub fn finite_output(&self) -> Verdict<Case> {
        self.check("finite output", |case| {
            [1.0, 1e12, 1e-39].into_iter().try_for_each(|gain| {
                let input: Vec<f32> = case.input.iter().map(|sample| sample * gain).collect();
                finite(&self.render(&case, &input))
            })
        })
    }

    /// After a reset in mid-sound, silence gives exact silence and sound gives what it would anew.
    pub fn silence_after_reset(&self) -> Verdict<Case> {
        self.check("silence after reset", |case| {
            let after_reset = |input: &[f32]| {
                let mut convolver = (self.build)(&case.taps, case.block);
                self.feed(&mut convolver, &case.input, &case.calls);
                (self.reset)(&mut convolver);
                self.feed(&mut convolver, &with_tail(&case, input), &case.calls)
            };
            let left = peak(&after_reset(&[0.0]));
            prop_assert!(left == 0.0, "a peak of {left} is left");
            let expected = widened(&self.render(&case, &case.input));
            agree(&after_reset(&case.input), &expected, self.tolerance_db)
        })
    }

    fn check(&self, name: &'static str, test: impl Fn(Case) -> TestCaseResult) -> Verdict<Case> {
        check(name, self.cases, strategies::convolution(), test)
    }

    fn render(&self, case: &Case, input: &[f32]) -> Vec<f32> {
        self.feed(&mut (self.build)(&case.taps, case.block), &with_tail(case, input), &case.calls)
    }

    fn feed(&self, convolver: &mut C, input: &[f32], sizes: &[usize]) -> Vec<f32> {
        let mut output = vec![f32::NAN; input.len()];
        for call in calls(input.len(), sizes) {
            (self.process)(convolver, &input[call.clone()], &mut output[call]);
        }
        output
    }
}

fn with_tail(case: &Case, input: &[f32]) -> Vec<f32> {
    padded(input, input.len() + case.taps.len())
}
