//! One pixel's ray against one primitive, with the tolerance that the rasteriser is owed there.

use glam::{DVec2, DVec3, UVec2};

use super::{Precision, Reason};
use crate::geometry::sphere::Passage;
use crate::geometry::triangle::{self, Tester};
use crate::geometry::{Plane, Ray, View, clip};
use crate::scene::{Placement, Primitive};

/// A pixel of an id image.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub view: &'a View,
    pub precision: &'a Precision,
    pub sections: &'a [Plane],
    pub pixel: UVec2,
    pub position: DVec2,
    pub ray: Ray,
}

/// A primitive with what decides how it is drawn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target<'a> {
    pub primitive: Primitive,
    pub placement: &'a Placement,
    /// The point that the GPU's f32 coordinates are measured from, in the world, and how large they are.
    pub origin: DVec3,
    pub reach: f64,
    pub double_sided: bool,
    pub half_width: f64,
}

/// Whether the rasteriser could have drawn a primitive at a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// The ray hits it.
    On,
    /// The ray misses it, by no more than the tolerance.
    Near,
    Off(Reason),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Contact {
    pub fit: Fit,
    /// The view depth of `point`, and how far from it the depth buffer may be.
    pub depth: f64,
    pub slack: f64,
    /// The hit, or else the nearest point.
    pub point: DVec3,
    /// Of any length, on either side.
    pub normal: DVec3,
    pub weights: DVec3,
    /// How far the primitive may be moved across the image, in pixels.
    pub tolerance: f64,
}

impl Contact {
    /// Makes the fit `Near` or `Off` unless a quantity that must not be negative isn't.
    #[inline]
    pub fn require(&mut self, margin: f64, allowance: f64, reason: Reason) {
        if margin < 0.0 && !matches!(self.fit, Fit::Off(_)) {
            self.fit = if margin >= -allowance { Fit::Near } else { Fit::Off(reason) };
        }
    }
}

impl<'a> Sight<'a> {
    #[inline]
    pub fn new(view: &'a View, precision: &'a Precision, sections: &'a [Plane], pixel: UVec2) -> Self {
        let position = pixel.as_dvec2() + 0.5;
        Self { view, precision, sections, pixel, position, ray: view.ray(position) }
    }

    /// The ray's contact with a primitive. Of a sphere's two, the one nearer to `depth`.
    #[inline(always)]
    pub fn contact(&self, target: &Target, depth: f64) -> Contact {
        let mut contact = match target.primitive {
            Primitive::Triangle(corners) => self.triangle(target, &corners),
            Primitive::Sphere(center, radius) => self.sphere(target, center, radius, depth),
            Primitive::Segment(ends) => self.segment(target, ends),
        };
        self.cut(&mut contact);
        contact
    }

    /// The contact with a smooth surface that is known only by a depth on the ray and its normal there.
    pub fn surface(&self, depth: f64, normal: DVec3) -> Contact {
        let point = self.ray.at(depth);
        let displacement = self.precision.displacement(self.view, point, 0.0, depth);
        let slack = self.slack(
            depth,
            self.along_slope(normal, self.ray.direction, depth, 0.0, displacement),
            self.stored(depth),
        );
        let tolerance = self.tolerance(displacement, depth);
        let mut contact = Contact { fit: Fit::On, depth, slack, point, normal, weights: DVec3::X, tolerance };
        self.cut(&mut contact);
        contact
    }

    /// Whether the rasteriser could have left out a contact that the ray hits: it is at an outline or a cut.
    pub fn is_marginal(&self, target: &Target, contact: &Contact) -> bool {
        let clearance = match target.primitive {
            Primitive::Triangle(corners) => {
                self.nearest_on_outline(target, &corners).map_or(0.0, |(_, distance)| distance)
            }
            Primitive::Sphere(center, radius) => {
                let passage = Passage::new(&target.placement.local_ray(&self.ray), center, radius);
                -self.beyond_rim(target, &passage, radius)
            }
            Primitive::Segment(ends) => self
                .nearest_on(target, ends, target.half_width)
                .map_or(0.0, |(_, distance)| target.half_width - distance),
        };
        clearance <= contact.tolerance || self.cuts(contact).any(|(margin, allowance)| margin <= allowance)
    }

