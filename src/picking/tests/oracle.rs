//! A second opinion on what each ray meets first, from parry3d-f64 and by brute force.
//!
//! It takes a scene's posed vertices, its flags and the view's rays, and uses none of the hierarchies, intersection
//! tests or texture look-ups that it judges. Every primitive is tried at every pixel of its bounding rectangle.

use glam::{DMat3, DVec2, DVec3, UVec2};
use parry3d_f64::math::Vector;
use parry3d_f64::query::details::local_ray_intersection_with_triangle;
use parry3d_f64::query::{PointQueryWithLocation, RayCast};
use parry3d_f64::{query, shape};
use rustc_hash::FxHashMap;

use crate::geometry::{Geometry, PixelRect, Plane, Primitive, Ray, View, clip};
use crate::query::Hit;
use crate::scene::{Alpha, Item, ObjectId, Scene, Slot, Texture};

/// A margin for the roundings of both sides' f64, as a share of the coordinates.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Where a ray meets a primitive.
#[derive(Debug, Clone, Copy)]
pub struct Meeting {
    pub object: ObjectId,
    pub depth: f64,
    /// How far rounding may have moved it.
    pub error: f64,
}

/// Coordinates are measured from the eye.
enum Form {
    Triangle([DVec3; 3]),
    Ball {
        center: DVec3,
        radius: f64,
        local_from_world: DMat3,
    },
    /// `axis` is in the capsule's own space, whose origin lies at `origin`.
    Capsule {
        origin: DVec3,
        axis: shape::Segment,
        radius: f64,
        local_from_world: DMat3,
    },
    /// In view space, between the near and far planes.
    Stroke([DVec3; 2]),
}

struct Body<'a> {
    item: &'a Item,
    slot: Slot,
    form: Form,
    pixels: PixelRect,
    /// The size of the coordinates that place it.
    magnitude: f64,
}

pub struct Oracle<'a> {
    view: View,
    sections: Vec<Plane>,
    bodies: Vec<Body<'a>>,
    /// By object and primitive, as a hit names them.
    named: FxHashMap<(ObjectId, Option<u32>), usize>,
    first: Vec<Option<Meeting>>,
}

fn theirs(vector: DVec3) -> Vector {
    Vector::from_array(vector.to_array())
}

impl<'a> Oracle<'a> {
    pub fn new(scene: &'a Scene, view: &View) -> Self {
        let from_eye = |plane: &Plane| Plane {
            offset: plane.offset + plane.normal.dot(view.eye),
            ..*plane
        };
        let mut oracle = Self {
            view: *view,
            sections: scene.sections().iter().map(from_eye).collect(),
            bodies: Vec::new(),
            named: FxHashMap::default(),
            first: Vec::new(),
        };
        for (_, item) in scene.world().iter().filter(|(_, item)| item.pickable) {
            for slot in item.primitives.all_slots().filter(|&slot| !item.is_masked(slot)) {
                if let Some(body) = Body::new(view, item, slot) {
                    oracle
                        .named
                        .insert((item.object_at(slot), item.primitive_number(slot)), oracle.bodies.len());
                    oracle.bodies.push(body);
                }
            }
        }
        let mut first: Vec<Option<Meeting>> = vec![None; view.rect.area()];
        for body in &oracle.bodies {
            for pixel in body.pixels.pixels() {
                if let Some(meeting) = oracle.meet(body, pixel.as_dvec2() + 0.5) {
                    let known = &mut first[oracle.place(pixel)];
                    if known.is_none_or(|known| meeting.depth < known.depth) {
                        *known = Some(meeting);
                    }
                }
            }
        }
        Self { first, ..oracle }
    }

    /// What a pixel's ray meets first.
    pub fn first(&self, pixel: UVec2) -> Option<Meeting> {
        self.first[self.place(pixel)]
    }

    /// Whether a hit is on the primitive that the pixel's ray meets first, or on one that ties with it, at its depth.
    pub fn agrees(&self, pixel: UVec2, hit: Option<&Hit>) -> bool {
        let position = pixel.as_dvec2() + 0.5;
        let first = self.first(pixel);
        let (Some(first), Some(hit)) = (first, hit) else {
            return first.is_none() && hit.is_none();
        };
        let body = self
            .named
            .get(&(hit.object, hit.primitive))
            .map(|&body| &self.bodies[body]);
        let Some(named) = body.and_then(|body| self.meet(body, position)) else {
            return false;
        };
        let depth = self.view.in_view_space(hit.point).z;
        (depth - named.depth).abs() <= named.error && named.depth - named.error <= first.depth + first.error
    }

    fn place(&self, pixel: UVec2) -> usize {
        (pixel.y * self.view.rect.max.x + pixel.x) as usize
    }

