//! One job's worth of voices: read, filter, mix.

use roomtone_kernels::{Cursor, Interpolation, LowPass, Planar, Resampler, prefetch};

use super::Source;
use super::routes::{Beat, Cutoff, Routes};
use super::sums::Sums;
use crate::Format;
use crate::protocol::{Returned, Snapshot, UNFILTERED, VoiceSlot, VoiceStart, VoiceTargets};

/// Signals filtered at a time: one for each lane of the widest vector.
const FILTER_ROWS: usize = 16;
/// Clips are mostly far out in memory, so each is asked for this many voices before its turn.
const PREFETCH_AHEAD: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Empty,
    /// For its frame of the clock, or for a feed's first samples.
    Waiting {
        frame: u64,
        attack: bool,
    },
    Playing,
    /// Gone from the snapshot, and fading out.
    Releasing,
    Finished {
        reached_end: bool,
    },
}

/// The state of some voices, a column for each thing.
pub(super) struct Batch {
    format: Format,
    first_slot: usize,
    pub occupied: usize,
    stages: Vec<Stage>,
    sources: Vec<Option<Source>>,
    cursors: Vec<Cursor>,
    /// Frames of the source for each of the output, at pitch 1.
    ratios: Vec<f64>,
    /// The step that the period ends on.
    steps: Vec<f64>,
    elapsed: Vec<f64>,
    looping: Vec<bool>,
    cutoffs: Vec<Cutoff>,
    filters: Vec<[LowPass; 2]>,
    routes: Vec<Routes>,

    cubic: Resampler,
    sinc: Resampler,
    seam: Vec<f32>,
    /// Signals that wait for a full vector of filters, with their voices and channels.
    rows: Planar,
    row_owners: Vec<(usize, usize)>,
    pub starved: bool,
}

impl Batch {
    pub fn new(format: Format, first_slot: usize, size: usize) -> Self {
        Self {
            format,
            first_slot,
            occupied: 0,
            stages: vec![Stage::Empty; size],
            sources: (0..size).map(|_| None).collect(),
            cursors: vec![Cursor::default(); size],
            ratios: vec![1.0; size],
            steps: vec![1.0; size],
            elapsed: vec![0.0; size],
            looping: vec![false; size],
            cutoffs: vec![Cutoff::new(LowPass::OPEN); size],
            filters: vec![Default::default(); size],
            routes: (0..size).map(|_| Routes::new()).collect(),
            cubic: Resampler::new(format.simd, Interpolation::Cubic),
            sinc: Resampler::new(format.simd, Interpolation::Sinc),
            seam: vec![0.0; format.block * Cursor::MAX_STEP as usize + 2 * Resampler::REACH + 4],
            rows: Planar::new(FILTER_ROWS, format.block),
            row_owners: Vec::with_capacity(FILTER_ROWS),
            starved: false,
        }
    }

    /// How far a voice has got, if it has begun.
    pub fn elapsed(&self, slot: usize) -> Option<f64> {
        let voice = slot - self.first_slot;
        matches!(self.stages[voice], Stage::Playing | Stage::Releasing).then(|| self.elapsed[voice])
    }

    /// `lead` is how much further the sound has got than `start` says.
    pub fn insert(&mut self, slot: usize, start: VoiceStart, lead: f64) {
        let voice = slot - self.first_slot;
        let ratio = f64::from(start.source.rate()) / f64::from(self.format.rate);
        let position = start.source.start_position(start.position, lead * ratio);
        self.stages[voice] = Stage::Waiting { frame: start.frame, attack: start.attack };
        self.cursors[voice] = Cursor::new(position, 0.0);
        (self.ratios[voice], self.elapsed[voice]) = (ratio, start.elapsed + lead);
        self.sources[voice] = Some(start.source);
        self.occupied += 1;
    }

