//! Which rooms and zones may run their reverb.

use super::outlook::{Outlook, onward};
use super::{Reverbs, Setting};
use crate::{Subject, Tier};

/// A room that is running keeps its place unless another is this much louder.
const INCUMBENCY: f32 = 2.0;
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

        let mut places = self.budget;
        for (subject, loudness, _) in rivals {
            if !matches!(subject, Subject::BusReverb(_)) {
                if places == 0 {
                    // Its routes glide to nothing. A slower fade would make the newcomer wait, and
                    // miss its attack.
                    self.spaces.remove(&subject);
                    continue;
                }
                places -= 1;
            }
            let space = self.spaces.entry(subject).or_default();
            (space.loudness, space.sounds, space.preset) =
                (loudness, 0, setting.preset(subject).cloned());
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