    /// For each plane that may cut the contact away: how far inside it the contact is, and how much of that is unsure.
    #[inline]
    fn cuts(&self, contact: &Contact) -> impl Iterator<Item = (f64, f64)> {
        let Contact { depth, slack, point, tolerance, .. } = *contact;
        let sections = self.sections.iter().map(move |plane| {
            // The GPU tests a point that it rebuilds from the pixel and its depth.
            let unsure = slack * self.ray.direction.length() + tolerance * self.view.pixel_size(depth);
            (plane.height(point), (unsure + self.view.rounding(point, 0.0)) * plane.normal.length())
        });
        [(depth - self.view.near, slack), (self.view.far - depth, slack)].into_iter().chain(sections)
    }

    #[inline(always)]
    fn cut(&self, contact: &mut Contact) {
        if contact.depth < self.view.near || contact.depth > self.view.far || !self.sections.is_empty() {
            for (margin, allowance) in self.cuts(&{ *contact }) {
                contact.require(margin, allowance, Reason::CutAway);
            }
        }
    }

    #[inline]
    fn displacement(&self, target: &Target, depth: f64) -> f64 {
        self.precision.displacement(self.view, target.origin, target.reach, depth)
    }

    #[inline]
    fn tolerance(&self, displacement: f64, depth: f64) -> f64 {
        // Away from the image's centre, a displacement along the view axis moves the image too.
        std::f64::consts::SQRT_2 * self.precision.shift(self.view)
            + displacement * self.ray.direction.length() / self.view.pixel_size(depth).abs()
    }

    #[inline]
    fn stored(&self, depth: f64) -> f64 {
        self.precision.storage(self.view, self.view.q(depth).abs())
    }

    /// How far a surface may be from where it should be along `normal`, in units of that one's length.
    #[inline]
    fn along_normal(&self, normal: DVec3, depth: f64, miss: f64, displacement: f64) -> f64 {
        let steps = &self.view.offset_from_lens;
        let per_pixel = (normal.dot(steps.x_axis).abs() + normal.dot(steps.y_axis).abs()) * self.view.w(depth).abs();
        (self.precision.shift(self.view) + miss) * per_pixel + displacement * normal.length()
    }

    /// The same as a view depth, for a plane.
    #[inline]
    fn along_slope(&self, normal: DVec3, direction: DVec3, depth: f64, miss: f64, displacement: f64) -> f64 {
        self.along_normal(normal, depth, miss, displacement) / normal.dot(direction).abs()
    }

    /// The slack in view depth, from first-order errors in that and in `q`.
    #[inline]
    fn slack(&self, depth: f64, in_depth: f64, in_q: f64) -> f64 {
        if !self.view.perspective {
            return (in_depth + in_q).min(f64::MAX);
        }
        let first_order = in_depth + in_q * depth * depth;
        if first_order < depth { first_order * depth / (depth - first_order) } else { f64::MAX }
    }

