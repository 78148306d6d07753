//! How one emitter is heard: its gain, direction and tone, and which reverbs it feeds.

use glam::Vec3;
use roomtone_kernels::{MAX_CHANNELS, Shares};
use smallvec::SmallVec;

use super::Subject;
use super::ear::accumulate;
use super::emitter::Emitter;
use super::library::PreparedSound;
use super::reverbs::Setting;
use super::survey::Probe;
use crate::Tier;
use crate::world::WALL_DULLNESS;

/// The gain at a host's occlusion of 1.
const OCCLUDED_GAIN: f32 = 0.03;
const MAX_DULLNESS: f32 = 7.0;
const MAX_SENDS: usize = 8;

#[derive(Default)]
pub(super) struct Mix {
    /// Of the dry sound, before layers, fades and buses.
    pub gain: f32,
    pub shares: Shares,
    /// For a stereo clip with no position.
    pub balance: Option<f32>,
    /// Its own low-pass, in hertz, and the octaves that the world takes off.
    pub low_pass: f32,
    pub dullness: f32,
    /// Where it seems to be, among the four channels of the listener's room.
    pub quad: [f32; 4],
    pub sends: SmallVec<Send, 2>,
}

#[derive(Clone, Copy)]
pub(super) struct Send {
    pub to: Subject,
    pub gain: f32,
    /// Whether that reverb hears the sound before the world has dulled it.
    pub at_source: bool,
}

/// What all of an emitter's paths add up to.
struct Arrival {
    gain: f32,
    /// What a reverb that is where the listener is would get.
    send_here: f32,
    /// The length of the shortest way that is open.
    distance: f32,
}

impl Mix {
    /// Works it all out afresh. There are many, so each is reused rather than moved about.
    #[inline]
    pub fn hear(
        &mut self,
        emitter: &Emitter,
        sound: &PreparedSound,
        probe: Option<&Probe>,
        setting: &Setting,
    ) {
        (self.gain, self.dullness, self.balance) = (emitter.gain(sound), 0.0, None);
        self.low_pass = sound.sound.low_pass.min(emitter.low_pass).min(emitter.modulation.low_pass);
        self.sends.clear();
        let Some(probe) = probe else {
            let pan = (sound.sound.pan + emitter.pan + emitter.modulation.pan).clamp(-1.0, 1.0);
            (self.shares, self.balance) = (setting.ear.panner.shares_across(pan), Some(pan));
            return;
        };
        let send = self.gain * sound.sound.send * emitter.modulation.send * sound.now.bus_gain;
        let has_sends = send > 0.0 && setting.has_reverbs;
        let arrival = match probe.place.room == setting.propagation.place.room {
            true => self.follow_line(sound, probe, setting, has_sends),
            false => self.follow_paths(sound, probe, setting, has_sends),
        };
        self.gain *= arrival.gain;
        if emitter.occlusion > 0.0 {
            self.gain *= OCCLUDED_GAIN.powf(emitter.occlusion);
            self.dullness = (self.dullness + emitter.occlusion * WALL_DULLNESS).min(MAX_DULLNESS);
        }
        if has_sends {
            self.add_sends(send, sound, probe, &arrival, setting);
        }
    }

    /// Within the listener's room there is only the straight line.
    #[inline]
    fn follow_line(
        &mut self,
        sound: &PreparedSound,
        probe: &Probe,
        setting: &Setting,
        has_sends: bool,
    ) -> Arrival {
        let (ear, distance) = (setting.ear, probe.distance);
        let (direction, spread) = (probe.position - ear.position, spread(sound, distance));
        ear.write_shares(direction, spread, &mut self.shares);
        let mut arrival = Arrival { gain: probe.audibility, send_here: 0.0, distance };
        if has_sends {
            (self.quad, arrival.send_here) =
                (ear.quad_shares(direction, spread), sound.falloff.send(distance));
        }
        arrival
    }

