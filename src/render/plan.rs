//! Which nodes run in a block, and which wait for which.

use std::ops::Range;

use super::routes::{Beat, MAX_ROUTES, Routes};
use crate::protocol::{NodeSlot, OUTPUT, Snapshot};

pub(super) struct Plan {
    pub beat: Beat,
    /// The slots that hold a node.
    pub installed: Vec<usize>,
    /// Those that run in this block.
    pub active: Vec<usize>,
    /// By slot.
    pub nodes: Vec<Place>,
    edges: Vec<Edge>,
    /// Scratch for the search for loops.
    stack: Vec<usize>,
    search: u64,
}

/// A node's place in the graph.
pub(super) struct Place {
    pub is_installed: bool,
    /// Whether it made sound, or voices were routed to it, in the last block.
    pub is_stirring: bool,
    pub is_active: bool,
    /// Empty while it sleeps.
    pub routes: Routes,
    was_active: bool,
    edges_out: Range<usize>,
    last_edge_in: Option<usize>,
    seen_in_search: u64,
}

struct Edge {
    from: usize,
    to: usize,
    previous_in: Option<usize>,
}

impl Plan {
    pub fn new(slots: usize) -> Self {
        let place = |_| Place {
            is_installed: false,
            is_stirring: false,
            is_active: false,
            routes: Routes::new(),
            was_active: false,
            edges_out: 0..0,
            last_edge_in: None,
            seen_in_search: 0,
        };
        Self {
            beat: Beat::default(),
            installed: Vec::with_capacity(slots),
            active: Vec::with_capacity(slots),
            nodes: (0..slots).map(place).collect(),
            edges: Vec::with_capacity(slots * MAX_ROUTES),
            stack: Vec::with_capacity(slots),
            search: 0,
        }
    }

    /// Wakes what is fed or still ringing, and all that lies downstream.
    pub fn rebuild(&mut self, snapshot: &Snapshot) {
        self.active.clear();
        self.edges.clear();
        for &slot in &self.installed {
            let place = &mut self.nodes[slot];
            let is_fed = snapshot.node(slot).is_some_and(|targets| targets.fed);
            place.was_active = place.is_active;
            place.is_active = is_fed || place.is_stirring || slot == usize::from(OUTPUT);
            place.last_edge_in = None;
            if place.is_active {
                self.active.push(slot);
            }
        }
        let mut next = 0;
        while let Some(&slot) = self.active.get(next) {
            self.steer(slot, snapshot);
            self.connect(slot);
            next += 1;
        }
        for &slot in &self.installed {
            if !self.nodes[slot].is_active {
                self.nodes[slot].routes.clear();
            }
        }
    }

    /// A route that would close a loop waits until the way back has faded out. That is how a link
    /// between two rooms turns round.
    fn steer(&mut self, slot: usize, snapshot: &Snapshot) {
        let targets =
            snapshot.node(slot).map_or(&[][..], |targets| &snapshot.routes[targets.routes.clone()]);
        let mut routes = std::mem::take(&mut self.nodes[slot].routes);
        if !self.nodes[slot].was_active {
            routes.jump(targets, 1.0, |to| !self.leads(to, slot));
        } else if self.beat.starts_period() {
            routes.retarget(targets, 1.0, |to| !self.leads(to, slot));
        }
        self.nodes[slot].routes = routes;
    }

    fn leads(&mut self, from: NodeSlot, to: usize) -> bool {
        self.search += 1;
        self.stack.clear();
        self.stack.push(from.into());
        while let Some(slot) = self.stack.pop() {
            if slot == to {
                return true;
            }
            let routes = std::mem::take(&mut self.nodes[slot].routes);
            for (wire, _) in routes.iter() {
                let seen = &mut self.nodes[usize::from(wire.node)].seen_in_search;
                if std::mem::replace(seen, self.search) != self.search {
                    self.stack.push(wire.node.into());
                }
            }
            self.nodes[slot].routes = routes;
        }
        false
    }

    fn connect(&mut self, from: usize) {
        let first = self.edges.len();
        let routes = std::mem::take(&mut self.nodes[from].routes);
        for to in routes.iter().map(|(wire, _)| usize::from(wire.node)) {
            let place = &mut self.nodes[to];
            if !place.is_installed || place.last_edge_in.is_some_and(|edge| edge >= first) {
                continue;
            }
            self.edges.push(Edge { from, to, previous_in: place.last_edge_in });
            place.last_edge_in = Some(self.edges.len() - 1);
            if !std::mem::replace(&mut place.is_active, true) {
                self.active.push(to);
            }
        }
        self.nodes[from].routes = routes;
        self.nodes[from].edges_out = first..self.edges.len();
    }

    pub fn upstream(&self, slot: usize) -> impl Iterator<Item = usize> {
        let edges = std::iter::successors(self.nodes[slot].last_edge_in, |&edge| {
            self.edges[edge].previous_in
        });
        edges.map(|edge| self.edges[edge].from)
    }

    pub fn downstream(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.edges[self.nodes[slot].edges_out.clone()].iter().map(|edge| edge.to)
    }
}
