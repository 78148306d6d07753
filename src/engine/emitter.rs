//! A playing sound as the game thread sees it, whether or not it has a voice in the renderer.

use glam::Vec3;
use slotmap::SlotMap;

use super::library::{PreparedSound, Take};
use crate::assets::FeedReader;
use crate::design::Modulation;
use crate::fade::Fade;
use crate::limits::MAX_LAYERS;
use crate::protocol::VoiceSlot;
use crate::{Control, ControlId, SoundId, VoiceId};

/// Keeps time at no cost: it is only touched when the pitch changes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Playhead {
    /// The frame of the clock at which the sound is at `elapsed`. It may be still to come.
    pub frame: u64,
    /// Frames since the sound's beginning, had the pitch been 1.
    pub elapsed: f64,
    /// 0 while paused.
    pub pitch: f64,
}

impl Playhead {
    #[inline]
    pub fn elapsed_at(self, now: u64) -> f64 {
        self.elapsed + now.saturating_sub(self.frame) as f64 * self.pitch
    }

    #[inline]
    pub fn set_pitch(&mut self, pitch: f64, now: u64) {
        if pitch != self.pitch {
            *self = Self { frame: self.frame.max(now), elapsed: self.elapsed_at(now), pitch };
        }
    }
}

pub(super) struct Emitter {
    pub sound: SoundId,
    /// Its place in the order of playing.
    pub serial: u64,
    /// Its position, and what is known of that, are in the survey.
    pub probe: Option<usize>,
    pub velocity: Vec3,
    pub volume: f32,
    pub pitch: f64,
    pub pan: f32,
    pub low_pass: f32,
    pub occlusion: f32,
    pub controls: Vec<(ControlId, f32)>,
    pub modulation: Modulation,
    /// The random part of its volume and pitch, and of which clip each layer plays.
    pub random_volume: f32,
    pub random_pitch: f32,
    pub picks: [u16; MAX_LAYERS],
    pub fade: Fade,
    /// Whether it ends with its fade.
    pub stopping: bool,
    pub paused: bool,
    pub playhead: Playhead,
    /// Whether the playhead has been set since the last update.
    pub cued: bool,
    /// The elapsed time at which it was let out of its loop.
    pub left_loop: Option<f64>,
    /// For an emitter that plays the host's samples: their reader, when the renderer does not have it.
    pub feed: Option<Option<Box<FeedReader>>>,

    /// A rough gain, for ranking. 0 is inaudible.
    pub loudness: f32,
    /// Whether it holds one of its sound's limited places.
    pub admitted: bool,
    /// The next in the list of loops that are merged into one.
    pub next_merged: Option<VoiceId>,
    /// A bit for each layer.
    pub wanted_layers: u8,
    /// Those of the update before, which are the only ones that can have voices.
    pub last_wanted_layers: u8,
    pub finished_layers: u8,
    pub voices: [Option<VoiceSlot>; MAX_LAYERS],
    /// Voices that its own should fall into step with, if they start in the next update.
    pub follow: [Option<VoiceSlot>; MAX_LAYERS],
    /// Whether those were noted since the last update began. Later, the slots may be another's.
    pub follow_is_fresh: bool,
    /// Whether its next voices take over from others, and so fade in even from the beginning.
    pub crossfading: bool,
}

impl Emitter {
    pub fn modulate(&mut self, controls: &SlotMap<ControlId, Control>) {
        self.controls.retain(|&(id, _)| controls.contains_key(id));
        self.modulation = self
            .controls
            .iter()
            .fold(Modulation::NONE, |sum, &(id, input)| sum.with(&controls[id], input));
    }

    /// Its gain before distance, layers, fades and buses.
    #[inline]
    pub fn gain(&self, sound: &PreparedSound) -> f32 {
        sound.sound.volume * self.volume * self.modulation.volume * self.random_volume
    }

    #[inline]
    pub fn is_looping(&self, sound: &PreparedSound) -> bool {
        sound.sound.looping && self.left_loop.is_none() && self.feed.is_none()
    }

    #[inline]
    pub fn layers(&self, sound: &PreparedSound) -> usize {
        if self.feed.is_some() { 1 } else { sound.layers() }
    }

    #[inline]
    pub fn layer_gain(&self, sound: &PreparedSound, layer: usize) -> f32 {
        sound.now.layer_gains[usize::from(self.probe.is_some())][layer]
    }

    /// The frame of a take's clip that it is at, after `elapsed` frames at `rate`.
    pub fn position(&self, take: &Take, elapsed: f64, rate: u32) -> f64 {
        let ratio = f64::from(take.clip.rate()) / f64::from(rate);
        let looped = self.left_loop.map_or(elapsed, |left| left.min(elapsed)) * ratio;
        let wrapped = match &take.repeat {
            Some(repeat) if looped >= repeat.end as f64 => {
                repeat.start as f64 + (looped - repeat.start as f64) % repeat.len() as f64
            }
            _ => looped,
        };
        wrapped + (elapsed * ratio - looped)
    }

    pub fn fall_into_step(&mut self, voices: [Option<VoiceSlot>; MAX_LAYERS]) {
        (self.follow, self.follow_is_fresh) = (voices, true);
    }

    /// Whether it will have played out by `frame`, at its present pitch.
    pub fn ends_by(&self, sound: &PreparedSound, frame: u64, rate: u32) -> bool {
        let elapsed = self.playhead.elapsed_at(frame);
        let plays_clips = self.feed.is_none() && !self.is_looping(sound);
        plays_clips
            && (0..sound.layers()).all(|layer| self.is_past_end(sound, layer, elapsed, rate))
    }

    fn is_past_end(&self, sound: &PreparedSound, layer: usize, elapsed: f64, rate: u32) -> bool {
        let is_past = |take| self.position(take, elapsed, rate) >= take.clip.frames() as f64;
        sound.take(layer, &self.picks).is_none_or(is_past)
    }

    /// Notes the layers that have run out while virtual, and returns whether all have finished.
    #[inline]
    pub fn has_played_out(&mut self, sound: &PreparedSound, now: u64, rate: u32) -> bool {
        let layers = self.layers(sound);
        if let Some(feed) = &self.feed {
            self.finished_layers |=
                u8::from(feed.as_ref().is_some_and(|reader| reader.is_drained()));
        } else if !self.is_looping(sound) || sound.takes.is_empty() {
            let elapsed = self.playhead.elapsed_at(now);
            for layer in (0..layers).filter(|&layer| self.voices[layer].is_none()) {
                self.finished_layers |=
                    u8::from(self.is_past_end(sound, layer, elapsed, rate)) << layer;
            }
        }
        self.finished_layers.trailing_ones() as usize >= layers
    }
}
