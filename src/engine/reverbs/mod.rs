//! The reverbs that are running, and how they are wired.
//!
//! A *space* is a room, a part of one, a zone or a bus, while its reverb is in use. It has up to
//! four mono channels, each a node of its own, made when first fed and given back after its tail.
//! A room has *links*, too: nodes that carry its reverb into the next rooms towards the listener.

mod budget;
mod channel;
mod outlook;
mod setting;
mod stock;

use std::collections::BTreeMap;
use std::sync::Arc;

use channel::Channel;
use outlook::{Onward, Outlook, onward};
pub(super) use setting::Setting;
use smallvec::SmallVec;
use stock::{Role, Stock};

use super::mix::Send;
use super::outbox::Outbox;
use super::voices::Inlets;
use super::{Activity, Subject};
use crate::Tier;
use crate::protocol::NodeSlot;
use crate::render::Node;
use crate::reverb::Preset;

pub(super) struct Reverbs {
    pub budget: usize,
    spaces: BTreeMap<Subject, Space>,
    /// How loudly each subject is fed in this update.
    demands: Vec<(Subject, f32)>,
    stock: Stock,
}

#[derive(Default)]
struct Space {
    /// What new input goes to. With none, it only rings out.
    preset: Option<Arc<Preset>>,
    outlook: Outlook,
    /// Of its input, held and decaying like its tail.
    loudness: f32,
    sounds: usize,
    channels: SmallVec<Channel, 4>,
    links: SmallVec<Link, 1>,
}

struct Link {
    node: NodeSlot,
    to: Subject,
    preset: Arc<Preset>,
    gain: f32,
}

impl Space {
    fn age(&mut self, frames: u64) {
        let tail =
            self.channels.iter().map(|channel| channel.preset.tail_frames).max().unwrap_or(0);
        self.loudness =
            if tail == 0 { 0.0 } else { (self.loudness * channel::decay(frames, tail)).max(1e-9) };
        self.channels.iter_mut().for_each(|channel| channel.age(frames));
    }
}

impl Reverbs {
    pub fn new(budget: usize) -> Self {
        Self { budget, spaces: BTreeMap::new(), demands: Vec::new(), stock: Stock::default() }
    }

    #[inline]
    pub fn demand(&mut self, subject: Subject, gain: f32) {
        match self.demands.last_mut() {
            Some((last, most)) if *last == subject => *most = most.max(gain),
            _ => self.demands.push((subject, gain)),
        }
    }

    pub fn reclaim(&mut self, slot: NodeSlot, node: Box<Node>) {
        self.stock.reclaim(slot, node);
    }

    fn takes_input(&self, subject: Subject) -> bool {
        self.spaces.get(&subject).is_some_and(|space| space.preset.is_some())
    }

    /// The nodes, and gains, that input at `level` from the direction `quad` should go to.
    #[inline]
    pub fn inlets(
        &mut self,
        subject: Subject,
        level: f32,
        quad: [f32; 4],
        setting: &Setting,
        outbox: &mut Outbox,
    ) -> SmallVec<(NodeSlot, f32), 4> {
        let mut inlets = SmallVec::new();
        let Some(Space { preset: Some(preset), outlook, channels, .. }) =
            self.spaces.get_mut(&subject)
        else {
            return inlets;
        };
        for (index, gain) in
            outlook.feeds(quad, preset).into_iter().enumerate().filter(|feed| feed.1 > 1e-3)
        {
            let existing =
                channels.iter().position(|it| it.index == index && Arc::ptr_eq(&it.preset, preset));
            let Some(position) = existing.or_else(|| {
                let node =
                    self.stock.install(preset, Role::Channel(index), setting.format, outbox)?;
                channels.push(Channel::new(node, preset.clone(), index));
                Some(channels.len() - 1)
            }) else {
                continue;
            };
            channels[position].feed(level * gain, outlook.directional);
            inlets.push((channels[position].node, gain));
        }
        inlets
    }

    /// Finds the nodes for a voice's send. A room with no reverb, or none to spare, passes it on to
    /// the next on the way to the listener.
    #[inline]
    pub fn connect(
        &mut self,
        send: &Send,
        quad: [f32; 4],
        setting: &Setting,
        outbox: &mut Outbox,
        inlets: &mut Inlets,
    ) {
        let Some((subject, gain)) = self.taker(send.to, setting).filter(|_| send.gain > 0.0) else {
            return;
        };
        let at_source = send.at_source && subject == send.to;
        let found = self.inlets(subject, send.gain * gain, quad, setting, outbox);
        inlets.extend(
            found.into_iter().map(|(node, feed)| (node, send.gain * gain * feed, at_source)),
        );
        self.spaces.entry(subject).and_modify(|space| space.sounds += 1);
    }

