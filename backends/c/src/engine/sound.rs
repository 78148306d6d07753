//! Sound definitions.

use std::mem::MaybeUninit;

use roomtone::{Layer, Limit, Sound};

use super::clip::roomtone_clip;
use super::ids::{roomtone_bus_id, roomtone_sound_id};
use super::{add, change, roomtone_engine};
use crate::status::{Result, roomtone_status};
use crate::{choices, pointers};

/// What happens when a sound already has its most instances.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "C names the variants")]
pub enum roomtone_limit {
    /// The new instance does not play.
    ROOMTONE_LIMIT_REJECT,
    /// The oldest instance gives way.
    ROOMTONE_LIMIT_OLDEST,
    /// The quietest instance gives way.
    ROOMTONE_LIMIT_QUIETEST,
    /// Further loops add their volume to one that is playing.
    ROOMTONE_LIMIT_MERGE,
}

/// One of the clips that a sound plays at once, in step.
#[repr(C)]
pub struct roomtone_layer<'a> {
    /// Each instance picks one at random, never the same twice running.
    pub clips: *const Option<&'a roomtone_clip>,
    /// At least 1.
    pub clip_count: usize,
    /// Default 1.
    pub volume: f32,
    /// Silent at the first zoom and full at the second. {0, 0} is no fade.
    pub zoom_fade_in: [f32; 2],
    /// Full at the first zoom and silent at the second. {0, 0} is no fade.
    pub zoom_fade_out: [f32; 2],
    /// The first frame of the loop. If this and `loop_end` are 0, it is the clip's own loop.
    pub loop_start: usize,
    /// The frame after the loop's last. 0 is the clip's own, or its length.
    pub loop_end: usize,
}

/// How something sounds, each time that it is played. Fields default to 0 unless they say otherwise.
#[repr(C)]
pub struct roomtone_sound<'a> {
    /// What it plays. May be NULL if it has layers, or is only for feeds.
    pub clip: Option<&'a roomtone_clip>,
    /// What else it plays. Each takes a voice.
    pub layers: *const roomtone_layer<'a>,
    /// How many of those there are.
    pub layer_count: usize,
    /// 0 is the master.
    pub bus: roomtone_bus_id,
    /// Default 1.
    pub volume: f32,
    /// Speed, up to 16. Default 1.
    pub pitch: f64,
    /// Semitones added to the pitch.
    pub semitone_change: f64,
    /// From -1 (left) to 1 (right), when it has no position.
    pub pan: f32,
    /// A cutoff in hertz. Default none (infinity).
    pub low_pass: f32,
    /// The share that goes to the reverb of rooms and zones, when it has a position. Default 0.3.
    pub send: f32,
    /// Whether it repeats until stopped.
    pub looping: bool,
    /// Seconds that it fades for after a stop. Even 0 does not click.
    pub sustain: f32,
    /// Each instance is up to this many semitones higher or lower.
    pub random_semitones: f32,
    /// Each instance is quieter by up to this share.
    pub random_volume: f32,
    /// Within this it is at full gain, and beyond it the gain is min_distance / distance. Default 1.
    pub min_distance: f32,
    /// It fades to silence over the last quarter of this. Default 100.
    pub max_distance: f32,
    /// It widens as the listener nears this distance, and surrounds them inside it.
    pub radius: f32,
    /// Scales the Doppler shift; 1 is natural.
    pub doppler: f32,
    /// Silent at the first zoom and full at the second. {0, 0} is no fade.
    pub zoom_fade_in: [f32; 2],
    /// Full at the first zoom and silent at the second. {0, 0} is no fade.
    pub zoom_fade_out: [f32; 2],
    /// The most instances heard at once. 0 is no limit.
    pub max_instances: usize,
    /// What happens past that.
    pub limit: MaybeUninit<roomtone_limit>,
    /// The most gain that merged loops add up to. Default 2.
    pub merge_ceiling: f32,
    /// Past the voice cap, lower priorities go virtual first.
    pub priority: f32,
    /// How much it adds to roomtone_engine_shake as it starts.
    pub shake: f32,
    /// Seconds over which that dies away. Default 0.5.
    pub shake_duration: f32,
}

fn zoom_fade(zooms: [f32; 2]) -> Option<[f32; 2]> {
    (zooms != [0.0; 2]).then_some(zooms)
}

