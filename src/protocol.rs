//! All that passes between the game thread and the renderer. Neither ever waits for the other.
//!
//! Whatever can change is *state* in a [`Snapshot`], of which the renderer reads the latest. Even a
//! stop is state (the voice is absent), so no flood can lose one. Only things that own memory
//! travel as [`Event`]s, and they come back as [`Returned`]. A slot has one such thing out at a
//! time, so the queues cannot fill.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use roomtone_kernels::Interpolation;
use rtrb::RingBuffer;

use crate::Config;
use crate::fade::Fade;
use crate::render::{Node, Source};

pub(crate) type VoiceSlot = u16;
pub(crate) type NodeSlot = u16;

/// The node that the master bus feeds, and the limiter reads.
pub(crate) const OUTPUT: NodeSlot = 0;
/// Added to a voice's channel to take it from before the low-pass filter.
pub(crate) const UNFILTERED: u8 = 2;

/// From a channel of a voice or a node to a channel of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wire {
    pub from: u8,
    pub channel: u8,
    pub node: NodeSlot,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Route {
    pub wire: Wire,
    pub gain: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct VoiceTargets {
    pub pitch: f64,
    /// Low-pass cutoff, as a share of the sample rate.
    pub cutoff: f32,
    pub fade: Fade,
    pub looping: bool,
    pub routes: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct NodeTargets {
    /// Whether any voice is routed to it.
    pub fed: bool,
    pub cutoff: f32,
    pub routes: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub serial: u64,
    pub interpolation: Interpolation,
    /// By slot.
    pub voices: Vec<Option<VoiceTargets>>,
    pub nodes: Vec<Option<NodeTargets>>,
    pub routes: Vec<Route>,
}

impl Snapshot {
    #[inline]
    pub fn voice(&self, slot: usize) -> Option<&VoiceTargets> {
        self.voices.get(slot)?.as_ref()
    }

    #[inline]
    pub fn node(&self, slot: usize) -> Option<&NodeTargets> {
        self.nodes.get(slot)?.as_ref()
    }
}

pub(crate) struct VoiceStart {
    pub source: Source,
    /// The frame of the clock at which the voice is at `position` and `elapsed`.
    pub frame: u64,
    /// In frames of the source.
    pub position: f64,
    /// Frames of output since the sound's beginning, had the pitch been 1.
    pub elapsed: f64,
    /// Whether this is the sound's beginning, which is never faded in or skipped.
    pub attack: bool,
    /// A voice to fall into step with.
    pub follow: Option<VoiceSlot>,
}

pub(crate) enum Event {
    Start(VoiceSlot, VoiceStart),
    Install(NodeSlot, Box<Node>),
}

pub(crate) enum Returned {
    Voice { slot: VoiceSlot, source: Source, reached_end: bool },
    Node(NodeSlot, Box<Node>),
}

/// What the renderer reports.
pub(crate) struct Meters {
    /// The first frame of the next block.
    pub clock: AtomicU64,
    pub voices: AtomicUsize,
    pub starved_blocks: AtomicU64,
    pub failed_effects: AtomicU64,
    /// By node slot.
    pub awake: Box<[AtomicBool]>,
}

pub(crate) struct GameEnd {
    pub snapshots: triple_buffer::Input<Snapshot>,
    /// Each with the serial of the first snapshot that knows of it.
    pub events: rtrb::Producer<(u64, Event)>,
    pub returns: rtrb::Consumer<Returned>,
    pub meters: Arc<Meters>,
}

pub(crate) struct AudioEnd {
    pub snapshots: triple_buffer::Output<Snapshot>,
    pub events: rtrb::Consumer<(u64, Event)>,
    pub returns: rtrb::Producer<Returned>,
    pub meters: Arc<Meters>,
}

pub(crate) fn connect(config: &Config) -> (GameEnd, AudioEnd) {
    let (writer, reader) = triple_buffer::triple_buffer(&Snapshot {
        serial: 0,
        interpolation: config.tier.interpolation(),
        voices: Vec::new(),
        nodes: Vec::new(),
        routes: Vec::new(),
    });
    let slots = config.voice_slots() + config.node_slots();
    let ((send_event, take_event), (send_back, take_back)) =
        (RingBuffer::new(slots), RingBuffer::new(slots));
    let meters = Arc::new(Meters {
        clock: 0.into(),
        voices: 0.into(),
        starved_blocks: 0.into(),
        failed_effects: 0.into(),
        awake: (0..config.node_slots()).map(|_| false.into()).collect(),
    });
    (
        GameEnd {
            snapshots: writer,
            events: send_event,
            returns: take_back,
            meters: meters.clone(),
        },
        AudioEnd { snapshots: reader, events: take_event, returns: send_back, meters },
    )
}
