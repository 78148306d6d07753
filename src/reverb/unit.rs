//! One channel of a running reverb.

use roomtone_kernels::{Convolver, Decorrelator, SyntheticReverb};

pub(crate) struct Unit {
    pub(super) kernel: Kernel,
    pub(super) decorrelator: Option<Decorrelator>,
    /// Whether it is the equaliser between two rooms.
    pub is_link: bool,
}

pub(super) enum Kernel {
    Convolver(Convolver),
    Network(Box<SyntheticReverb>),
}

impl Unit {
    pub fn process(&mut self, input: &[f32], output: &mut [f32]) {
        match &mut self.kernel {
            Kernel::Convolver(convolver) => convolver.process(input, output),
            Kernel::Network(network) => network.process(input, &mut [&mut *output]),
        }
        if let Some(decorrelator) = &mut self.decorrelator {
            decorrelator.process(output);
        }
    }

    pub fn remaining_tail(&self) -> usize {
        let tail = match &self.kernel {
            Kernel::Convolver(convolver) => convolver.remaining_tail(),
            Kernel::Network(network) => network.remaining_tail(),
        };
        tail + self.decorrelator.as_ref().map_or(0, Decorrelator::remaining_tail)
    }

    pub fn reset(&mut self) {
        match &mut self.kernel {
            Kernel::Convolver(convolver) => convolver.reset(),
            Kernel::Network(network) => network.reset(),
        }
        self.decorrelator.iter_mut().for_each(Decorrelator::reset);
    }
}
