//! One convolver's side of a level, and the steps of a turn.

use std::ops::Range;

use super::Level;
use super::line::{DelayLine, SWEEP_TURNS};
use super::schedule::{Step, Work};
use super::sums::{Sums, Task};
use crate::buffer::Aligned;
use crate::convolve::history::History;
use crate::convolve::routing::Wiring;
use crate::fft::Pass;

#[derive(Clone, Debug)]
pub(crate) struct LevelState {
    lines: Vec<DelayLine>,
    /// The transforms in flight. Tile by tile, an output's takes the place of an input's.
    columns: Vec<Aligned>,
    outputs: Vec<Output>,
    /// Turns taken, modulo [`SWEEP_TURNS`]. Odd ones write the second half of an output's samples.
    turn: usize,
}

#[derive(Clone, Debug)]
struct Output {
    sums: Sums,
    /// Two periods: one is heard while the next is made. The head's is heard at once.
    samples: Aligned,
    /// Whether each period has sound. One that has none is not written.
    sounding: [bool; 2],
}

impl LevelState {
    pub fn new(level: &Level, wiring: &Wiring) -> Self {
        let output = |sources: &Vec<_>| Output {
            sums: Sums::new(level, sources),
            samples: Aligned::zeroed(2 * level.span.period),
            sounding: [false; 2],
        };
        let columns = wiring.inputs.max(wiring.outputs.len());
        Self {
            lines: (0..wiring.inputs).map(|_| DelayLine::new(level)).collect(),
            columns: (0..columns).map(|_| level.fft.new_column()).collect(),
            outputs: wiring.outputs.iter().map(output).collect(),
            turn: 0,
        }
    }

    pub fn reset(&mut self) {
        self.turn = 0;
        self.lines.iter_mut().for_each(|line| line.sounding = 0);
        self.outputs.iter_mut().for_each(|output| output.sounding = [false; 2]);
    }

    pub fn bytes(&self) -> usize {
        let outputs = self.outputs.iter().map(|out| out.samples.bytes() + out.sums.bytes());
        let lines = self.lines.iter().map(|line| &line.spectra);
        lines.chain(&self.columns).map(Aligned::bytes).chain(outputs).sum()
    }

    /// Starts a turn, if the current block starts a period.
    pub fn start_block(&mut self, level: &Level, history: &History) {
        if history.frames_into(level.span.period) == 0 {
            self.turn = (self.turn + 1) % SWEEP_TURNS;
            self.lines.iter_mut().for_each(|line| line.start_turn(level));
            if !level.span.is_head() {
                self.listen(history, 2 * level.span.period);
            }
        }
    }

    /// Does the current block's steps. For a later level, that is one slice of a turn on earlier
    /// periods. For the head it is a whole turn, on as much of the block as has come.
    pub fn run(&mut self, level: &Level, history: &History) {
        if level.span.is_head() {
            self.listen(history, level.span.period + history.filled());
        }
        let complete = !level.span.is_head() || history.filled() == level.span.period;
        for Step { work, parts } in level.schedule.steps(history.blocks_into(level.span.period)) {
            match *work {
                Work::Pass(pass @ (Pass::Gather | Pass::Split { .. })) => {
                    self.inward(level, history, pass, parts);
                }
                Work::Pass(pass @ Pass::Forward { tile }) => {
                    // The memory for the products arrives while the tile is transformed.
                    self.each_sum(level, tile, |sums, task, _| {
                        dispatch!(level.fft.simd, V => sums.prefetch::<V>(task))
                    });
                    self.inward(level, history, pass, parts);
                }
                Work::Pass(Pass::Multiply { tile }) => self.each_sum(level, tile, |sums, task, column| {
                    dispatch!(level.fft.simd, V => sums.make::<V>(task, &mut column.view_mut()[tile]))
                }),
                Work::Sweep { tile } if complete => self.each_sum(level, tile, |sums, task, _| {
                    dispatch!(level.fft.simd, V => sums.sweep::<V>(task, parts.clone()))
                }),
                Work::Sweep { .. } => {}
                Work::Pass(pass) => self.outward(level, pass, parts),
            }
        }
    }

    /// The period of an output that is now to be heard, unless it is silent.
    #[inline(always)]
    pub fn heard(&self, level: &Level, output: usize) -> Option<&[f32]> {
        let half = (self.turn + usize::from(!level.span.is_head())) % 2;
        let Output { samples, sounding, .. } = &self.outputs[output];
        sounding[half].then(|| &samples[half * level.span.period..][..level.span.period])
    }

    /// Notes which inputs had sound in their last `frames`, and which outputs will have.
    fn listen(&mut self, history: &History, frames: usize) {
        for (input, line) in self.lines.iter_mut().enumerate() {
            line.sounding |= u64::from(history.silent_frames(input) < frames);
        }
        for output in &mut self.outputs {
            output.sounding[self.turn % 2] = output.sums.sounding(&self.lines) != 0;
        }
    }

    /// A step on the way from the inputs to their delay lines.
    #[inline(always)]
    fn inward(&mut self, level: &Level, history: &History, pass: Pass, parts: &Range<usize>) {
        let Level { span, fft, filter, .. } = level;
        for (input, (line, column)) in self.lines.iter_mut().zip(&mut self.columns).enumerate() {
            match pass {
                _ if line.sounding & 1 == 0 => {}
                Pass::Forward { tile } => {
                    let places = filter.layout.places(tile, line.newest);
                    fft.forward(tile, column, &mut line.spectra, places);
                }
                Pass::Split { residue } => fft.split::<false>(residue, column, parts.clone()),
                _ => {
                    let window = history.window(input, span.period, usize::from(!span.is_head()));
                    fft.gather(window, column, parts.clone());
                }
            }
        }
    }

    /// Works on one tile of each output that has sound, given its sums and its column.
    #[inline(always)]
    fn each_sum(
        &mut self,
        level: &Level,
        tile: usize,
        work: impl Fn(&mut Sums, Task, &mut Aligned),
    ) {
        let task = Task { level, lines: &self.lines, turn: self.turn, tile };
        for (output, column) in self.outputs.iter_mut().zip(&mut self.columns) {
            if output.sounding[self.turn % 2] {
                work(&mut output.sums, task, column);
            }
        }
    }

    /// A step on the way from the sums to the outputs' samples.
    #[inline(always)]
    fn outward(&mut self, level: &Level, pass: Pass, parts: &Range<usize>) {
        let (fft, period, half) = (&level.fft, level.span.period, self.turn % 2);
        for (output, column) in self.outputs.iter_mut().zip(&mut self.columns) {
            match pass {
                _ if !output.sounding[half] => {}
                Pass::Inverse { tile } => fft.inverse(tile, column),
                Pass::Join { residue } => fft.split::<true>(residue, column, parts.clone()),
                _ => {
                    let samples = &mut output.samples[half * period..][..period];
                    fft.scatter(column, samples, parts.clone());
                }
            }
        }
    }
}
