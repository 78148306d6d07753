//! Starting sounds, and changing them as they play.

use glam::Vec3;

use super::Engine;
use super::emitter::{Emitter, Playhead};
use crate::design::Modulation;
use crate::error::{
    check, check_count, check_cutoff, check_gain, check_pitch, check_seconds, check_vector,
};
use crate::fade::Fade;
use crate::limits::{MAX_EMITTERS, MAX_LAYERS};
use crate::{ControlId, Error, Feed, Result, SoundId, VoiceId};

/// How to start one instance of a sound. The default is an interface sound: it has no position,
/// so no distance, zoom or room applies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Default none.
    pub position: Option<[f32; 3]>,
    /// Metres a second, for Doppler. Default zero.
    pub velocity: [f32; 3],
    /// Multiplies the sound's. Default 1.
    pub volume: f32,
    /// Multiplies the sound's. Default 1.
    pub pitch: f64,
    /// Adds to the sound's. Default 0.
    pub pan: f32,
    /// The frame of the [clock](Engine::now) to start on. Default, or if it has passed, the next block.
    pub start_frame: Option<u64>,
    /// Seconds into the sound to start from. Default 0.
    pub offset: f64,
    /// Seconds to fade in over. Default 0, which keeps the attack.
    pub fade_in: f32,
}

impl Default for Play {
    fn default() -> Self {
        Self {
            position: None,
            velocity: [0.0; 3],
            volume: 1.0,
            pitch: 1.0,
            pan: 0.0,
            start_frame: None,
            offset: 0.0,
            fade_in: 0.0,
        }
    }
}

setters!(Play {
    position: [f32; 3] => Some,
    velocity: [f32; 3],
    volume: f32,
    pitch: f64,
    pan: f32,
    start_frame: u64 => Some,
    offset: f64,
    fade_in: f32,
});

impl Play {
    /// A sound in the world.
    pub fn at(position: impl Into<[f32; 3]>) -> Self {
        Self::default().position(position.into())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_vector("the position", self.position.unwrap_or_default())?;
        check_vector("the velocity", self.velocity)?;
        check_gain("volume", self.volume)?;
        check_pitch(self.pitch)?;
        check("pan", self.pan, -1.0..=1.0)?;
        check_seconds("the offset", self.offset)?;
        check_seconds("the fade", self.fade_in)
    }
}

/// Every method that takes a [`VoiceId`] returns [`Error::VoiceEnded`] once the voice has ended,
/// and refuses a value that is out of range. Every change is ramped.
impl Engine {
    /// Starts a sound. If its limit rejects it, it ends in the next update.
    ///
    /// # Errors
    /// If a value is out of range, the sound is unknown, or [`MAX_EMITTERS`] are playing.
    pub fn play(&mut self, id: SoundId, play: Play) -> Result<VoiceId> {
        play.validate()?;
        check_count("the number of sounds playing", self.emitters.len() + 1, 0..=MAX_EMITTERS)?;
        let frame = play.start_frame.unwrap_or(0).max(self.now());
        let sound = self.library.sounds.get_mut(id).ok_or(Error::UnknownHandle("sound"))?;
        for (last, takes) in
            sound.last_picks.iter_mut().zip(&sound.takes).filter(|(_, takes)| takes.len() > 1)
        {
            let count = takes.len().min(usize::from(u16::MAX)) as u16;
            let pick = self.random.u16(..count - u16::from(*last < count));
            *last = pick + u16::from(pick >= *last);
        }
        let position = play.position.map(Vec3::from);
        self.plays += 1;
        let voice = self.emitters.insert(Emitter {
            sound: id,
            serial: self.plays,
            probe: position.map(|position| self.survey.add(position, sound.falloff)),
            velocity: play.velocity.into(),
            volume: play.volume,
            pitch: play.pitch,
            pan: play.pan,
            low_pass: f32::INFINITY,
            occlusion: 0.0,
            controls: Vec::new(),
            modulation: Modulation::NONE,
            random_volume: 1.0 - sound.sound.random_volume * self.random.f32(),
            random_pitch: (sound.sound.random_semitones * (2.0 * self.random.f32() - 1.0) / 12.0)
                .exp2(),
            picks: sound.last_picks,
            fade: Fade::steady(f32::from(play.fade_in == 0.0)).towards(
                1.0,
                frame,
                self.format.frames(play.fade_in),
            ),
            stopping: false,
            paused: false,
            playhead: Playhead {
                frame,
                elapsed: self.format.frames(play.offset) as f64,
                pitch: 0.0,
            },
            cued: true,
            left_loop: None,
            feed: None,
            loudness: 0.0,
            admitted: false,
            next_merged: None,
            wanted_layers: 0,
            last_wanted_layers: 0,
            finished_layers: 0,
            voices: [None; MAX_LAYERS],
            follow: [None; MAX_LAYERS],
            follow_is_fresh: false,
            crossfading: false,
        });
        if sound.sound.shake > 0.0 {
            self.shakes.add(id, voice, position, frame);
        }
        Ok(voice)
    }

