//! Playing sounds, and changing them as they play.

use roomtone::Play;

use super::ids::{roomtone_control_id, roomtone_sound_id, roomtone_voice_id};
use super::{add, ask, change, roomtone_engine};
use crate::roomtone_vec3;
use crate::status::roomtone_status;

/// How to start one instance of a sound.
#[repr(C)]
pub struct roomtone_play {
    /// If not, it is an interface sound: no distance, zoom or room applies.
    pub positioned: bool,
    /// Where it is, if `positioned`.
    pub position: roomtone_vec3,
    /// Metres a second, for Doppler.
    pub velocity: roomtone_vec3,
    /// Multiplies the sound's. Default 1.
    pub volume: f32,
    /// Multiplies the sound's. Default 1.
    pub pitch: f64,
    /// Adds to the sound's.
    pub pan: f32,
    /// The frame of roomtone_engine_now to start on. If 0, or if it has passed, the next block.
    pub start_frame: u64,
    /// Seconds into the sound to start from.
    pub offset: f64,
    /// Seconds to fade in over. Default 0, which keeps the attack.
    pub fade_in: f32,
}

impl roomtone_play {
    pub(super) fn read(&self) -> Play {
        let mut play = Play::default()
            .velocity(self.velocity.into())
            .volume(self.volume)
            .pitch(self.pitch)
            .pan(self.pan)
            .offset(self.offset)
            .fade_in(self.fade_in);
        play.position = self.positioned.then_some(self.position.into());
        play.start_frame = (self.start_frame > 0).then_some(self.start_frame);
        play
    }
}

/// An interface sound.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_play_default() -> roomtone_play {
    let Play { velocity, volume, pitch, pan, offset, fade_in, .. } = Play::default();
    roomtone_play {
        positioned: false,
        position: Default::default(),
        velocity: velocity.into(),
        volume,
        pitch,
        pan,
        start_frame: 0,
        offset,
        fade_in,
    }
}

/// A sound in the world.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_play_at(position: roomtone_vec3) -> roomtone_play {
    roomtone_play { positioned: true, position, ..roomtone_play_default() }
}

/// Starts a sound. `out` may be NULL. Once the voice has ended, calls that change it return
/// ROOMTONE_ERROR_VOICE_ENDED. Every change is ramped.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_sound_play(
    engine: Option<&mut roomtone_engine>,
    sound: roomtone_sound_id,
    play: Option<&roomtone_play>,
    out: Option<&mut roomtone_voice_id>,
) -> roomtone_status {
    let mut unwanted = roomtone_voice_id::default();
    add(engine, out.or(Some(&mut unwanted)), |engine| {
        Ok(engine.play(sound.into(), given!(play).read())?)
    })
}

/// Whether a voice has yet to end. One that is paused, virtual or fading out has not.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_is_playing(
    engine: Option<&roomtone_engine>,
    voice: roomtone_voice_id,
    out: Option<&mut bool>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.is_playing(voice.into())))
}

/// Seconds into its first layer's clip.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_playback_position(
    engine: Option<&roomtone_engine>,
    voice: roomtone_voice_id,
    out: Option<&mut f64>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.playback_position(voice.into())?))
}

/// Ends a voice, after fading for its sound's `sustain`.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_stop(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.stop(voice.into())?))
}

/// Ends a voice, after fading for `seconds`.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_fade_out(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    seconds: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.fade_out(voice.into(), seconds)?))
}

/// Fades a voice to `level` times its volume over `seconds`.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_fade_to(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    level: f32,
    seconds: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.fade_to(voice.into(), level, seconds)?))
}

/// Pauses a voice, or resumes it from where it was.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_paused(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    paused: bool,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_paused(voice.into(), paused)?))
}

/// Crossfades to `seconds` from the sound's beginning.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_seek(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    seconds: f64,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.seek(voice.into(), seconds)?))
}

/// Lets a looping voice run on to the end of its clip.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_leave_loop(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.leave_loop(voice.into())?))
}

/// Moves a voice. One that had no position gets one.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_position(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    position: roomtone_vec3,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_position(voice.into(), position)?))
}

/// Sets the speed that Doppler works from. It does not move the voice.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_velocity(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    velocity: roomtone_vec3,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_velocity(voice.into(), velocity)?))
}

/// Replaces the volume that it was played with.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_volume(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    volume: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_volume(voice.into(), volume)?))
}

/// Replaces the pitch that it was played with.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_pitch(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    pitch: f64,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_pitch(voice.into(), pitch)?))
}

/// Replaces the pan that it was played with.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_pan(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    pan: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_pan(voice.into(), pan)?))
}

/// Gives it a low-pass cutoff; infinity is none.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_low_pass(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    hertz: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_low_pass(voice.into(), hertz)?))
}

/// Adds occlusion that the host found with its own ray casts, from 0 (none) to 1 (a wall).
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_occlusion(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    occlusion: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_occlusion(voice.into(), occlusion)?))
}

/// Sets the input of a control on a voice. It has no effect until first set.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_voice_set_control(
    engine: Option<&mut roomtone_engine>,
    voice: roomtone_voice_id,
    control: roomtone_control_id,
    input: f32,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_control(voice.into(), control.into(), input)?))
}
