//! Screen shake.

use glam::Vec3;

use super::Engine;
use super::ear::Ear;
use super::library::Library;
use crate::limits::MAX_EMITTERS;
use crate::{Format, SoundId, VoiceId};

#[derive(Default)]
pub(super) struct Shakes {
    /// Apart from their emitters, because a sound that is rejected still shakes.
    active: Vec<Shake>,
    total: f32,
}

struct Shake {
    sound: SoundId,
    voice: VoiceId,
    position: Option<Vec3>,
    start: u64,
}

impl Shakes {
    pub fn add(&mut self, sound: SoundId, voice: VoiceId, position: Option<Vec3>, start: u64) {
        if self.active.len() < MAX_EMITTERS {
            self.active.push(Shake { sound, voice, position, start });
        }
    }

    /// A shake goes with its voice for as long as that lasts.
    pub fn follow(&mut self, position_of: impl Fn(VoiceId) -> Option<Vec3>) {
        self.active
            .iter_mut()
            .for_each(|shake| shake.position = position_of(shake.voice).or(shake.position));
    }

    pub fn update(&mut self, library: &Library, ear: &Ear, format: Format, now: u64) {
        self.total = 0.0;
        self.active.retain(|shake| {
            let Some(prepared) = library.sounds.get(shake.sound) else { return false };
            let (sound, age) = (&prepared.sound, now.saturating_sub(shake.start));
            let left = 1.0 - age as f32 / format.frames(sound.shake_duration).max(1) as f32;
            let nearness = shake.position.map_or(1.0, |position| {
                let layers = sound
                    .layers
                    .iter()
                    .map(|layer| ear.zoom_gain(layer.zoom_fade_in, layer.zoom_fade_out));
                let zoom = ear.zoom_gain(sound.zoom_fade_in, sound.zoom_fade_out)
                    * layers.reduce(f32::max).unwrap_or(1.0);
                zoom * prepared.falloff.dry(position.distance(ear.position) / ear.listener.zoom)
            });
            if shake.start < now + format.block as u64 {
                self.total += sound.shake * nearness * left.max(0.0);
            }
            left > 0.0
        });
    }
}

impl Engine {
    /// How much to shake the screen, as of the last update: the sum of every sound's `shake`, each
    /// faded by time, distance and zoom.
    pub fn shake(&self) -> f32 {
        self.shakes.total
    }
}
