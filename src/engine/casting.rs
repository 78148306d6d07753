//! Decides which emitters get voices: first each sound's limit, then the engine's cap.

use std::cmp::Reverse;

use slotmap::DenseSlotMap;

use super::emitter::Emitter;
use super::library::PreparedSound;
use crate::{Limit, VoiceId};

/// A challenger must be this much louder (3 dB), or two alike would keep changing places.
const INCUMBENCY: f32 = 1.4;
/// Quieter than this (-140 dB) is out of earshot.
pub(super) const FAINTEST: f32 = 1e-7;
/// Candidates are thinned out when there are this many for each voice.
const SHORTLIST: usize = 3;

pub(super) struct Casting {
    pub max_voices: usize,
    candidates: Vec<Candidate>,
    /// A rank that enough candidates have already beaten.
    floor: u64,
    /// The emitters that get a voice for at least one layer.
    pub cast: Vec<VoiceId>,
    last_cast: Vec<VoiceId>,
}

struct Candidate {
    /// Priority, then loudness.
    rank: u64,
    emitter: VoiceId,
    layer: u8,
}

impl Casting {
    pub fn new(max_voices: usize) -> Self {
        Self {
            max_voices,
            candidates: Vec::new(),
            floor: 0,
            cast: Vec::new(),
            last_cast: Vec::new(),
        }
    }

    /// Enters each of an emitter's audible layers for a voice.
    #[inline]
    pub fn enter(&mut self, id: VoiceId, emitter: &Emitter, sound: &PreparedSound) {
        let priority = sound.sound.priority.to_bits();
        // Flipped so that the bits of floats of either sign are in order.
        let priority = u64::from(if priority >> 31 == 0 { priority | 1 << 31 } else { !priority });
        for layer in 0..emitter.layers(sound) {
            let loudness = emitter.loudness * emitter.layer_gain(sound, layer);
            if loudness > FAINTEST && emitter.finished_layers & 1 << layer == 0 {
                let loudness =
                    if emitter.voices[layer].is_some() { loudness * INCUMBENCY } else { loudness };
                let rank = priority << 32 | u64::from(loudness.to_bits());
                if rank > self.floor {
                    self.candidates.push(Candidate { rank, emitter: id, layer: layer as u8 });
                    if self.candidates.len() == SHORTLIST * self.max_voices {
                        self.keep_the_best();
                    }
                }
            }
        }
    }

    /// An instance that will have ended when the next begins is no rival to it, and needs no place.
    pub fn excuse_the_ending(
        &mut self,
        sound: &mut PreparedSound,
        emitters: &mut DenseSlotMap<VoiceId, Emitter>,
        now: u64,
        rate: u32,
    ) {
        let mut contenders = std::mem::take(&mut sound.now.contenders);
        let starts = |admitted: bool| {
            let some = contenders
                .iter()
                .map(|&id| &emitters[id])
                .filter(move |it| it.admitted == admitted);
            some.map(|emitter| emitter.playhead.frame.max(now))
        };
        let next_start = starts(false).min().or_else(|| starts(true).max()).unwrap_or(now);
        contenders.retain(|&id| {
            let is_excused = emitters[id].admitted && emitters[id].ends_by(sound, next_start, rate);
            if is_excused {
                emitters[id].cued = false;
                self.enter(id, &emitters[id], sound);
            }
            !is_excused
        });
        sound.now.contenders = contenders;
    }

    /// Gives a sound's limited places to its contenders, and enters those that get one.
    /// One-shots that do not are added to `ended`.
    pub fn apply_limit(
        &mut self,
        sound: &mut PreparedSound,
        emitters: &mut DenseSlotMap<VoiceId, Emitter>,
        ended: &mut Vec<VoiceId>,
    ) {
        let mut contenders = std::mem::take(&mut sound.now.contenders);
        let places = sound.sound.max_instances.unwrap_or(usize::MAX).min(contenders.len());
        let claim = |&id: &VoiceId| {
            let emitter = &emitters[id];
            let (merit, order) = match sound.sound.limit {
                Limit::Reject | Limit::Merge => (u32::from(emitter.admitted), !emitter.serial),
                Limit::Oldest => (0, emitter.serial),
                Limit::Quietest => {
                    let is_waiting = !emitter.admitted && !emitter.cued;
                    (
                        (emitter.loudness * if is_waiting { 1.0 } else { INCUMBENCY }).to_bits(),
                        emitter.serial,
                    )
                }
            };
            // One that is fading out makes way for any that is not.
            Reverse((!emitter.stopping, merit, order))
        };
        if places < contenders.len() {
            contenders.select_nth_unstable_by_key(places, claim);
        }
        let (winners, losers) = contenders.split_at_mut(places);
        winners.sort_unstable_by_key(|&id| emitters[id].serial);

        for &id in &*losers {
            let leader = winners[emitters[id].serial as usize % places];
            let Some([loser, leader]) = emitters.get_disjoint_mut([id, leader]) else { continue };
            loser.admitted = false;
            if !loser.is_looping(sound) && loser.feed.is_none() {
                ended.push(id);
            } else if sound.sound.limit == Limit::Merge
                && loser.feed.is_none()
                && leader.is_looping(sound)
            {
                loser.next_merged = leader.next_merged.replace(id);
                leader.loudness = (leader.loudness + loser.loudness)
                    .min(leader.loudness.max(sound.sound.merge_ceiling));
                // It can then take over the voice with no seam.
                let has_voice = |emitter: &Emitter| emitter.voices.iter().any(Option::is_some);
                let (from, to) = if has_voice(loser) && !has_voice(leader) {
                    (loser, leader)
                } else {
                    (leader, loser)
                };
                (to.playhead, to.picks, to.random_pitch) =
                    (from.playhead, from.picks, from.random_pitch);
                to.fall_into_step(from.voices);
            }
        }
        for &id in &*winners {
            emitters[id].admitted = true;
            self.enter(id, &emitters[id], sound);
        }
        contenders.drain(..).for_each(|id| emitters[id].cued = false);
        sound.now.contenders = contenders;
    }

    fn keep_the_best(&mut self) {
        if self.candidates.len() > self.max_voices {
            let by_rank = |candidate: &Candidate| Reverse(candidate.rank);
            self.floor =
                self.candidates.select_nth_unstable_by_key(self.max_voices, by_rank).1.rank;
            self.candidates.truncate(self.max_voices);
        }
    }

    /// Picks the best of those entered, up to the cap. The others give up their voices.
    pub fn choose(&mut self, emitters: &mut DenseSlotMap<VoiceId, Emitter>) {
        self.keep_the_best();
        self.floor = 0;
        std::mem::swap(&mut self.cast, &mut self.last_cast);
        for Candidate { emitter: id, layer, .. } in self.candidates.drain(..) {
            let wanted = &mut emitters[id].wanted_layers;
            if *wanted == 0 {
                self.cast.push(id);
            }
            *wanted |= 1 << layer;
        }
        for id in self.last_cast.drain(..) {
            let Some(emitter) = emitters.get_mut(id) else { continue };
            if emitter.wanted_layers != emitter.last_wanted_layers {
                for (layer, voice) in emitter.voices.iter_mut().enumerate() {
                    *voice = voice.filter(|_| emitter.wanted_layers & 1 << layer != 0);
                }
            }
        }
    }
}
