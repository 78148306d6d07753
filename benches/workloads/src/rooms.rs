//! Levels of square rooms in a grid, with a door in every inner wall.

use anyhow::Result;
use roomtone::{Engine, Listener, Play, Portal, PortalId, ReverbId, Room, Shape, Tier, VoiceId};

use crate::voices::measured;
use crate::{Orbit, Scene, Setup, Style, Voices};

/// Metres across a room.
const SIDE: f32 = 8.0;
const EAR_HEIGHT: f32 = 1.5;

/// 64 pitched voices moving in 8 rooms, whose stereo responses last 1 to 3 seconds. The listener is
/// near a door, so `base` runs 2 reverbs and the other tiers run 8.
///
/// # Errors
/// If the setup is out of range, or the engine does not run every voice and reverb.
pub fn house(tier: Tier, setup: Setup) -> Result<Scene> {
    let (mut engine, renderer) = Engine::new(setup.config(tier)?)?;
    let grid = Grid { columns: 4, rows: 2 };
    grid.build(&mut engine, 8, 0, setup)?;
    engine.set_listener(Listener::default().position([
        2.0 * SIDE - 1.0,
        EAR_HEIGHT,
        SIDE / 2.0,
    ]))?;
    let voices = grid.populate(&mut engine, 64, 64, setup)?;
    let reverbs = if tier == Tier::Base { 2 } else { 8 };
    Scene::new((engine, renderer), voices, |_| Ok(())).warmed(3.0, 64, reverbs)
}

/// 10,000 moving emitters, all in earshot, in 1,000 rooms with 2,000 portals. The listener walks
/// through the rooms, and a door starts to swing in every update. The caps are the defaults.
///
/// # Errors
/// If the setup is out of range, or the engine does not fill its voices.
pub fn city(setup: Setup) -> Result<Scene> {
    let (mut engine, renderer) = Engine::new(setup.config(Tier::Better)?)?;
    let grid = Grid { columns: 40, rows: 25 };
    let doors = grid.build(&mut engine, 24, 65, setup)?;
    debug_assert_eq!(doors.len(), 2_000);
    let voices = grid.populate(&mut engine, 256, 10_000, setup)?;
    let mut walk = Orbit::new(grid.center(500), 30.0, 0.0, 0.15 * setup.period().as_secs_f64());
    let mut random = fastrand::Rng::with_seed(3);
    let script = move |engine: &mut Engine| {
        engine.set_listener(Listener::default().position(walk.advance()))?;
        engine.set_portal_open(doors[random.u32(..doors.len() as u32) as usize], random.f32(), 1.0)
    };
    Scene::new((engine, renderer), voices, script).warmed(0.5, 256, 1)
}

struct Grid {
    columns: usize,
    rows: usize,
}

impl Grid {
    fn center(&self, room: usize) -> [f32; 3] {
        let [x, z] =
            [room % self.columns, room / self.columns].map(|cell| (cell as f32 + 0.5) * SIDE);
        [x, EAR_HEIGHT, z]
    }

    /// The first `exits` rooms along two sides get a door to the outside.
    fn build(
        &self,
        engine: &mut Engine,
        presets: usize,
        exits: usize,
        setup: Setup,
    ) -> Result<Vec<PortalId>> {
        let preset = |index| Ok(engine.add_reverb(measured(index, presets, setup.rate)?)?);
        let reverbs: Vec<ReverbId> = (0..presets).map(preset).collect::<Result<_>>()?;
        let (mut rooms, mut doors, mut exits) = (Vec::new(), Vec::new(), 0..exits);
        for index in 0..self.columns * self.rows {
            let ([x, y, z], half) = (self.center(index), SIDE / 2.0);
            let shape = Shape::cuboid([x - half, 0.0, z - half], [x + half, 4.0, z + half])?;
            let room = engine.add_room(Room::new(shape).reverb(reverbs[index % presets]))?;
            rooms.push(room);
            let left = (index % self.columns > 0).then(|| index - 1);
            for (beyond, center, normal) in [
                (left, [x - half, y, z], [1.0, 0.0, 0.0]),
                (index.checked_sub(self.columns), [x, y, z - half], [0.0, 0.0, 1.0]),
            ] {
                if beyond.is_some() || exits.next().is_some() {
                    let mut portal = Portal::new(room, center, [1.5, 2.5], normal);
                    portal.to = beyond.map(|beyond| rooms[beyond]);
                    doors.push(engine.add_portal(portal)?);
                }
            }
        }
        Ok(doors)
    }

    /// Their paths pass near the doors, where they feed two rooms.
    fn populate(
        &self,
        engine: &mut Engine,
        clips: usize,
        emitters: usize,
        setup: Setup,
    ) -> Result<Vec<(VoiceId, Orbit)>> {
        let voices = Voices::new(clips, Style::Cubic);
        let add =
            |voice| Ok(engine.add_sound(voices.sound(voice, setup.rate)?.max_distance(2_000.0))?);
        let sounds: Vec<_> = voices.all.iter().map(add).collect::<Result<_>>()?;
        let play = |index: usize| {
            let center = self.center(index % (self.columns * self.rows));
            let mut orbit =
                voices.all[index % clips].orbit(center, 1.0 + 0.4 * (index % 7) as f64, setup);
            Ok((engine.play(sounds[index % clips], Play::at(orbit.advance()))?, orbit))
        };
        (0..emitters).map(play).collect()
    }
}
