//! `Room`, `Zone`, `Portal`, and the shapes.

use super::{Parser, add};
use crate::scene::Name;
use crate::scene::element::{Element, adjust};
use crate::{Portal, Room, Shape, Zone};

impl Parser<'_> {
    pub(super) fn room(&mut self, element: &mut Element) {
        let name = self.define("Room", element.require_name("name"));
        let (reverb, shapes) = (element.reference("reverb", "Reverb"), self.shapes(element));
        // With a stand-in for faulty shapes, the other values are still checked.
        let shapes = shapes.or_else(|| Shape::cuboid([0.0; 3], [1e-2; 3]).ok().map(|it| vec![it]));
        let room = shapes.map(Room::of).map(|mut room| {
            adjust!(element, room: Room {
                "priority" => priority,
                "transmission" => transmission,
                "split" => split,
            });
            room
        });
        add(&mut self.scene.rooms, name, room.map(|room| (room, reverb)));
    }

    pub(super) fn zone(&mut self, element: &mut Element) {
        let name = self.define_or_number("Zone", element);
        let (reverb, priority) =
            (element.require_reference("reverb", "Reverb"), element.get("priority").unwrap_or(0.0));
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
        let (from, to) =
            (element.require_reference("from", "Room"), element.reference("to", "Room"));
        let mut portal = Portal::new(Default::default(), [0.0; 3], [1.0; 2], [1.0; 3]);
        adjust!(element, portal: Portal {
            "center" => center,
            "size" => size,
            "normal" => normal,
            "open" => open,
            "blend" => blend,
            "send" => send,
        });
        for name in ["center", "size", "normal"] {
            element.demand(name);
        }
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

    /// `None` if there are none, or any is faulty.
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
        if shapes.is_empty() {
            element.lacks(&["Box", "Cone", "Convex"], "a shape: <Box>, <Cone> or <Convex>");
            return None;
        }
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
    if points.is_empty() {
        element.lacks(&["Point"], "some <Point>s");
        return None;
    }
    element.check(Shape::convex(&points.into_iter().collect::<Option<Vec<_>>>()?.concat()))
}
