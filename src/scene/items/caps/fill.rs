//! Triangulating a cut. A point is solid if the winding number of the cut's loops there is above zero. So a bore stays
//! open, and bodies that overlap get one face.

use glam::DVec2;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::i_float::int::point::IntPoint;
use i_triangle::int::triangulator::IntTriangulator;

/// The triangulator works on whole numbers. With this many bits they are as fine as the largest coordinate's own.
const GRID_BITS: i32 = f64::MANTISSA_DIGITS as i32;

/// Returns the corners, and the triangles between them.
pub(super) fn triangles(loops: &[Vec<DVec2>]) -> (Vec<DVec2>, Vec<[u32; 3]>) {
    let largest = loops
        .iter()
        .flatten()
        .map(|corner| corner.abs().max_element())
        .fold(0.0, f64::max);
    if largest == 0.0 {
        return Default::default();
    }
    // A power of two scales without rounding.
    let step = 2f64.powi(largest.log2().ceil() as i32 - GRID_BITS);
    let on_grid = |corner: &DVec2| IntPoint::new((corner.x / step).round() as i64, (corner.y / step).round() as i64);
    let contours: Vec<Vec<IntPoint<i64>>> = loops
        .iter()
        .map(|corners| corners.iter().map(on_grid).collect())
        .collect();

    let mut triangulator = IntTriangulator::<i64, u32>::default();
    triangulator.fill_rule = FillRule::Positive;
    let mesh = triangulator.triangulate_shape(&contours);
    let corners = mesh
        .points
        .iter()
        .map(|point| DVec2::new(point.x as f64, point.y as f64) * step);
    (corners.collect(), mesh.indices.as_chunks().0.to_vec())
}