    /// Hands back the voices that have finished, and counts those that played and were wanted.
    pub fn sweep(&mut self, mut give_back: impl FnMut(Returned)) -> usize {
        let mut playing = 0;
        for (voice, stage) in self.stages.iter_mut().enumerate() {
            playing += usize::from(matches!(
                stage,
                Stage::Playing | Stage::Finished { reached_end: true }
            ));
            if let Stage::Finished { reached_end } = *stage
                && let Some(source) = self.sources[voice].take()
            {
                give_back(Returned::Voice {
                    slot: (self.first_slot + voice) as VoiceSlot,
                    source,
                    reached_end,
                });
                *stage = Stage::Empty;
                self.occupied -= 1;
            }
        }
        playing
    }

    pub fn render(&mut self, snapshot: &Snapshot, beat: Beat, sums: &mut Sums) {
        for (source, &cursor) in self.sources.iter().zip(&self.cursors).take(PREFETCH_AHEAD) {
            let upcoming = source.as_ref().and_then(|it| it.upcoming(0, cursor, self.format.block));
            prefetch(upcoming.unwrap_or_default());
        }
        for voice in 0..self.stages.len() {
            if self.stages[voice] != Stage::Empty
                && let Some(silent_frames) = self.steer(voice, snapshot, beat)
            {
                self.play(voice, silent_frames, snapshot.interpolation, beat, sums);
            }
        }
        self.filter_and_mix(beat, sums);
    }

    /// Follows the snapshot. If the voice sounds in this block, returns the frames before it does.
    #[inline]
    fn steer(&mut self, voice: usize, snapshot: &Snapshot, beat: Beat) -> Option<usize> {
        let targets = snapshot.voice(self.first_slot + voice);
        let mut silent_frames = 0;
        if let Stage::Waiting { frame, attack } = self.stages[voice] {
            let Some(targets) = targets else {
                self.stages[voice] = Stage::Finished { reached_end: false };
                return None;
            };
            let is_dry =
                matches!(&self.sources[voice], Some(Source::Feed(feed)) if !feed.is_primed());
            if is_dry || frame >= beat.frame + self.format.block as u64 {
                return None;
            }
            silent_frames = frame.saturating_sub(beat.frame) as usize;
            self.begin(voice, targets);
            if attack {
                let routes = &snapshot.routes[targets.routes.clone()];
                self.routes[voice].jump(routes, targets.fade.at(frame), |_| true);
            }
        }

        match targets {
            Some(targets) if beat.starts_period() => {
                // A glide reaches its target a period and a half on, so read the fade there.
                let fade =
                    targets.fade.at(beat.frame + (3 * beat.period * self.format.block / 2) as u64);
                self.routes[voice]
                    .retarget(&snapshot.routes[targets.routes.clone()], fade, |_| true);
                self.steps[voice] = targets.pitch * self.ratios[voice];
            }
            Some(_) => {}
            None => {
                self.stages[voice] = Stage::Releasing;
                if beat.starts_period() {
                    self.routes[voice].retarget(&[], 0.0, |_| true);
                }
                if self.routes[voice].is_empty() {
                    self.stages[voice] = Stage::Finished { reached_end: false };
                    return None;
                }
            }
        }
        if let Some(targets) = targets {
            self.looping[voice] = targets.looping;
            let cutoff = self.cutoffs[voice]
                .approach(targets.cutoff, self.format.block as f32 / self.format.rate as f32);
            let channels = self.sources[voice].as_ref()?.channels();
            self.filters[voice][..channels].iter_mut().for_each(|filter| filter.set_cutoff(cutoff));
        }
        Some(silent_frames)
    }

    fn begin(&mut self, voice: usize, targets: &VoiceTargets) {
        self.stages[voice] = Stage::Playing;
        self.steps[voice] = targets.pitch * self.ratios[voice];
        self.cursors[voice] = Cursor::new(self.cursors[voice].position(), self.steps[voice]);
        self.cutoffs[voice] = Cutoff::new(targets.cutoff);
        self.filters[voice] = [LowPass::new(self.cutoffs[voice].0); 2];
        self.routes[voice].clear();
    }

