//! A timeline, sorted and checked.

use glam::{Quat, Vec3};

use crate::{Listener, Play, Tier};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Timeline {
    pub duration: f64,
    pub listener: ListenerTracks,
    /// In order of time.
    pub actors: Vec<Actor>,
    pub actions: Vec<(f64, Action)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ListenerTracks {
    pub positions: Track<Vec3>,
    pub facings: Track<Vec3>,
    pub ups: Track<Vec3>,
    pub zooms: Track<f32>,
}

/// One `Play`, with the keyframes that follow it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Actor {
    pub time: f64,
    pub sound: String,
    pub play: Play,
    pub positions: Track<Vec3>,
    pub controls: Vec<(String, Track<f32>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    /// On the actor with this index.
    Voice(usize, VoiceAction),
    /// A name, a value, and the seconds to fade over.
    Open(String, f32, f32),
    BusVolume(String, f32, f32),
    PauseBus(String, bool),
    /// `None` detects it.
    Tier(Option<Tier>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum VoiceAction {
    /// With a fade in place of the sound's sustain.
    Stop(Option<f32>),
    Pause(bool),
    Seek(f64),
    /// To a level, over so many seconds.
    Fade(f32, f32),
    LeaveLoop,
    Change {
        volume: Option<f32>,
        pitch: Option<f64>,
        pan: Option<f32>,
        low_pass: Option<f32>,
        occlusion: Option<f32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Key<T> {
    pub time: f64,
    pub value: T,
    /// Whether it is cut to, with no glide.
    pub jump: bool,
}

/// Keys in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Track<T>(pub Vec<Key<T>>);

impl<T: Copy> Track<T> {
    /// The last key that is due, and the next if the value is gliding to it.
    fn span(&self, time: f64) -> Option<(&Key<T>, Option<&Key<T>>)> {
        let next = self.0.partition_point(|key| key.time <= time);
        Some((self.0.get(next.checked_sub(1)?)?, self.0.get(next).filter(|key| !key.jump)))
    }

    /// `None` before the first key.
    pub fn at(&self, time: f64, join: impl Fn(T, T, f32) -> T) -> Option<T> {
        let (from, to) = self.span(time)?;
        Some(to.map_or(from.value, |to| {
            join(from.value, to.value, ((time - from.time) / (to.time - from.time)) as f32)
        }))
    }

    /// Before the first key, that key's value, unless it is a cut.
    pub fn at_or_first(&self, time: f64, join: impl Fn(T, T, f32) -> T) -> Option<T> {
        self.at(time, join).or(self.0.first().filter(|key| !key.jump).map(|key| key.value))
    }

    pub fn is_over(&self, time: f64) -> bool {
        self.0.last().is_none_or(|key| key.time <= time)
    }
}

impl Track<Vec3> {
    pub fn velocity(&self, time: f64) -> Vec3 {
        const FASTEST: Vec3 = Vec3::splat(crate::limits::MAX_COORDINATE as f32);
        let Some((from, Some(to))) = self.span(time) else { return Vec3::ZERO };
        ((to.value - from.value) / ((to.time - from.time) as f32).max(1e-9))
            .clamp(-FASTEST, FASTEST)
    }
}

impl ListenerTracks {
    /// `listener`, with whatever these tracks say of it at `time`.
    pub fn apply(&self, listener: Listener, time: f64) -> Listener {
        let up = self
            .ups
            .at_or_first(time, |from, to, t| turn(from, to, t, Vec3::Z))
            .unwrap_or(listener.up.into());
        let position = self.positions.at_or_first(time, glide);
        Listener {
            position: position.map_or(listener.position, Into::into),
            velocity: position.map_or(listener.velocity, |_| self.positions.velocity(time).into()),
            facing: self
                .facings
                .at_or_first(time, |from, to, t| turn(from, to, t, up))
                .map_or(listener.facing, Into::into),
            up: up.into(),
            zoom: self
                .zooms
                .at_or_first(time, |from, to, t| {
                    (from * (to / from).powf(t)).clamp(from.min(to), from.max(to))
                })
                .unwrap_or(listener.zoom),
        }
    }
}

/// In a straight line, and never past its ends by rounding.
pub(super) fn glide(from: Vec3, to: Vec3, progress: f32) -> Vec3 {
    from.lerp(to, progress).clamp(from.min(to), from.max(to))
}

/// Along the shortest arc. Turning right round has no shortest, and goes about `pivot`.
fn turn(from: Vec3, to: Vec3, progress: f32, pivot: Vec3) -> Vec3 {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else {
        return from.lerp(to, progress);
    };
    let axis = from.cross(to);
    let angle = axis.length().atan2(from.dot(to));
    let axis = if axis.length() > 1e-5 { axis } else { pivot.reject_from_normalized(from) };
    Quat::from_axis_angle(axis.normalize_or(from.any_orthonormal_vector()), angle * progress) * from
}
