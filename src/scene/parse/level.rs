//! `Room`, `Zone`, `Portal`, and the shapes.

use super::{Parser, add};
use crate::scene::Name;
use crate::scene::element::Element;
use crate::{Portal, Room, Shape, Zone};

impl Parser<'_> {
    pub(super) fn room(&mut self, element: &mut Element) {
        let name = self.define("Room", element.require_name("name"));
        let mut room = Room::of(Vec::new());
        element.set("priority", &mut room.priority);
        element.set("transmission", &mut room.transmission);
        element.set("split", &mut room.split);
        let (reverb, shapes) = (element.name("reverb"), self.shapes(element));
        let room = shapes
            .map(|shapes| Room { shapes, ..room })
            .filter(|room| element.check(room.validate()).is_some());
        add(&mut self.scene.rooms, name, room.map(|room| (room, reverb)));
    }

    pub(super) fn zone(&mut self, element: &mut Element) {
        let name = self.define_or_number("Zone", element);
        let (reverb, priority) =
            (element.require_name("reverb"), element.get("priority").unwrap_or(0.0));
        let zone = self.shapes(element).map(|shapes| Zone {
            shapes,
            reverb: Default::default(),
            priority,
        });
        add(
            &mut self.scene.zones,
            name,
            zone.filter(|zone| element.check(zone.validate()).is_some()).zip(reverb),
        );
    }

    pub(super) fn portal(&mut self, element: &mut Element) {
        let name = self.define_or_number("Portal", element);
        let (from, to) = (element.require_name("from"), element.name("to"));
        let (center, size, normal) =
            (element.require("center"), element.require("size"), element.require("normal"));
        let mut portal = Portal::new(
            Default::default(),
            center.unwrap_or_default(),
            size.unwrap_or([1.0; 2]),
            normal.unwrap_or([1.0; 3]),
        );
        element.set("open", &mut portal.open);
        element.set("blend", &mut portal.blend);
        element.set("send", &mut portal.send);
        element.check(portal.validate());
        if from.as_ref().zip(to.as_ref()).is_some_and(|(from, to)| from.text == to.text) {
            element.report_at("to", "a portal cannot lead from a room to itself");
        }
        add(&mut self.scene.portals, name, from.map(|from| (portal, from, to)));
    }

    /// What nothing refers to needs no name.
    fn define_or_number(&mut self, kind: &'static str, element: &mut Element) -> Option<Name> {
        let number = self.defined.get(kind).map_or(0, |names| names.len()) + 1;
        let name = element
            .name("name")
            .unwrap_or_else(|| Name { text: format!("#{number}"), at: element.location() });
        self.define(kind, Some(name))
    }

    /// `None` if any is faulty.
    fn shapes(&mut self, element: &mut Element) -> Option<Vec<Shape>> {
        let mut shapes = Vec::new();
        element.each_child(&["Box", "Cone", "Convex"], |child| {
            let shape = match child.tag() {
                "Box" => cuboid(child),
                "Cone" => cone(child),
                _ => convex(child),
            };
            let rotation = child.get::<Vec<f32>>("rotation");
            shapes.push(shape.and_then(|shape| match rotation.as_deref() {
                None => Some(shape),
                Some(&[yaw]) => child.check(shape.rotated([yaw, 0.0, 0.0])),
                Some(&[yaw, pitch, roll]) => child.check(shape.rotated([yaw, pitch, roll])),
                Some(_) => {
                    child.report_at(
                        "rotation",
                        "`rotation` is `yaw` or `yaw pitch roll`, in degrees",
                    );
                    None
                }
            }));
        });
        shapes.into_iter().collect()
    }
}

fn cuboid(element: &mut Element) -> Option<Shape> {
    let (min, max): (Vec<f32>, Vec<f32>) = element.require("min").zip(element.require("max"))?;
    match (&min[..], &max[..]) {
        (&[left, bottom], &[right, top]) => {
            element.check(Shape::rectangle([left, bottom], [right, top]))
        }
        (&[x0, y0, z0], &[x1, y1, z1]) => element.check(Shape::cuboid([x0, y0, z0], [x1, y1, z1])),
        _ => {
            element.report("`min` and `max` must both be `x y z`, or both `x y`");
            None
        }
    }
}

fn cone(element: &mut Element) -> Option<Shape> {
    let (apex, base, radius) =
        (element.require("apex"), element.require("base"), element.require("radius"));
    element.check(Shape::cone(apex?, base?, radius?))
}

fn convex(element: &mut Element) -> Option<Shape> {
    let mut points = Vec::new();
    element.each_child(&["Point"], |point| {
        // A point in the screen plane stands for the whole depth behind it.
        points.push(point.require::<Vec<f32>>("position").and_then(
            |position| match position[..] {
                [x, y] => Some(vec![[x, y, -Shape::FLAT_DEPTH], [x, y, Shape::FLAT_DEPTH]]),
                _ => point.get("position").map(|position| vec![position]),
            },
        ));
    });
    element.check(Shape::convex(&points.into_iter().collect::<Option<Vec<_>>>()?.concat()))
}
