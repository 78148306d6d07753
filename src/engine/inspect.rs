//! What the engine is doing, for debug overlays and reports.

use std::sync::atomic::Ordering::Relaxed;

use super::Engine;
use crate::{BusId, JobSpan, Portal, PortalId, Room, RoomId, SoundId, VoiceId, Zone, ZoneId};

/// Counters, as of the last update and the last block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Voices rendered, one for each layer. Those in the short ramp after a stop are left out.
    pub voices: usize,
    /// Sounds that are playing with no voice: inaudible, paused, merged or over a limit.
    pub virtual_voices: usize,
    /// Rooms, zones and buses whose reverb is awake.
    pub reverbs: usize,
    /// Emitters whose room had to be looked up, because they or the rooms had moved.
    pub lookups: usize,
    /// Memory in the spectra of the responses, of this tier and of any that still rings.
    pub response_bytes: usize,
    /// Blocks so far in which a stream or a feed ran dry.
    pub starved_blocks: u64,
    /// Effects so far that panicked and were bypassed.
    pub failed_effects: u64,
}

/// Something that sounds are mixed into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// The reverb of a room, or of the outside, and which part of it if it is split.
    Room(Option<RoomId>, u16),
    /// The reverb of a zone.
    Zone(ZoneId),
    /// The reverb of a bus.
    BusReverb(BusId),
    /// A bus itself.
    Bus(BusId),
}

/// What one [`Subject`] is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// Which it is.
    pub subject: Subject,
    /// Whether it has input or a tail.
    pub awake: bool,
    /// How many sounds are mixed straight into it.
    pub sounds: usize,
    /// How many convolutions or delay networks it is running.
    pub channels: usize,
}

/// One way by which a voice reaches the listener.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeardPath {
    /// The voice.
    pub voice: VoiceId,
    /// What it is playing.
    pub sound: SoundId,
    /// The source, where it passes each portal, and the listener.
    pub points: Vec<[f32; 3]>,
    /// What distance, bends, doors and walls leave of it.
    pub gain: f32,
    /// Whether it goes through walls.
    pub through_walls: bool,
}

impl Engine {
    /// The counters.
    pub fn stats(&self) -> Stats {
        let meters = self.outbox.meters();
        let has_voice = |&&id: &&VoiceId| {
            self.emitters.get(id).is_some_and(|it| it.voices.iter().any(Option::is_some))
        };
        let mut presets: Vec<_> = self
            .library
            .reverbs
            .values()
            .map(|entry| &entry.preset)
            .chain(self.reverbs.presets())
            .collect();
        presets.sort_unstable_by_key(|preset| std::sync::Arc::as_ptr(preset));
        presets.dedup_by_key(|preset| std::sync::Arc::as_ptr(preset));
        Stats {
            voices: meters.voices.load(Relaxed),
            virtual_voices: self.emitters.len()
                - self.casting.cast.iter().filter(has_voice).count(),
            reverbs: self.reverbs.activity(&self.outbox).filter(|activity| activity.awake).count(),
            lookups: self.survey.lookups(),
            response_bytes: presets.iter().map(|preset| preset.bytes()).sum(),
            starved_blocks: meters.starved_blocks.load(Relaxed),
            failed_effects: meters.failed_effects.load(Relaxed),
        }
    }

    /// Every bus, and every reverb that is in use.
    pub fn activity(&self) -> impl Iterator<Item = Activity> {
        let buses = self.buses.all.iter().map(|(id, state)| Activity {
            subject: Subject::Bus(id),
            awake: self.outbox.is_awake(state.node),
            sounds: state.sounds.get(),
            channels: 0,
        });
        buses.chain(self.reverbs.activity(&self.outbox))
    }

    /// The paths of every positioned sound that has a voice.
    pub fn heard_paths(&self) -> Vec<HeardPath> {
        let (propagation, ear) = (&*self.propagator.current, &self.ear);
        let mut heard = Vec::new();
        for &voice in &self.casting.cast {
            let emitter = &self.emitters[voice];
            let (Some(probe), Some(sound)) =
                (emitter.probe, self.library.sounds.get(emitter.sound))
            else {
                continue;
            };
            let probe = self.survey.get(probe);
            heard.extend(
                propagation.paths(probe.position, probe.place.room, ear.position).iter().map(
                    |path| HeardPath {
                        voice,
                        sound: emitter.sound,
                        points: propagation
                            .corners(path.entry, probe.position, ear.position)
                            .iter()
                            .map(|point| point.to_array())
                            .collect(),
                        gain: path.gain * sound.falloff.dry(path.length / ear.listener.zoom),
                        through_walls: path.entry.is_none()
                            && probe.place.room != propagation.place.room,
                    },
                ),
            );
        }
        heard
    }

    /// The jobs that have run since the last call, if [`Config::trace_jobs`](crate::Config#structfield.trace_jobs) is on.
    /// Only the latest 16,384 are kept.
    pub fn job_spans(&self) -> impl Iterator<Item = JobSpan> {
        std::iter::from_fn(|| self.graph.trace.as_ref()?.spans.pop())
    }

    /// Why a stream ended early, if one has since the last call.
    #[cfg(feature = "files")]
    pub fn take_stream_error(&self) -> Option<crate::Error> {
        self.voices.streamer.take_failure()
    }

    /// The room that a point is in, as of the last update, or `None` outside. It never waits.
    pub fn room_at(&self, point: impl Into<[f32; 3]>) -> Option<RoomId> {
        let geometry = &self.propagator.current.geometry;
        geometry.rooms[geometry.locate(point.into().into(), Default::default()).room].id
    }

    /// The rooms.
    pub fn rooms(&self) -> impl Iterator<Item = (RoomId, &Room)> {
        self.world.rooms.iter()
    }

    /// The portals, each with how open it is now.
    pub fn portals(&self) -> impl Iterator<Item = (PortalId, &Portal, f32)> {
        self.world
            .portals
            .iter()
            .map(|(id, (portal, open))| (id, portal, open.eased_at(self.now())))
    }

    /// The zones.
    pub fn zones(&self) -> impl Iterator<Item = (ZoneId, &Zone)> {
        self.world.zones.iter()
    }
}
