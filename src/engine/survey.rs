//! Finds each positioned emitter's room, and roughly how well it can be heard. This is the part of
//! an update that grows with the emitters, so it runs in parallel.

use std::sync::Arc;

use atomic_refcell::AtomicRefCell;
use glam::Vec3;

use super::ear::{Ear, Falloff};
use crate::jobs::{Board, Foreman, Jobs};
use crate::limits::MAX_EMITTERS;
use crate::world::{Place, Propagation};

/// Probes in one job.
const CHUNK: usize = 1_024;
/// A guess at what bending round each door takes.
const DOOR_LOSS: f32 = 0.3;

#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    pub position: Vec3,
    pub place: Place,
    /// In a straight line, divided by the zoom.
    pub distance: f32,
    /// The gain that distance, doors and walls leave: exact in the listener's room, and a guess
    /// elsewhere. 0 is out of earshot.
    pub audibility: f32,
    falloff: Falloff,
    in_use: bool,
    moved: bool,
}

#[derive(Default)]
struct Chunk {
    probes: Vec<Probe>,
    lookups: usize,
}

/// What the probes are measured against.
#[derive(Clone)]
struct Brief {
    propagation: Arc<Propagation>,
    listener: Vec3,
    /// One over the zoom.
    scale: f32,
    new_geometry: bool,
}

pub(super) struct Survey {
    chunks: Vec<Chunk>,
    free: Vec<usize>,
    surveyors: Arc<Surveyors>,
    foreman: Foreman,
    geometry: std::sync::Weak<crate::world::Geometry>,
}

/// Where chunks are lent to the threads.
pub(super) struct Surveyors {
    board: Board,
    brief: AtomicRefCell<Option<Brief>>,
    chunks: Vec<AtomicRefCell<Chunk>>,
}

impl Survey {
    pub fn new(surveyors: Arc<Surveyors>, foreman: Foreman) -> Self {
        Self {
            chunks: Vec::new(),
            free: Vec::new(),
            surveyors,
            foreman,
            geometry: Default::default(),
        }
    }

    pub fn add(&mut self, position: Vec3, falloff: Falloff) -> usize {
        let index = self.free.pop().unwrap_or_else(|| {
            if self.chunks.last().is_none_or(|chunk| chunk.probes.len() == CHUNK) {
                self.chunks.push(Chunk::default());
            }
            let last = self.chunks.len() - 1;
            self.chunks[last].probes.push(Probe::default());
            last * CHUNK + self.chunks[last].probes.len() - 1
        });
        *self.get_mut(index) =
            Probe { position, falloff, in_use: true, moved: true, ..Probe::default() };
        index
    }

    pub fn remove(&mut self, index: usize) {
        self.get_mut(index).in_use = false;
        self.free.push(index);
    }

    #[inline]
    pub fn get(&self, index: usize) -> &Probe {
        &self.chunks[index / CHUNK].probes[index % CHUNK]
    }

    #[inline]
    fn get_mut(&mut self, index: usize) -> &mut Probe {
        &mut self.chunks[index / CHUNK].probes[index % CHUNK]
    }

    #[inline]
    pub fn set_position(&mut self, index: usize, position: Vec3) {
        let probe = self.get_mut(index);
        probe.moved |= probe.position != position;
        probe.position = position;
    }

    pub fn set_falloff(&mut self, index: usize, falloff: Falloff) {
        self.get_mut(index).falloff = falloff;
    }

    /// How many probes the last run had to look up.
    pub fn lookups(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.lookups).sum()
    }

    pub fn run(&mut self, propagation: &Arc<Propagation>, ear: &Ear) {
        let geometry = Arc::downgrade(&propagation.geometry);
        let new_geometry = !std::mem::replace(&mut self.geometry, geometry).ptr_eq(&self.geometry);
        let brief = Brief {
            propagation: propagation.clone(),
            listener: ear.position,
            scale: ear.listener.zoom.recip(),
            new_geometry,
        };
        *self.surveyors.brief.borrow_mut() = Some(brief);
        self.swap_chunks();
        self.surveyors.board.post(self.chunks.len(), 0..self.chunks.len());
        self.foreman.run(&*self.surveyors, self.chunks.len());
        self.swap_chunks();
        *self.surveyors.brief.borrow_mut() = None;
    }

    fn swap_chunks(&mut self) {
        for (ours, theirs) in self.chunks.iter_mut().zip(&self.surveyors.chunks) {
            std::mem::swap(ours, &mut theirs.borrow_mut());
        }
    }
}

impl Surveyors {
    pub fn new(lanes: usize) -> Self {
        let most = MAX_EMITTERS / CHUNK;
        Self {
            board: Board::new(most, lanes),
            brief: None.into(),
            chunks: (0..most).map(|_| Default::default()).collect(),
        }
    }
}

impl Jobs for Surveyors {
    fn board(&self) -> &Board {
        &self.board
    }

    fn run(&self, jobs: &mut dyn Iterator<Item = usize>) {
        let brief = self.brief.borrow();
        jobs.for_each(|job| {
            brief.iter().for_each(|brief| brief.survey(&mut self.chunks[job].borrow_mut()))
        });
    }
}

impl Brief {
    fn survey(&self, chunk: &mut Chunk) {
        let mut lookups = 0;
        for probe in chunk.probes.iter_mut().filter(|probe| probe.in_use) {
            if std::mem::take(&mut probe.moved) || self.new_geometry {
                probe.place = self.propagation.geometry.locate(probe.position, probe.place);
                lookups += 1;
            }
            probe.distance = probe.position.distance(self.listener) * self.scale;
            probe.audibility = self.audibility(probe);
        }
        chunk.lookups = lookups;
    }

    #[inline]
    fn audibility(&self, probe: &Probe) -> f32 {
        let (propagation, room, scale) = (&*self.propagation, probe.place.room, self.scale);
        let straight = probe.falloff.dry(probe.distance);
        if room == propagation.place.room || straight == 0.0 {
            return straight;
        }
        // The cheapest way stands for all of the room's, so as to cost the same however many it has.
        let by_doors = propagation.entries(room).next().map_or(0.0, |entry| {
            // A way by the doors' centres may be out of earshot when the true one is not.
            let far = probe.falloff.dry(entry.length * scale).clamp(0.01 * straight, straight);
            far * entry.open / (1.0 + DOOR_LOSS * entry.doors as f32)
        });
        by_doors.max(straight * propagation.transmission(room))
    }
}