impl roomtone_layer<'_> {
    unsafe fn read(&self) -> Result<Layer> {
        // SAFETY: the caller vouches for the array.
        let clips = unsafe { pointers::array("clips", self.clips, self.clip_count) }?;
        let clips = clips.iter().map(|clip| Ok(given!(clip).0.clone()));
        let mut layer = Layer::random(clips.collect::<Result<Vec<_>>>()?).volume(self.volume);
        layer.zoom_fade_in = zoom_fade(self.zoom_fade_in);
        layer.zoom_fade_out = zoom_fade(self.zoom_fade_out);
        layer.loop_end = (self.loop_end > 0).then_some(self.loop_end);
        layer.loop_start = (self.loop_start > 0 || self.loop_end > 0).then_some(self.loop_start);
        Ok(layer)
    }
}

impl roomtone_sound<'_> {
    unsafe fn read(&self) -> Result<Sound> {
        let limits = [Limit::Reject, Limit::Oldest, Limit::Quietest, Limit::Merge];
        let mut sound = Sound::default()
            .volume(self.volume)
            .pitch(self.pitch)
            .semitone_change(self.semitone_change)
            .pan(self.pan)
            .low_pass(self.low_pass)
            .send(self.send)
            .looping(self.looping)
            .sustain(self.sustain)
            .random_semitones(self.random_semitones)
            .random_volume(self.random_volume)
            .min_distance(self.min_distance)
            .max_distance(self.max_distance)
            .radius(self.radius)
            .doppler(self.doppler)
            .merge_ceiling(self.merge_ceiling)
            .priority(self.priority)
            .shake(self.shake)
            .shake_duration(self.shake_duration)
            .limit(choices::pick("limit", self.limit, &limits)?);
        sound.bus = self.bus.into();
        sound.zoom_fade_in = zoom_fade(self.zoom_fade_in);
        sound.zoom_fade_out = zoom_fade(self.zoom_fade_out);
        sound.max_instances = (self.max_instances > 0).then_some(self.max_instances);
        sound.layers.extend(self.clip.map(|clip| clip.0.clone().into()));
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            for layer in pointers::array("layers", self.layers, self.layer_count)? {
                sound.layers.push(layer.read()?);
            }
        }
        Ok(sound)
    }
}

/// A layer with no clips yet.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_layer_default() -> roomtone_layer<'static> {
    roomtone_layer {
        clips: std::ptr::null(),
        clip_count: 0,
        volume: 1.0,
        zoom_fade_in: [0.0; 2],
        zoom_fade_out: [0.0; 2],
        loop_start: 0,
        loop_end: 0,
    }
}

/// A sound with no clip yet.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_sound_default() -> roomtone_sound<'static> {
    let sound = Sound::default();
    roomtone_sound {
        clip: None,
        layers: std::ptr::null(),
        layer_count: 0,
        bus: Default::default(),
        zoom_fade_in: [0.0; 2],
        zoom_fade_out: [0.0; 2],
        max_instances: 0,
        limit: MaybeUninit::new(roomtone_limit::ROOMTONE_LIMIT_REJECT),
        volume: sound.volume,
        pitch: sound.pitch,
        semitone_change: sound.semitone_change,
        pan: sound.pan,
        low_pass: sound.low_pass,
        send: sound.send,
        looping: sound.looping,
        sustain: sound.sustain,
        random_semitones: sound.random_semitones,
        random_volume: sound.random_volume,
        min_distance: sound.min_distance,
        max_distance: sound.max_distance,
        radius: sound.radius,
        doppler: sound.doppler,
        merge_ceiling: sound.merge_ceiling,
        priority: sound.priority,
        shake: sound.shake,
        shake_duration: sound.shake_duration,
    }
}

/// Makes a sound playable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_sound_add(
    engine: Option<&mut roomtone_engine>,
    sound: Option<&roomtone_sound>,
    out: Option<&mut roomtone_sound_id>,
) -> roomtone_status {
    // SAFETY: the contract.
    add(engine, out, |engine| Ok(engine.add_sound(unsafe { given!(sound).read() }?)?))
}

/// Changes a sound, also in the instances that are playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_sound_replace(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_sound_id,
    sound: Option<&roomtone_sound>,
) -> roomtone_status {
    // SAFETY: the contract.
    change(engine, |engine| Ok(engine.replace_sound(id.into(), unsafe { given!(sound).read() }?)?))
}

/// Forgets a sound, and ends its instances.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_sound_remove(
    engine: Option<&mut roomtone_engine>,
    id: roomtone_sound_id,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.remove_sound(id.into())?))
}
