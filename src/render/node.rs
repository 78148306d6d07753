//! A bus, or one channel of a reverb.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use roomtone_kernels::{LowPass, Planar, Ramp};

use super::routes::Cutoff;
use crate::reverb::Unit;
use crate::{Effect, Format, JobKind};

/// Input to a reverb that peaks below this (-140 dB) is silence, so that a chain of tails ends.
const INAUDIBLE: f32 = 1e-7;

pub(crate) struct Node {
    format: Format,
    processor: Processor,
    /// The sum of its inputs, and then its output.
    pub(super) signal: Planar,
    /// A bit for each channel of `signal` that is not all zero.
    pub(super) sounding: u32,
    /// A bit for each channel that has had input in this block.
    fed: u32,
}

enum Processor {
    /// The mutex is never locked: it only lets a node be `Sync` when an effect is not.
    Bus(Mutex<Vec<EffectSlot>>),
    Reverb {
        unit: Box<Unit>,
        wet: Planar,
        cutoff: Cutoff,
        filter: [LowPass; 1],
    },
}

struct EffectSlot {
    effect: Box<dyn Effect>,
    /// What it panicked with, kept so as to be freed elsewhere.
    failure: Option<Box<dyn std::any::Any + Send>>,
    tail: usize,
}

/// What became of a node in a block.
#[derive(Default)]
pub(super) struct Outcome {
    pub awake: bool,
    pub failed_effects: u64,
}

impl Node {
    pub fn bus(format: Format, effects: Vec<Box<dyn Effect>>) -> Box<Self> {
        let slot = |mut effect: Box<dyn Effect>| {
            effect.prepare(format);
            EffectSlot { effect, failure: None, tail: 0 }
        };
        Self::new(
            format,
            format.channels,
            Processor::Bus(Mutex::new(effects.into_iter().map(slot).collect())),
        )
    }

    pub fn reverb(format: Format, unit: Unit) -> Box<Self> {
        let (wet, cutoff) = (Planar::new(1, format.block), Cutoff::new(LowPass::OPEN));
        Self::new(
            format,
            1,
            Processor::Reverb { unit: Box::new(unit), wet, cutoff, filter: Default::default() },
        )
    }

    fn new(format: Format, channels: usize, processor: Processor) -> Box<Self> {
        Box::new(Self {
            format,
            processor,
            signal: Planar::new(channels, format.block),
            sounding: 0,
            fed: 0,
        })
    }

    /// Makes a reverb ready to be installed again.
    pub fn reset(&mut self) {
        self.signal.clear();
        self.sounding = 0;
        if let Processor::Reverb { unit, filter, .. } = &mut self.processor {
            unit.reset();
            filter[0].reset();
        }
    }

    pub(super) fn kind(&self) -> JobKind {
        match &self.processor {
            Processor::Bus(_) => JobKind::Bus,
            Processor::Reverb { unit, .. } if unit.is_link => JobKind::Link,
            Processor::Reverb { .. } => JobKind::Reverb,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, input: &[f32], gain: Ramp, channel: usize) {
        if channel >= self.signal.channels() {
            return;
        }
        match self.fed & 1 << channel {
            0 => self.format.simd.copy_scaled(input, gain, &mut self.signal[channel]),
            _ => self.format.simd.mix(input, gain, &mut self.signal[channel]),
        }
        self.fed |= 1 << channel;
    }

    /// Turns what was added into output.
    pub(super) fn process(&mut self, target_cutoff: Option<f32>) -> Outcome {
        let (simd, fed) = (self.format.simd, std::mem::take(&mut self.fed));
        for (channel, samples) in self.signal.iter_mut().enumerate() {
            if self.sounding & !fed & 1 << channel != 0 {
                samples.fill(0.0);
            }
        }
        self.sounding = fed;
        let mut outcome = Outcome::default();
        match &mut self.processor {
            Processor::Bus(effects) => {
                let effects = effects.get_mut().unwrap_or_else(PoisonError::into_inner);
                for slot in effects.iter_mut().filter(|slot| slot.failure.is_none()) {
                    if self.sounding == 0 && slot.tail == 0 {
                        continue;
                    }
                    let run = catch_unwind(AssertUnwindSafe(|| {
                        slot.effect.process(&mut self.signal);
                        slot.effect.remaining_tail()
                    }));
                    match run {
                        Ok(tail) => slot.tail = tail,
                        Err(payload) => {
                            slot.failure = Some(payload);
                            outcome.failed_effects += 1;
                        }
                    }
                    self.signal.iter_mut().for_each(|channel| simd.sanitize(channel));
                    self.sounding = (1 << self.signal.channels()) - 1;
                }
            }
            Processor::Reverb { unit, wet, cutoff, filter } => {
                if fed != 0 && simd.meter(&self.signal[0]).peak < INAUDIBLE {
                    self.signal.clear();
                    self.sounding = 0;
                }
                let target = target_cutoff.unwrap_or(cutoff.0);
                if unit.remaining_tail() == 0 {
                    *cutoff = Cutoff::new(target);
                    filter[0] = LowPass::new(cutoff.0);
                }
                if self.sounding != 0 || unit.remaining_tail() > 0 {
                    unit.process(&self.signal[0], &mut wet[0]);
                    std::mem::swap(&mut self.signal, wet);
                    self.sounding = 1;
                    filter[0].set_cutoff(
                        cutoff.approach(target, self.format.block as f32 / self.format.rate as f32),
                    );
                    if !filter[0].is_open() {
                        simd.low_pass(filter, &mut self.signal);
                    }
                }
            }
        }
        outcome.awake = self.sounding != 0;
        outcome
    }
}
