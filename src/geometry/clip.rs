//! Clipping of triangles and segments by planes, in f64.
//!
//! This is the Sutherland–Hodgman algorithm: the planes are applied one after another. Each new corner carries its
//! barycentric weights in the unclipped shape, so that attributes can be interpolated there.

use glam::DVec3;

use super::Plane;

/// A corner of a clipped shape.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Corner {
    pub point: DVec3,
    /// The barycentric weights of this point in the unclipped shape.
    pub weights: DVec3,
}

/// Room for a clipped triangle's corners. Each plane adds at most one, and there are up to six frustum planes and six
/// section planes.
pub(crate) const MAX_CORNERS: usize = 16;

pub(crate) type Polygon = arrayvec::ArrayVec<Corner, MAX_CORNERS>;

/// The point where an edge crosses a plane. It is always interpolated from the kept end, so that two triangles that
/// share the edge get exactly the same point.
fn cut(kept: Corner, kept_height: f64, lost: Corner, lost_height: f64) -> Corner {
    let share = kept_height / (kept_height - lost_height);
    let between = |from: DVec3, to: DVec3| from + (to - from) * share;
    Corner {
        point: between(kept.point, lost.point),
        weights: between(kept.weights, lost.weights),
    }
}

/// Clips a triangle to the kept side of all the planes. The winding is preserved.
pub(crate) fn triangle(points: &[DVec3; 3], planes: &[Plane]) -> Polygon {
    let mut polygon = Polygon::new();
    for (&point, weights) in points.iter().zip(DVec3::AXES) {
        polygon.push(Corner { point, weights });
    }
    for plane in planes {
        let keeps_all = polygon.iter().all(|corner| plane.height(corner.point) >= 0.0);
        if !keeps_all {
            polygon = kept_by(plane, &polygon);
        }
    }
    polygon
}

/// The part of a polygon that one plane keeps.
#[inline(always)]
fn kept_by(plane: &Plane, polygon: &Polygon) -> Polygon {
    let mut kept = Polygon::new();
    // Rounding can make a polygon that lies in the plane cross it many times; its extra corners add no area.
    let mut keep = |corner| _ = kept.try_push(corner);
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        let from_height = plane.height(from.point);
        let to_height = plane.height(to.point);
        if from_height >= 0.0 {
            keep(from);
        }
        if from_height > 0.0 && to_height < 0.0 {
            keep(cut(from, from_height, to, to_height));
        } else if from_height < 0.0 && to_height > 0.0 {
            keep(cut(to, to_height, from, from_height));
        }
    }
    kept
}

/// The part of the segment that all planes keep.
pub(crate) fn segment([start, end]: [DVec3; 2], planes: &[Plane]) -> Option<[Corner; 2]> {
    let mut start = Corner {
        point: start,
        weights: DVec3::X,
    };
    let mut end = Corner {
        point: end,
        weights: DVec3::Y,
    };
    for plane in planes {
        let start_height = plane.height(start.point);
        let end_height = plane.height(end.point);
        let keeps_start = start_height >= 0.0;
        let keeps_end = end_height >= 0.0;
        if !keeps_start && !keeps_end {
            return None;
        }
        if !keeps_end {
            end = cut(start, start_height, end, end_height);
        } else if !keeps_start {
            start = cut(end, end_height, start, start_height);
        }
    }
    Some([start, end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_off_a_tip_leaves_a_quadrilateral_with_its_weights() {
        let keep_left = Plane {
            normal: DVec3::NEG_X,
            offset: 1.0,
        };
        let polygon = triangle(&[DVec3::ZERO, DVec3::X * 4.0, DVec3::Y * 4.0], &[keep_left]);
        let points: Vec<_> = polygon
            .iter()
            .map(|corner| corner.point.truncate().to_array())
            .collect();
        assert_eq!(points, [[0.0, 0.0], [1.0, 0.0], [1.0, 3.0], [0.0, 4.0]]);
        assert_eq!(polygon[2].weights, DVec3::new(0.0, 0.25, 0.75));
    }
}
