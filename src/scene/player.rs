//! Plays a timeline, through the engine's public interface alone.

use glam::FloatExt;

use super::Scene;
use super::parse::names::MASTER;
use super::timeline::{Action, Actor, Timeline, VoiceAction, glide};
use crate::{Engine, Error, Result, Tier, VoiceId};

/// In real time, sounds are scheduled this far ahead, so that they start on their frames even when
/// an update comes late.
const LEAD_SECONDS: f64 = 0.08;

/// Plays a scene's timeline on an engine that has [loaded](Engine::load) the scene.
///
/// ```no_run
/// use roomtone::{Config, Engine, Player, Scene};
///
/// let scene = Scene::load("level.xml")?;
/// let (mut engine, mut renderer) = Engine::new(scene.configure(Config::default().offline(true)))?;
/// engine.load(&scene)?;
/// let mut player = Player::new(&scene, &engine);
/// let mut block = vec![0.0; 2 * renderer.block()];
/// while !player.is_over(&engine) {
///     player.advance(&mut engine)?;
///     engine.update();
///     renderer.render(&mut block);
/// }
/// # Ok::<(), roomtone::Error>(())
/// ```
#[derive(Debug)]
pub struct Player {
    pub(super) timeline: Timeline,
    /// The frame of the engine's clock at which the timeline begins.
    origin: u64,
    /// For each actor that has been played.
    pub(super) voices: Vec<Option<VoiceId>>,
    /// The actors that have keyframes to come.
    pub(super) animated: Vec<usize>,
    pub(super) actions_done: usize,
    /// Actions up to this time have been done, and sounds before this frame have been played.
    pub(super) reached: (f64, u64),
}

impl Player {
    /// Starts the timeline at the engine's next block. A scene with none plays nothing.
    pub fn new(scene: &Scene, engine: &Engine) -> Self {
        let timeline = scene.timeline.clone().unwrap_or_default();
        Self {
            timeline,
            origin: engine.now(),
            voices: Vec::new(),
            animated: Vec::new(),
            actions_done: 0,
            reached: (f64::NEG_INFINITY, 0),
        }
    }

    /// Seconds into the timeline.
    pub fn time(&self, engine: &Engine) -> f64 {
        (engine.now() - self.origin) as f64 / f64::from(engine.config().rate)
    }

    /// Whether the renderer has begun the timeline's last block.
    pub fn is_over(&self, engine: &Engine) -> bool {
        engine.now() >= self.frame(self.timeline.duration, engine)
    }

    pub(super) fn frame(&self, time: f64, engine: &Engine) -> u64 {
        self.origin + (time * f64::from(engine.config().rate)).round() as u64
    }

    /// Does what is due. Call it before each [`update`](Engine::update). Sounds start on their
    /// frames; all else takes effect at the first block edge on or after its time.
    ///
    /// # Errors
    /// If the engine has not loaded the scene, or a change of tier fails.
    pub fn advance(&mut self, engine: &mut Engine) -> Result<()> {
        let (now, config) = (engine.now(), engine.config());
        // Half a frame on, so that a key whose time rounds to this frame is due.
        let time = self.time(engine) + 0.5 / f64::from(config.rate);
        let lead = if config.offline { 0 } else { (LEAD_SECONDS * f64::from(config.rate)) as u64 };
        let horizon = now + config.block as u64 + lead;
        self.reached = (time, horizon);
        engine.set_listener(self.timeline.listener.apply(engine.listener(), time))?;

        while let Some(actor) = self
            .timeline
            .actors
            .get(self.voices.len())
            .filter(|actor| self.frame(actor.time, engine) < horizon)
        {
            let play = actor.play.start_frame(self.frame(actor.time, engine));
            let played =
                engine.sound_named(&actor.sound).and_then(|sound| engine.play(sound, play));
            self.animated.push(self.voices.len());
            self.voices.push(played.as_ref().ok().copied());
            played?;
        }
        while let Some((_, action)) =
            self.timeline.actions.get(self.actions_done).filter(|(due, _)| *due <= time)
        {
            self.actions_done += 1;
            unless_ended(self.act(action, engine))?;
        }
        let mut outcome = Ok(());
        self.animated.retain(|&index| {
            let (actor, Some(voice)) = (&self.timeline.actors[index], self.voices[index]) else {
                return false;
            };
            if let Err(error) = unless_ended(animate(actor, voice, time.max(actor.time), engine)) {
                outcome = Err(error);
            }
            let is_over = actor.positions.is_over(time)
                && actor.controls.iter().all(|(_, track)| track.is_over(time));
            engine.is_playing(voice) && !is_over
        });
        outcome
    }

