//! Convex polygons in space, and cutting one into pieces that no given triangle crosses.

use glam::DVec3;

use crate::geometry::{Plane, Triangle};

/// A convex polygon's corners in order. With one or two corners it is a point or a segment.
#[derive(Debug, Clone)]
pub(crate) struct Polygon(pub Vec<DVec3>);

/// A plane through a point, with a unit normal.
#[derive(Debug, Clone, Copy)]
struct Knife {
    point: DVec3,
    normal: DVec3,
}

impl Knife {
    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }

    /// The least and the greatest height of some points.
    fn heights(&self, points: &[DVec3]) -> (f64, f64) {
        let heights = points.iter().map(|&point| self.height(point));
        heights.fold((f64::MAX, f64::MIN), |(low, high), height| {
            (low.min(height), high.max(height))
        })
    }

    fn is_straddled_by(&self, points: &[DVec3], tolerance: f64) -> bool {
        let (low, high) = self.heights(points);
        low < -tolerance && high > tolerance
    }

    /// The planes through a triangle's sides, at right angles to it. Their normals point out of the triangle.
    fn around(triangle: &Triangle) -> [Self; 3] {
        let [a, b, c] = triangle.corners;
        let normal = triangle.normal();
        [[a, b], [b, c], [c, a]].map(|[from, to]| Self {
            point: from,
            normal: (to - from).cross(normal).normalize(),
        })
    }
}

impl Polygon {
    /// The mean of the corners, which lies inside.
    pub fn middle(&self) -> DVec3 {
        let first = self.0[0];
        first + self.0.iter().map(|&corner| corner - first).sum::<DVec3>() / self.0.len() as f64
    }

    /// The distance from `point` to the farthest corner.
    pub fn radius_about(&self, point: DVec3) -> f64 {
        self.0.iter().map(|corner| corner.distance(point)).fold(0.0, f64::max)
    }