    #[inline]
    fn play(
        &mut self,
        voice: usize,
        silent_frames: usize,
        wanted: Interpolation,
        beat: Beat,
        sums: &mut Sums,
    ) {
        let Some(mut source) = self.sources[voice].take() else { return };
        let (frames, looping) = (self.format.block - silent_frames, self.looping[voice]);
        let mut cursor = self.cursors[voice];
        let step_left = self.steps[voice] - cursor.step();
        if step_left.abs() > 1e-9 {
            cursor = cursor
                .gliding_to(cursor.step() + step_left / (beat.period - beat.phase) as f64, frames);
        }
        self.starved |= !source.prepare(&mut cursor, frames, looping);
        // Sources that keep their own rate must not alias, nor streamed music sound dull.
        let needs_sinc = self.ratios[voice] > 1.0 || matches!(source, Source::Feed(_));
        let resampler =
            if needs_sinc || wanted == Interpolation::Sinc { self.sinc } else { self.cubic };

        for channel in 0..source.channels() {
            let is_filtered = !self.filters[voice][channel].is_open();
            let (window, start) = source.window(channel, cursor, frames, looping, &mut self.seam);
            let row = &mut self.rows[self.row_owners.len()];
            let verbatim = (start.is_verbatim() && silent_frames == 0 && start.frame() >= 0)
                .then(|| window.get(start.frame() as usize..start.frame() as usize + frames));
            let signal = match verbatim.flatten() {
                Some(samples) if !is_filtered => samples,
                Some(samples) => {
                    row.copy_from_slice(samples);
                    row
                }
                None => {
                    row[..silent_frames].fill(0.0);
                    // Cubic interpolation is exact on whole positions, and the cheaper.
                    let resampler = if start.is_verbatim() { self.cubic } else { resampler };
                    resampler.process(window, start, &mut row[silent_frames..]);
                    row
                }
            };
            let is_due = |from| {
                from == channel as u8 + UNFILTERED || (from == channel as u8 && !is_filtered)
            };
            let later = voice + PREFETCH_AHEAD;
            let upcoming = self.sources.get(later).and_then(|source| {
                source.as_ref()?.upcoming(channel, self.cursors[later], self.format.block)
            });
            sums.mix(signal, self.routes[voice].ramps(beat, is_due), upcoming.unwrap_or_default());
            if is_filtered {
                self.row_owners.push((voice, channel));
                if self.row_owners.len() == FILTER_ROWS {
                    self.filter_and_mix(beat, sums);
                }
            }
        }

        let end = cursor.advanced(frames);
        self.elapsed[voice] += (end.position() - cursor.position()) / self.ratios[voice];
        self.cursors[voice] = end;
        // A filter gets a block of silence to ring out in.
        let last_read = if self.filters[voice][0].is_open() { end } else { cursor };
        if source.is_spent(last_read, looping) {
            self.stages[voice] =
                Stage::Finished { reached_end: self.stages[voice] == Stage::Playing };
        }
        self.sources[voice] = Some(source);
    }

    fn filter_and_mix(&mut self, beat: Beat, sums: &mut Sums) {
        if self.row_owners.is_empty() {
            return;
        }
        let mut filters = [self.filters[0][0]; FILTER_ROWS];
        for (filter, &(voice, channel)) in filters.iter_mut().zip(&self.row_owners) {
            *filter = self.filters[voice][channel];
        }
        self.format.simd.low_pass(&mut filters[..self.row_owners.len()], &mut self.rows);
        for (row, (voice, channel)) in self.row_owners.drain(..).enumerate() {
            self.filters[voice][channel] = filters[row];
            sums.mix(
                &self.rows[row],
                self.routes[voice].ramps(beat, |from| from == channel as u8),
                &[],
            );
        }
    }
}
