//! Clipping of triangles and segments by planes, in f64.

use glam::DVec3;

use super::Plane;

/// A corner of a clipped shape.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Corner {
    pub point: DVec3,
    /// The weights of the unclipped shape's corners.
    pub weights: DVec3,
}

/// A triangle gains at most one corner a plane: six of the view, and six sections.
pub(crate) const MAX_CORNERS: usize = 16;

pub(crate) type Polygon = arrayvec::ArrayVec<Corner, MAX_CORNERS>;

/// Where the edge crosses the plane. Always measured from the kept end, so that both of its triangles agree.
fn cut(kept: Corner, kept_height: f64, lost: Corner, lost_height: f64) -> Corner {
    let share = kept_height / (kept_height - lost_height);
    let between = |from: DVec3, to: DVec3| from + (to - from) * share;
    Corner {
        point: between(kept.point, lost.point),
        weights: between(kept.weights, lost.weights),
    }
}

/// The part of the triangle that all planes keep, with its winding.
pub(crate) fn triangle(points: &[DVec3; 3], planes: &[Plane]) -> Polygon {
    let mut polygon: Polygon = points
        .iter()
        .zip(DVec3::AXES)
        .map(|(&point, weights)| Corner { point, weights })
        .collect();
    for plane in planes {
        if polygon.iter().all(|corner| plane.height(corner.point) >= 0.0) {
            continue;
        }
        let mut kept = Polygon::new();
        // Rounding can make a polygon that lies in the plane cross it many times; its extra corners add no area.
        let mut keep = |corner| _ = kept.try_push(corner);
        for (index, &from) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % polygon.len()];
            let (from_height, to_height) = (plane.height(from.point), plane.height(to.point));
            if from_height >= 0.0 {
                keep(from);
            }
            if from_height > 0.0 && to_height < 0.0 {
                keep(cut(from, from_height, to, to_height));
            } else if from_height < 0.0 && to_height > 0.0 {
                keep(cut(to, to_height, from, from_height));
            }
        }
        polygon = kept;
    }
    polygon
}

/// The part of the segment that all planes keep.
pub(crate) fn segment([a, b]: [DVec3; 2], planes: &[Plane]) -> Option<[Corner; 2]> {
    let ends = [
        Corner {
            point: a,
            weights: DVec3::X,
        },
        Corner {
            point: b,
            weights: DVec3::Y,
        },
    ];
    planes.iter().try_fold(ends, |[a, b], plane| {
        let (a_height, b_height) = (plane.height(a.point), plane.height(b.point));
        match (a_height >= 0.0, b_height >= 0.0) {
            (true, true) => Some([a, b]),
            (true, false) => Some([a, cut(a, a_height, b, b_height)]),
            (false, true) => Some([cut(b, b_height, a, a_height), b]),
            (false, false) => None,
        }
    })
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
