//! One update, from top to bottom.

use roomtone_kernels::prefetch;

use super::Engine;
use super::casting::FAINTEST;
use super::emitter::Emitter;
use super::mix::Mix;
use super::reverbs::Setting;
use super::voices::{Inlets, Part};
use crate::fade::Fade;
use crate::protocol::Returned;

/// A scheduled sound goes to the renderer this long before it starts, in case updates are late.
const HORIZON_SECONDS: f64 = 0.1;
/// Thousands of emitters outgrow the cache, so each is asked for this many places early.
const LOOK_AHEAD: usize = 12;

impl Engine {
    /// Applies limits, follows sounds through the rooms, and hands the result to the renderer.
    /// Call it once a frame. It never waits for the renderer.
    pub fn update(&mut self) {
        self.take_back();
        let now = self.now();
        let passed = now - std::mem::replace(&mut self.last_update, now);
        let reach = self.reach();
        self.propagator.finish(&mut self.world, self.ear.position, reach, now, self.config.offline);
        self.survey.run(&self.propagator.current, &self.ear);
        self.buses.begin_update(now);
        self.refresh_sounds();
        self.shakes
            .follow(|voice| Some(self.survey.get(self.emitters.get(voice)?.probe?).position));
        self.shakes.update(&self.library, &self.ear, self.format, now);

        self.ended.clear();
        self.advance_emitters(now, passed);
        self.choose_voices(now);
        self.write_snapshot(now, passed);
        #[cfg(feature = "files")]
        self.voices.streamer.pump();
        self.outbox.publish();
    }

    fn take_back(&mut self) {
        while let Some(returned) = self.outbox.take_returned() {
            match returned {
                Returned::Voice { slot, source, reached_end } => {
                    self.voices.reclaim(slot, source, reached_end, &mut self.emitters)
                }
                Returned::Node(slot, node) => self.reverbs.reclaim(slot, node),
            }
        }
    }

    fn refresh_sounds(&mut self) {
        for prepared in self.library.sounds.values_mut() {
            let (sound, common) = (&prepared.sound, &mut prepared.now);
            common.bus = self.buses.resolve(sound.bus);
            (common.bus_gain, common.paused) = self.buses.all[common.bus].inherited;
            if common.zoom.replace(self.ear.listener.zoom) == Some(self.ear.listener.zoom) {
                continue;
            }
            let zoom = self.ear.zoom_gain(sound.zoom_fade_in, sound.zoom_fade_out);
            let [flat, zoomed] = &mut common.layer_gains;
            (flat[0], zoomed[0]) = (1.0, zoom);
            for (index, layer) in sound.layers.iter().enumerate() {
                flat[index] = layer.volume;
                zoomed[index] = layer.volume
                    * zoom
                    * self.ear.zoom_gain(layer.zoom_fade_in, layer.zoom_fade_out);
            }
        }
    }

    /// Keeps every emitter's time, ends those that are over, and enters the audible for voices.
    fn advance_emitters(&mut self, now: u64, passed: u64) {
        let horizon = now + self.format.frames(HORIZON_SECONDS).max(2 * self.format.block as u64);
        let (ids, emitters) = self.emitters.as_mut_slices();
        for (index, &id) in ids.iter().enumerate() {
            if let Some(upcoming) = emitters.get(index + LOOK_AHEAD) {
                prefetch(std::slice::from_ref(upcoming));
            }
            let emitter = &mut emitters[index];
            emitter.last_wanted_layers = std::mem::take(&mut emitter.wanted_layers);
            emitter.next_merged = None;
            if !std::mem::take(&mut emitter.follow_is_fresh) {
                emitter.follow = Default::default();
            }
            let Some(sound) = self.library.sounds.get_mut(emitter.sound) else {
                self.ended.push(id);
                continue;
            };
            let probe = emitter.probe.map(|probe| self.survey.get(probe));
            let mut pitch = sound.pitch
                * emitter.pitch
                * f64::from(emitter.modulation.pitch * emitter.random_pitch);
            if let Some(probe) = probe.filter(|_| sound.sound.doppler > 0.0) {
                pitch *= f64::from(self.ear.doppler(
                    probe.position,
                    emitter.velocity,
                    sound.sound.doppler,
                ));
            }
            let paused = emitter.paused || sound.now.paused;
            if emitter.cued {
                emitter.playhead.frame = emitter.playhead.frame.max(now);
            }
            if let Some(Some(reader)) =
                emitter.feed.as_mut().filter(|_| emitter.playhead.frame < now)
            {
                reader.skip(
                    (passed as f64 * emitter.playhead.pitch * f64::from(reader.rate)
                        / f64::from(self.format.rate)) as usize,
                );
            }
            emitter.playhead.set_pitch(if paused { 0.0 } else { pitch.min(sound.max_pitch) }, now);
            if (emitter.stopping && now >= emitter.fade.end)
                || emitter.has_played_out(sound, now, self.format.rate)
            {
                self.ended.push(id);
                continue;
            }

            let fade = emitter.fade.at(now).max(emitter.fade.to);
            // Pitch 0 is a pause, too: holding one sample would put out DC.
            let audible = emitter.playhead.pitch > 0.0 && emitter.playhead.frame < horizon;
            let gain = emitter.gain(sound)
                * fade
                * sound.now.bus_gain
                * probe.map_or(1.0, |probe| probe.audibility);
            emitter.loudness = if audible { gain } else { 0.0 };
            if sound.sound.max_instances.is_none() {
                self.casting.enter(id, emitter, sound);
            } else if (0..emitter.layers(sound))
                .any(|layer| emitter.loudness * emitter.layer_gain(sound, layer) > FAINTEST)
            {
                sound.now.contenders.push(id);
                continue;
            }
            (emitter.admitted, emitter.cued) = (false, false);
        }
    }

