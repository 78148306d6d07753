//! The sounds, controls and reverbs that an engine knows.

use std::ops::Range;
use std::sync::Arc;

use roomtone_kernels::Cursor;
use slotmap::SlotMap;

use super::Engine;
use super::ear::Falloff;
use crate::limits::MAX_LAYERS;
use crate::reverb::{Preset, Response};
use crate::{
    BusId, Clip, Control, ControlId, Error, Format, Result, Reverb, ReverbId, Sound, SoundId, Tier,
    VoiceId,
};

/// A loop keeps its own rate, so that its length stays exact, unless that is this far above ours.
const MAX_LOOP_RATIO: u32 = 4;

#[derive(Default)]
pub(super) struct Library {
    pub sounds: SlotMap<SoundId, PreparedSound>,
    pub controls: SlotMap<ControlId, Control>,
    pub reverbs: SlotMap<ReverbId, PreparedReverb>,
    /// The largest `max_distance` that any sound has had.
    pub earshot: f32,
    reverbs_made: u32,
}

pub(crate) struct PreparedSound {
    /// Its layers hold no clips: those are in `takes`.
    pub(super) sound: Sound,
    /// By layer.
    pub(super) takes: Vec<Vec<Take>>,
    pub(super) pitch: f64,
    /// Lower than usual if a clip keeps a rate above the engine's.
    pub(super) max_pitch: f64,
    pub(super) falloff: Falloff,
    pub(super) last_picks: [u16; MAX_LAYERS],
    pub(super) now: SoundNow,
}

/// A clip, ready to play.
#[derive(PartialEq)]
pub(super) struct Take {
    pub clip: Clip,
    pub repeat: Option<Range<usize>>,
}

/// What all instances of a sound have in common in one update.
#[derive(Default)]
pub(super) struct SoundNow {
    pub bus: BusId,
    /// The volumes of its bus and those above, multiplied.
    pub bus_gain: f32,
    pub paused: bool,
    /// By layer: without a position, and with one, where zoom applies.
    pub layer_gains: [[f32; MAX_LAYERS]; 2],
    /// The zoom that those were worked out for.
    pub zoom: Option<f32>,
    /// The instances that want one of its limited places.
    pub contenders: Vec<VoiceId>,
}

#[derive(Clone)]
pub(crate) struct PreparedReverb {
    pub(super) reverb: Arc<Reverb>,
    pub(super) preset: Arc<Preset>,
    pub(super) seed: u32,
}

impl Take {
    fn new(clip: &Clip, repeat: Option<Range<usize>>, rate: u32) -> Result<Self> {
        let (Some(repeat), Some(samples)) = (repeat.clone(), clip.samples()) else {
            return Ok(Self { clip: clip.for_playing(rate)?, repeat });
        };
        if clip.rate() <= MAX_LOOP_RATIO * rate {
            return Ok(Self { clip: clip.for_playing(clip.rate())?, repeat: Some(repeat) });
        }
        // Conversion smears each frame over its neighbours, so the loop needs itself on each side.
        let spare = repeat.len() * (clip.rate() as usize / 20).div_ceil(repeat.len());
        let unrolled = |channel: &Vec<f32>| {
            let laps = channel[repeat.clone()].iter().cycle().take(2 * spare);
            channel[..repeat.end]
                .iter()
                .chain(laps)
                .chain(&channel[repeat.end..])
                .copied()
                .collect()
        };
        let converted = Clip::planar(samples.channels.iter().map(unrolled).collect(), clip.rate())?
            .for_playing(rate)?;
        let scaled = |frames: usize| {
            (frames as f64 * f64::from(rate) / f64::from(clip.rate())).round() as usize
        };
        let start = scaled(repeat.start + spare);
        Ok(Self { clip: converted, repeat: Some(start..start + scaled(repeat.len()).max(1)) })
    }
}

