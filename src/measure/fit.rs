//! Least-squares planes, cylinders, spheres and circles.
//!
//! Circles and spheres use Kåsa's algebraic fit, which is linear, and exact if the points are exact. A cylinder's axis
//! starts as the direction most nearly perpendicular to all its normals, and is then refined by Gauss–Newton steps.

use glam::{DMat3, DVec3};

use super::mesh::Mesh;
use crate::geometry::principal_axes;

/// Larger faces are subsampled to roughly this many points for a fit. The residual is still taken over all points.
const MAX_POINTS: usize = 4000;
const GAUSS_NEWTON_STEPS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(super) enum Fit {
    Plane { center: DVec3, normal: DVec3 },
    Cylinder(Round),
    Sphere { center: DVec3, radius: f64 },
}

/// A cylinder, or a circle.
#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    pub center: DVec3,
    pub axis: DVec3,
    pub radius: f64,
}

impl Round {
    /// The vector from the axis to `point`, perpendicular to the axis.
    pub fn spoke(&self, point: DVec3) -> DVec3 {
        (point - self.center).reject_from_normalized(self.axis)
    }

    pub fn distance_from_circle(&self, point: DVec3) -> f64 {
        (self.spoke(point).length() - self.radius).hypot((point - self.center).dot(self.axis))
    }
}

impl Fit {
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        match *self {
            Self::Plane { center, normal } => (point - center).dot(normal).abs(),
            Self::Cylinder(round) => (round.spoke(point).length() - round.radius).abs(),
            Self::Sphere { center, radius } => (point.distance(center) - radius).abs(),
        }
    }

    /// The greatest distance from any corner of these triangles to the fitted shape.
    pub fn residual(&self, mesh: &Mesh, triangles: &[u32]) -> f64 {
        let corners = triangles.iter().flat_map(|&triangle| mesh.corners(triangle));
        corners.map(|corner| self.distance(corner)).fold(0.0, f64::max)
    }
}

/// A function that fits a shape to triangles: `plane`, `cylinder` or `sphere`.
pub(super) type Fitter = fn(&Mesh, &[u32]) -> Option<Fit>;

pub(super) fn plane(mesh: &Mesh, triangles: &[u32]) -> Option<Fit> {
    let mut normal = DVec3::ZERO;
    let mut moment = DVec3::ZERO;
    let mut weight = 0.0;
    for &triangle in triangles {
        let own = mesh.normal(triangle);
        normal += own * own.dot(normal).signum();
        moment += mesh.corners(triangle).iter().sum::<DVec3>() * own.length();
        weight += 3.0 * own.length();
    }
    Some(Fit::Plane {
        center: moment / weight,
        normal: normal.try_normalize()?,
    })
}

pub(super) fn cylinder(mesh: &Mesh, triangles: &[u32]) -> Option<Fit> {
    let mut spread = DMat3::ZERO;
    for normal in triangles.iter().map(|&triangle| mesh.normal(triangle)) {
        spread += DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) / normal.length();
    }
    let rotation = principal_axes(spread);
    let stretch = |axis: &DVec3| (spread * *axis).length();
    let axis = [0, 1, 2]
        .map(|row| rotation.row(row))
        .into_iter()
        .min_by(|a, b| stretch(a).total_cmp(&stretch(b)))?;
    let points = sample(mesh, triangles);
    let mut round = circle_about(&points, axis)?;
    for _ in 0..GAUSS_NEWTON_STEPS {
        round = refined(round, &points).unwrap_or(round);
    }
    (round.radius > 0.0 && round.center.is_finite()).then_some(Fit::Cylinder(round))
}

pub(super) fn sphere(mesh: &Mesh, triangles: &[u32]) -> Option<Fit> {
    let points = sample(mesh, triangles);
    let middle = mean(&points);
    let offsets = points.iter().map(|&point| point - middle);
    let [x, y, z, rest] =
        least_squares(offsets.map(|offset| (offset.extend(1.0).to_array(), offset.length_squared())))?;
    let shift = DVec3::new(x, y, z) / 2.0;
    let radius = (rest + shift.length_squared()).sqrt();
    radius.is_normal().then_some(Fit::Sphere {
        center: middle + shift,
        radius,
    })
}