    fn choose_voices(&mut self, now: u64) {
        for sound in
            self.library.sounds.values_mut().filter(|sound| !sound.now.contenders.is_empty())
        {
            self.casting.excuse_the_ending(sound, &mut self.emitters, now, self.format.rate);
            self.casting.apply_limit(sound, &mut self.emitters, &mut self.ended);
        }
        self.casting.choose(&mut self.emitters);
        for &id in &self.ended {
            if let Some(probe) = self.emitters.remove(id).and_then(|emitter| emitter.probe) {
                self.survey.remove(probe);
            }
        }
    }

    fn write_snapshot(&mut self, now: u64, passed: u64) {
        let (library, emitters) = (&self.library, &mut self.emitters);
        let setting = Setting::new(
            &self.propagator.current,
            &self.ear,
            library,
            &self.buses,
            self.format,
            self.tier,
            now,
        );
        let mut mixes = std::mem::take(&mut self.voices.mixes);
        self.voices.cast = self.casting.cast.len();
        mixes.resize_with(self.voices.cast, Mix::default);
        let mut other = Mix::default();
        for (&id, mix) in self.casting.cast.iter().zip(&mut mixes) {
            let (leader, probe) = (&emitters[id], |emitter: &Emitter| {
                emitter.probe.map(|probe| self.survey.get(probe))
            });
            let sound = &library.sounds[leader.sound];
            mix.hear(leader, sound, probe(leader), &setting);
            if merges(sound) {
                let fade = |emitter: &Emitter| emitter.fade.at(now.max(emitter.playhead.frame));
                mix.scale(fade(leader));
                let mut ceiling = mix.gain.max(sound.sound.merge_ceiling);
                let next = |emitter: &Emitter| emitter.next_merged.map(|id| &emitters[id]);
                for member in std::iter::successors(next(leader), |member| next(member)) {
                    other.hear(member, sound, probe(member), &setting);
                    other.scale(fade(member));
                    ceiling = ceiling.max(other.gain);
                    mix.merge(&other);
                }
                mix.scale(if mix.gain > ceiling { ceiling / mix.gain } else { 1.0 });
            }
            mix.sends.iter().for_each(|send| self.reverbs.demand(send.to, send.gain));
        }
        self.reverbs.plan(&setting, passed);

        self.outbox.begin_snapshot(self.tier.interpolation());
        let mut inlets = Inlets::new();
        for (&id, mix) in self.casting.cast.iter().zip(&mixes) {
            let emitter = &mut emitters[id];
            let sound = &library.sounds[emitter.sound];
            inlets.clear();
            mix.sends.iter().for_each(|send| {
                self.reverbs.connect(send, mix.quad, &setting, &mut self.outbox, &mut inlets)
            });
            let bus = &self.buses.all[sound.now.bus];
            bus.sounds.set(bus.sounds.get() + 1);
            let fade = if merges(sound) { Fade::steady(1.0) } else { emitter.fade };
            self.voices.write(
                emitter,
                Part { id, sound, mix, bus: bus.node, inlets: &inlets, fade },
                &setting,
                &mut self.outbox,
            );
        }
        self.voices.mixes = mixes;
        self.buses.write(&mut self.reverbs, &setting, &mut self.outbox);
        self.reverbs.write(&setting, &mut self.outbox);
    }
}

/// Loops that share a voice each have a fade of their own, which the renderer cannot apply.
fn merges(sound: &super::library::PreparedSound) -> bool {
    sound.sound.limit == crate::Limit::Merge && sound.sound.max_instances.is_some()
}
