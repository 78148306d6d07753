//! `Timeline`, and what it holds.

use std::collections::HashMap;

use glam::Vec3;

use super::Parser;
use crate::error::{check, check_cutoff, check_gain, check_pitch, check_seconds, check_vector};
use crate::scene::Name;
use crate::scene::element::{Element, adjust};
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
        sound: String,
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
    Other(Action),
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
        let duration = element.require_valid("duration", |it: f64| check_seconds("duration", it));
        self.scene.timeline =
            Some(Timeline { duration: duration.unwrap_or(0.0), ..Timeline::default() });
        element.each_child(&TAGS, |child| {
            let time = child.get_valid("time", |it: f64| check_seconds("time", it));
            let is_key = matches!(child.tag(), "Listener" | "Move" | "Set");
            let jump = is_key && child.get("jump").unwrap_or(false);
            // An event with a faulty time is kept where it cannot seem out of order.
            let fallback = if child.has("time") && child.tag() != "Play" { f64::MAX } else { 0.0 };
            // Adding zero turns -0 into 0, which sorts with it.
            let time = time.unwrap_or(fallback) + 0.0;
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
                if actor.is_none() && self.log.would_miss(&id.text) {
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
                    actors.extend(id.map(|id| (id.text, timeline.actors.len())));
                    let mut actor = Actor {
                        time,
                        sound,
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
                Raw::Other(action) => timeline.actions.push((time, action)),
            }
        }
        self.scene.timeline = Some(timeline);
    }
}

fn read_event(element: &mut Element) -> Option<Raw> {
    let subject = |element: &mut Element, attribute, kind| {
        element.require_reference(attribute, kind).map(|name| name.text)
    };
    let voice = |element: &mut Element, action| {
        Some(Raw::Voice { id: element.require_name("id")?, action: action? })
    };
    match element.tag() {
        "Listener" => {
            let ear = Listener::default();
            Some(Raw::Listener {
                position: element.get_valid("position", |it| ear.position(it).validate()),
                facing: element.get_valid("facing", |it| ear.facing(it).validate()),
                up: element.get_valid("up", |it| ear.up(it).validate()),
                zoom: element.get_valid("zoom", |it| ear.zoom(it).validate()),
            })
        }
        "Play" => {
            let mut play = Play::default();
            adjust!(element, play: Play {
                "position" => position,
                "volume" => volume,
                "pitch" => pitch,
                "pan" => pan,
                "offset" => offset,
                "fade" => fade_in,
            });
            // Its id counts even if its sound is lacking.
            let sound = subject(element, "sound", "Sound").unwrap_or_default();
            Some(Raw::Play { id: element.name("id"), sound, play })
        }
        "Move" => {
            let position = element.require_valid("position", |it| check_vector("the position", it));
            Some(Raw::Move { id: element.require_name("id")?, position: position?.into() })
        }
        "Set" => {
            let (id, control) = (element.require_name("id"), element.require_name("control"));
            let value = element.require_valid("value", |it: f32| check("value", it, -1e9..=1e9));
            Some(Raw::Set { id: id?, control: control?, value: value? })
        }
        "Stop" => {
            let action = VoiceAction::Stop(fade(element));
            voice(element, Some(action))
        }
        "Pause" | "Resume" => {
            let paused = element.tag() == "Pause";
            match (element.name("id"), element.reference("bus", "Bus")) {
                (Some(id), None) => Some(Raw::Voice { id, action: VoiceAction::Pause(paused) }),
                (None, Some(bus)) => Some(Raw::Other(Action::PauseBus(bus.text, paused))),
                _ => {
                    element.lacks(&["id", "bus"], "either `id` or `bus`");
                    None
                }
            }
        }
        "Seek" => {
            let seconds = element.require_valid("value", |it: f64| check_seconds("value", it));
            voice(element, seconds.map(VoiceAction::Seek))
        }
        "Fade" => {
            let (level, seconds) = (gain(element), fade(element).unwrap_or(0.0));
            voice(element, level.map(|level| VoiceAction::Fade(level, seconds)))
        }
        "LeaveLoop" => voice(element, Some(VoiceAction::LeaveLoop)),
        "Change" => {
            let action = VoiceAction::Change {
                volume: element.get_valid("volume", |it| check_gain("volume", it)),
                pitch: element.get_valid("pitch", check_pitch),
                pan: element.get_valid("pan", |it: f32| check("pan", it, -1.0..=1.0)),
                low_pass: element.get_valid("lowPass", check_cutoff),
                occlusion: element
                    .get_valid("occlusion", |it: f32| check("occlusion", it, 0.0..=1.0)),
            };
            voice(element, Some(action))
        }
        "Open" => {
            let (portal, seconds) = (subject(element, "portal", "Portal"), fade(element));
            let open = element.require_valid("value", |it: f32| check("value", it, 0.0..=1.0));
            Some(Raw::Other(Action::Open(portal?, open?, seconds.unwrap_or(0.0))))
        }
        "Tier" => {
            element.demand("value");
            let tiers = [
                ("base", Some(Tier::Base)),
                ("better", Some(Tier::Better)),
                ("best", Some(Tier::Best)),
                ("auto", None),
            ];
            Some(Raw::Other(Action::Tier(element.choice("value", &tiers)?)))
        }
        _ => {
            let (bus, volume, seconds) =
                (subject(element, "bus", "Bus"), gain(element), fade(element));
            Some(Raw::Other(Action::BusVolume(bus?, volume?, seconds.unwrap_or(0.0))))
        }
    }
}

fn fade(element: &mut Element) -> Option<f32> {
    element.get_valid("fade", |seconds: f32| check_seconds("fade", seconds))
}

fn gain(element: &mut Element) -> Option<f32> {
    element.require_valid("value", |gain| check_gain("value", gain))
}