/// Fits a circle to points, which must be in order along it.
pub(super) fn circle(points: &[DVec3]) -> Option<Round> {
    let fan = points
        .windows(2)
        .map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0]));
    circle_about(points, fan.sum::<DVec3>().try_normalize()?)
}

fn sample(mesh: &Mesh, triangles: &[u32]) -> Vec<DVec3> {
    // The step is odd, so that it samples both triangles of a strip's quads and not always the same one.
    let step = (triangles.len() / MAX_POINTS) | 1;
    mesh.points_of(&triangles.iter().copied().step_by(step).collect::<Vec<_>>())
}

fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

/// Fits a circle to the points as projected along `axis`.
fn circle_about(points: &[DVec3], axis: DVec3) -> Option<Round> {
    let middle = mean(points);
    let (u, v) = axis.any_orthonormal_pair();
    let row = |&point: &DVec3| {
        let [x, y] = [u, v].map(|direction| direction.dot(point - middle));
        ([x, y, 1.0], x * x + y * y)
    };
    let [x, y, rest] = least_squares(points.iter().map(row))?;
    let shift = (u * x + v * y) / 2.0;
    let radius = (rest + shift.length_squared()).sqrt();
    radius.is_normal().then_some(Round {
        center: middle + shift,
        axis,
        radius,
    })
}

/// One Gauss–Newton step, which improves a cylinder's axis position, axis direction and radius.
fn refined(round: Round, points: &[DVec3]) -> Option<Round> {
    let (u, v) = round.axis.any_orthonormal_pair();
    let row = |&point: &DVec3| {
        let spoke = round.spoke(point);
        let along = (point - round.center).dot(round.axis);
        let [x, y] = [u, v].map(|direction| direction.dot(spoke) / spoke.length());
        ([x, y, x * along, y * along, 1.0], spoke.length() - round.radius)
    };
    let [shift_u, shift_v, tilt_u, tilt_v, growth] = least_squares(points.iter().map(row))?;
    Some(Round {
        center: round.center + u * shift_u + v * shift_v,
        axis: (round.axis + u * tilt_u + v * tilt_v).try_normalize()?,
        radius: round.radius + growth,
    })
}

/// Solves a linear least-squares problem by the normal equations. Each row holds its coefficients and its right-hand
/// side. `None` if the rows don't determine a unique solution.
fn least_squares<const N: usize>(rows: impl Iterator<Item = ([f64; N], f64)>) -> Option<[f64; N]> {
    /// A pivot below this fraction of its original diagonal entry is only rounding error, so the matrix is singular.
    const SINGULAR: f64 = 1e-12;
    let mut matrix = [[0.0; N]; N];
    let mut right = [0.0; N];
    for (row, number) in rows {
        for i in 0..N {
            right[i] += row[i] * number;
            matrix[i] = std::array::from_fn(|j| matrix[i][j] + row[i] * row[j]);
        }
    }
    // Gauss–Jordan. The matrix is positive definite, so its rows need no exchange.
    let diagonal: [f64; N] = std::array::from_fn(|i| matrix[i][i]);
    for pivot in 0..N {
        if matrix[pivot][pivot] <= SINGULAR * diagonal[pivot] {
            return None;
        }
        for i in (0..N).filter(|&i| i != pivot) {
            let factor = matrix[i][pivot] / matrix[pivot][pivot];
            right[i] -= factor * right[pivot];
            matrix[i] = std::array::from_fn(|j| matrix[i][j] - factor * matrix[pivot][j]);
        }
    }
    let solution: [f64; N] = std::array::from_fn(|i| right[i] / matrix[i][i]);
    solution.iter().all(|number| number.is_finite()).then_some(solution)
}
