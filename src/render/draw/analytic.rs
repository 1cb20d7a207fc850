//! Prepares ellipsoids and capsules on the CPU in f64 for one view, for the shaders that ray-trace them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4, Vec4};

use super::record::Record;
use crate::geometry::{Capsule, Geometry, Primitive, Ray, Sphere, View, principal_axes};
use crate::render::cache::chunk::Attributes;
use crate::render::plan::pass::Pass;
use crate::scene::{Item, Slot, linear_from_srgb};

/// The margin around a shape's quad, in pixels, so that sub-pixel snapping of its corners never cuts off the outline.
const QUAD_MARGIN: f64 = 0.2;
/// Within this many radii of a sphere's centre, a point counts as near its surface.
const NEAR_SURFACE: f64 = 2.0;

/// The per-instance data of ellipsoid.wgsl and capsule.wgsl. It describes the rays of the pixels around an *anchor* pixel, in a
/// *unit space* that is centred on the shape and makes its radius 1.
///
/// For the pixel at offset `p` from the anchor, let `d = per_x·p.x + per_y·p.y`. That pixel's ray starts at
/// `start + k·d`. Its direction is `direction + d` in perspective, and `direction` otherwise. At ray parameter `s`, the
/// view depth is `start.w + s·direction.w`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Analytic {
    start: Vec4,
    direction: Vec4,
    /// `per_x.w` and `per_y.w` hold the anchor's position in pixels.
    per_x: Vec4,
    per_y: Vec4,
    /// `b.w` is `k`. For an ellipsoid's quadratic `a·s² + 2b·s + c`, `b.xyz` and `c.xyz` hold the parts of `b` and `c` that
    /// are linear in `(p.x, p.y, 1)`, and the shader uses them only if `c.w` is 1. For a capsule, `b.x` is half its length
    /// and `c` is the colour of its second half.
    b: Vec4,
    c: Vec4,
    color: Vec4,
    ids: [u32; 4],
    rect: Vec4,
}

/// Prepares each of the item's curved primitives in `slots` that is in view.
pub(super) fn instances(pass: &Pass, item: &Item, slots: Range<u32>, record: &Record) -> Vec<Analytic> {
    let shapes = Shapes {
        pass,
        item,
        record,
        view_from_local: pass.view.view_from(&item.placement.world_from_local),
        axes_from_local: principal_axes(item.placement.local_from_world),
    };
    let prepare = |slot| match item.primitives.get(slot) {
        Primitive::Sphere(sphere) => shapes.ellipsoid(slot, &sphere),
        Primitive::Capsule(capsule) => shapes.capsule(slot, &capsule),
        Primitive::Triangle(_) | Primitive::Segment(_) | Primitive::Point(_) => None,
    };
    slots.map(Slot).filter_map(prepare).collect()
}

/// What one item's shapes share.
struct Shapes<'a> {
    pass: &'a Pass<'a>,
    item: &'a Item,
    record: &'a Record,
    view_from_local: DAffine3,
    /// A rotation to an ellipsoid's principal axes. The transform's rows are then orthogonal, so the f32 error on each
    /// axis is in proportion to that axis, however thin the ellipsoid is.
    axes_from_local: DMat3,
}

/// A shape's rectangle in the image, and the rays there in its unit space.
struct Quad {
    low: DVec2,
    high: DVec2,
    anchor: DVec2,
    /// The view depth at which the shape's bounding box begins.
    near: f64,
    /// The anchor's ray in the item's own space.
    local_ray: Ray,
    /// The anchor's ray in the unit space. Its parameter is the view depth.
    ray: Ray,
    /// The view depth that one unit along `ray` takes.
    step: f64,
    per_x: DVec3,
    per_y: DVec3,
}

