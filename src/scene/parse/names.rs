//! Checks what refers to what, once every file has been read, since order does not matter.

use std::collections::HashMap;

use super::Parser;
use crate::limits::MAX_BUSES;
use crate::scene::Name;
use crate::scene::problem::suggestion;

/// The bus that exists without being defined. Defining it sets its volume and reverb.
pub(in crate::scene) const MASTER: &str = "Master";

impl Parser<'_> {
    pub(super) fn resolve_names(&mut self) {
        for (kind, name) in self.log.references.take() {
            self.exists(kind, &name);
        }
        self.order_buses();
        self.resolve_timeline();
    }

    pub(super) fn is_defined(&self, kind: &str, name: &str) -> bool {
        self.defined.get(kind).is_some_and(|names| names.contains_key(name))
            || (kind, name) == ("Bus", MASTER)
    }

    /// Reports a name that does not.
    pub(super) fn exists(&self, kind: &str, name: &Name) -> bool {
        let exists = self.is_defined(kind, &name.text);
        if !exists && self.log.would_miss(&name.text) {
            let known = self
                .defined
                .get(kind)
                .into_iter()
                .flat_map(|names| names.keys().map(String::as_str));
            let hint = suggestion(&name.text, known.chain((kind == "Bus").then_some(MASTER)));
            self.log.report(&name.at, format!("there is no {kind} named `{}`{hint}", name.text));
        }
        exists
    }

    /// Puts parents before their children, and reports loops.
    fn order_buses(&mut self) {
        let buses = &self.scene.buses;
        if let Some(extra) = buses.get(MAX_BUSES) {
            return self
                .log
                .report(&extra.name.at, format!("a scene may not have over {MAX_BUSES} buses"));
        }
        let index: HashMap<_, _> =
            buses.iter().enumerate().map(|(index, bus)| (&bus.name.text, index)).collect();
        let parents: Vec<_> =
            buses.iter().map(|bus| index.get(&bus.value.parent.as_ref()?.text).copied()).collect();
        let mut depths = HashMap::new();
        for (index, bus) in buses.iter().enumerate() {
            let ancestors =
                || std::iter::successors(parents[index], |&above| parents[above]).take(buses.len());
            let is_master = bus.name.text == MASTER;
            if let Some(parent) = bus
                .value
                .parent
                .as_ref()
                .filter(|_| is_master || ancestors().any(|above| above == index))
            {
                self.log
                    .report(&parent.at, format!("the bus `{}` would feed itself", bus.name.text));
            }
            depths.insert(bus.name.text.clone(), ancestors().count());
        }
        self.scene.buses.sort_by_key(|bus| depths[&bus.name.text]);
    }
}
