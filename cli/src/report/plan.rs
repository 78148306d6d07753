//! The rooms, zones and portals to draw. Of a large level, those nearest to the listener's walk.

use roomtone::{Engine, Shape, Subject};
use serde::Serialize;

use super::moments::{Moment, distance, key};
use super::{Point, point, rounded, shortened};

const MOST_SHAPES: usize = 400;
const MOST_PORTALS: usize = 600;

#[derive(Serialize)]
pub struct Plan {
    /// Whether it is a 2D game's, which lies in the screen plane.
    flat: bool,
    shapes: Vec<Outline>,
    portals: Vec<Opening>,
    /// Shapes and portals that are not drawn.
    left_out: usize,
}

/// One shape of a room or a zone.
#[derive(Serialize)]
struct Outline {
    key: Option<String>,
    name: String,
    zone: bool,
    corners: Vec<Point>,
}

#[derive(Serialize)]
struct Opening {
    key: String,
    center: Point,
    normal: Point,
    size: [f64; 2],
    open: f64,
}

impl Plan {
    pub fn new(engine: &Engine, moments: &[Moment]) -> Self {
        let shapes = || {
            let rooms = engine.rooms().map(|(id, room)| (Subject::Room(Some(id), 0), &room.shapes));
            let zones = engine.zones().map(|(id, zone)| (Subject::Zone(id), &zone.shapes));
            rooms
                .chain(zones)
                .flat_map(|(subject, shapes)| shapes.iter().map(move |shape| (subject, shape)))
        };
        let mut walk: Vec<_> = moments.iter().map(|moment| moment.listener).collect();
        walk.dedup();
        let outlines: Vec<_> = nearest(shapes(), MOST_SHAPES, &walk, |(_, shape)| bounds(shape))
            .map(|(subject, shape)| Outline {
                key: key(subject),
                name: shortened(engine.name_of(subject).unwrap_or_default()),
                zone: matches!(subject, Subject::Zone(_)),
                corners: shape.corners().map(point).collect(),
            })
            .collect();
        let portals: Vec<_> = nearest(engine.portals(), MOST_PORTALS, &walk, |(_, portal, _)| {
            [point(portal.center); 2]
        })
        .map(|(id, portal, _)| Opening {
            key: id.to_bits().to_string(),
            center: point(portal.center),
            normal: point(portal.normal),
            size: portal.size.map(rounded),
            open: rounded(portal.open),
        })
        .collect();
        Self {
            flat: is_flat(&outlines, moments),
            left_out: shapes().count() + engine.portals().count() - outlines.len() - portals.len(),
            shapes: outlines,
            portals,
        }
    }
}

/// A 2D game's shapes are endlessly deep. With no shapes, its sounds keep to one depth.
fn is_flat(outlines: &[Outline], moments: &[Moment]) -> bool {
    if !outlines.is_empty() {
        let is_endless =
            |corner: &Point| (corner[2].abs() - f64::from(Shape::FLAT_DEPTH)).abs() < 1.0;
        return outlines.iter().any(|outline| outline.corners.iter().all(is_endless));
    }
    let sources =
        || moments.iter().flat_map(|moment| &moment.paths).filter_map(|path| path.points.first());
    sources().all(|source| source[2] == 0.0)
        && sources().any(|source| source[1] != 0.0)
        && moments.windows(2).all(|pair| pair[0].listener[2] == pair[1].listener[2])
}

fn bounds(shape: &Shape) -> [Point; 2] {
    shape.corners().map(point).fold([[f64::MAX; 3], [f64::MIN; 3]], |[min, max], corner| {
        [
            [0, 1, 2].map(|axis| min[axis].min(corner[axis])),
            [0, 1, 2].map(|axis| max[axis].max(corner[axis])),
        ]
    })
}

/// The `most` items whose bounds come nearest to the walk.
fn nearest<T>(
    items: impl Iterator<Item = T>,
    most: usize,
    walk: &[Point],
    bounds: impl Fn(&T) -> [Point; 2],
) -> impl Iterator<Item = T> {
    let mut kept: Vec<(f64, T)> = Vec::new();
    for item in items {
        let [min, max] = bounds(&item);
        let gap = |&step: &Point| {
            distance(step, [0, 1, 2].map(|axis| step[axis].clamp(min[axis], max[axis])))
        };
        let away = walk.iter().map(gap).fold(f64::MAX, f64::min);
        kept.insert(kept.partition_point(|(other, _)| *other <= away), (away, item));
        kept.truncate(most);
    }
    kept.into_iter().map(|(_, item)| item)
}
