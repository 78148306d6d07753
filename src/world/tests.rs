//! The index and the search, against brute force.

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::propagation::{SECOND_WAY_REACH, SHUT, WAYS};
use super::*;

fn point() -> impl Strategy<Value = [f32; 3]> {
    [-20f32..20.0, -5f32..5.0, -20f32..20.0]
}

/// A shape, and a second opinion on what is inside it: the point's margin from its surface.
#[derive(Clone, Debug)]
enum Solid {
    Box {
        center: Vec3,
        half: Vec3,
        yaw: f32,
    },
    Cone {
        apex: Vec3,
        height: f32,
        radius: f32,
    },
    /// A corner, and three edges from it along the axes.
    Tetrahedron {
        corner: Vec3,
        edge: f32,
    },
}

impl Solid {
    fn any() -> impl Strategy<Value = Self> {
        let yaw = prop_oneof![Just(0f32), -180f32..180.0];
        prop_oneof![
            (point(), [1f32..12.0, 1f32..12.0, 1f32..12.0], yaw).prop_map(|(center, half, yaw)| {
                Self::Box { center: center.into(), half: half.into(), yaw }
            }),
            (point(), 2f32..20.0, 2f32..15.0).prop_map(|(apex, height, radius)| Self::Cone {
                apex: apex.into(),
                height,
                radius
            }),
            (point(), 5f32..30.0)
                .prop_map(|(corner, edge)| Self::Tetrahedron { corner: corner.into(), edge }),
        ]
    }

    fn shape(&self) -> Shape {
        match *self {
            Self::Box { center, half, yaw } => {
                Shape::cuboid((center - half).into(), (center + half).into()).and_then(|shape| {
                    if yaw == 0.0 { Ok(shape) } else { shape.rotated([yaw, 0.0, 0.0]) }
                })
            }
            Self::Cone { apex, height, radius } => {
                Shape::cone(apex.into(), (apex + Vec3::X * height).into(), radius)
            }
            Self::Tetrahedron { corner, edge } => Shape::convex(
                &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.1)]
                    .map(|step| (corner + edge * step).into()),
            ),
        }
        .unwrap()
    }

    fn margin(&self, point: Vec3) -> f32 {
        match *self {
            Self::Box { center, half, yaw } => {
                (half - (point - center).rotate_y(-yaw.to_radians()).abs()).min_element()
            }
            Self::Cone { apex, height, radius } => {
                let offset = point - apex;
                (height - offset.x).min(offset.x * radius / height - offset.y.hypot(offset.z))
            }
            Self::Tetrahedron { corner, edge } => {
                (point - corner).min_element().min(edge - (point - corner).element_sum())
            }
        }
    }

    fn volume(&self) -> f32 {
        match *self {
            Self::Box { half, .. } => 8.0 * half.element_product(),
            Self::Cone { height, radius, .. } => {
                std::f32::consts::PI * radius * radius * height / 3.0
            }
            Self::Tetrahedron { edge, .. } => edge.powi(3) / 6.0,
        }
    }
}

