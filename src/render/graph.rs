//! The jobs of a block: batches of voices, then nodes, each as soon as its inputs are done.
//!
//! The cells here are never contended and never block. The board's order gives a job sole use of
//! what it writes, and the calling thread sole use of everything between runs.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use crossbeam_utils::CachePadded;
use roomtone_kernels::{FlushDenormals, Planar, Ramp};

use super::batch::Batch;
use super::node::Node;
use super::plan::Plan;
use super::routes::{Beat, MAX_ROUTES};
use super::sums::Sums;
use crate::config::MAX_BATCHES;
use crate::jobs::{Board, Jobs, Trace};
use crate::protocol::{Event, Meters, NodeSlot, Returned, Snapshot};
use crate::{Config, Format, JobKind};

/// Jobs are numbered: the batches, the gate that they all open, then the nodes by slot.
const GATE: usize = MAX_BATCHES;
const FIRST_NODE: usize = GATE + 1;

pub(crate) struct Graph {
    pub(super) format: Format,
    pub(super) meters: Arc<Meters>,
    pub trace: Option<Trace>,
    board: Board,
    block: AtomicRefCell<Block>,
    batch_size: usize,
    /// The mutex is never locked: it only lets the cell be `Sync` when a feed is not.
    batches: Vec<CachePadded<AtomicRefCell<Mutex<Batch>>>>,
    sums: Vec<CachePadded<AtomicRefCell<Sums>>>,
    nodes: Vec<CachePadded<NodeCell>>,
}

struct Block {
    snapshots: triple_buffer::Output<Snapshot>,
    plan: Plan,
}

#[derive(Default)]
struct NodeCell {
    node: AtomicRefCell<Option<Box<Node>>>,
    /// A bit for each batch that has a sum for it.
    batches: AtomicU32,
}

impl Graph {
    pub fn new(
        config: &Config,
        snapshots: triple_buffer::Output<Snapshot>,
        meters: Arc<Meters>,
    ) -> Self {
        let (format, node_slots) = (config.format(), config.node_slots());
        let batch_size = config.batch_size();
        let first_slots = (0..config.voice_slots()).step_by(batch_size);
        let most_sums = (batch_size * MAX_ROUTES)
            .min(node_slots + 2 * (config.max_buses + 1) * format.channels);
        Self {
            format,
            meters,
            trace: config.trace_jobs.then(Trace::new),
            board: Board::new(FIRST_NODE + node_slots, config.lanes()),
            block: Block { snapshots, plan: Plan::new(node_slots) }.into(),
            batch_size,
            sums: first_slots
                .clone()
                .map(|_| CachePadded::new(Sums::new(format, node_slots, most_sums).into()))
                .collect(),
            batches: first_slots
                .map(|first| {
                    CachePadded::new(Mutex::new(Batch::new(format, first, batch_size)).into())
                })
                .collect(),
            nodes: (0..node_slots).map(|_| CachePadded::default()).collect(),
        }
    }

    /// Takes the latest snapshot, and returns its serial.
    pub(super) fn begin_block(&self, blocks_before: u64) -> u64 {
        let (block, period) = (&mut *self.block.borrow_mut(), self.format.period_blocks());
        let frame = blocks_before * self.format.block as u64;
        block.plan.beat = Beat { frame, phase: (blocks_before % period as u64) as usize, period };
        block.snapshots.read().serial
    }

    pub(super) fn apply(&self, event: Event) {
        let Block { snapshots, plan } = &mut *self.block.borrow_mut();
        match event {
            Event::Start(slot, start) => {
                let slot = usize::from(slot);
                let leader = start
                    .follow
                    .map(usize::from)
                    .and_then(|slot| self.batch(slot / self.batch_size).elapsed(slot));
                let pitch =
                    snapshots.output_buffer().voice(slot).map_or(0.0, |targets| targets.pitch);
                let lead = match leader {
                    _ if start.attack => 0.0,
                    Some(elapsed) => elapsed - start.elapsed,
                    None => plan.beat.frame.saturating_sub(start.frame) as f64 * pitch,
                };
                self.batch(slot / self.batch_size).insert(slot, start, lead);
            }
            Event::Install(slot, node) => {
                *self.nodes[usize::from(slot)].node.borrow_mut() = Some(node);
                plan.nodes[usize::from(slot)].is_installed = true;
                plan.installed.push(slot.into());
            }
        }
    }

    /// Plans the block and opens the board. Returns how many jobs might run at once.
    pub(super) fn post_jobs(&self) -> usize {
        let (mut batches, mut count) = ([0; MAX_BATCHES], 0);
        for batch in (0..self.batches.len()).filter(|&batch| self.batch(batch).occupied > 0) {
            batches[count] = batch;
            count += 1;
        }
        let nodes = {
            let Block { snapshots, plan } = &mut *self.block.borrow_mut();
            plan.rebuild(snapshots.output_buffer());
            for &slot in &plan.active {
                self.board.hold(FIRST_NODE + slot, 1 + plan.upstream(slot).count() as u32);
            }
            plan.active.len()
        };
        self.board.hold(GATE, count as u32);
        self.board.post(
            count + 1 + nodes,
            batches[..count].iter().copied().chain((count == 0).then_some(GATE)),
        );
        // The master and the output always run alone.
        count.max(nodes.saturating_sub(2))
    }