    /// The loudest path sets the gain, so that more open doors never beat open air. Direction and
    /// tone lean hard towards it, yet pass smoothly to the next as that takes over.
    fn follow_paths(
        &mut self,
        sound: &PreparedSound,
        probe: &Probe,
        setting: &Setting,
        has_sends: bool,
    ) -> Arrival {
        let (ear, scale) = (setting.ear, setting.ear.listener.zoom.recip());
        let paths = setting.propagation.paths(probe.position, probe.place.room, ear.position);
        let gains: SmallVec<f32, 8> =
            paths.iter().map(|path| path.gain * sound.falloff.dry(path.length * scale)).collect();
        let gain = gains.iter().copied().fold(0.0, f32::max);
        let weight_of = |&own: &f32| if gain > 0.0 { (own / gain).powi(4) } else { 1.0 };
        let total: f32 = gains.iter().map(weight_of).sum();

        (self.shares, self.quad) = Default::default();
        let mut arrival = Arrival { gain, send_here: 0.0, distance: f32::INFINITY };
        for (path, own) in paths.iter().zip(&gains) {
            let (weight, distance) = (weight_of(own) / total, path.length * scale);
            if weight > 1e-3 {
                let spread = spread(sound, distance).max(path.spread);
                accumulate(&mut self.shares, &ear.shares(path.direction, spread), weight);
                self.dullness += weight * path.dullness;
                if has_sends {
                    accumulate(&mut self.quad, &ear.quad_shares(path.direction, spread), weight);
                }
            }
            arrival.send_here = arrival.send_here.max(path.gain * sound.falloff.send(distance));
            if path.entry.is_some() || arrival.distance.is_infinite() {
                arrival.distance = arrival.distance.min(distance);
            }
        }
        arrival
    }

    fn add_sends(
        &mut self,
        send: f32,
        sound: &PreparedSound,
        probe: &Probe,
        arrival: &Arrival,
        setting: &Setting,
    ) {
        if let Some(zone) = probe.place.zone {
            let to = Subject::Zone(setting.propagation.geometry.zones[zone].id);
            self.send(Send { to, gain: send * arrival.send_here, at_source: false });
        }
        if setting.tier == Tier::Base {
            for &(room, share) in &setting.listener_rooms {
                self.send(Send {
                    to: setting.subject(room, 0),
                    gain: send * arrival.send_here * share,
                    at_source: false,
                });
            }
            return;
        }
        // Doors and walls act on the room's output, and so not here.
        let (send, at_source) =
            (send * sound.falloff.send(arrival.distance), self.low_pass.is_infinite());
        for (room, share) in setting.rooms_round(probe.place.room, probe.position) {
            for (part, weight) in setting.propagation.geometry.rooms[room].parts_at(probe.position)
            {
                self.send(Send {
                    to: setting.subject(room, part),
                    gain: send * share * weight,
                    at_source,
                });
            }
        }
    }

    /// Keeps the strongest few.
    fn send(&mut self, send: Send) {
        if let Some(same) = self.sends.iter_mut().find(|other| other.to == send.to) {
            same.gain += send.gain;
        } else if self.sends.len() < MAX_SENDS {
            self.sends.push(send);
        } else if let Some(weakest) = self.sends.iter_mut().min_by(|a, b| a.gain.total_cmp(&b.gain))
            && weakest.gain < send.gain
        {
            *weakest = send;
        }
    }

    pub fn scale(&mut self, gain: f32) {
        self.gain *= gain;
        self.sends.iter_mut().for_each(|send| send.gain *= gain);
    }

    /// Adds another loop's volume to this one's, and leans its way by its weight.
    pub fn merge(&mut self, other: &Self) {
        let pull = other.gain / (self.gain + other.gain).max(f32::MIN_POSITIVE);
        let lean = |ours: &mut f32, theirs: f32| *ours += pull * (theirs - *ours);
        let directions =
            self.shares.iter_mut().zip(other.shares).chain(self.quad.iter_mut().zip(other.quad));
        directions.for_each(|(ours, theirs)| lean(ours, theirs));
        lean(&mut self.dullness, other.dullness);
        self.balance =
            self.balance.zip(other.balance).map(|(ours, theirs)| ours + pull * (theirs - ours));
        self.gain += other.gain;
        other.sends.iter().for_each(|&send| self.send(send));
    }
}

/// A source surrounds the listener inside its radius. Even a point does so within arm's reach, or
/// it would snap from one side to the other as it passed through.
#[inline]
fn spread(sound: &PreparedSound, distance: f32) -> f32 {
    const HEAD: f32 = 0.25;
    let passing = 1.0 - distance / (HEAD * sound.falloff.min.min(1.0));
    (sound.sound.radius / distance.max(1e-9)).max(passing).clamp(0.0, 1.0)
}

/// The gains from each channel of a stereo clip with no position to each channel of a bus.
pub(super) fn stereo_gains(balance: f32, setting: &Setting) -> [[f32; MAX_CHANNELS]; 2] {
    let ear = setting.ear;
    [-1f32, 1.0].map(|side| {
        let shares = match ear.headphones {
            true => ear.panner.shares(Vec3::new(0.5 * side, 0.0, -0.75f32.sqrt()).into(), 0.0),
            false => ear.panner.shares_across(side),
        };
        let away = (-side * balance).max(0.0);
        let gain = if ear.panner.channels() == 1 {
            0.5
        } else {
            (away * std::f32::consts::FRAC_PI_2).cos().max(0.0)
        };
        ear.gains(&shares).map(|speaker| speaker * gain)
    })
}