/// The costs of every way from the listener of up to `doors_left` more doors, by the side entered.
fn every_way(
    propagation: &Propagation,
    last: Option<usize>,
    room: usize,
    cost: f32,
    doors_left: usize,
    costs: &mut [Vec<f32>],
) {
    let doors = &propagation.geometry.doors;
    for (index, door) in doors
        .iter()
        .enumerate()
        .filter(|&(index, door)| door.rooms.contains(&room) && Some(index) != last)
    {
        let (next, open, listener) =
            (door.beyond(room), propagation.open[index], propagation.listener);
        if doors_left > 0 && open >= SHUT && next != propagation.place.room {
            let distance = last.map_or(door.nearest(listener).distance(listener), |last| {
                doors[last].center.distance(door.center)
            });
            let cost = cost + distance + 1.0 - 10.0 * open.log2();
            costs[2 * index + usize::from(door.rooms[1] == next)].push(cost);
            every_way(propagation, Some(index), next, cost, doors_left - 1, costs);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(100) })]

    #[test]
    fn the_index_finds_the_room_that_a_scan_does(
        solids in prop::collection::vec((Solid::any(), 0u8..2), 1..30),
        points in prop::collection::vec(point(), 100),
    ) {
        let mut world = World::default();
        solids.iter().for_each(|(solid, priority)| _ = world.rooms.insert(Room::new(solid.shape()).priority(*priority as f32)));
        let (geometry, mut last) = (world.geometry(), Place::default());
        for point in points.into_iter().map(Vec3::from).filter(|&point| solids.iter().all(|(solid, _)| solid.margin(point).abs() > 1e-3)) {
            let around = solids.iter().enumerate().filter(|(_, (solid, _))| solid.margin(point) > 0.0);
            let winner = around.min_by(|(_, a), (_, b)| b.1.cmp(&a.1).then(a.0.volume().total_cmp(&b.0.volume())));
            last = geometry.locate(point, last);
            prop_assert_eq!(last.room, winner.map_or(0, |(index, _)| index + 1));
        }
    }

    #[test]
    fn the_index_finds_the_near_doors_that_a_scan_does(centers in prop::collection::vec(point(), 20..60), point in point()) {
        let mut world = World::default();
        let room = world.rooms.insert(Room::new(Shape::cuboid([-20.0; 3], [20.0; 3]).unwrap()));
        for &center in &centers {
            world.portals.insert((Portal::new(room, center, [2.0, 4.0], [0.0, 0.0, 1.0]).blend(8.0), Fade::steady(1.0)));
        }
        let mut found: Vec<_> = world.geometry().near_doors(1, point.into()).iter().map(|near| near.0).collect();
        found.sort_unstable();
        let distance = |door: usize| ((Vec3::from(point) - Vec3::from(centers[door])).abs() - Vec3::new(1.0, 2.0, 0.0)).max(Vec3::ZERO).length();
        prop_assert_eq!(found, (0..centers.len()).filter(|&door| distance(door) < 8.0).collect::<Vec<_>>());
    }

    #[test]
    fn the_search_finds_the_cheapest_ways_that_trying_all_does(
        doors in prop::collection::vec((0usize..5, 0usize..6, point(), prop_oneof![Just(1f32), Just(0f32), 0.1f32..1.0]), 1..8),
        listener_room in 0usize..6,
    ) {
        let mut world = World::default();
        let room = |n: usize| Room::new(Shape::cuboid([100.0 + n as f32, 0.0, 0.0], [101.0 + n as f32, 1.0, 1.0]).unwrap());
        let rooms: Vec<_> = (0..5).map(|n| world.rooms.insert(room(n))).collect();
        for (from, to, center, open) in doors.into_iter().filter(|door| door.0 != door.1) {
            let portal = Portal { to: rooms.get(to).copied(), ..Portal::new(rooms[from], center, [1.0, 2.0], [1.0, 0.0, 0.0]) };
            world.portals.insert((portal, Fade::steady(open)));
        }
        let mut propagator = Propagator::new(&mut world);
        propagator.finish(&mut world, Vec3::new(100.5 + listener_room as f32, 0.5, 0.5), f32::MAX, 0, true);
        let propagation = &*propagator.current;
        let mut costs = vec![Vec::new(); propagation.ways.len()];
        let deepest = propagation.ways.iter().flatten().map(|way| way.doors as usize).max().unwrap_or(0);
        every_way(propagation, None, propagation.place.room, 0.0, deepest + 2, &mut costs);
        for (ways, mut costs) in propagation.ways.iter().zip(costs) {
            costs.sort_by(f32::total_cmp);
            costs.truncate(costs.partition_point(|&cost| cost <= SECOND_WAY_REACH).max(1));
            costs.resize(WAYS, f32::INFINITY);
            for (way, cost) in ways.iter().zip(costs) {
                prop_assert!(way.cost == cost || (way.cost - cost).abs() < 1e-3, "{} for {cost}", way.cost);
                prop_assert!(cost.is_infinite() || propagation.retrace(way).count() == way.doors as usize);
            }
        }
    }
}