    #[inline(always)]
    fn triangle(&self, target: &Target, corners: &[DVec3; 3]) -> Contact {
        let placement = target.placement;
        let crossing = Tester::new(placement.local_ray(&self.ray)).intersect(corners);
        let normal = placement.normal(triangle::normal(corners));
        let lens_from_local = self.view.lens_from(&placement.world_from_local);
        let lens = corners.map(|corner| lens_from_local.transform_point3(corner));
        // The transformed normal already follows a mirror, as the winding rule does.
        let facing = target.double_sided || normal.dot(self.ray.direction) < 0.0;
        let (weights, depth, point, direction, miss) = match crossing
            .filter(|crossing| facing && self.view.w(crossing.t) > 0.0)
        {
            Some(crossing) => (crossing.weights, crossing.t, self.ray.at(crossing.t), self.ray.direction, None),
            None => {
                let (weights, miss) = self.nearest_on_outline(target, corners).unwrap_or((DVec3::X, f64::INFINITY));
                let blend = |[a, b, c]: [DVec3; 3]| a * weights.x + b * weights.y + c * weights.z;
                let point = placement.world_from_local.transform_point3(blend(*corners));
                (weights, blend(lens).z, point, self.view.ray(self.view.position(blend(lens))).direction, Some(miss))
            }
        };
        let displacement = self.displacement(target, depth);
        let tolerance = self.tolerance(displacement, depth);
        let in_depth = self.along_slope(normal, direction, depth, miss.unwrap_or(0.0).min(tolerance), displacement);
        let in_q = self.precision.interpolation(self.view, &lens, self.position).max(self.stored(depth));
        let fit = match miss {
            None => Fit::On,
            Some(miss) if miss > tolerance => {
                Fit::Off(if crossing.is_some() && !facing { Reason::BackFace } else { Reason::Missed })
            }
            // Only a triangle that is thinner than the tolerance can show its back.
            Some(_) if !facing && !self.is_edge_on(&lens, tolerance) => Fit::Off(Reason::BackFace),
            Some(_) => Fit::Near,
        };
        Contact { fit, depth, slack: self.slack(depth, in_depth, in_q), point, normal, weights, tolerance }
    }

    fn is_edge_on(&self, lens: &[DVec3; 3], tolerance: f64) -> bool {
        let frustum = self.view.whole_frustum(0.0);
        let clipped = lens.iter().any(|&corner| frustum.iter().any(|plane| plane.height(corner) < 0.0));
        let [a, b, c] = lens.map(|corner| self.view.position(corner));
        // A clipped one is drawn as a fan, any blade of which may be thin.
        clipped || (b - a).perp_dot(c - a).abs() <= tolerance * (a.distance(b) + b.distance(c) + c.distance(a))
    }

