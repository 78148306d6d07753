//! Cuts a response short where it has died away: first all of it, then band by band.

use crate::fft::BANDS;

/// The most frames over which a cut response fades out.
const FADE: usize = 1_024;
/// The end is found to this many frames.
const STEP: usize = 64;
/// How much of the allowed loss goes on the end. The bands get what that leaves, which is kept
/// small because their cuts leave faint ticks.
const SHARE_OF_END: f64 = 0.8;

/// A response's taps, up to where it is cut.
pub(crate) struct Taps<'a> {
    channels: &'a [&'a [f32]],
    pub frames: usize,
    fade: usize,
    /// The energy that may still be lost.
    pub allowance: f64,
}

impl<'a> Taps<'a> {
    pub fn whole(channels: &'a [&'a [f32]], frames: usize) -> Self {
        Self { channels, frames, fade: 0, allowance: 0.0 }
    }

    /// Ends them early, given that `share` of their energy may be lost in all.
    pub fn cut(self, share: f64) -> Self {
        let mut energies = vec![0.0; self.frames.div_ceil(STEP)];
        for taps in self.channels {
            energies.iter_mut().zip(taps.chunks(STEP)).for_each(|(sum, taps)| *sum += energy(taps));
        }
        let allowance = share * energies.iter().sum::<f64>();
        let mut lost = 0.0;
        while let Some(last) = energies.pop_if(|last| lost + *last <= SHARE_OF_END * allowance) {
            lost += last;
        }
        let intact = (energies.len() * STEP).max(1);
        let fade = FADE.min(intact / 4);
        match intact + fade < self.frames {
            true => Self { frames: intact + fade, fade, allowance: allowance - lost, ..self },
            false => Self { allowance, ..self },
        }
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
    let (square, (runs, rest)) = (|&tap: &f32| f64::from(tap).powi(2), taps.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for run in runs {
        sums.iter_mut().zip(run).for_each(|(sum, tap)| *sum += square(tap));
    }
    sums.into_iter().chain(rest.iter().map(square)).sum()
}

/// One segment of one band.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// As a share of the allowance.
    pub energy: f64,
    pub frames: usize,
}

/// How many of its pieces each band keeps. The quietest ends go, until the allowance is spent.
pub(super) fn kept_pieces(mut bands: [Vec<Piece>; BANDS]) -> [usize; BANDS] {
    let mut allowance = 1.0;
    loop {
        let ends = (0..BANDS).filter_map(|band| {
            let Piece { energy, frames } = *bands[band].last()?;
            (energy <= allowance).then_some((band, energy, energy / frames as f64))
        });
        let Some((band, loss, _)) = ends.min_by(|a, b| a.2.total_cmp(&b.2)) else {
            return bands.map(|pieces| pieces.len());
        };
        bands[band].pop();
        allowance -= loss;
    }
}