    fn meet(&self, body: &Body, position: DVec2) -> Option<Meeting> {
        let view = &self.view;
        let ray = view.ray(position);
        // parry's rays have no near plane, so they start on it.
        let ray = Ray {
            origin: ray.origin - view.eye + ray.direction * view.near,
            ..ray
        };
        let meeting = |depth: f64, point: DVec3, conditioning: f64| {
            let is_kept = self
                .sections
                .iter()
                .all(|plane| plane.normal.dot(point) + plane.offset >= 0.0);
            (is_kept && depth >= view.near && depth <= view.far).then(|| Meeting {
                object: body.item.object_at(body.slot),
                depth,
                error: ROUNDING * (depth.abs() + body.magnitude) * conditioning,
            })
        };
        let steepness = |normal: DVec3| normal.length() * ray.direction.length() / normal.dot(ray.direction).abs();
        let double_sided = body.item.material.double_sided;
        match body.form {
            Form::Triangle([a, b, c]) => {
                let line = query::Ray::new(theirs(ray.origin), theirs(ray.direction));
                let (found, weights) = local_ray_intersection_with_triangle(theirs(a), theirs(b), theirs(c), &line)?;
                let normal = (b - a).cross(c - a);
                let is_mirrored = body.item.placement.world_from_local.matrix3.determinant() < 0.0;
                let is_front = (normal.dot(ray.direction) < 0.0) != is_mirrored;
                if !(is_front || double_sided) || !body.is_solid(weights.to_array().into()) {
                    return None;
                }
                let thinness = a.distance(b).max(a.distance(c)).powi(2) / normal.length();
                let t = found.time_of_impact;
                meeting(view.near + t, ray.at(t), steepness(normal) * thinness.max(1.0))
            }
            Form::Ball {
                center,
                radius,
                local_from_world,
            } => {
                let origin = local_from_world * (ray.origin - center);
                let direction = local_from_world * ray.direction;
                let closest = -origin.dot(direction) / direction.length_squared();
                let cast_from = |start: f64| {
                    let line = query::Ray::new(theirs(origin + direction * start), theirs(direction));
                    let t = start + shape::Ball::new(radius).cast_local_ray(&line, f64::MAX, false)?;
                    let normal = local_from_world.transpose() * (origin + direction * t);
                    meeting(view.near + t, ray.at(t), steepness(normal))
                };
                // From just outside it, where parry's discriminant keeps its digits, and then from inside it.
                let outside = (closest - 2.0 * radius / direction.length()).max(0.0);
                let entry = if origin.length() > radius {
                    cast_from(outside)
                } else {
                    None
                };
                entry.or_else(|| {
                    if double_sided {
                        cast_from(closest.max(0.0))
                    } else {
                        None
                    }
                })
            }
            Form::Capsule {
                origin,
                axis,
                radius,
                local_from_world,
            } => {
                let local = Ray {
                    origin: local_from_world * (ray.origin - origin),
                    direction: local_from_world * ray.direction,
                };
                let spoke = |t: f64| {
                    let (nearest, _) = axis.project_local_point_and_get_location(theirs(local.at(t)), true);
                    local.at(t) - DVec3::from(nearest.point.to_array())
                };
                // The distance from the axis is convex along the ray, so Newton's method closes in on a root from outside.
                let approach = |mut t: f64, way: f64| loop {
                    let (outward, distance) = spoke(t).normalize_and_length();
                    let slope = way * outward.dot(local.direction);
                    let next = t - way * (distance - radius) / slope;
                    if distance <= radius || next == t {
                        return meeting(
                            view.near + t,
                            ray.at(t),
                            steepness(local_from_world.transpose() * outward),
                        );
                    } else if slope >= 0.0 {
                        return None;
                    }
                    t = next;
                };
                let beyond = (local.origin.length() + axis.a.length() + axis.b.length() + 2.0 * radius)
                    / local.direction.length();
                let entry = (spoke(0.0).length() > radius).then(|| approach(0.0, 1.0)).flatten();
                entry.or_else(|| double_sided.then(|| approach(beyond, -1.0)).flatten())
            }
            Form::Stroke([a, b]) => {
                let [start, end, at] = [view.position(a), view.position(b), position].map(|at| theirs(at.extend(0.0)));
                let (nearest, location) =
                    shape::Segment::new(start, end).project_local_point_and_get_location(at, true);
                if nearest.point.distance(at) > body.item.half_width() {
                    return None;
                }
                let [first, second] = location.barycentric_coordinates();
                let weights = DVec2::new(first / view.w(a.z), second / view.w(b.z));
                let in_view = (a * weights.x + b * weights.y) / weights.element_sum();
                // An end that was clipped lies on its plane, whichever way that rounded.
                let depth = in_view.z.clamp(view.near, view.far);
                let length = start.distance(end) * view.pixel_size(a.z.min(b.z));
                let slope = if a == b { 0.0 } else { (a.z - b.z).abs() / length };
                meeting(
                    depth,
                    view.offset_from_view * in_view,
                    (1.0 + slope) * ray.direction.length(),
                )
            }
        }
    }
}

