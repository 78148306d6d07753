//! One convolver's side of a level: its delay lines, and the passes of a turn.

use std::ops::Range;

use super::schedule::{Pass, Slice};
use super::{Band, Leaf, Level};
use crate::buffer::Aligned;
use crate::convolve::convolver::{Input, Output};
use crate::convolve::ring::wrap;
use crate::convolve::routing::Source;
use crate::fft::{Complex, dft, first_radix, inverse_dft};
use crate::simd::Vector;

#[derive(Clone, Debug)]
pub(crate) struct LevelState {
    /// The current block's place in the period.
    phase: usize,
    /// The delay lines of each input.
    lines: Vec<Lines>,
    /// The points in flight: those of each input until the products, then those of each output.
    columns: Vec<Aligned>,
}

#[derive(Clone, Debug)]
struct Lines {
    spectra: Aligned,
    bands: Vec<Line>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Line {
    newest: usize,
    /// Bit `n` is set if the spectrum of `n` turns ago has sound. The others are never touched.
    sounding: u64,
}

impl LevelState {
    pub fn new(level: &Level, lanes: usize, inputs: usize, outputs: usize) -> Self {
        let lines = || Lines {
            spectra: Aligned::zeroed(level.filters[0].len()),
            bands: vec![Line::default(); level.bands.len()],
        };
        Self {
            phase: 0,
            lines: (0..inputs).map(|_| lines()).collect(),
            columns: vec![Aligned::zeroed(4 * level.span.period * lanes); inputs.max(outputs)],
        }
    }

    pub fn reset(&mut self) {
        self.phase = 0;
        for lines in &mut self.lines {
            lines.bands.fill(Line::default());
        }
    }

    pub fn bytes(&self) -> usize {
        let buffers = self.lines.iter().map(|lines| &lines.spectra).chain(&self.columns);
        buffers.map(|buffer| size_of_val(&**buffer)).sum()
    }

    /// Does one block's share of the level.
    #[inline(always)]
    pub fn advance<V: Vector>(&mut self, level: &Level, inputs: &[Input], outputs: &mut [Output]) {
        let (age, slices) = level.schedule.work_at(self.phase);
        for band in level.schedule.bands_at(self.phase) {
            let segments = level.bands[band].segments;
            if segments == 0 {
                continue;
            }
            if age == 0 {
                for (lines, input) in self.lines.iter_mut().zip(inputs) {
                    let line = &mut lines.bands[band];
                    let sounding = u64::from(input.silent_blocks < 2 * level.span.period);
                    line.sounding = (line.sounding << 1 | sounding) & u64::MAX >> (64 - segments);
                    line.newest = wrap(line.newest + segments - 1, segments);
                }
            }
            let turn = Turn { level, band, age };
            for slice in slices {
                self.inward::<V>(turn, slice, inputs);
                self.outward::<V>(turn, slice, outputs);
            }
        }
        self.phase = wrap(self.phase + 1, level.span.period);
    }

    /// The part of a slice that leads from the inputs to their delay lines.
    #[inline(always)]
    fn inward<V: Vector>(&mut self, turn: Turn, slice: &Slice, inputs: &[Input]) {
        for ((input, lines), column) in inputs.iter().zip(&mut self.lines).zip(&mut self.columns) {
            if lines.bands[turn.band].sounding & 1 == 0 {
                continue;
            }
            let (column, range) = (column.view_mut::<Complex<V>>(), slice.butterflies.clone());
            match slice.pass {
                Pass::Gather if first_radix(column.len()) == 2 => {
                    turn.gather::<V, 2>(input, column, range)
                }
                Pass::Gather => turn.gather::<V, 4>(input, column, range),
                Pass::Forward { residues } => {
                    turn.level.fft.pass::<V, 4, false>(column, residues, range)
                }
                Pass::Multiply => turn.push(column.as_chunks().0, lines, range),
                Pass::Inverse { .. } | Pass::Scatter => {}
            }
        }
    }