    /// The weights of the point on the triangle's edges that is nearest in the image, and its distance in pixels.
    #[cold]
    fn nearest_on_outline(&self, target: &Target, corners: &[DVec3; 3]) -> Option<(DVec3, f64)> {
        let edge = |from: usize| {
            let to = (from + 1) % 3;
            let (share, distance) = self.nearest_on(target, [corners[from], corners[to]], 0.0)?;
            Some((DVec3::AXES[from] * (1.0 - share) + DVec3::AXES[to] * share, distance))
        };
        (0..3).map(|from| edge(from).unwrap_or((DVec3::X, f64::INFINITY))).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn nearest_on(&self, target: &Target, ends: [DVec3; 2], half_width: f64) -> Option<(f64, f64)> {
        nearest_on_segment(self.view, target.placement, ends, half_width, self.position)
    }

    /// How far outside the sphere's outline the pixel lies, in pixels; negative inside.
    #[inline]
    fn beyond_rim(&self, target: &Target, passage: &Passage, radius: f64) -> f64 {
        let outward = target.placement.normal(passage.offset.normalize_or(DVec3::X));
        let steps = &self.view.offset_from_lens;
        let per_pixel = DVec2::new(outward.dot(steps.x_axis), outward.dot(steps.y_axis)).length()
            * self.view.w(passage.closest).abs();
        (passage.offset.length() - radius) / per_pixel
    }

    #[inline(always)]
    fn sphere(&self, target: &Target, center: DVec3, radius: f64, hint: f64) -> Contact {
        let placement = target.placement;
        let local = placement.local_ray(&self.ray);
        let passage = Passage::new(&local, center, radius);
        let (depth, spoke, point, inside) = match passage.roots() {
            Some([enter, leave]) => {
                let inside = (leave - hint).abs() < (enter - hint).abs();
                let depth = if inside { leave } else { enter };
                (depth, local.at(depth) - center, self.ray.at(depth), inside)
            }
            None => {
                let spoke = passage.offset.normalize() * radius;
                let point = placement.world_from_local.transform_point3(center + spoke);
                (self.view.lens(point).z, spoke, point, false)
            }
        };
        let normal = placement.normal(spoke);
        let displacement = self.displacement(target, depth);
        let tolerance = self.tolerance(displacement, depth);
        // Moving the sphere changes the square of the half chord by at most this. The root of that is bounded even
        // at the rim, where the slope is not.
        let stretch = [0, 1, 2].map(|axis| placement.local_from_world.col(axis).length_squared()).iter().sum::<f64>();
        let moved = tolerance * self.view.pixel_size(depth).abs();
        let change = 2.0 * self.along_normal(normal, depth, 0.0, displacement) + moved * moved * stretch;
        let half_chord = passage.half_chord_squared.max(0.0);
        let in_depth = change / (half_chord.max(change) * local.direction.length_squared()).sqrt();
        let slack = in_depth + (depth - passage.closest).abs() * f64::from(u8::from(half_chord == 0.0));
        let slack = slack + self.slack(depth, 0.0, self.stored(depth));
        let mut contact = Contact { fit: Fit::On, depth, slack, point, normal, weights: DVec3::X, tolerance };
        if passage.half_chord_squared < 0.0 {
            contact.require(-self.beyond_rim(target, &passage, radius), tolerance, Reason::Missed);
        } else if inside && !target.double_sided {
            contact.require(2.0 * (passage.closest - depth), 2.0 * slack, Reason::BackFace);
        }
        contact
    }

    fn segment(&self, target: &Target, ends: [DVec3; 2]) -> Contact {
        let world = &target.placement.world_from_local;
        let (share, distance) = self.nearest_on(target, ends, target.half_width).unwrap_or((0.0, f64::INFINITY));
        let point = world.transform_point3(ends[0].lerp(ends[1], share));
        let depth = self.view.lens(point).z;
        let displacement = self.displacement(target, depth);
        let tolerance = self.tolerance(displacement, depth);
        let lens = ends.map(|end| self.view.lens_from(world).transform_point3(end));
        let drawn = clip::segment(lens, &self.view.whole_frustum(target.half_width + 1.0));
        let [a, b] = drawn.map_or(lens, |ends| ends.map(|end| end.point));
        // Moving the ends slides the nearest point along the segment, and turns the segment under the pixel.
        let length = self.view.position(a).distance(self.view.position(b));
        let slide = (2.0 * tolerance * (1.0 + 2.0 * target.half_width / length) / length).min(1.0);
        let (qa, qb) = (self.view.q(a.z), self.view.q(b.z));
        let in_q = slide * (qa - qb).abs() + self.precision.storage(self.view, qa.abs().max(qb.abs()));
        let (slack, weights) = (self.slack(depth, displacement, in_q), DVec3::new(1.0 - share, share, 0.0));
        let mut contact = Contact { fit: Fit::On, depth, slack, point, normal: self.ray.direction, weights, tolerance };
        contact.require(target.half_width - distance, tolerance, Reason::Missed);
        contact
    }
}

/// The share of the way along a segment that is nearest to `position` in the image, and its distance in pixels.
/// Only the part that is drawn counts; `None` if there is none.
pub(crate) fn nearest_on_segment(
    view: &View,
    placement: &Placement,
    ends: [DVec3; 2],
    half_width: f64,
    position: DVec2,
) -> Option<(f64, f64)> {
    let lens_from_local = view.lens_from(&placement.world_from_local);
    let [a, b] =
        clip::segment(ends.map(|end| lens_from_local.transform_point3(end)), &view.whole_frustum(half_width + 1.0))?;
    let (share, distance) = view.nearest_on_segment([a.point, b.point], position);
    Some((a.weights.y + (b.weights.y - a.weights.y) * share, distance))
}
