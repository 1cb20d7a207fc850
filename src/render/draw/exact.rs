//! Prepares primitives on the CPU in f64 for one view. This *exact* path is used where the device's f32 copy would move
//! a vertex by more than `PIXEL_BUDGET`: for a vast floor, a planet underfoot, or a close look at a large model. The
//! primitives reach the GPU already in view space.

use std::ops::Range;

use glam::DVec3;

use crate::geometry::{CLIP_INSET, Geometry, Primitive, ROUNDOFF, Segment, View, clip};
use crate::render::cache::chunk::{Attributes, Vertex, rows};
use crate::scene::{Item, Slot};

/// Transforms triangles to view space, and clips them to just inside the view frustum, so that the rasteriser never
/// clips them again in f32.
pub(crate) fn triangles(view: &View, item: &Item, slots: Range<u32>) -> Vec<Vertex> {
    let view_from_local = view.view_from(&item.placement.world_from_local);
    let primitives = &item.primitives;
    let inside = View {
        near: view.near + 4.0 * ROUNDOFF * view.near.abs(),
        ..*view
    };
    let frustum = inside.whole_frustum(-CLIP_INSET);
    let mut vertices = Vec::new();
    for slot in slots.map(Slot) {
        let corners = primitives.corners(slot);
        let in_view = corners.map(|corner| view_from_local.transform_point3(primitives.vertices.positions.get(corner)));
        let polygon = clip::triangle(&in_view, &frustum);
        let [a, b, c] = corners.map(|corner| Attributes::of(&primitives.vertices, corner));
        let vertex = |corner: usize| {
            let clip::Corner { point, weights } = polygon[corner];
            let w = weights.as_vec3();
            let channel = |k: usize| [a.color[k], b.color[k], c.color[k]].map(f32::from);
            let blended = Attributes {
                normal: a.normal * w.x + b.normal * w.y + c.normal * w.z,
                uv: primitives.uv(slot, weights).unwrap_or_default().as_vec2(),
                color: std::array::from_fn(|k| w.dot(channel(k).into()).round() as u8),
            };
            Vertex::new(point, slot.0, blended)
        };
        // The clipped polygon is convex, so a fan covers it.
        for last in 2..polygon.len() {
            vertices.extend([0, last - 1, last].map(vertex));
        }
    }
    vertices
}

/// Transforms lines or points to view space, clips them to the view, and encodes them as rows for wide.wgsl.
pub(super) fn segments(view: &View, item: &Item, slots: Range<u32>, half_width: f64) -> Vec<[u32; 8]> {
    let mut all_rows = Vec::new();
    for slot in slots.map(Slot) {
        let primitive = item.primitives.get(slot);
        // A point has one vertex, which is both its ends.
        let ends = primitive.vertices();
        let whole = Segment {
            ends: [ends[0], ends[ends.len() - 1]],
        };
        if let Some(ends) = whole.clipped(view, &item.placement, half_width) {
            let clipped = Segment {
                ends: ends.map(|end| end.point),
            };
            all_rows.push(rows(&item.primitives, slot, Primitive::Segment(clipped), DVec3::ZERO));
        }
    }
    all_rows
}