    /// Starts a voice that plays the host's own samples, with every setting of a sound but its
    /// layers. The feed holds a second of mono or stereo frames at `rate`.
    ///
    /// # Errors
    /// As for [`play`](Self::play), and if the rate or the number of channels is out of range.
    pub fn play_feed(
        &mut self,
        id: SoundId,
        play: Play,
        channels: usize,
        rate: u32,
    ) -> Result<(VoiceId, Feed)> {
        check_count("the number of channels", channels, 1..=2)?;
        check_count("the feed's rate", rate as usize, 1_000..=16 * self.format.rate as usize)?;
        let voice = self.play(id, play)?;
        let (feed, reader) =
            Feed::new(rate, channels, rate as usize + 2 * self.format.block, self.format.block);
        self.emitters[voice].feed = Some(Some(reader));
        Ok((voice, feed))
    }

    #[inline]
    fn emitter(&mut self, voice: VoiceId) -> Result<&mut Emitter> {
        self.emitters.get_mut(voice).ok_or(Error::VoiceEnded)
    }

    /// Whether a voice has yet to end. One that is paused, virtual or fading out has not.
    pub fn is_playing(&self, voice: VoiceId) -> bool {
        self.emitters.contains_key(voice)
    }

    /// The voices that ended in the last update, for whatever reason.
    pub fn ended(&self) -> &[VoiceId] {
        &self.ended
    }

    /// Ends a voice, after fading for its sound's `sustain`.
    pub fn stop(&mut self, voice: VoiceId) -> Result<()> {
        let sound = self.emitter(voice)?.sound;
        self.fade_out(
            voice,
            self.library.sounds.get(sound).map_or(0.0, |sound| sound.sound.sustain),
        )
    }

    /// Ends a voice, after fading for `seconds`, unless it would have ended sooner.
    pub fn fade_out(&mut self, voice: VoiceId, seconds: f32) -> Result<()> {
        check_seconds("the fade", seconds)?;
        let (now, frames) = (self.now(), self.format.frames(seconds));
        let emitter = self.emitter(voice)?;
        if !emitter.stopping || now + frames < emitter.fade.end {
            // One that has not begun never does.
            let is_pending = emitter.playhead.frame > now && emitter.playhead.elapsed == 0.0;
            (emitter.fade, emitter.stopping) =
                (emitter.fade.towards(0.0, now, if is_pending { 0 } else { frames }), true);
        }
        Ok(())
    }

    /// Fades a voice to `level` times its volume over `seconds`. One that is stopping carries on so.
    pub fn fade_to(&mut self, voice: VoiceId, level: f32, seconds: f32) -> Result<()> {
        check_gain("the level", level)?;
        check_seconds("the fade", seconds)?;
        let (now, frames) = (self.now(), self.format.frames(seconds));
        let emitter = self.emitter(voice)?;
        if !emitter.stopping {
            emitter.fade = emitter.fade.towards(level, now, frames);
        }
        Ok(())
    }

    /// Pauses a voice, or resumes it from where it was.
    pub fn set_paused(&mut self, voice: VoiceId, paused: bool) -> Result<()> {
        self.emitter(voice).map(|emitter| emitter.paused = paused)
    }

    /// Crossfades to `seconds` from the sound's beginning. A feed cannot seek.
    pub fn seek(&mut self, voice: VoiceId, seconds: f64) -> Result<()> {
        check_seconds("the position", seconds)?;
        let elapsed = self.format.frames(seconds) as f64;
        let emitter = self.emitter(voice)?;
        if emitter.feed.is_some() {
            return Err(Error::invalid("a feed cannot seek"));
        }
        (emitter.playhead.elapsed, emitter.cued) = (elapsed, true);
        emitter.left_loop = emitter.left_loop.map(|_| 0.0);
        emitter.crossfading |= emitter.voices.iter().any(Option::is_some);
        (emitter.voices, emitter.follow, emitter.finished_layers) = Default::default();
        Ok(())
    }