    pub fn fan(&self) -> impl Iterator<Item = Triangle> + '_ {
        let blade = |&[b, c]: &[DVec3; 2]| Triangle {
            corners: [self.0[0], b, c],
        };
        self.0[1..].array_windows().map(blade)
    }

    /// The normal, twice as long as the area.
    pub fn normal(&self) -> DVec3 {
        self.fan().map(|triangle| triangle.normal()).sum()
    }

    /// Cuts it in two across its longest direction.
    pub fn halves(&self) -> [Self; 2] {
        let farthest_from = |point: DVec3| {
            let corners = self.0.iter().copied();
            corners.fold(point, |a, b| if b.distance(point) > a.distance(point) { b } else { a })
        };
        let first = farthest_from(self.middle());
        let second = farthest_from(first);
        let knife = Knife {
            point: first.midpoint(second),
            normal: (second - first).normalize(),
        };
        self.split(&knife, 0.0)
    }

    /// Cuts it in two where it reaches beyond a triangle's side, as seen along that triangle's normal. Returns `None` if
    /// no side passes through it.
    pub fn split_at_a_side_of(&self, triangle: &Triangle, tolerance: f64) -> Option<[Self; 2]> {
        let mut sides = Knife::around(triangle).into_iter();
        let knife = sides.find(|side| side.is_straddled_by(&self.0, tolerance))?;
        Some(self.split(&knife, tolerance))
    }

    /// What is left of it on the kept side of a plane.
    pub fn kept_by(self, plane: &Plane) -> Self {
        let Some(normal) = plane.normal.try_normalize() else {
            return if plane.offset >= 0.0 { self } else { Self(Vec::new()) };
        };
        let point = -normal * plane.offset / plane.normal.length();
        let [_, above] = self.split(&Knife { point, normal }, 0.0);
        above
    }

    /// The parts below and above a plane. A corner within the tolerance of the plane belongs to both.
    fn split(&self, knife: &Knife, tolerance: f64) -> [Self; 2] {
        let (mut below, mut above) = (Vec::new(), Vec::new());
        for (index, &from) in self.0.iter().enumerate() {
            let to = self.0[(index + 1) % self.0.len()];
            let (start, end) = (knife.height(from), knife.height(to));
            if start <= tolerance {
                below.push(from);
            }
            if start >= -tolerance {
                above.push(from);
            }
            if start.min(end) < -tolerance && start.max(end) > tolerance {
                let crossing = from + (to - from) * (start / (start - end));
                below.push(crossing);
                above.push(crossing);
            }
        }
        [Self(below), Self(above)]
    }

    /// Whether a triangle crosses it, or lies in its plane and overlaps it.
    pub fn is_met_by(&self, triangle: &Triangle, tolerance: f64) -> bool {
        self.meeting(triangle, tolerance).is_some()
    }

    /// The middle of its overlap with a triangle that lies in its plane, if that overlap is wider than the tolerance.
    pub fn overlap_with(mut self, triangle: &Triangle, tolerance: f64) -> Option<DVec3> {
        for side in Knife::around(triangle) {
            if side.heights(&self.0).0 >= -tolerance {
                return None;
            }
            [self, _] = self.split(&side, 0.0);
        }
        let plane = Knife {
            point: triangle.corners[0],
            normal: triangle.normal().normalize(),
        };
        let (low, high) = plane.heights(&self.0);
        // Twice the area over the diameter is at most twice the width.
        let is_wide = self.normal().length() > 8.0 * tolerance * self.radius_about(self.middle());
        (is_wide && low >= -tolerance && high <= tolerance).then(|| self.middle())
    }

    /// Cuts it into pieces, so that no triangle crosses a piece, and none that lies in its plane covers only part of one.
    ///
    /// Each cut also sorts the remaining triangles to its two sides, as in a binary space partition.
    pub fn cut_by(self, triangles: Vec<Triangle>, tolerance: f64) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut waiting = vec![(self, triangles)];
        while let Some((polygon, mut triangles)) = waiting.pop() {
            let mut knife = None;
            while knife.is_none() && !triangles.is_empty() {
                // Neighbours in the list are neighbours in space, so the middle one divides the rest most evenly.
                let middle = triangles.len() / 2;
                match polygon.meeting(&triangles[middle], tolerance) {
                    Some(Meeting::Along(plane)) => knife = Some(plane),
                    Some(Meeting::Covered) | None => _ = triangles.swap_remove(middle),
                }
            }
            let Some(knife) = knife else {
                pieces.push(polygon);
                continue;
            };
            let [below, above] = polygon.split(&knife, tolerance);
            let reaches_below = |triangle: &Triangle| knife.heights(&triangle.corners).0 < tolerance;
            let reaches_above = |triangle: &Triangle| knife.heights(&triangle.corners).1 > -tolerance;
            waiting.push((below, triangles.iter().copied().filter(reaches_below).collect()));
            triangles.retain(reaches_above);
            waiting.push((above, triangles));
        }
        pieces
    }

    fn meeting(&self, triangle: &Triangle, tolerance: f64) -> Option<Meeting> {
        let plane = Knife {
            point: triangle.corners[0],
            normal: triangle.normal().normalize(),
        };
        let (low, high) = plane.heights(&self.0);
        if low < -tolerance && high > tolerance {
            let [below, _] = self.split(&plane, tolerance);
            let chord: Vec<DVec3> = below
                .0
                .into_iter()
                .filter(|&corner| plane.height(corner) >= -tolerance)
                .collect();
            let is_beside = |side: &Knife| side.heights(&chord).0 > tolerance;
            let own_plane = Knife {
                point: self.0[0],
                normal: self.normal().normalize_or_zero(),
            };
            let (own_low, own_high) = own_plane.heights(&triangle.corners);
            let is_apart =
                own_low > tolerance || own_high < -tolerance || Knife::around(triangle).iter().any(is_beside);
            return (!is_apart).then_some(Meeting::Along(plane));
        }
        if low < -tolerance || high > tolerance {
            return None;
        }
        let sides = Knife::around(triangle);
        if sides.iter().any(|side| side.heights(&self.0).0 >= -tolerance) {
            return None;
        }
        let crossing_side = sides.into_iter().find(|side| side.is_straddled_by(&self.0, tolerance));
        Some(crossing_side.map_or(Meeting::Covered, Meeting::Along))
    }
}

/// How a triangle meets a polygon.
enum Meeting {
    /// The triangle crosses the polygon along this plane, or ends there.
    Along(Knife),
    /// The triangle lies in the polygon's plane, and covers all of it.
    Covered,
}
