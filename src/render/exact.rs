//! Primitives prepared in f64 for one view, where the device's f32 copy would be off by more than the budget:
//! a vast floor, a planet underfoot, a close look at a large model. They reach the GPU already in view space.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec4};

use super::chunk::{Vertex, attributes, rows};
use super::pass::Pass;
use crate::geometry::{CLIP_INSET, Geometry, Primitive, ROUNDOFF, Segment, Sphere, View, clip, principal_axes};
use crate::scene::{Item, Slot};

/// Clipped to just inside the view, so that the rasteriser never clips them again in f32.
pub(super) fn triangles(view: &View, item: &Item, slots: Range<u32>) -> Vec<Vertex> {
    let (view_from_local, primitives) = (view.view_from(&item.placement.world_from_local), &item.primitives);
    let inside = View {
        near: view.near + 4.0 * ROUNDOFF * view.near.abs(),
        ..*view
    };
    let (frustum, mut vertices) = (inside.whole_frustum(-CLIP_INSET), Vec::new());
    for slot in slots.map(Slot) {
        let corners = primitives.corners(slot);
        let in_view = corners.map(|corner| view_from_local.transform_point3(primitives.vertices.positions.get(corner)));
        let polygon = clip::triangle(&in_view, &frustum);
        let [a, b, c] = corners.map(|corner| attributes(&primitives.vertices, corner));
        let vertex = |corner: usize| {
            let clip::Corner { point, weights } = polygon[corner];
            let (uv, w) = (primitives.uv(slot, weights).unwrap_or_default(), weights.as_vec3());
            let color = std::array::from_fn(|k| w.dot([a.2[k], b.2[k], c.2[k]].map(f32::from).into()).round() as u8);
            Vertex::new(point, slot.0, a.0 * w.x + b.0 * w.y + c.0 * w.z, uv.as_vec2(), color)
        };
        vertices.extend((2..polygon.len()).flat_map(|blade| [0, blade - 1, blade].map(vertex)));
    }
    vertices
}

pub(super) fn segments(view: &View, item: &Item, slots: Range<u32>, half_width: f64) -> Vec<[u32; 8]> {
    let clipped = |slot| {
        let primitive = item.primitives.get(slot);
        let ends = primitive.vertices();
        let segment = Segment {
            ends: [ends[0], ends[ends.len() - 1]],
        };
        let ends = segment.clipped(view, &item.placement, half_width)?.map(|end| end.point);
        Some(rows(
            &item.primitives,
            slot,
            Primitive::Segment(Segment { ends }),
            DVec3::ZERO,
        ))
    };
    slots.map(Slot).filter_map(clipped).collect()
}

/// A sphere as the unit sphere, and the rays of the pixels around an anchor pixel in its space.
///
/// The ray of the pixel `p` past the anchor starts at `start + k·(per_x·p.x + per_y·p.y)` and runs along `direction`,
/// plus the same bracket in perspective. A step along it is `direction.w` of view depth, from `start.w`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quadric {
    start: Vec4,
    direction: Vec4,
    /// Their `w` are the anchor.
    per_x: Vec4,
    per_y: Vec4,
    /// The linear terms in `(p.x, p.y, 1)` of the quadratic `a·s² + 2b·s + c`. `b.w` is `k`, and `c.w` says to use them.
    b: Vec4,
    c: Vec4,
    color: Vec4,
    ids: [u32; 4],
    rect: Vec4,
}

pub(super) fn quadrics(
    pass: &Pass,
    item: &Item,
    slots: Range<u32>,
    color: Vec4,
    [object, word]: [u32; 2],
) -> Vec<Quadric> {
    let view = pass.view;
    let target_origin = pass.origin.as_dvec2();
    let placement = &item.placement;
    // With orthogonal rows, f32 errs on each axis in proportion to that axis, however thin the ellipsoid.
    let (view_from_local, turn) = (
        view.view_from(&placement.world_from_local),
        principal_axes(placement.local_from_world),
    );
    let (low, high) = (view.rect.min.as_dvec2(), view.rect.max.as_dvec2());
    let quadric = |slot| {
        let Primitive::Sphere(sphere @ Sphere { center, radius }) = item.primitives.get(slot) else {
            return None;
        };
        let footprint = view.sees(&view_from_local, &sphere.bounds(), low, high)?;
        let (low, high) = (
            (footprint.low - 0.2).clamp(low, high),
            (footprint.high + 0.2).clamp(low, high),
        );
        let anchor = ((low + high) * 0.5).round();
        let ray = placement.local_ray(&view.ray(anchor));
        let (origin, direction) = (turn * (ray.origin - center) / radius, turn * ray.direction / radius);
        let step = direction.length().recip();
        let [per_x, per_y] =
            [0, 1].map(|axis| turn * (placement.local_from_world * view.offset_from_view.col(axis)) * (step / radius));
        let depth = match view.perspective {
            true if origin.length() <= 2.0 => 0.0,
            true => footprint.near.max(0.0),
            // From where the anchor's ray meets it, so that the depth of a planet underfoot keeps its digits.
            false => {
                let passage = sphere.passage(&ray);
                let first_root = passage.roots().into_iter().flatten().find(|&root| root >= view.near);
                first_root.unwrap_or(passage.closest).clamp(view.near, view.far)
            }
        };
        let (start, direction, k) = (origin + direction * depth, direction * step, view.w(depth) / step);
        let across = DVec2::new(start.dot(per_x), start.dot(per_y));
        let near_surface =
            start.length() <= 2.0 && (k * per_x.length().max(per_y.length())) * (high - low).max_element() <= 1.0;
        let tint = attributes(&item.primitives.vertices, item.primitives.corners(slot)[0])
            .2
            .map(|part| f32::from(part) / 255.0);
        let row = |vector: DVec3, last: f64| vector.extend(last).as_vec4();
        Some(Quadric {
            start: row(start, depth),
            direction: row(direction, step),
            per_x: row(per_x, anchor.x - target_origin.x),
            per_y: row(per_y, anchor.y - target_origin.y),
            b: row(
                if view.perspective { across } else { DVec2::ZERO }.extend(start.dot(direction)),
                k,
            ),
            c: row(
                (across * 2.0 * k).extend(start.length_squared() - 1.0),
                u8::from(near_surface).into(),
            ),
            color: color * Vec4::from(tint.map(crate::scene::material::linear_from_srgb)).with_w(1.0),
            ids: [object, slot.0, word, item.material.double_sided.into()],
            rect: glam::DVec4::from((low - target_origin, high - target_origin)).as_vec4(),
        })
    };
    slots.map(Slot).filter_map(quadric).collect()
}