    #[inline]
    fn taker(&self, subject: Subject, setting: &Setting) -> Option<(Subject, f32)> {
        if self.takes_input(subject) {
            return Some((subject, 1.0));
        }
        let room = setting.room_of(subject).filter(|_| setting.tier != Tier::Base)?;
        match setting.propagation.entries(room).next() {
            Some(entry) => self
                .next_taker(Onward { entry, weight: 1.0 }, setting)
                .map(|(subject, gain, _)| (subject, gain)),
            None if room == setting.propagation.place.room => {
                Some((setting.subject_at(room, setting.ear.position), 1.0))
                    .filter(|own| self.takes_input(own.0))
            }
            None => None,
        }
    }

    fn next_taker(&self, way: Onward, setting: &Setting) -> Option<(Subject, f32, glam::Vec3)> {
        way.rooms(setting).take_while(|room| room.1 > 1e-3).find(|room| self.takes_input(room.0))
    }

    /// Writes every node, from the furthest room in, since each feeds the next.
    pub fn write(&mut self, setting: &Setting, outbox: &mut Outbox) {
        let cost = |&subject: &Subject| {
            setting.room_of(subject).map_or(0.0, |room| setting.propagation.cost(room))
        };
        let mut order: Vec<_> =
            self.spaces.keys().map(|subject| (cost(subject), *subject)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, subject) in order {
            let Some(mut space) = self.spaces.remove(&subject) else { continue };
            space.channels.retain_mut(|channel| channel.is_needed(setting));
            if space.channels.is_empty() {
                continue;
            }
            self.write_links(subject, &mut space, setting, outbox);
            write_channels(subject, &space, setting, outbox);
            self.spaces.insert(subject, space);
        }
        self.stock.discard_stale();
    }

    fn write_links(
        &mut self,
        subject: Subject,
        space: &mut Space,
        setting: &Setting,
        outbox: &mut Outbox,
    ) {
        let mut old = std::mem::take(&mut space.links);
        let (Subject::Room(_, part), Some(room)) = (subject, setting.room_of(subject)) else {
            return;
        };
        let mut targets: SmallVec<(Subject, f32, [f32; 4]), 2> = SmallVec::new();
        for way in onward(room, part, setting).into_iter().filter(|_| setting.tier != Tier::Base) {
            let Some((to, gain, door)) = self.next_taker(way, setting) else { continue };
            let index = targets.iter().position(|target| target.0 == to).unwrap_or_else(|| {
                targets.push((to, 0.0, [0.0; 4]));
                targets.len() - 1
            });
            targets[index].1 += gain;
            super::ear::accumulate(
                &mut targets[index].2,
                &setting.ear.quad_shares(door - setting.ear.position, 0.0),
                gain,
            );
        }
        for (to, gain, quad) in targets {
            let Some(preset) = self.spaces.get(&to).and_then(|next| next.preset.clone()) else {
                continue;
            };
            let kept =
                old.iter().position(|link| link.to == to && Arc::ptr_eq(&link.preset, &preset));
            let kept = kept.map(|index| old.swap_remove(index).node);
            let Some(node) =
                kept.or_else(|| self.stock.install(&preset, Role::Link, setting.format, outbox))
            else {
                continue;
            };
            for (inlet, feed) in self.inlets(
                to,
                space.loudness * gain,
                quad.map(|share| share / gain),
                setting,
                outbox,
            ) {
                outbox.route(0, inlet, 0, feed);
            }
            outbox.write_node(node, None);
            space.links.push(Link { node, to, preset, gain });
        }
    }

    pub fn activity(&self, outbox: &Outbox) -> impl Iterator<Item = Activity> {
        self.spaces.iter().map(move |(&subject, space)| {
            let channels =
                space.channels.iter().filter(|channel| outbox.is_awake(channel.node)).count();
            Activity { subject, awake: channels > 0, sounds: space.sounds, channels }
        })
    }

    pub fn presets(&self) -> impl Iterator<Item = &Arc<Preset>> {
        self.spaces.values().flat_map(|space| &space.channels).map(|channel| &channel.preset)
    }
}

fn write_channels(subject: Subject, space: &Space, setting: &Setting, outbox: &mut Outbox) {
    let bus = match subject {
        Subject::BusReverb(id) => setting.buses.parent_node(id),
        _ => setting.buses.master_node(),
    };
    for Channel { node, preset, index, directional, .. } in &space.channels {
        let volume = preset.volume;
        for (channel, gain) in
            space.outlook.gains(*index, *directional, preset, setting.ear).into_iter().enumerate()
        {
            outbox.route(0, bus, channel, volume * gain);
        }
        for link in &space.links {
            outbox.route(
                0,
                link.node,
                0,
                volume * link.gain / (1.0 + preset.correlations[0].max(0.0)).sqrt(),
            );
        }
        outbox.write_node(*node, Some(setting.ear.cutoff(f32::INFINITY, space.outlook.dullness)));
    }
}
