//! How deep a point lies in a solid, and upper bounds on how deep any point of a convex region does.
//!
//! No point lies deeper than its distance from any one wall. The distance from a triangle is a convex function, so over
//! a convex region it is greatest at a corner. The same holds for a blend of the distances from two walls, which is what
//! bounds a ridge of equal depth between them.

use glam::DVec3;

use super::member::{Form, Member};
use crate::geometry::Triangle;
use crate::geometry::distance::on_triangle;

/// A piece of a solid's boundary.
#[derive(Debug, Clone, Copy)]
pub(super) enum Wall {
    Triangle(Triangle),
    /// A plane that touches a convex solid, with its outward normal.
    Tangent {
        point: DVec3,
        normal: DVec3,
    },
}

impl Wall {
    /// A depth that the point does not exceed.
    fn limit(&self, at: DVec3) -> f64 {
        match *self {
            Self::Triangle(triangle) => on_triangle(at, triangle.corners).distance(at),
            Self::Tangent { point, normal } => normal.dot(point - at),
        }
    }
}

/// The wall nearest to a point.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sounding {
    pub point: DVec3,
    pub distance: f64,
    pub wall: Wall,
}

impl Sounding {
    /// `None` if the host has no wall.
    pub fn at(host: &Member, point: DVec3) -> Option<Self> {
        let (nearest, wall) = match &host.form {
            Form::Flat(placed) => {
                let (spot, triangle) = placed.nearest_wall(point)?;
                (spot.point, Wall::Triangle(triangle))
            }
            Form::Round(_) | Form::Capsule(_) => {
                let point = host.nearest(point, f64::INFINITY)?;
                let normal = host.outward_normal(point)?;
                (point, Wall::Tangent { point, normal })
            }
        };
        let distance = nearest.distance(point);
        Some(Self { point, distance, wall })
    }

    /// A depth that no point within the convex hull of `corners` exceeds, judged by this wall alone.
    pub fn bound(&self, corners: &[DVec3]) -> f64 {
        corners
            .iter()
            .map(|&corner| self.wall.limit(corner))
            .fold(f64::MIN, f64::max)
    }

    /// The corner that is farthest from this wall.
    pub fn farthest(&self, corners: &[DVec3]) -> DVec3 {
        let limit = |corner: &DVec3| self.wall.limit(*corner);
        corners
            .iter()
            .copied()
            .max_by(|a, b| limit(a).total_cmp(&limit(b)))
            .unwrap_or(self.point)
    }

    /// A depth that no point within the convex hull of `corners` exceeds, judged by the best blend of two walls.
    pub fn bound_with(&self, other: &Self, corners: &[DVec3]) -> f64 {
        // Each corner's limit is a line over the blend's share. Their maximum is least at an end, or where two cross.
        let lines: Vec<[f64; 2]> = corners
            .iter()
            .map(|&corner| [self, other].map(|each| each.wall.limit(corner)))
            .collect();
        let bound_at = |share: f64| {
            lines
                .iter()
                .map(|[from, to]| from + (to - from) * share)
                .fold(f64::MIN, f64::max)
        };
        let mut least = bound_at(0.0).min(bound_at(1.0));
        for (index, first) in lines.iter().enumerate() {
            for second in &lines[..index] {
                let [start, end] = [0, 1].map(|end| first[end] - second[end]);
                if start * end < 0.0 {
                    least = least.min(bound_at(start / (start - end)));
                }
            }
        }
        least
    }
}