    pub(super) fn with_signal(&self, slot: NodeSlot, read: impl FnOnce(Option<&Planar>)) {
        read(self.nodes[usize::from(slot)].node.borrow().as_ref().map(|node| &node.signal));
    }

    /// Hands back what is finished with, and returns how many voices played.
    pub(super) fn end_block(&self, mut give_back: impl FnMut(Returned)) -> usize {
        let Block { snapshots, plan } = &mut *self.block.borrow_mut();
        plan.installed.retain(|&slot| {
            let (place, cell) = (&mut plan.nodes[slot], &self.nodes[slot]);
            let has_voices = cell.batches.load(Relaxed) != 0;
            cell.batches.store(0, Relaxed);
            place.is_stirring = has_voices || self.meters.awake[slot].load(Relaxed);
            let is_done = snapshots.output_buffer().node(slot).is_none()
                && place.routes.is_empty()
                && !has_voices;
            if is_done && let Some(node) = cell.node.borrow_mut().take() {
                (place.is_installed, place.is_stirring, place.is_active) = (false, false, false);
                self.meters.awake[slot].store(false, Relaxed);
                give_back(Returned::Node(slot as NodeSlot, node));
            }
            !is_done
        });
        let (mut voices, mut starved) = (0, false);
        for mut batch in (0..self.batches.len())
            .map(|batch| self.batch(batch))
            .filter(|batch| batch.occupied > 0)
        {
            voices += batch.sweep(&mut give_back);
            starved |= std::mem::take(&mut batch.starved);
        }
        self.meters.starved_blocks.fetch_add(starved.into(), Relaxed);
        voices
    }

    fn batch(&self, index: usize) -> AtomicRefMut<'_, Batch> {
        AtomicRefMut::map(self.batches[index].borrow_mut(), |batch| {
            batch.get_mut().unwrap_or_else(PoisonError::into_inner)
        })
    }

    fn run_batch(&self, index: usize, Block { snapshots, plan }: &Block) -> JobKind {
        let sums = &mut *self.sums[index].borrow_mut();
        sums.clear();
        self.batch(index).render(snapshots.output_buffer(), plan.beat, sums);
        for slot in sums.nodes().filter(|&slot| plan.nodes[slot].is_installed) {
            self.nodes[slot].batches.fetch_or(1 << index, Relaxed);
        }
        JobKind::Voices
    }

    fn run_node(&self, slot: usize, Block { snapshots, plan }: &Block) -> JobKind {
        let mut node = self.nodes[slot].node.borrow_mut();
        let Some(node) = node.as_deref_mut() else { return JobKind::Bus };
        let batches = self.nodes[slot].batches.load(Relaxed);
        for batch in (0..self.sums.len()).filter(|batch| batches & 1 << batch != 0) {
            let sums = self.sums[batch].borrow();
            for channel in 0..node.signal.channels() {
                if let Some(sum) = sums.get(slot, channel) {
                    node.add(sum, Ramp::constant(1.0), channel);
                }
            }
        }
        for from in plan.upstream(slot) {
            let source = self.nodes[from].node.borrow();
            let Some(source) = source.as_deref() else { continue };
            for (wire, gain) in plan.nodes[from].routes.iter() {
                if usize::from(wire.node) == slot && source.sounding & 1 << wire.from != 0 {
                    node.add(
                        &source.signal[wire.from.into()],
                        plan.beat.ramp(gain),
                        wire.channel.into(),
                    );
                }
            }
        }
        let outcome =
            node.process(snapshots.output_buffer().node(slot).map(|targets| targets.cutoff));
        if self.meters.awake[slot].load(Relaxed) != outcome.awake {
            self.meters.awake[slot].store(outcome.awake, Relaxed);
        }
        if outcome.failed_effects > 0 {
            self.meters.failed_effects.fetch_add(outcome.failed_effects, Relaxed);
        }
        node.kind()
    }

    fn run_job(&self, job: usize, block: &Block) {
        let release = |slot: usize| self.board.release(FIRST_NODE + slot);
        if job == GATE {
            return block.plan.active.iter().copied().for_each(release);
        }
        let trace = self.trace.as_ref().map(|trace| (trace, Instant::now()));
        let slot = job.checked_sub(FIRST_NODE);
        let kind =
            slot.map_or_else(|| self.run_batch(job, block), |slot| self.run_node(slot, block));
        if let Some((trace, start)) = trace {
            let fed = slot.into_iter().flat_map(|slot| block.plan.downstream(slot));
            trace.record(block.plan.beat.frame, kind, start, job, fed.map(|to| FIRST_NODE + to));
        }
        match slot {
            Some(slot) => block.plan.downstream(slot).for_each(release),
            None => self.board.release(GATE),
        }
    }
}

impl Jobs for Graph {
    fn board(&self) -> &Board {
        &self.board
    }

    fn run(&self, jobs: &mut dyn Iterator<Item = usize>) {
        let (_mode, block) = (FlushDenormals::enable(), self.block.borrow());
        jobs.for_each(|job| self.run_job(job, &block));
    }
}
