//! Gives the chosen emitters voices in the renderer, and writes their targets.

use slotmap::DenseSlotMap;
use smallvec::SmallVec;

use super::emitter::Emitter;
use super::library::{PreparedSound, Take};
use super::mix::{Mix, stereo_gains};
use super::outbox::Outbox;
use super::reverbs::Setting;
#[cfg(feature = "files")]
use crate::assets::{Content, StreamHandle, Streamer};
use crate::fade::Fade;
use crate::protocol::{NodeSlot, UNFILTERED, VoiceSlot, VoiceStart, VoiceTargets};
use crate::render::Source;
use crate::{Config, VoiceId};

const FEW_VOICES: usize = 128;

pub(super) struct Voices {
    /// By slot.
    owners: Vec<Option<Owner>>,
    /// One for each emitter of the cast.
    pub mixes: Vec<Mix>,
    /// How many those are.
    pub cast: usize,
    #[cfg(feature = "files")]
    pub streamer: Streamer,
}

struct Owner {
    emitter: VoiceId,
    layer: usize,
    channels: usize,
    #[cfg(feature = "files")]
    stream: Option<StreamHandle>,
}

/// A node that a voice sends to, at what gain, and whether from before its filter.
pub(super) type Inlets = SmallVec<(NodeSlot, f32, bool), 8>;

/// All that is known of one emitter of the cast.
pub(super) struct Part<'a> {
    pub id: VoiceId,
    pub sound: &'a PreparedSound,
    pub mix: &'a Mix,
    pub bus: NodeSlot,
    pub inlets: &'a Inlets,
    pub fade: Fade,
}

impl Voices {
    pub fn new(config: &Config) -> Self {
        Self {
            owners: (0..config.voice_slots()).map(|_| None).collect(),
            mixes: Vec::new(),
            cast: 0,
            #[cfg(feature = "files")]
            streamer: Streamer::new(config.format(), config.offline),
        }
    }

    /// Takes back a voice that the renderer has finished with.
    pub fn reclaim(
        &mut self,
        slot: VoiceSlot,
        source: Source,
        reached_end: bool,
        emitters: &mut DenseSlotMap<VoiceId, Emitter>,
    ) {
        let Some(owner) = self.owners[usize::from(slot)].take() else { return };
        let Some(emitter) = emitters.get_mut(owner.emitter) else { return };
        if emitter.voices[owner.layer].take_if(|own| *own == slot).is_some() {
            emitter.finished_layers |= u8::from(reached_end) << owner.layer;
        }
        if let (Some(home), Source::Feed(reader)) = (&mut emitter.feed, source) {
            *home = Some(reader);
        }
    }

    #[inline]
    pub fn write(
        &mut self,
        emitter: &mut Emitter,
        part: Part,
        setting: &Setting,
        outbox: &mut Outbox,
    ) {
        let (ear, mix) = (setting.ear, part.mix);
        let (gains, cutoff) = (ear.gains(&mix.shares), ear.cutoff(mix.low_pass, mix.dullness));
        let looping = emitter.is_looping(part.sound);
        for layer in 0..emitter.layers(part.sound) {
            if emitter.wanted_layers & 1 << layer == 0 {
                continue;
            }
            if emitter.voices[layer].is_none() {
                emitter.voices[layer] = self.start(emitter, layer, &part, setting, outbox);
            }
            let Some(slot) = emitter.voices[layer] else { continue };
            let Some(owner) = &self.owners[usize::from(slot)] else { continue };
            #[cfg(feature = "files")]
            owner.stream.iter().for_each(|stream| stream.set_looping(looping));

            let stereo = mix
                .balance
                .filter(|_| owner.channels == 2)
                .map(|balance| stereo_gains(balance, setting));
            let (layer_gain, downmix) =
                (emitter.layer_gain(part.sound, layer), 1.0 / owner.channels as f32);
            for from in 0..owner.channels {
                let (gains, share) =
                    stereo.as_ref().map_or((&gains, downmix), |stereo| (&stereo[from], 1.0));
                let gains = &gains[..ear.panner.channels()];
                outbox.feed(from, part.bus, gains, mix.gain * layer_gain * share);
                for &(node, gain, at_source) in part.inlets {
                    let from = from + usize::from(at_source) * usize::from(UNFILTERED);
                    outbox.feed(from, node, &[gain * layer_gain], downmix);
                }
            }
            let pitch = emitter.playhead.pitch;
            outbox.write_voice(slot, |routes| VoiceTargets {
                pitch,
                cutoff,
                fade: part.fade,
                looping,
                routes,
            });
        }
        (emitter.follow, emitter.crossfading) = Default::default();
    }

    #[cold]
    fn start(
        &mut self,
        emitter: &mut Emitter,
        layer: usize,
        part: &Part,
        setting: &Setting,
        outbox: &mut Outbox,
    ) -> Option<VoiceSlot> {
        let elapsed = emitter.playhead.elapsed_at(setting.now);
        let mut owner = Owner {
            emitter: part.id,
            layer,
            channels: 1,
            #[cfg(feature = "files")]
            stream: None,
        };
        // Few voices are best packed together. Many are best sorted by bus, or every batch would
        // have a sum for every bus.
        let home = if self.cast > FEW_VOICES { usize::from(part.bus) } else { 0 };
        let slot = outbox.start(home, || {
            let (source, position) = match &mut emitter.feed {
                Some(reader) => (Source::Feed(reader.take()?), 0.0),
                None => {
                    let take = part.sound.take(layer, &emitter.picks)?;
                    let position = emitter.position(take, elapsed, setting.format.rate);
                    (self.open(take, position, emitter.probe.is_some(), &mut owner)?, position)
                }
            };
            owner.channels = source.channels();
            let follow = emitter.follow[layer].or(emitter.voices.into_iter().flatten().next());
            let follow = follow.filter(|&slot| self.owners[usize::from(slot)].is_some());
            Some(VoiceStart {
                source,
                frame: emitter.playhead.frame.max(setting.now),
                position,
                elapsed,
                attack: elapsed == 0.0 && !emitter.crossfading,
                follow,
            })
        })?;
        self.owners[usize::from(slot)] = Some(owner);
        Some(slot)
    }

    #[cfg_attr(not(feature = "files"), expect(unused_variables))]
    fn open(
        &mut self,
        take: &Take,
        position: f64,
        mono: bool,
        owner: &mut Owner,
    ) -> Option<Source> {
        #[cfg(feature = "files")]
        if let Content::Stream(path) = take.clip.content() {
            let (reader, handle) =
                self.streamer.open(path, &take.clip, position as usize, take.repeat.clone());
            owner.stream = Some(handle);
            return Some(Source::Feed(reader));
        }
        let samples = if mono { take.clip.mono_samples() } else { take.clip.samples() };
        Some(Source::clip(samples?.clone(), take.repeat.clone()))
    }
}
