//! `Timeline`, and what it holds.

use std::collections::HashMap;

use glam::Vec3;

use super::Parser;
use crate::error::{check, check_cutoff, check_gain, check_pitch, check_seconds, check_vector};
use crate::scene::Name;
use crate::scene::element::Element;
use crate::scene::problem::suggestion;
use crate::scene::timeline::{Action, Actor, Key, ListenerTracks, Timeline, VoiceAction};
use crate::{Listener, Play, Tier};

pub(super) struct RawEvent {
    time: f64,
    jump: bool,
    what: Raw,
}

enum Raw {
    Listener {
        position: Option<[f32; 3]>,
        facing: Option<[f32; 3]>,
        up: Option<[f32; 3]>,
        zoom: Option<f32>,
    },
    Play {
        sound: Name,
        id: Option<Name>,
        play: Play,
    },
    Move {
        id: Name,
        position: Vec3,
    },
    Set {
        id: Name,
        control: Name,
        value: f32,
    },
    Voice {
        id: Name,
        action: VoiceAction,
    },
    /// With the kind and name of what it acts on.
    Other(Action, Option<(&'static str, Name)>),
}

const TAGS: [&str; 14] = [
    "Listener",
    "Play",
    "Move",
    "Set",
    "Stop",
    "Pause",
    "Resume",
    "Seek",
    "Fade",
    "LeaveLoop",
    "Change",
    "Open",
    "Tier",
    "BusVolume",
];

impl Parser<'_> {
    pub(super) fn timeline(&mut self, element: &mut Element) {
        if self.scene.timeline.is_some() {
            element.report("a scene has only one <Timeline>");
        }
        let duration = element
            .require("duration")
            .filter(|&seconds: &f64| element.check(check_seconds("duration", seconds)).is_some());
        self.scene.timeline =
            Some(Timeline { duration: duration.unwrap_or(0.0), ..Timeline::default() });
        element.each_child(&TAGS, |child| {
            let time = child.get("time").unwrap_or(0.0);
            child.check(check_seconds("time", time));
            let is_key = matches!(child.tag(), "Listener" | "Move" | "Set");
            let jump = is_key && child.get("jump").unwrap_or(false);
            self.events.extend(read_event(child).map(|what| RawEvent { time, jump, what }));
        });
    }

    pub(super) fn resolve_timeline(&mut self) {
        let Some(mut timeline) = self.scene.timeline.take() else { return };
        let mut events = std::mem::take(&mut self.events);
        // At one time, sounds start before anything is done to them.
        events.sort_by(|a, b| {
            a.time
                .total_cmp(&b.time)
                .then(matches!(b.what, Raw::Play { .. }).cmp(&matches!(a.what, Raw::Play { .. })))
        });
        let ids = events.iter().filter_map(|event| {
            if let Raw::Play { id, .. } = &event.what { id.as_ref() } else { None }
        });
        let all_ids: Vec<String> = ids.map(|id| id.text.clone()).collect();
        // An id means the latest sound that was played with it.
        let mut actors: HashMap<String, usize> = HashMap::new();
        for RawEvent { time, jump, what } in events {
            let actor_of = |id: &Name| {
                let actor = actors.get(&id.text).copied();
                if actor.is_none() && !self.log.is_full() {
                    self.log.report(
                        &id.at,
                        match all_ids.contains(&id.text) {
                            true => format!("`{}` has not been played yet at {time} s", id.text),
                            false => format!(
                                "no <Play> has the id `{}`{}",
                                id.text,
                                suggestion(&id.text, all_ids.iter().map(String::as_str))
                            ),
                        },
                    );
                }
                actor
            };
            match what {
                Raw::Listener { position, facing, up, zoom } => {
                    let ListenerTracks { positions, facings, ups, zooms } = &mut timeline.listener;
                    for (track, value) in [(positions, position), (facings, facing), (ups, up)] {
                        track.0.extend(value.map(|value| Key { time, value: value.into(), jump }));
                    }
                    zooms.0.extend(zoom.map(|value| Key { time, value, jump }));
                }
                Raw::Play { sound, id, play } => {
                    self.exists("Sound", &sound);
                    actors.extend(id.map(|id| (id.text, timeline.actors.len())));
                    let mut actor = Actor {
                        time,
                        sound: sound.text,
                        play,
                        positions: Default::default(),
                        controls: Vec::new(),
                    };
                    actor.positions.0.extend(play.position.map(|position| Key {
                        time,
                        value: position.into(),
                        jump,
                    }));
                    timeline.actors.push(actor);
                }
                Raw::Move { id, position } => {
                    let Some(actor) = actor_of(&id) else { continue };
                    timeline.actors[actor].positions.0.push(Key { time, value: position, jump });
                }
                Raw::Set { id, control, value } => {
                    let Some(actor) = actor_of(&id).map(|actor| &mut timeline.actors[actor]) else {
                        continue;
                    };
                    let own = format!("{}/{}", actor.sound, control.text);
                    let name =
                        if self.is_defined("Control", &own) || !self.exists("Control", &control) {
                            own
                        } else {
                            control.text
                        };
                    let index =
                        actor.controls.iter().position(|(other, _)| *other == name).unwrap_or_else(
                            || {
                                actor.controls.push((name, Default::default()));
                                actor.controls.len() - 1
                            },
                        );
                    actor.controls[index].1.0.push(Key { time, value, jump });
                }
                Raw::Voice { id, action } => timeline
                    .actions
                    .extend(actor_of(&id).map(|actor| (time, Action::Voice(actor, action)))),
                Raw::Other(action, subject) => {
                    subject.map(|(kind, name)| self.exists(kind, &name));
                    timeline.actions.push((time, action));
                }
            }
        }
        self.scene.timeline = Some(timeline);
    }
}

fn read_event(element: &mut Element) -> Option<Raw> {
    let fade = |element: &mut Element| {
        element
            .get("fade")
            .filter(|&seconds: &f32| element.check(check_seconds("fade", seconds)).is_some())
    };
    let voice = |element: &mut Element, action| {
        Some(Raw::Voice { id: element.require_name("id")?, action: action? })
    };
    match element.tag() {
        "Listener" => {
            let (position, facing, up, zoom) = (
                element.get("position"),
                element.get("facing"),
                element.get("up"),
                element.get("zoom"),
            );
            let listener = Listener::default()
                .position(position.unwrap_or_default())
                .zoom(zoom.unwrap_or(1.0));
            element.check(
                listener.facing(facing.unwrap_or_default()).up(up.unwrap_or_default()).validate(),
            )?;
            Some(Raw::Listener { position, facing, up, zoom })
        }
        "Play" => {
            let mut play = Play::default();
            element.set("position", &mut play.position);
            element.set("volume", &mut play.volume);
            element.set("pitch", &mut play.pitch);
            element.set("pan", &mut play.pan);
            element.set("offset", &mut play.offset);
            element.set("fade", &mut play.fade_in);
            element.check(play.validate());
            Some(Raw::Play { id: element.name("id"), sound: element.require_name("sound")?, play })
        }
        "Move" => {
            let (id, position) = (element.require_name("id"), element.require("position"));
            Some(Raw::Move {
                id: id?,
                position: element.check(check_vector("the position", position?))?,
            })
        }
        "Set" => {
            let (id, control, value) = (
                element.require_name("id"),
                element.require_name("control"),
                element.require("value"),
            );
            Some(Raw::Set { id: id?, control: control?, value: value? })
        }
        "Stop" => {
            let action = VoiceAction::Stop(fade(element));
            voice(element, Some(action))
        }
        "Pause" | "Resume" => {
            let paused = element.tag() == "Pause";
            match (element.name("id"), element.name("bus")) {
                (Some(id), None) => Some(Raw::Voice { id, action: VoiceAction::Pause(paused) }),
                (None, Some(bus)) => {
                    Some(Raw::Other(Action::PauseBus(bus.text.clone(), paused), Some(("Bus", bus))))
                }
                _ => {
                    element.report(format!("<{}> needs either `id` or `bus`", element.tag()));
                    None
                }
            }
        }
        "Seek" => {
            let seconds = element
                .require("value")
                .filter(|&seconds: &f64| element.check(check_seconds("value", seconds)).is_some());
            voice(element, seconds.map(VoiceAction::Seek))
        }
        "Fade" => {
            let (level, seconds) = (gain(element), fade(element).unwrap_or(0.0));
            voice(element, level.map(|level| VoiceAction::Fade(level, seconds)))
        }
        "LeaveLoop" => voice(element, Some(VoiceAction::LeaveLoop)),
        "Change" => {
            let (volume, pitch, pan) =
                (element.get("volume"), element.get("pitch"), element.get("pan"));
            let (low_pass, occlusion) = (element.get("lowPass"), element.get("occlusion"));
            element.check(check_gain("volume", volume.unwrap_or(1.0)));
            element.check(check_pitch(pitch.unwrap_or(1.0)));
            element.check(check("pan", pan.unwrap_or(0.0), -1.0..=1.0));
            element.check(check_cutoff(low_pass.unwrap_or(1.0)));
            element.check(check("occlusion", occlusion.unwrap_or(0.0), 0.0..=1.0));
            voice(element, Some(VoiceAction::Change { volume, pitch, pan, low_pass, occlusion }))
        }
        "Open" => {
            let (portal, open, seconds) = (
                element.require_name("portal"),
                element.require("value"),
                fade(element).unwrap_or(0.0),
            );
            element.check(check("value", open?, 0.0..=1.0));
            Some(Raw::Other(
                Action::Open(portal.as_ref()?.text.clone(), open?, seconds),
                Some(("Portal", portal?)),
            ))
        }
        "Tier" => {
            element.require::<String>("value")?;
            let tiers = [
                ("base", Some(Tier::Base)),
                ("better", Some(Tier::Better)),
                ("best", Some(Tier::Best)),
                ("auto", None),
            ];
            Some(Raw::Other(Action::Tier(element.choice("value", &tiers)?), None))
        }
        _ => {
            let (bus, volume, seconds) =
                (element.require_name("bus"), gain(element), fade(element).unwrap_or(0.0));
            Some(Raw::Other(
                Action::BusVolume(bus.as_ref()?.text.clone(), volume?, seconds),
                Some(("Bus", bus?)),
            ))
        }
    }
}

fn gain(element: &mut Element) -> Option<f32> {
    element.require("value").filter(|&gain| element.check(check_gain("value", gain)).is_some())
}