    pub(super) fn act(&self, action: &Action, engine: &mut Engine) -> Result<()> {
        let (voice, action) = match action {
            Action::Open(portal, open, seconds) => {
                return engine.set_portal_open(engine.portal_named(portal)?, *open, *seconds);
            }
            Action::BusVolume(bus, volume, seconds) => {
                return engine.set_bus_volume(engine.bus_named(bus)?, *volume, *seconds);
            }
            Action::PauseBus(bus, paused) => {
                return engine.set_bus_paused(engine.bus_named(bus)?, *paused);
            }
            Action::Tier(tier) => return engine.set_tier(tier.unwrap_or_else(Tier::detect)),
            Action::Voice(actor, action) => {
                (self.voices.get(*actor).copied().flatten().ok_or(Error::VoiceEnded)?, *action)
            }
        };
        match action {
            VoiceAction::Stop(None) => engine.stop(voice),
            VoiceAction::Stop(Some(seconds)) => engine.fade_out(voice, seconds),
            VoiceAction::Pause(paused) => engine.set_paused(voice, paused),
            VoiceAction::Seek(seconds) => engine.seek(voice, seconds),
            VoiceAction::Fade(level, seconds) => engine.fade_to(voice, level, seconds),
            VoiceAction::LeaveLoop => engine.leave_loop(voice),
            VoiceAction::Change { volume, pitch, pan, low_pass, occlusion } => {
                volume.map_or(Ok(()), |volume| engine.set_volume(voice, volume))?;
                pitch.map_or(Ok(()), |pitch| engine.set_pitch(voice, pitch))?;
                pan.map_or(Ok(()), |pan| engine.set_pan(voice, pan))?;
                low_pass.map_or(Ok(()), |hertz| engine.set_low_pass(voice, hertz))?;
                occlusion.map_or(Ok(()), |occlusion| engine.set_occlusion(voice, occlusion))
            }
        }
    }

    /// Starts the timeline again at the engine's next block. Its voices are stopped, and the buses,
    /// portals and listener that it moved go back to how `scene` has them. The tier stays.
    ///
    /// # Errors
    /// If the engine has not loaded the scene.
    pub fn restart(&mut self, scene: &Scene, engine: &mut Engine) -> Result<()> {
        std::mem::replace(self, Self::new(scene, engine)).stop(engine);
        let buses = scene.buses.iter().map(|bus| (bus.name.text.as_str(), bus.value.bus.volume));
        for (name, volume) in [(MASTER, 1.0)].into_iter().chain(buses) {
            let bus = engine.bus_named(name)?;
            engine.set_bus_volume(bus, volume, 0.0)?;
            engine.set_bus_paused(bus, false)?;
        }
        for portal in &scene.portals {
            engine.set_portal_open(
                engine.portal_named(&portal.name.text)?,
                portal.value.0.open,
                0.0,
            )?;
        }
        engine.set_listener(Default::default())
    }

    /// Stops every voice that it started, so that the timeline can be played again.
    pub fn stop(self, engine: &mut Engine) {
        self.voices.into_iter().flatten().for_each(|voice| drop(engine.stop(voice)));
    }
}

fn animate(actor: &Actor, voice: VoiceId, time: f64, engine: &mut Engine) -> Result<()> {
    if let Some(position) = actor.positions.at(time, glide) {
        engine.set_position(voice, position)?;
        engine.set_velocity(voice, actor.positions.velocity(time))?;
    }
    for (control, track) in &actor.controls {
        if let Some(input) = track.at_or_first(time, f32::lerp) {
            engine.set_control(voice, engine.control_named(control)?, input)?;
        }
    }
    Ok(())
}

/// A timeline may well go on about a sound that has played out, or was rejected.
pub(super) fn unless_ended(result: Result<()>) -> Result<()> {
    if matches!(result, Err(Error::VoiceEnded)) { Ok(()) } else { result }
}
