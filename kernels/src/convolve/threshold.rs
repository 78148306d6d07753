//! Cuts a response short where it has died away: first all of it, then band by band.

use std::ops::Range;

use crate::fft::BANDS;

/// The most frames over which a cut response fades out.
const FADE: usize = 1_024;
/// The end is found to this many frames.
const STEP: usize = 64;
/// The loss from any one signal strays a little from the response's, so some is left unspent.
const SHARE_SPENT: f64 = 0.9;
/// How much of the allowed loss may go on the end. The bands get what that leaves.
const SHARE_OF_END: f64 = 0.8;
/// A segment starts and ends with a step, which rings round the transform once it lacks a band.
/// That ticks in each period. This is the tick's power over the step's, for each band.
const TICK_GAINS: [f64; BANDS] = [0.58, 0.48, 0.085, 0.017];
/// The power of all ticks together, as a share of the allowed loss.
const SHARE_OF_TICKS: f64 = 0.025;
/// The taps at each end of a segment that make its step.
const EDGE: usize = 4;

/// A response's taps, up to where it is cut.
pub(crate) struct Taps<'a> {
    channels: &'a [&'a [f32]],
    pub frames: usize,
    fade: usize,
    /// The energy that may still be lost.
    pub allowance: f64,
    tick_allowance: f64,
}

impl<'a> Taps<'a> {
    pub fn whole(channels: &'a [&'a [f32]], frames: usize) -> Self {
        Self { channels, frames, fade: 0, allowance: 0.0, tick_allowance: 0.0 }
    }

    /// Ends them early, given that `share` of their energy may be lost in all.
    pub fn cut(self, share: f64) -> Self {
        let mut energies = vec![0.0; self.frames.div_ceil(STEP)];
        for taps in self.channels {
            energies.iter_mut().zip(taps.chunks(STEP)).for_each(|(sum, taps)| *sum += energy(taps));
        }
        let allowance = SHARE_SPENT * share * energies.iter().sum::<f64>();
        let mut lost = 0.0;
        while let Some(last) = energies.pop_if(|last| lost + *last <= SHARE_OF_END * allowance) {
            lost += last;
        }
        let intact = (energies.len() * STEP).max(1);
        let fade = FADE.min(intact / 4);
        let whole = Self { allowance, tick_allowance: SHARE_OF_TICKS * allowance, ..self };
        match intact + fade < self.frames {
            true => Self { frames: intact + fade, fade, allowance: allowance - lost, ..whole },
            false => whole,
        }
    }

    /// One band of the `segment`, given its `energy` as a share of the allowance.
    pub(super) fn piece(&self, segment: Range<usize>, band: usize, energy: f64) -> Piece {
        let step = |channel, first| {
            let mut edge = [0.0; EDGE];
            self.read(channel, first, 1.0, &mut edge);
            self::energy(&edge) / EDGE as f64
        };
        let steps = |channel| step(channel, segment.start) + step(channel, segment.end - EDGE);
        let power = TICK_GAINS[band] * (0..self.channels()).map(steps).sum::<f64>();
        Piece { energy, tick: power / self.tick_allowance, frames: segment.len() }
    }

    pub fn channels(&self) -> usize {
        self.channels.len()
    }

    /// Writes a channel's taps from `first` on, times `gain`. Past their end they are zero.
    pub fn read(&self, channel: usize, first: usize, gain: f32, samples: &mut [f32]) {
        let taps = self.channels[channel];
        let taps = taps.get(first..taps.len().min(self.frames)).unwrap_or_default();
        samples.iter_mut().zip(taps).for_each(|(sample, tap)| *sample = tap * gain);
        samples.iter_mut().skip(taps.len()).for_each(|sample| *sample = 0.0);
        for frame in (self.frames - self.fade).max(first)..self.frames.min(first + samples.len()) {
            samples[frame - first] *= (self.frames - frame) as f32 / self.fade as f32;
        }
    }
}

fn energy(taps: &[f32]) -> f64 {
    taps.iter().map(|&tap| f64::from(tap).powi(2)).fold(0.0, f64::algebraic_add)
}

/// One segment of one band, and what it would cost to cut, as shares of the two allowances.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    energy: f64,
    tick: f64,
    frames: usize,
}

/// How many of its pieces each band keeps. The cheapest ends go, until an allowance is spent.
pub(super) fn kept_pieces(mut bands: [Vec<Piece>; BANDS]) -> [usize; BANDS] {
    let (mut energy, mut tick) = (1.0, 1.0);
    let cost = |piece: &Piece| (piece.energy + piece.tick) / piece.frames as f64;
    loop {
        let ends = (0..BANDS).filter_map(|band| Some((band, *bands[band].last()?)));
        let affordable = ends.filter(|(_, end)| end.energy <= energy && end.tick <= tick);
        let Some((band, end)) = affordable.min_by(|a, b| cost(&a.1).total_cmp(&cost(&b.1))) else {
            return bands.map(|pieces| pieces.len());
        };
        bands[band].pop();
        (energy, tick) = (energy - end.energy, tick - end.tick);
    }
}
