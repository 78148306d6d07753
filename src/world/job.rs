//! Double-buffers propagation, so that it can run anywhere while the last result is in use.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};

use glam::Vec3;

use super::{Propagation, World};

/// The search for ways from the listener through the portals, to be run on any thread.
/// See [`Engine::begin_propagation`](crate::Engine::begin_propagation).
#[must_use = "it does nothing until it is run"]
pub struct PropagationJob {
    propagation: Propagation,
    result: SyncSender<Propagation>,
}

impl PropagationJob {
    /// Searches. The next [`update`](crate::Engine::update) after this returns takes the result.
    pub fn run(mut self) {
        self.propagation.search();
        let _ = self.result.try_send(self.propagation);
    }
}

pub(crate) struct Propagator {
    pub current: Arc<Propagation>,
    spare: Option<Propagation>,
    running: Option<Receiver<Propagation>>,
}

impl Propagator {
    pub fn new(world: &mut World) -> Self {
        Self { current: Arc::new(Propagation::new(world.geometry())), spare: None, running: None }
    }

    /// A job, unless one is under way or nothing has changed since the last.
    pub fn begin(
        &mut self,
        world: &mut World,
        listener: Vec3,
        reach: f32,
        now: u64,
    ) -> Option<PropagationJob> {
        if !self.collect(false) {
            return None;
        }
        let geometry = world.geometry();
        let mut next = self.spare.take().unwrap_or_else(|| Propagation::new(geometry.clone()));
        next.open.clear();
        next.open.extend(geometry.doors.iter().map(|door| world.portals[door.id].1.eased_at(now)));
        (next.geometry, next.listener, next.reach) = (geometry, listener, reach);
        let current = &*self.current;
        if Arc::ptr_eq(&next.geometry, &current.geometry)
            && (listener, reach, &next.open) == (current.listener, current.reach, &current.open)
        {
            self.spare = Some(next);
            return None;
        }
        let (result, running) = mpsc::sync_channel(1);
        self.running = Some(running);
        Some(PropagationJob { propagation: next, result })
    }

    /// Takes the host's job if it began one, and otherwise runs one here.
    pub fn finish(&mut self, world: &mut World, listener: Vec3, reach: f32, now: u64, wait: bool) {
        let before = Arc::as_ptr(&self.current);
        if self.collect(wait)
            && before == Arc::as_ptr(&self.current)
            && let Some(job) = self.begin(world, listener, reach, now)
        {
            job.run();
            self.collect(false);
        }
    }

    /// Returns false if a job is still under way.
    fn collect(&mut self, wait: bool) -> bool {
        let Some(running) = &self.running else { return true };
        match if wait { running.recv().map_err(Into::into) } else { running.try_recv() } {
            Ok(result) => {
                self.spare = Arc::into_inner(std::mem::replace(&mut self.current, Arc::new(result)))
            }
            Err(TryRecvError::Empty) => return false,
            Err(TryRecvError::Disconnected) => {}
        }
        self.running = None;
        true
    }
}
