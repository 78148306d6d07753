//! Convex solids.

use std::f32::consts::PI;

use glam::{EulerRot, Quat, Vec3, Vec4};

use crate::error::{check, check_count, check_vector};
use crate::limits::{MAX_COORDINATE, MAX_HULL_POINTS};
use crate::{Error, Result};

/// A box, a cone or a convex hull. Points on its surface are inside.
///
/// ```
/// let spire = roomtone::Shape::cone([0.0, 10.0, 0.0], [0.0, 0.0, 0.0], 2.0)?;
/// assert!(spire.contains([0.9, 5.0, 0.0]) && !spire.contains([1.1, 5.0, 0.0]));
/// # Ok::<(), roomtone::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    bounds: Bounds,
    solid: Solid,
    volume: f32,
    corners: Vec<Vec3>,
}

#[derive(Clone, Debug, PartialEq)]
enum Solid {
    /// Its bounds and no less.
    Aligned,
    /// Where `plane.dot(point, 1) <= 0` for every plane.
    Planes(Vec<Vec4>),
    Cone {
        apex: Vec3,
        axis: Vec3,
        height: f32,
        slope: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Shape {
    /// How far a [rectangle](Self::rectangle) reaches in front of the screen plane and behind it.
    pub const FLAT_DEPTH: f32 = 1e4;

    /// A box along the axes.
    ///
    /// # Errors
    /// If it is empty.
    pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Result<Self> {
        let bounds =
            Bounds { min: check_vector("a corner", min)?, max: check_vector("a corner", max)? };
        if !bounds.min.cmplt(bounds.max).all() {
            return Err(Error::invalid(format!(
                "the box is empty: min {min:?} must be below max {max:?} on every axis"
            )));
        }
        let corner = |n: usize| {
            Vec3::from_array(std::array::from_fn(|axis| [min, max][n >> axis & 1][axis]))
        };
        Ok(Self {
            bounds,
            solid: Solid::Aligned,
            volume: bounds.size().element_product(),
            corners: (0..8).map(corner).collect(),
        })
    }

    /// A rectangle in the screen plane of a 2D game.
    ///
    /// # Errors
    /// If it is empty.
    pub fn rectangle(min: [f32; 2], max: [f32; 2]) -> Result<Self> {
        Self::cuboid([min[0], min[1], -Self::FLAT_DEPTH], [max[0], max[1], Self::FLAT_DEPTH])
    }

    /// A cone from its tip to the middle of its base.
    ///
    /// # Errors
    /// If it is empty.
    pub fn cone(apex: [f32; 3], base: [f32; 3], radius: f32) -> Result<Self> {
        let (apex, base) = (check_vector("the apex", apex)?, check_vector("the base", base)?);
        check("radius", radius, 0.0..=MAX_COORDINATE)?;
        let Some(axis) = (base - apex).try_normalize().filter(|_| radius > 0.0) else {
            return Err(Error::invalid("the cone is empty: it needs a height and a radius"));
        };
        let (height, (across, along)) = (apex.distance(base), axis.any_orthonormal_pair());
        let rim = (0..24)
            .map(|n| (n as f32 * PI / 12.0).sin_cos())
            .map(|(sin, cos)| base + radius * (across * cos + along * sin));
        let extent = radius * (Vec3::ONE - axis * axis).max(Vec3::ZERO).map(f32::sqrt);
        Ok(Self {
            bounds: Bounds { min: apex.min(base - extent), max: apex.max(base + extent) },
            solid: Solid::Cone { apex, axis, height, slope: radius / height },
            volume: PI * radius * radius * height / 3.0,
            corners: [apex].into_iter().chain(rim).collect(),
        })
    }

    /// The convex hull of some points.
    ///
    /// # Errors
    /// If they lie in one plane, or there are more than [`MAX_HULL_POINTS`].
    pub fn convex(points: &[[f32; 3]]) -> Result<Self> {
        check_count("the number of points", points.len(), 4..=MAX_HULL_POINTS)?;
        let corners = points
            .iter()
            .map(|&point| check_vector("a point", point))
            .collect::<Result<Vec<_>>>()?;
        let bounds = Bounds::round(corners.iter().copied());
        let (planes, volume) = hull(&corners);
        if planes.is_empty() {
            return Err(Error::invalid("the convex shape is empty: its points lie in one plane"));
        }
        Ok(Self { bounds, solid: Solid::Planes(planes), volume, corners })
    }

    /// The shape turned about the middle of its bounds: by `degrees[0]` about +Y (anticlockwise
    /// from above), then about its own X and its own Z.
    ///
    /// # Errors
    /// If an angle is not finite.
    pub fn rotated(&self, degrees: [f32; 3]) -> Result<Self> {
        let angles = check_vector("the rotation", degrees)? * (PI / 180.0);
        let (turn, middle) =
            (Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, angles.z), self.bounds.center());
        let moved = |point: Vec3| (middle + turn * (point - middle)).to_array();
        match self.solid {
            Solid::Cone { apex, axis, height, slope } => {
                Self::cone(moved(apex), moved(apex + axis * height), slope * height)
            }
            _ => {
                Self::convex(&self.corners.iter().map(|&corner| moved(corner)).collect::<Vec<_>>())
            }
        }
    }

    /// Whether the point is inside.
    #[inline]
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> bool {
        let point = Vec3::from(point.into());
        self.bounds.contains(point)
            && match self.solid {
                Solid::Aligned => true,
                Solid::Planes(ref planes) => {
                    planes.iter().all(|plane| plane.dot(point.extend(1.0)) <= 0.0)
                }
                Solid::Cone { apex, axis, height, slope } => {
                    let along = (point - apex).dot(axis);
                    (0.0..=height).contains(&along)
                        && (point - apex - axis * along).length() <= along * slope
                }
            }
    }

    /// Points whose convex hull is the shape, or for a cone very nearly. For drawing it.
    pub fn corners(&self) -> impl Iterator<Item = [f32; 3]> {
        self.corners.iter().map(|corner| corner.to_array())
    }

    pub(super) fn volume(&self) -> f32 {
        self.volume
    }
}

/// The faces and volume of a hull. With so few points, trying every triangle is quick enough.
fn hull(points: &[Vec3]) -> (Vec<Vec4>, f32) {
    let points: Vec<_> = points.iter().map(|point| point.as_dvec3()).collect();
    let middle = points.iter().sum::<glam::DVec3>() / points.len() as f64;
    // Rounding leaves the corners of a turned face a little off its plane.
    let slack = 5e-7 * points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
    let (mut planes, mut volume) = (Vec::<Vec4>::new(), 0.0);
    let mut faces: Vec<Vec<usize>> = Vec::new();
    let pairs = |after: usize| {
        (after + 1..points.len()).flat_map(|b| (b + 1..points.len()).map(move |c| (b, c)))
    };
    for (a, (b, c)) in (0..points.len()).flat_map(|a| pairs(a).map(move |rest| (a, rest))) {
        let Some(normal) = (points[b] - points[a]).cross(points[c] - points[a]).try_normalize()
        else {
            continue;
        };
        let depth = normal.dot(points[a] - middle);
        let (normal, depth) = (normal * depth.signum(), depth.abs());
        let height = |point: &glam::DVec3| normal.dot(*point - points[a]);
        let is_known =
            || faces.iter().any(|face| [a, b, c].iter().all(|corner| face.contains(corner)));
        if depth <= slack || points.iter().any(|point| height(point) > slack) || is_known() {
            continue;
        }
        let mut face: Vec<usize> =
            (0..points.len()).filter(|&n| height(&points[n]) >= -slack).collect();
        let centre = face.iter().map(|&n| points[n]).sum::<glam::DVec3>() / face.len() as f64;
        let (across, along) = normal.any_orthonormal_pair();
        let angle =
            |n: usize| (points[n] - centre).dot(along).atan2((points[n] - centre).dot(across));
        face.sort_by(|&m, &n| angle(m).total_cmp(&angle(n)));
        let edges = face.iter().zip(face.iter().cycle().skip(1));
        let area: f64 = edges
            .map(|(&m, &n)| 0.5 * (points[m] - centre).cross(points[n] - centre).length())
            .sum();
        volume += area * depth / 3.0;
        planes.push(normal.extend(-normal.dot(points[a]) - slack).as_vec4());
        faces.push(face);
    }
    (planes, volume as f32)
}

impl Bounds {
    pub fn round(points: impl IntoIterator<Item = Vec3>) -> Self {
        let nothing = Self { min: Vec3::MAX, max: Vec3::MIN };
        points.into_iter().fold(nothing, |bounds, point| Self {
            min: bounds.min.min(point),
            max: bounds.max.max(point),
        })
    }

    pub fn of(shapes: &[Shape]) -> Self {
        Self::round(shapes.iter().flat_map(|shape| [shape.bounds.min, shape.bounds.max]))
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn center(self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    #[inline]
    pub fn contains(self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// Whether they share more than a wall.
    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }
}