impl PreparedReverb {
    pub(crate) fn new(
        reverb: Reverb,
        read: Option<Response>,
        format: Format,
        tier: Tier,
        seed: u32,
    ) -> Result<Self> {
        let preset = Arc::new(Preset::new(&reverb, read, format, tier, seed)?);
        Ok(Self { reverb: Arc::new(reverb), preset, seed })
    }
}

impl PreparedSound {
    pub(crate) fn new(mut sound: Sound, rate: u32) -> Result<Self> {
        sound.validate()?;
        let mut takes: Vec<Vec<Take>> = Vec::new();
        for layer in &mut sound.layers {
            let take = |clip| Take::new(clip, sound.looping.then(|| layer.loop_of(clip)), rate);
            takes.push(layer.clips.iter().map(take).collect::<Result<_>>()?);
            layer.clips = Vec::new();
        }
        let (pitch, falloff) =
            (sound.whole_pitch(), Falloff { min: sound.min_distance, max: sound.max_distance });
        let fastest = takes.iter().flatten().map(|take| take.clip.rate()).fold(rate, u32::max);
        Ok(Self {
            max_pitch: Cursor::MAX_STEP * f64::from(rate) / f64::from(fastest),
            sound,
            takes,
            pitch,
            falloff,
            last_picks: [u16::MAX; MAX_LAYERS],
            now: Default::default(),
        })
    }

    #[cfg(feature = "files")]
    pub(crate) fn on_bus(mut self, bus: Option<BusId>) -> Self {
        self.sound.bus = bus;
        self
    }

    /// How many voices an instance can take. One that plays a feed has no layers, and takes one.
    #[inline]
    pub(super) fn layers(&self) -> usize {
        self.takes.len().max(1)
    }

    #[inline]
    pub(super) fn take(&self, layer: usize, picks: &[u16; MAX_LAYERS]) -> Option<&Take> {
        self.takes.get(layer).map(|takes| &takes[usize::from(picks[layer]) % takes.len()])
    }
}

impl Engine {
    /// Makes a sound playable. Clips that do not loop are converted to the engine's rate here.
    ///
    /// # Errors
    /// If a value is out of range, or its bus is unknown.
    pub fn add_sound(&mut self, sound: Sound) -> Result<SoundId> {
        let prepared = self.prepare_sound(sound)?;
        Ok(self.put_sound(None, prepared))
    }

    /// Changes a sound, also in the instances that are playing. They crossfade to any new clips.
    ///
    /// # Errors
    /// As for [`add_sound`](Self::add_sound), and if `id` is unknown.
    pub fn replace_sound(&mut self, id: SoundId, sound: Sound) -> Result<()> {
        self.library.sounds.get(id).ok_or(Error::UnknownHandle("sound"))?;
        let prepared = self.prepare_sound(sound)?;
        self.put_sound(Some(id), prepared);
        Ok(())
    }

