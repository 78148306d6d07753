//! No sequence of calls, with any values and any handles, makes the engine panic or its output
//! other than finite.
#![no_main]

use arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use roomtone::*;
use roomtone_kernels::testkit::signals::{decaying_noise, noise};

fuzz_target!(|bytes: &[u8]| {
    let _ = run(Source(Unstructured::new(bytes)));
});

fn run(mut source: Source) -> Result<()> {
    let config = Config::default()
        .rate(8_000)
        .block(source.one_of(&[16, 33, 128]))
        .speakers(*source.0.choose(&[Speakers::Stereo, Speakers::Mono, Speakers::Surround51])?)
        .tier(source.tier())
        .limiter(source.flag())
        .offline(true);
    let (engine, renderer) = Engine::new(config.max_voices(3).max_reverbs(2).max_buses(3)).unwrap();
    let mut game = Game { engine, renderer, made: Made::default() };
    while !source.0.is_empty() {
        // A call may be refused; it may not panic.
        let _ = match source.0.int_in_range(0..=7)? {
            0 => game.define(&mut source),
            1 => game.build(&mut source),
            2 => game.adjust(&mut source),
            3 | 4 => game.direct(&mut source),
            _ => game.render(&mut source),
        };
    }
    Ok(())
}

struct Source<'a>(Unstructured<'a>);

impl Source<'_> {
    fn byte(&mut self) -> u8 {
        self.0.arbitrary().unwrap_or_default()
    }

    fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    fn one_of<T: Copy + Default>(&mut self, choices: &[T]) -> T {
        self.0.choose(choices).copied().unwrap_or_default()
    }

    fn maybe<T: Copy + Default>(&mut self, choices: &[T]) -> Option<T> {
        self.flag().then(|| self.one_of(choices))
    }

    fn tier(&mut self) -> Tier {
        [Tier::Base, Tier::Better, Tier::Best][usize::from(self.byte() % 3)]
    }

    /// Mostly `usual`, so that calls get past their checks; otherwise small, extreme or anything.
    fn number(&mut self, usual: f32) -> f32 {
        const EDGES: [f32; 11] =
            [0.0, -0.0, 1.0, -1.0, 16.0, 1e-40, 1e-6, 1e4, 1e9, f32::INFINITY, f32::NAN];
        match self.byte() {
            0..192 => usual,
            192..232 => f32::from(self.byte()) / 128.0,
            232..248 => self.one_of(&EDGES),
            _ => self.0.arbitrary().unwrap_or_default(),
        }
    }

    fn vector(&mut self) -> [f32; 3] {
        [(); 3].map(|()| {
            let usual = f32::from(self.byte() % 16) - 8.0;
            self.number(usual)
        })
    }

    fn shape(&mut self) -> roomtone::Result<Shape> {
        match self.byte() % 8 {
            0 => Shape::cone(self.vector(), self.vector(), self.number(3.0)),
            1 => Shape::convex(&[(); 5].map(|()| self.vector()))?.rotated(self.vector()),
            _ => {
                let (min, size) = (self.vector(), self.number(8.0));
                Shape::cuboid(min, min.map(|part| part + size))
            }
        }
    }

    fn sound(&mut self, bus: Option<BusId>) -> roomtone::Result<Sound> {
        let channels = vec![noise(1, self.one_of(&[500, 1, 2, 17])); self.one_of(&[1, 2])];
        let layer = Layer::from(Clip::planar(channels, 8_000)?);
        let mut sound = Sound::new(layer.clone()).looping(self.flag());
        if self.flag() {
            sound = sound.layer(layer.zoom_fade_out([self.number(1.0), self.number(4.0)]));
        }
        (sound.bus, sound.max_instances) = (bus, self.maybe(&[1, 2]));
        Ok(sound
            .limit(self.one_of(&[Limit::Reject, Limit::Oldest, Limit::Quietest, Limit::Merge]))
            .volume(self.number(1.0))
            .pitch(self.number(1.0).into())
            .send(self.number(0.3))
            .sustain(self.number(0.0))
            .min_distance(self.number(1.0))
            .max_distance(self.number(100.0))
            .radius(self.number(0.0))
            .doppler(self.number(1.0))
            .shake(self.number(0.1)))
    }

    fn reverb(&mut self) -> roomtone::Result<Reverb> {
        let reverb = match self.flag() {
            true => Reverb::synthetic(self.number(0.1)),
            false => Reverb::measured(Clip::mono(decaying_noise(1, 300, 300), 8_000)?),
        };
        Ok(reverb.volume(self.number(1.0)).predelay(self.number(0.0)))
    }
}

/// Every handle that was ever given out, so that stale ones are used too.
#[derive(Default)]
struct Made {
    sounds: Vec<SoundId>,
    voices: Vec<VoiceId>,
    buses: Vec<BusId>,
    reverbs: Vec<ReverbId>,
    controls: Vec<ControlId>,
    rooms: Vec<RoomId>,
    portals: Vec<PortalId>,
    zones: Vec<ZoneId>,
}

struct Game {
    engine: Engine,
    renderer: Renderer,
    made: Made,
}