    /// The part of a slice that leads from the delay lines to the outputs.
    #[inline(always)]
    fn outward<V: Vector>(&mut self, turn: Turn, slice: &Slice, outputs: &mut [Output]) {
        for (output, column) in outputs.iter_mut().zip(&mut self.columns) {
            let sounds = |source: &Source| self.lines[source.input].bands[turn.band].sounding != 0;
            if !output.sources.iter().any(sounds) {
                continue;
            }
            let (column, range) = (column.view_mut::<Complex<V>>(), slice.butterflies.clone());
            match slice.pass {
                Pass::Gather | Pass::Forward { .. } => {}
                Pass::Multiply => {
                    for (index, source) in output.sources.iter().enumerate() {
                        let ends = (index == 0, index + 1 == output.sources.len());
                        let (lines, leaves) = (&self.lines[source.input], column.as_chunks_mut().0);
                        turn.multiply(lines, source.channel, leaves, range.clone(), ends);
                    }
                }
                Pass::Inverse { residues } => {
                    turn.level.fft.pass::<V, 4, true>(column, residues, range)
                }
                Pass::Scatter if first_radix(column.len()) == 2 => {
                    turn.scatter::<V, 2>(column, output, range)
                }
                Pass::Scatter => turn.scatter::<V, 4>(column, output, range),
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Turn<'a> {
    level: &'a Level,
    band: usize,
    /// Blocks since the turn began.
    age: usize,
}

impl Turn<'_> {
    #[inline(always)]
    fn gather<V: Vector, const R: usize>(
        self,
        input: &Input,
        column: &mut [Complex<V>],
        butterflies: Range<usize>,
    ) {
        let history = input.history.band::<V>(self.band);
        let (oldest, stride) = (input.history.ago(column.len() + self.age), column.len() / R);
        for j in butterflies {
            let mut x = [Complex::zero(); R];
            for k in 0..R {
                x[k] = history[wrap(oldest + j + k * stride, history.len())];
            }
            x = dft(x);
            for k in 0..R {
                column[j + k * stride] = x[k];
            }
        }
    }

    #[inline(always)]
    fn push<V: Vector>(self, column: &[Leaf<V>], lines: &mut Lines, leaves: Range<usize>) {
        let Band { segments, offset } = self.level.bands[self.band];
        let spectra = &mut lines.spectra.view_mut()[offset + lines.bands[self.band].newest..];
        for leaf in leaves {
            spectra[leaf * segments] =
                self.level.fft.butterfly::<V, 4, false>(column.len(), leaf, column[leaf]);
        }
    }

    /// Adds one source's products to an output's column. The output's `first` source starts the
    /// sum, and its `last` starts the inverse transform.
    #[inline(always)]
    fn multiply<V: Vector>(
        self,
        lines: &Lines,
        channel: usize,
        column: &mut [Leaf<V>],
        leaves: Range<usize>,
        (first, last): (bool, bool),
    ) {
        let Band { segments, offset } = self.level.bands[self.band];
        let line = lines.bands[self.band];
        let (spectra, filter) = (lines.spectra.view(), self.level.filters[channel].view());
        for leaf in leaves {
            let spectra: &[Leaf<V>] = &spectra[offset + leaf * segments..][..segments];
            let filter: &[Leaf<V>] = &filter[offset + leaf * segments..][..segments];
            let mut sum = if first { [Complex::zero(); 4] } else { column[leaf] };
            let mut sounding = line.sounding;
            while sounding != 0 {
                let segment = sounding.trailing_zeros() as usize;
                sounding &= sounding - 1;
                let (x, h) = (&spectra[wrap(line.newest + segment, segments)], &filter[segment]);
                for k in 0..4 {
                    sum[k] = x[k].mul_add(h[k], sum[k]);
                }
            }
            if last {
                sum = self.level.fft.butterfly::<V, 4, true>(column.len(), leaf, sum);
            }
            column[leaf] = sum;
        }
    }

    #[inline(always)]
    fn scatter<V: Vector, const R: usize>(
        self,
        column: &[Complex<V>],
        output: &mut Output,
        butterflies: Range<usize>,
    ) {
        let span = self.level.span;
        let due = output.coming.after(output.coming.now, span.start - span.period - self.age);
        let (coming, stride) = (output.coming.band_mut::<V>(self.band), column.len() / R);
        for j in butterflies {
            let mut x = [Complex::zero(); R];
            for k in 0..R {
                x[k] = column[j + k * stride];
            }
            x = inverse_dft(x);
            // The first half has wrapped round.
            for k in 0..R / 2 {
                let slot = wrap(due + j + k * stride, coming.len());
                coming[slot] = coming[slot] + x[R / 2 + k];
            }
        }
    }
}
