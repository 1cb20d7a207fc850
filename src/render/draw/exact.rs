//! Prepares primitives on the CPU in f64 for one view. This *exact* path is used where the device's f32 copy would move
//! a vertex by more than `PIXEL_BUDGET`: for a vast floor, a planet underfoot, or a close look at a large model. The
//! primitives reach the GPU already in view space.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4, Vec4};

use super::record::Record;
use crate::geometry::{CLIP_INSET, Geometry, Primitive, ROUNDOFF, Ray, Segment, Sphere, View, clip, principal_axes};
use crate::render::cache::chunk::{Attributes, Vertex, rows};
use crate::render::plan::pass::Pass;
use crate::scene::{Item, Slot, linear_from_srgb};

/// The margin around a sphere's quad, in pixels, so that sub-pixel snapping of its corners never cuts off the outline.
const QUAD_MARGIN: f64 = 0.2;
/// Within this many radii of a sphere's centre, a point counts as near its surface.
const NEAR_SURFACE: f64 = 2.0;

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

/// The per-instance data of ellipsoid.wgsl. It describes the rays of the pixels around an *anchor* pixel, in a space
/// where the ellipsoid is the unit sphere.
///
/// For the pixel at offset `p` from the anchor, let `d = per_x·p.x + per_y·p.y`. That pixel's ray starts at
/// `start + k·d`. Its direction is `direction + d` in perspective, and `direction` otherwise. At ray parameter `s`, the
/// view depth is `start.w + s·direction.w`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ellipsoid {
    start: Vec4,
    direction: Vec4,
    /// `per_x.w` and `per_y.w` hold the anchor's position in pixels.
    per_x: Vec4,
    per_y: Vec4,
    /// For the ray's quadratic `a·s² + 2b·s + c`, `b.xyz` and `c.xyz` hold the parts of `b` and `c` that are linear in
    /// `(p.x, p.y, 1)`. The shader uses them only if `c.w` is 1. `b.w` is `k`.
    b: Vec4,
    c: Vec4,
    color: Vec4,
    ids: [u32; 4],
    rect: Vec4,
}

/// Prepares an `Ellipsoid` for each of the item's spheres in `slots` that is in view.
pub(super) fn ellipsoids(pass: &Pass, item: &Item, slots: Range<u32>, record: &Record) -> Vec<Ellipsoid> {
    let spheres = Spheres {
        pass,
        item,
        record,
        view_from_local: pass.view.view_from(&item.placement.world_from_local),
        axes_from_local: principal_axes(item.placement.local_from_world),
    };
    slots.map(Slot).filter_map(|slot| spheres.ellipsoid(slot)).collect()
}

/// What one item's ellipsoids share.
struct Spheres<'a> {
    pass: &'a Pass<'a>,
    item: &'a Item,
    record: &'a Record,
    view_from_local: DAffine3,
    /// A rotation to the ellipsoid's principal axes. The transform's rows are then orthogonal, so the f32 error on each
    /// axis is in proportion to that axis, however thin the ellipsoid is.
    axes_from_local: DMat3,
}

impl Spheres<'_> {
    fn ellipsoid(&self, slot: Slot) -> Option<Ellipsoid> {
        let view = self.pass.view;
        let placement = &self.item.placement;
        let Primitive::Sphere(sphere) = self.item.primitives.get(slot) else {
            return None;
        };

        // The sphere's bounding rectangle in the image, and the anchor pixel at its centre.
        let view_low = view.rect.min.as_dvec2();
        let view_high = view.rect.max.as_dvec2();
        let footprint = view.sees(&self.view_from_local, &sphere.bounds(), view_low, view_high)?;
        let low = (footprint.low - QUAD_MARGIN).clamp(view_low, view_high);
        let high = (footprint.high + QUAD_MARGIN).clamp(view_low, view_high);
        let anchor = ((low + high) * 0.5).round();

        // The anchor's ray in the unit sphere's space, and how it changes from pixel to pixel.
        let ray = placement.local_ray(&view.ray(anchor));
        let origin = self.axes_from_local * (ray.origin - sphere.center) / sphere.radius;
        let per_depth = self.axes_from_local * ray.direction / sphere.radius;
        let step = per_depth.length().recip();
        let per_pixel = |axis| {
            let local = placement.local_from_world * view.offset_from_view.col(axis);
            self.axes_from_local * local * (step / sphere.radius)
        };
        let per_x = per_pixel(0);
        let per_y = per_pixel(1);

        // Start the ray close to the sphere, so that f32 is precise enough for the rest.
        let depth = if !view.perspective {
            parallel_start(view, &sphere, &ray)
        } else if origin.length() <= NEAR_SURFACE {
            0.0
        } else {
            footprint.near.max(0.0)
        };
        let start = origin + per_depth * depth;
        let direction = per_depth * step;
        let k = view.w(depth) / step;

        // The quadratic's linear terms.
        let across = DVec2::new(start.dot(per_x), start.dot(per_y));
        let b_per_pixel = if view.perspective { across } else { DVec2::ZERO };
        let b = b_per_pixel.extend(start.dot(direction));
        let c = (across * 2.0 * k).extend(start.length_squared() - 1.0);
        let radii_across = (k * per_x.length().max(per_y.length())) * (high - low).max_element();
        let is_near_surface = start.length() <= NEAR_SURFACE && radii_across <= 1.0;

        let target_origin = self.pass.origin.as_dvec2();
        let row = |vector: DVec3, last: f64| vector.extend(last).as_vec4();
        Some(Ellipsoid {
            start: row(start, depth),
            direction: row(direction, step),
            per_x: row(per_x, anchor.x - target_origin.x),
            per_y: row(per_y, anchor.y - target_origin.y),
            b: row(b, k),
            c: row(c, if is_near_surface { 1.0 } else { 0.0 }),
            color: self.color(slot),
            ids: [
                self.record.object,
                slot.0,
                self.record.tag,
                self.item.material.double_sided.into(),
            ],
            rect: DVec4::from((low - target_origin, high - target_origin)).as_vec4(),
        })
    }

    fn color(&self, slot: Slot) -> Vec4 {
        let primitives = &self.item.primitives;
        let srgb = Attributes::of(&primitives.vertices, primitives.corners(slot)[0]).color;
        let linear = srgb.map(|part| linear_from_srgb(f32::from(part) / 255.0));
        self.record.color * Vec4::from(linear).with_w(1.0)
    }
}

/// The view depth at which rays start in an orthographic view. It is where the anchor's ray meets the sphere, so that
/// the depth of a huge, close sphere, such as a planet underfoot, keeps its precision.
fn parallel_start(view: &View, sphere: &Sphere, ray: &Ray) -> f64 {
    let passage = sphere.passage(ray);
    let first_root = passage.roots().into_iter().flatten().find(|&root| root >= view.near);
    first_root.unwrap_or(passage.closest).clamp(view.near, view.far)
}