    /// Forgets a sound, and ends its instances.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn remove_sound(&mut self, id: SoundId) -> Result<()> {
        self.library.sounds.remove(id).map(drop).ok_or(Error::UnknownHandle("sound"))
    }

    fn prepare_sound(&self, sound: Sound) -> Result<PreparedSound> {
        sound.bus.map(|bus| self.buses.get(bus)).transpose()?;
        PreparedSound::new(sound, self.format.rate)
    }

    pub(crate) fn put_sound(
        &mut self,
        id: Option<SoundId>,
        mut prepared: PreparedSound,
    ) -> SoundId {
        self.library.earshot = self.library.earshot.max(prepared.falloff.max);
        let Some((id, old)) = id.and_then(|id| Some((id, self.library.sounds.get_mut(id)?))) else {
            return self.library.sounds.insert(prepared);
        };
        let same_audio = old.takes == prepared.takes;
        if same_audio {
            prepared.takes = std::mem::take(&mut old.takes);
        }
        for emitter in self.emitters.values_mut().filter(|emitter| emitter.sound == id) {
            if let Some(probe) = emitter.probe {
                self.survey.set_falloff(probe, prepared.falloff);
            }
            if !same_audio && emitter.feed.is_none() {
                let voices = std::mem::take(&mut emitter.voices);
                emitter.fall_into_step(voices);
                emitter.finished_layers = 0;
            }
        }
        *old = prepared;
        id
    }

    /// Makes a control available to [`set_control`](Self::set_control).
    ///
    /// # Errors
    /// If a curve leaves the range of what it drives.
    pub fn add_control(&mut self, control: Control) -> Result<ControlId> {
        control.validate()?;
        Ok(self.library.controls.insert(control))
    }

    /// Changes a control, also in the voices that it is set on.
    ///
    /// # Errors
    /// As for [`add_control`](Self::add_control), and if `id` is unknown.
    pub fn replace_control(&mut self, id: ControlId, control: Control) -> Result<()> {
        control.validate()?;
        let old = self.library.controls.get_mut(id).ok_or(Error::UnknownHandle("control"))?;
        if std::mem::replace(old, control) != *old {
            self.emitters.values_mut().for_each(|emitter| emitter.modulate(&self.library.controls));
        }
        Ok(())
    }

    /// Forgets a control, and undoes what it did to voices.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn remove_control(&mut self, id: ControlId) -> Result<()> {
        self.library.controls.remove(id).ok_or(Error::UnknownHandle("control"))?;
        self.emitters.values_mut().for_each(|emitter| emitter.modulate(&self.library.controls));
        Ok(())
    }

    /// Prepares a reverb for rooms, zones and buses to use. It costs no time until one is heard.
    ///
    /// # Errors
    /// If a value is out of range, or the response cannot be read or used.
    pub fn add_reverb(&mut self, reverb: Reverb) -> Result<ReverbId> {
        let prepared = self.prepare_reverb(None, reverb)?;
        Ok(self.put_reverb(None, prepared))
    }

    /// Changes a reverb wherever it is used. The old one's tails ring on.
    ///
    /// # Errors
    /// As for [`add_reverb`](Self::add_reverb), and if `id` is unknown.
    pub fn replace_reverb(&mut self, id: ReverbId, reverb: Reverb) -> Result<()> {
        self.check_reverb(Some(id))?;
        let prepared = self.prepare_reverb(Some(id), reverb)?;
        self.put_reverb(Some(id), prepared);
        Ok(())
    }

    /// Forgets a reverb. Whatever used it goes dry once its tail has rung out.
    ///
    /// # Errors
    /// If `id` is unknown.
    pub fn remove_reverb(&mut self, id: ReverbId) -> Result<()> {
        self.library.reverbs.remove(id).map(drop).ok_or(Error::UnknownHandle("reverb"))
    }

    pub(crate) fn prepare_reverb(
        &mut self,
        id: Option<ReverbId>,
        reverb: Reverb,
    ) -> Result<PreparedReverb> {
        PreparedReverb::new(reverb, None, self.format, self.tier, self.reverb_seed(id))
    }

    /// The seed that a reverb has, or a fresh one.
    pub(crate) fn reverb_seed(&mut self, id: Option<ReverbId>) -> u32 {
        let old = id.and_then(|id| self.library.reverbs.get(id));
        let seed = old.map_or(self.library.reverbs_made, |old| old.seed);
        self.library.reverbs_made += u32::from(old.is_none());
        seed
    }

    pub(crate) fn put_reverb(
        &mut self,
        id: Option<ReverbId>,
        prepared: PreparedReverb,
    ) -> ReverbId {
        match id.filter(|&id| self.library.reverbs.contains_key(id)) {
            Some(id) => {
                self.library.reverbs[id] = prepared;
                id
            }
            None => self.library.reverbs.insert(prepared),
        }
    }

    pub(crate) fn check_reverb(&self, id: Option<ReverbId>) -> Result<()> {
        id.is_none_or(|id| self.library.reverbs.contains_key(id))
            .then_some(())
            .ok_or(Error::UnknownHandle("reverb"))
    }
}