    /// Seconds into its first layer's clip, by the game thread's reckoning.
    pub fn playback_position(&self, voice: VoiceId) -> Result<f64> {
        let emitter = self.emitters.get(voice).ok_or(Error::VoiceEnded)?;
        let elapsed = if emitter.cued {
            emitter.playhead.elapsed
        } else {
            emitter.playhead.elapsed_at(self.now())
        };
        let sound = self.library.sounds.get(emitter.sound).filter(|_| emitter.feed.is_none());
        Ok(match sound.and_then(|sound| sound.take(0, &emitter.picks)) {
            Some(take) => {
                emitter.position(take, elapsed, self.format.rate) / f64::from(take.clip.rate())
            }
            None => elapsed / f64::from(self.format.rate),
        })
    }

    /// Lets a looping voice run on past its loop, to the end of its clip.
    pub fn leave_loop(&mut self, voice: VoiceId) -> Result<()> {
        let now = self.now();
        let emitter = self.emitter(voice)?;
        emitter.left_loop.get_or_insert(emitter.playhead.elapsed_at(now));
        Ok(())
    }

    /// Moves a voice. One that had no position gets one.
    #[inline]
    pub fn set_position(&mut self, voice: VoiceId, position: impl Into<[f32; 3]>) -> Result<()> {
        let position = check_vector("the position", position.into())?;
        let Some(emitter) = self.emitters.get_mut(voice) else { return Err(Error::VoiceEnded) };
        match (emitter.probe, self.library.sounds.get(emitter.sound)) {
            (Some(probe), _) => self.survey.set_position(probe, position),
            (None, sound) => {
                emitter.probe = sound.map(|sound| self.survey.add(position, sound.falloff))
            }
        }
        Ok(())
    }

    /// Sets the speed that Doppler works from, in metres a second. It does not move the voice.
    pub fn set_velocity(&mut self, voice: VoiceId, velocity: impl Into<[f32; 3]>) -> Result<()> {
        let velocity = check_vector("the velocity", velocity.into())?;
        self.emitter(voice).map(|emitter| emitter.velocity = velocity)
    }

    /// Replaces the volume that it was played with.
    pub fn set_volume(&mut self, voice: VoiceId, volume: f32) -> Result<()> {
        check_gain("volume", volume)?;
        self.emitter(voice).map(|emitter| emitter.volume = volume)
    }

    /// Replaces the pitch that it was played with. All pitches together are held to 16; 0 pauses.
    pub fn set_pitch(&mut self, voice: VoiceId, pitch: f64) -> Result<()> {
        check_pitch(pitch)?;
        self.emitter(voice).map(|emitter| emitter.pitch = pitch)
    }

    /// Replaces the pan that it was played with.
    pub fn set_pan(&mut self, voice: VoiceId, pan: f32) -> Result<()> {
        check("pan", pan, -1.0..=1.0)?;
        self.emitter(voice).map(|emitter| emitter.pan = pan)
    }

    /// Gives it a low-pass cutoff in hertz; infinity is none. The lowest of its cutoffs applies.
    pub fn set_low_pass(&mut self, voice: VoiceId, hertz: f32) -> Result<()> {
        check_cutoff(hertz)?;
        self.emitter(voice).map(|emitter| emitter.low_pass = hertz)
    }

    /// Adds occlusion that the host found with its own ray casts, from 0 (none) to 1 (a wall).
    /// It dims and muffles the direct sound, and leaves the sound's own room ringing.
    pub fn set_occlusion(&mut self, voice: VoiceId, occlusion: f32) -> Result<()> {
        check("occlusion", occlusion, 0.0..=1.0)?;
        self.emitter(voice).map(|emitter| emitter.occlusion = occlusion)
    }

    /// Sets the input of a [`Control`](crate::Control) on a voice. It has no effect until first set.
    pub fn set_control(&mut self, voice: VoiceId, control: ControlId, input: f32) -> Result<()> {
        check("a control's input", input, f32::MIN.into()..=f32::MAX.into())?;
        self.library.controls.get(control).ok_or(Error::UnknownHandle("control"))?;
        let emitter = self.emitters.get_mut(voice).ok_or(Error::VoiceEnded)?;
        match emitter.controls.iter_mut().find(|(id, _)| *id == control) {
            Some((_, old)) => *old = input,
            None => emitter.controls.push((control, input)),
        }
        emitter.modulate(&self.library.controls);
        Ok(())
    }
}
