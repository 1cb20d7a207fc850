//! Whether a mesh must have been drawn at a pixel that lies on an edge between its triangles.
//!
//! The rasteriser may leave out any one triangle there, but not all of them, because it draws shared edges without a
//! gap. The number of triangles that cover a pixel changes only when an unshared edge moves across it. So if every edge
//! within the tolerance has a triangle on each side, the pixel stays covered however the vertices are rounded.

use rustc_hash::FxHashMap;

use super::{Geometry, Primitive, Segment, Triangle};
use crate::geometry::{DrawnAs, Fit, Sample};

/// Whether at least one triangle of a mesh is sure to be drawn at the pixel, in front of the view depth `depth`.
/// `triangles` must be drawn together, and must include all of the mesh's triangles within the tolerance of the pixel.
pub(crate) fn mesh_covers(
    sample: &Sample,
    drawn_as: &DrawnAs,
    triangles: impl IntoIterator<Item = Triangle>,
    depth: f64,
) -> bool {
    let mut is_hit = false;
    // For each edge near the pixel, the number of triangles on its left minus the number on its right. Edges are keyed
    // by the positions of their ends, since files such as STL repeat every vertex.
    let mut balance = FxHashMap::<_, i32>::default();
    for triangle in triangles {
        let contact = Primitive::Triangle(triangle).contact(sample, drawn_as, depth);
        let faces_the_eye = contact.normal.dot(sample.ray.direction) < 0.0;
        let is_drawn = (faces_the_eye || drawn_as.double_sided) && !sample.may_be_cut(&contact);
        if matches!(contact.fit, Fit::Off(_)) || !is_drawn || !contact.is_surely_before(depth) {
            continue;
        }
        is_hit |= contact.fit == Fit::On;
        for &[from, to] in triangle.edges() {
            let edge = Segment {
                ends: [triangle.corners[from], triangle.corners[to]],
            };
            let nearest = edge.nearest_in_image(sample.view, drawn_as.placement, 0.0, sample.position);
            if nearest.is_some_and(|nearest| nearest.distance <= contact.tolerance) {
                // Adding zero turns −0 into 0.
                let [start, end] = edge.ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
                let side = if (start < end) == faces_the_eye { 1 } else { -1 };
                *balance.entry([start.min(end), start.max(end)]).or_default() += side;
            }
        }
    }
    is_hit && balance.values().all(|&count| count == 0)
}
