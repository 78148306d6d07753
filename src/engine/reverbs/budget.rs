//! Which rooms and zones may run their reverb.

use super::outlook::{Outlook, onward};
use super::{Reverbs, Setting, Space};
use crate::{Subject, Tier};

/// A room that is running keeps its place unless another is this much louder.
const INCUMBENCY: f32 = 2.0;
const EVICTION_SECONDS: f32 = 0.15;
/// A room quieter than this (-60 dB) can be dropped without a fade.
const NEGLIGIBLE: f32 = 1e-3;
/// A chain ends where this little (-70 dB) of its first room's reverb is left.
const CHAIN_END: f32 = 3e-4;
/// About what a link's equaliser leaves.
const EQUALISED: f32 = 0.5;

impl Reverbs {
    /// Weighs what voices [demanded](Self::demand), and admits and evicts rooms to suit.
    pub fn plan(&mut self, setting: &Setting, passed_frames: u64) {
        for (&subject, space) in &mut self.spaces {
            space.age(passed_frames);
            self.demands.push((subject, space.loudness));
        }
        let buses = setting.buses.all.iter().filter(|(_, state)| state.bus.reverb.is_some());
        self.demands.extend(buses.map(|(id, _)| (Subject::BusReverb(id), 1.0)));
        self.keep_loudest_demands();
        if setting.tier != Tier::Base {
            self.pass_demands_along_chains(setting);
        }

        let mut rivals = Vec::new();
        for &(subject, loudness) in &self.demands {
            let space = self.spaces.get(&subject);
            if space.is_some() || (loudness > 0.0 && setting.preset(subject).is_some()) {
                let claim = loudness
                    * audibility(subject, setting)
                    * if space.is_some() { INCUMBENCY } else { 1.0 };
                rivals.push((subject, loudness, claim));
            }
        }
        self.demands.clear();
        rivals.sort_by(|a, b| b.2.total_cmp(&a.2));

        let is_budgeted = |subject: &Subject| !matches!(subject, Subject::BusReverb(_));
        let (mut running, mut ranked) =
            (self.spaces.keys().filter(|subject| is_budgeted(subject)).count(), 0);
        let fade = passed_frames as f32 / setting.format.frames(EVICTION_SECONDS) as f32;
        for (subject, loudness, claim) in rivals {
            ranked += usize::from(is_budgeted(&subject));
            let deserves = ranked <= self.budget || !is_budgeted(&subject);
            if !self.spaces.contains_key(&subject)
                && deserves
                && (running < self.budget || !is_budgeted(&subject))
            {
                running += usize::from(is_budgeted(&subject));
                self.spaces.insert(subject, Space::default());
            }
            let Some(space) = self.spaces.get_mut(&subject) else { continue };
            (space.loudness, space.sounds) = (loudness, 0);
            space.preset = setting.preset(subject).filter(|_| deserves).cloned();
            space.evicted = match deserves {
                true => (space.evicted - fade).max(0.0),
                false if claim < NEGLIGIBLE => 1.0,
                false => (space.evicted + fade).min(1.0),
            };
            if let Some(outlook) = Outlook::new(subject, setting) {
                space.outlook = outlook;
            }
        }
    }

    /// Leaves one demand for each subject, in order.
    fn keep_loudest_demands(&mut self) {
        self.demands.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        self.demands.dedup_by_key(|demand| demand.0);
    }

    fn pass_demands_along_chains(&mut self, setting: &Setting) {
        let passed_on = |&(subject, loudness): &(Subject, f32), onto: &mut Vec<_>| {
            let (Subject::Room(_, part), Some(room)) = (subject, setting.room_of(subject)) else {
                return;
            };
            for way in onward(room, part, setting) {
                let links = way
                    .rooms(setting)
                    .zip(std::iter::successors(Some(EQUALISED), |left| Some(left * EQUALISED)));
                let gains = links.map(|((subject, gain, _), left)| (subject, gain * left));
                onto.extend(
                    gains
                        .take_while(|link| link.1 > CHAIN_END)
                        .map(|(subject, gain)| (subject, loudness * gain)),
                );
            }
        };
        // Only the likeliest winners are followed: a level may have hundreds of rooms with sounds.
        let mut sources: Vec<_> = self
            .demands
            .iter()
            .map(|&demand| (demand.1 * audibility(demand.0, setting), demand))
            .collect();
        sources.sort_by(|a, b| b.0.total_cmp(&a.0));
        sources
            .iter()
            .take(2 * self.budget)
            .for_each(|(_, demand)| passed_on(demand, &mut self.demands));
        self.keep_loudest_demands();
    }
}

/// Roughly the gain from a reverb to the listener. The listener's own room always wins.
fn audibility(subject: Subject, setting: &Setting) -> f32 {
    let (propagation, Some(room)) = (setting.propagation, setting.room_of(subject)) else {
        return 1.0;
    };
    if room == propagation.place.room {
        return if subject == setting.subject_at(room, setting.ear.position) { 1e12 } else { 1.0 };
    }
    let by_doors = propagation
        .entries(room)
        .next()
        .map_or(0.0, |entry| entry.open * 0.7f32.powi(entry.doors as i32));
    by_doors.max(propagation.transmission(room))
}