impl<'a> Body<'a> {
    /// `None` if it is out of sight.
    fn new(view: &View, item: &'a Item, slot: Slot) -> Option<Self> {
        let transform = item.placement.world_from_local;
        let from_eye = |local: DVec3| transform.matrix3 * local + (transform.translation - view.eye);
        let in_view = |local: DVec3| view.view_from_offset * from_eye(local);
        let primitive = item.primitives.get(slot);
        let margin = item.half_width() + 1.0;
        let around = |corners: &[clip::Corner]| {
            let positions = || corners.iter().map(|corner| view.position(corner.point));
            let low = positions().reduce(DVec2::min)?;
            Some(PixelRect::covering(
                low - margin,
                positions().reduce(DVec2::max)? + margin,
            ))
        };
        let frustum = view.whole_frustum(margin);
        let (form, pixels) = match primitive {
            Primitive::Triangle(triangle) => {
                let pixels = around(&clip::triangle(&triangle.corners.map(in_view), &frustum))?;
                (Form::Triangle(triangle.corners.map(from_eye)), pixels)
            }
            Primitive::Sphere(sphere) => {
                let footprint = view.footprint(&view.view_from(&transform), &sphere.bounds());
                let local_from_world = transform.matrix3.inverse();
                let form = Form::Ball {
                    center: from_eye(sphere.center),
                    radius: sphere.radius,
                    local_from_world,
                };
                (
                    form,
                    PixelRect::covering(footprint.low - margin, footprint.high + margin),
                )
            }
            Primitive::Capsule(capsule) => {
                let footprint = view.footprint(&view.view_from(&transform), &capsule.bounds());
                let form = Form::Capsule {
                    origin: from_eye(DVec3::ZERO),
                    axis: shape::Segment::new(theirs(capsule.ends[0]), theirs(capsule.ends[1])),
                    radius: capsule.radius,
                    local_from_world: transform.matrix3.inverse(),
                };
                (
                    form,
                    PixelRect::covering(footprint.low - margin, footprint.high + margin),
                )
            }
            Primitive::Segment(_) | Primitive::Point(_) => {
                let ends = primitive.vertices();
                let ends = clip::segment([ends[0], ends[ends.len() - 1]].map(in_view), &frustum)?;
                (Form::Stroke(ends.map(|end| end.point)), around(&ends)?)
            }
        };
        let magnitude = item.extent + item.origin.length() + view.eye.length();
        Some(Self {
            item,
            slot,
            form,
            pixels: pixels.intersection(&view.rect),
            magnitude,
        })
    }

    fn is_solid(&self, weights: DVec3) -> bool {
        let material = &self.item.material;
        let (Alpha::Mask(cutoff), Some(texture)) = (material.alpha, &material.texture) else {
            return true;
        };
        let uvs = &self.item.primitives.vertices.uvs;
        let [a, b, c] = self
            .item
            .primitives
            .corners(self.slot)
            .map(|vertex| uvs[vertex as usize].as_dvec2());
        alpha(texture, a * weights.x + b * weights.y + c * weights.z) >= cutoff.into()
    }
}

/// For a texture that repeats, and has no transform.
fn alpha(texture: &Texture, uv: DVec2) -> f64 {
    let size = texture.bitmap.size.as_dvec2();
    let texel = |at: DVec2| {
        let at = at.floor().rem_euclid(size);
        f64::from(texture.bitmap.texels[4 * (at.y * size.x + at.x) as usize + 3]) / 255.0
    };
    if texture.nearest {
        return texel(uv * size);
    }
    let at = uv * size - 0.5;
    let weighted = |corner: DVec2| texel(corner) * (1.0 - (at - corner).abs()).element_product();
    [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
        .map(|step| weighted(at.floor() + step))
        .iter()
        .sum()
}

#[test]
fn it_accepts_the_first_surface_and_no_other() {
    use crate::support::paper::{CENTRE, ball, scene_of, square, view};
    let (scene, _) = scene_of([ball("ball", 1.0, [0.0; 3]), square("wall", 4.0, [1.0, 0.0, -2.0])]);
    let oracle = Oracle::new(&scene, &view());
    assert!((oracle.first(CENTRE.into()).unwrap().depth - 9.0).abs() < 1e-12);
    let hits = scene.cast_all(&view(), CENTRE).unwrap();
    let verdicts: Vec<_> = hits.iter().map(|hit| oracle.agrees(CENTRE.into(), Some(hit))).collect();
    assert_eq!(
        verdicts,
        [true, false, false],
        "the ball's front, its back and the wall"
    );
    assert!(!oracle.agrees(CENTRE.into(), None));
    assert!(!oracle.agrees(UVec2::ZERO, Some(&hits[0])));
}
