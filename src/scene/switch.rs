//! Takes a playing timeline over to its edited self.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::Scene;
use super::player::{Player, unless_ended};
use super::timeline::{Action, Actor, Timeline, VoiceAction};
use crate::limits::MAX_SECONDS;
use crate::{Engine, Result, VoiceId};

/// What the actions done so far have done to each thing, in order.
#[derive(Default)]
struct History<'a> {
    voices: HashMap<usize, Vec<(f64, VoiceAction)>>,
    others: BTreeMap<(&'static str, &'a str), Vec<&'a (f64, Action)>>,
}

impl<'a> History<'a> {
    fn of(done: &'a [(f64, Action)]) -> Self {
        let mut history = Self::default();
        for entry @ (time, action) in done {
            let subject = match action {
                Action::Voice(actor, action) => {
                    history.voices.entry(*actor).or_default().push((*time, *action));
                    continue;
                }
                Action::Open(portal, ..) => ("open", portal.as_str()),
                Action::BusVolume(bus, ..) => ("volume", bus.as_str()),
                Action::PauseBus(bus, _) => ("pause", bus.as_str()),
                Action::Tier(_) => ("tier", ""),
            };
            history.others.entry(subject).or_default().push(entry);
        }
        history
    }

    fn voice(&self, actor: usize) -> &[(f64, VoiceAction)] {
        self.voices.get(&actor).map_or(&[], Vec::as_slice)
    }
}

impl Player {
    /// Carries on in the timeline of an edited scene, from the same time. Voices whose `Play` has
    /// the same time and sound as before play on; the others are stopped, and any new ones that
    /// would be under way join in at the right place. Edits to past events take effect now.
    ///
    /// # Errors
    /// If the engine has not loaded the scene.
    pub fn switch(&mut self, scene: &Scene, engine: &mut Engine) -> Result<()> {
        let new = scene.timeline.clone().unwrap_or_default();
        let old = std::mem::replace(&mut self.timeline, new.clone());
        let before = History::of(&old.actions[..self.actions_done]);
        self.actions_done = new.actions.partition_point(|&(due, _)| due <= self.reached.0);
        let after = History::of(&new.actions[..self.actions_done]);
        self.switch_voices(scene, [(&old, &before), (&new, &after)], engine)?;

        for &subject in before.others.keys().filter(|it| !after.others.contains_key(it)) {
            as_defined(scene, subject).map_or(Ok(()), |action| self.act(&action, engine))?;
        }
        for (subject, actions) in &after.others {
            // Only the last tier is worth preparing.
            let first = if subject.0 == "tier" { actions.len() - 1 } else { 0 };
            if before.others.get(subject) != Some(actions) {
                actions[first..]
                    .iter()
                    .try_for_each(|(due, it)| self.act_late(*due, it, engine))?;
            }
        }
        Ok(())
    }

    fn switch_voices(
        &mut self,
        scene: &Scene,
        [(old, before), (new, after)]: [(&Timeline, &History); 2],
        engine: &mut Engine,
    ) -> Result<()> {
        let mut old_voices = std::mem::take(&mut self.voices);
        let mut played: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, actor) in old.actors[..old_voices.len()].iter().enumerate() {
            played.entry((actor.time.to_bits(), &actor.sound)).or_default().push_back(index);
        }
        let pitches: HashMap<_, _> =
            scene.sounds.iter().map(|it| (&it.name.text, it.value.0.whole_pitch())).collect();
        let stops = |past: &[(f64, VoiceAction)]| {
            past.iter().any(|(_, action)| matches!(action, VoiceAction::Stop(_)))
        };
        self.animated.clear();
        for (index, actor) in new.actors.iter().enumerate() {
            if self.frame(actor.time, engine) >= self.reached.1 {
                break;
            }
            let past = after.voice(index);
            let same = played.get_mut(&(actor.time.to_bits(), &actor.sound));
            // A voice cannot be taken back from a stop, or from a place.
            let same = same.and_then(VecDeque::pop_front).filter(|&same| {
                (stops(past) || !stops(before.voice(same)))
                    && old.actors[same].positions.0.is_empty() == actor.positions.0.is_empty()
            });
            let is_edited = same.is_none_or(|same| {
                old.actors[same].play != actor.play || before.voice(same) != past
            });
            let voice = match same {
                Some(same) => old_voices[same].take(),
                None if stops(past) => None,
                None => Some(self.join(actor, pitches[&actor.sound], engine)?),
            };
            self.voices.push(voice);
            self.animated.push(index);
            if is_edited {
                unless_ended(self.catch_up(index, past, engine))?;
            }
        }
        old_voices.into_iter().flatten().try_for_each(|voice| unless_ended(engine.stop(voice)))
    }

    /// Plays a sound from where it would have got to.
    fn join(&self, actor: &Actor, pitch: f64, engine: &mut Engine) -> Result<VoiceId> {
        let late = (self.time(engine) - actor.time).max(0.0);
        let offset = (actor.play.offset + late * pitch * actor.play.pitch).min(MAX_SECONDS);
        let start = self.frame(actor.time, engine).max(engine.now());
        engine.play(engine.sound_named(&actor.sound)?, actor.play.offset(offset).start_frame(start))
    }

    /// Brings a voice to the state that its `Play` and its past leave it in.
    fn catch_up(
        &self,
        actor: usize,
        past: &[(f64, VoiceAction)],
        engine: &mut Engine,
    ) -> Result<()> {
        let play = self.timeline.actors[actor].play;
        let start = VoiceAction::Change {
            volume: Some(play.volume),
            pitch: Some(play.pitch),
            pan: Some(play.pan),
            low_pass: Some(f32::INFINITY),
            occlusion: Some(0.0),
        };
        [(0.0, start), (0.0, VoiceAction::Pause(false))].iter().chain(past).try_for_each(
            |&(due, action)| self.act_late(due, &Action::Voice(actor, action), engine),
        )
    }

    /// Does an action that is overdue, so that any fade still ends on time.
    fn act_late(&self, due: f64, action: &Action, engine: &mut Engine) -> Result<()> {
        let (mut action, late) = (action.clone(), (self.time(engine) - due).max(0.0));
        match &mut action {
            Action::Open(.., fade)
            | Action::BusVolume(.., fade)
            | Action::Voice(_, VoiceAction::Fade(_, fade) | VoiceAction::Stop(Some(fade))) => {
                *fade = (*fade - late as f32).max(0.0);
            }
            Action::Voice(_, VoiceAction::Seek(to)) => *to = (*to + late).min(MAX_SECONDS),
            _ => {}
        }
        self.act(&action, engine)
    }
}

/// What undoes all actions on something, if the scene still has it.
fn as_defined(scene: &Scene, (kind, name): (&str, &str)) -> Option<Action> {
    let bus = scene.buses.iter().find(|bus| bus.name.text == name).map(|bus| bus.value.bus.volume);
    let volume = bus.or((name == super::parse::names::MASTER).then_some(1.0));
    match kind {
        "open" => {
            let portal = scene.portals.iter().find(|portal| portal.name.text == name)?;
            Some(Action::Open(name.into(), portal.value.0.open, 0.0))
        }
        "volume" => Some(Action::BusVolume(name.into(), volume?, 0.0)),
        "pause" => volume.map(|_| Action::PauseBus(name.into(), false)),
        _ => None,
    }
}