impl Game {
    fn define(&mut self, source: &mut Source) -> roomtone::Result<()> {
        let Self { engine, made, .. } = self;
        let parent = source.maybe(&made.buses);
        let mut bus = Bus::default().volume(source.number(1.0));
        (bus.parent, bus.reverb) = (parent, source.maybe(&made.reverbs));
        match source.byte() % 11 {
            0 => made.sounds.push(engine.add_sound(source.sound(parent)?)?),
            1 => engine.replace_sound(source.one_of(&made.sounds), source.sound(parent)?)?,
            2 => engine.remove_sound(source.one_of(&made.sounds))?,
            3 => made.buses.push(engine.add_bus(bus)?),
            4 => engine.replace_bus(source.one_of(&made.buses), bus)?,
            5 => engine.remove_bus(source.one_of(&made.buses))?,
            6 => made.reverbs.push(engine.add_reverb(source.reverb()?)?),
            7 => engine.replace_reverb(source.one_of(&made.reverbs), source.reverb()?)?,
            8 => engine.remove_reverb(source.one_of(&made.reverbs))?,
            9 => {
                let curve =
                    Curve::new([0.0, 1.0].map(|at| (source.number(at), source.number(at))))?;
                let control = Control::default().pitch(curve.clone()).volume(curve);
                made.controls.push(engine.add_control(control)?);
            }
            _ => engine.remove_control(source.one_of(&made.controls))?,
        }
        Ok(())
    }

    fn build(&mut self, source: &mut Source) -> roomtone::Result<()> {
        let Self { engine, made, .. } = self;
        let (reverb, id) = (source.maybe(&made.reverbs), source.one_of(&made.rooms));
        match source.byte() % 8 {
            choice @ 0..=2 => {
                let mut room = Room::new(source.shape()?).transmission(source.number(0.03));
                (room.reverb, room.split) = (reverb, source.flag().then(|| source.number(4.0)));
                match choice {
                    0 => engine.replace_room(id, room)?,
                    _ => made.rooms.push(engine.add_room(room)?),
                }
            }
            3 => engine.remove_room(id)?,
            4 => {
                let size = [source.number(1.0), source.number(2.0)];
                let mut portal = Portal::new(id, source.vector(), size, source.vector());
                (portal.to, portal.blend) = (source.maybe(&made.rooms), source.number(2.0));
                made.portals.push(engine.add_portal(portal)?);
            }
            5 => engine.remove_portal(source.one_of(&made.portals))?,
            6 => {
                let zone = Zone::new(source.shape()?, reverb.unwrap_or_default());
                made.zones.push(engine.add_zone(zone)?);
            }
            _ => engine.remove_zone(source.one_of(&made.zones))?,
        }
        Ok(())
    }

    fn adjust(&mut self, source: &mut Source) -> roomtone::Result<()> {
        let Self { engine, made, .. } = self;
        let (value, seconds) = (source.number(0.5), source.number(0.0));
        match source.byte() % 8 {
            0 => engine.set_level_reverb(source.maybe(&made.reverbs)),
            1 => engine.set_portal_open(source.one_of(&made.portals), value, seconds),
            2 => engine.set_bus_volume(source.one_of(&made.buses), value, seconds),
            3 => engine.set_bus_paused(source.one_of(&made.buses), source.flag()),
            4 => engine.set_tier(source.tier()),
            5 => engine.set_caps(source.one_of(&[3, 1, 0]), source.one_of(&[2, 1, 9])),
            _ => {
                let listener = Listener::default().position(source.vector()).zoom(value);
                engine.set_listener(listener.facing(source.vector()).velocity(source.vector()))
            }
        }
    }

    fn direct(&mut self, source: &mut Source) -> roomtone::Result<()> {
        let Self { engine, made, .. } = self;
        let (voice, value) = (source.one_of(&made.voices), source.number(0.5));
        match source.byte() % 18 {
            0 => engine.stop(voice),
            1 => engine.fade_out(voice, value),
            2 => engine.fade_to(voice, value, source.number(0.01)),
            3 => engine.set_paused(voice, source.flag()),
            4 => engine.seek(voice, f64::from(value) / 16.0),
            5 => engine.leave_loop(voice),
            6 => engine.set_position(voice, source.vector()),
            7 => engine.set_velocity(voice, source.vector()),
            8 => engine.set_volume(voice, value),
            9 => engine.set_pitch(voice, value.into()),
            10 => engine.set_pan(voice, value),
            11 => engine.set_low_pass(voice, value * 1e3),
            12 => engine.set_occlusion(voice, value),
            13 => engine.set_control(voice, source.one_of(&made.controls), value),
            _ => {
                let mut play =
                    if source.flag() { Play::at(source.vector()) } else { Play::default() };
                (play.volume, play.pitch) = (value, source.number(1.0).into());
                (play.offset, play.fade_in) = (source.number(0.0).into(), source.number(0.0));
                if source.flag() {
                    play = play.start_frame(source.one_of(&[engine.now() + 40, 0, u64::MAX]));
                }
                engine.play(source.one_of(&made.sounds), play).map(|voice| made.voices.push(voice))
            }
        }
    }

    fn render(&mut self, source: &mut Source) -> roomtone::Result<()> {
        if source.byte() % 4 < 3 {
            self.engine.update();
        }
        let channels = self.renderer.speakers().channels();
        let mut samples = vec![f32::NAN; channels * usize::from(source.byte())];
        self.renderer.render(&mut samples);
        assert!(samples.iter().chain([&self.engine.shake()]).all(|sample| sample.is_finite()));
        self.engine.playback_position(source.one_of(&self.made.voices)).map(drop)
    }
}