impl Shapes<'_> {
    /// `None` if the shape is out of sight. The unit space has its origin at `center`, and the axes of `rotation`.
    fn quad(&self, shape: &impl Geometry, center: DVec3, rotation: DMat3) -> Option<Quad> {
        let view = self.pass.view;
        let placement = &self.item.placement;
        let view_low = view.rect.min.as_dvec2();
        let view_high = view.rect.max.as_dvec2();
        let footprint = view.sees(&self.view_from_local, &shape.bounds(), view_low, view_high)?;
        let low = (footprint.low - QUAD_MARGIN).clamp(view_low, view_high);
        let high = (footprint.high + QUAD_MARGIN).clamp(view_low, view_high);
        let anchor = ((low + high) * 0.5).round();

        let local_ray = placement.local_ray(&view.ray(anchor));
        let ray = Ray {
            origin: rotation * (local_ray.origin - center) / shape.radius(),
            direction: rotation * local_ray.direction / shape.radius(),
        };
        let step = ray.direction.length().recip();
        let per_pixel = |axis| {
            let local = placement.local_from_world * view.offset_from_view.col(axis);
            rotation * local * (step / shape.radius())
        };
        Some(Quad {
            low,
            high,
            anchor,
            near: footprint.near,
            local_ray,
            ray,
            step,
            per_x: per_pixel(0),
            per_y: per_pixel(1),
        })
    }

    /// The instance for rays that start at a view depth, without the terms that depend on the kind of shape.
    fn instance(&self, slot: Slot, quad: &Quad, depth: f64) -> Analytic {
        let target_origin = self.pass.origin.as_dvec2();
        let row = |vector: DVec3, last: f64| vector.extend(last).as_vec4();
        Analytic {
            start: row(quad.ray.at(depth), depth),
            direction: row(quad.ray.direction * quad.step, quad.step),
            per_x: row(quad.per_x, quad.anchor.x - target_origin.x),
            per_y: row(quad.per_y, quad.anchor.y - target_origin.y),
            b: row(DVec3::ZERO, self.pass.view.w(depth) / quad.step),
            c: Vec4::ZERO,
            color: self.color(slot, 0),
            ids: [
                self.record.object,
                slot.0,
                self.record.tag,
                self.item.material.double_sided.into(),
            ],
            rect: DVec4::from((quad.low - target_origin, quad.high - target_origin)).as_vec4(),
        }
    }

    fn ellipsoid(&self, slot: Slot, sphere: &Sphere) -> Option<Analytic> {
        let view = self.pass.view;
        let quad = self.quad(sphere, sphere.center, self.axes_from_local)?;
        // Start the ray close to the sphere, so that f32 is precise enough for the rest.
        let depth = if !view.perspective {
            parallel_start(view, sphere, &quad.local_ray)
        } else if quad.ray.origin.length() <= NEAR_SURFACE {
            0.0
        } else {
            quad.near.max(0.0)
        };
        let start = quad.ray.at(depth);
        let k = view.w(depth) / quad.step;

        // The quadratic's linear terms.
        let across = DVec2::new(start.dot(quad.per_x), start.dot(quad.per_y));
        let b_per_pixel = if view.perspective { across } else { DVec2::ZERO };
        let b = b_per_pixel.extend(start.dot(quad.ray.direction * quad.step));
        let c = (across * 2.0 * k).extend(start.length_squared() - 1.0);
        let radii_across = (k * quad.per_x.length().max(quad.per_y.length())) * (quad.high - quad.low).max_element();
        let is_near_surface = start.length() <= NEAR_SURFACE && radii_across <= 1.0;
        Some(Analytic {
            b: b.extend(k).as_vec4(),
            c: c.extend(is_near_surface.into()).as_vec4(),
            ..self.instance(slot, &quad, depth)
        })
    }

    fn capsule(&self, slot: Slot, capsule: &Capsule) -> Option<Analytic> {
        let along = capsule.axis().normalize_or(DVec3::Z);
        let (x, y) = along.any_orthonormal_pair();
        let quad = self.quad(capsule, capsule.middle(), DMat3::from_cols(x, y, along).transpose())?;
        let depth = quad.near.max(self.pass.view.near.min(0.0));
        let mut instance = self.instance(slot, &quad, depth);
        instance.b.x = (capsule.axis().length() / 2.0 / capsule.radius) as f32;
        instance.c = self.color(slot, 1);
        Some(instance)
    }

    fn color(&self, slot: Slot, corner: usize) -> Vec4 {
        let primitives = &self.item.primitives;
        let srgb = Attributes::of(&primitives.vertices, primitives.corners(slot)[corner]).color;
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
