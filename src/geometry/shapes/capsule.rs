//! Exact capsules: everything within a radius of a segment. They are tested in their object's own space, so they stay exact
//! under any transform.

use std::f64::consts::PI;

use glam::{DAffine3, DVec3};

use super::{Geometry, Intersection, Segment, Sphere, SurfacePoint, on_segment};
use crate::geometry::{
    Bounds, Contact, DrawnAs, Fit, Margin, Misfit, Overlap, Placement, PreparedRay, ROUNDOFF, Ray, Sample, Selector,
};

/// How often capsule.wgsl rounds a length as large as the capsule on the way to a hit: five times in the ray's start, five in
/// its direction, and six in the roots.
const SHADER_ROUNDINGS: f64 = 16.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Capsule {
    pub ends: [DVec3; 2],
    pub radius: f64,
}

impl Capsule {
    /// The vector from the first end to the second.
    pub fn axis(&self) -> DVec3 {
        self.ends[1] - self.ends[0]
    }

    pub fn middle(&self) -> DVec3 {
        self.ends[0].midpoint(self.ends[1])
    }

    fn sphere_at(&self, center: DVec3) -> Sphere {
        Sphere {
            center,
            radius: self.radius,
        }
    }

    fn grown(&self, margin: f64) -> Self {
        Self {
            radius: self.radius + margin,
            ..*self
        }
    }

    /// The vector to a point from the nearest point of the axis.
    pub fn spoke(&self, point: DVec3) -> DVec3 {
        point - on_segment(point, self.ends)
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.spoke(point).length() < self.radius
    }

    /// The outward unit normal at the surface point nearest to `point`.
    pub fn normal(&self, point: DVec3) -> DVec3 {
        let spoke = self.spoke(point);
        // On the axis, what is left of the spoke is rounding, which may point along it.
        let is_on_axis = spoke.length() <= 4.0 * f64::EPSILON * (point.length() + self.axis().length());
        if is_on_axis {
            self.axis().normalize_or(DVec3::Z).any_orthonormal_vector()
        } else {
            spoke.normalize()
        }
    }

    /// The point of its surface that is nearest to `point`, which may be inside.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        on_segment(point, self.ends) + self.normal(point) * self.radius
    }

    /// Its farthest point in a direction.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        self.ends[usize::from(self.axis().dot(direction) > 0.0)] + direction.normalize_or(DVec3::X) * self.radius
    }

    pub fn area(&self) -> f64 {
        2.0 * PI * self.radius * (self.axis().length() + 2.0 * self.radius)
    }

    pub fn volume(&self) -> f64 {
        PI * self.radius * self.radius * (self.axis().length() + 4.0 / 3.0 * self.radius)
    }

    /// The ray parameters at which a line enters and leaves it.
    pub fn roots(&self, ray: &Ray) -> Option<[f64; 2]> {
        // It is the convex union of a tube and two spheres, so the line enters where it first crosses any of them.
        let mut span = [f64::INFINITY, f64::NEG_INFINITY];
        let mut include = |t: f64| span = [span[0].min(t), span[1].max(t)];
        for end in self.ends {
            self.sphere_at(end)
                .passage(ray)
                .roots()
                .into_iter()
                .flatten()
                .for_each(&mut include);
        }
        let (along, length) = self.axis().normalize_and_length();
        let from_start = ray.origin - self.ends[0];
        let across = Ray {
            origin: from_start.reject_from_normalized(along),
            direction: ray.direction.reject_from_normalized(along),
        };
        let on_tube = self
            .sphere_at(DVec3::ZERO)
            .passage(&across)
            .roots()
            .into_iter()
            .flatten();
        let is_between_ends = |t: &f64| (0.0..=length).contains(&along.dot(from_start + ray.direction * *t));
        on_tube.filter(is_between_ends).for_each(include);
        (self.radius > 0.0 && span[0] <= span[1]).then_some(span)
    }

    /// The point of the axis that is nearest to a line, and the line's parameter there.
    fn closest_approach(&self, ray: &Ray) -> (DVec3, f64) {
        let axis = Ray {
            origin: self.ends[0],
            direction: self.axis(),
        };
        let center = axis.at(axis
            .closest_approach(ray)
            .map_or(0.0, |approach| approach.t.clamp(0.0, 1.0)));
        (center, self.sphere_at(center).passage(ray).closest)
    }

    /// Gives each half the colour of its own end.
    fn weights(&self, point: DVec3) -> DVec3 {
        if (point - self.middle()).dot(self.axis()) < 0.0 {
            DVec3::X
        } else {
            DVec3::Y
        }
    }

    /// How far the shader's f32 may move the surface, in world units.
    fn shader_rounding(&self, placement: &Placement, ray: &Ray) -> f64 {
        let size = self.bounds().transformed(&placement.world_from_local).size().length();
        SHADER_ROUNDINGS * ROUNDOFF * size * ray.direction.length()
    }
}

/// The most that a length grows on its way from the world to an object's own space.
fn stretch(placement: &Placement) -> f64 {
    let entries = placement.local_from_world.to_cols_array();
    let bound = || entries.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    placement.uniform_scale().map_or_else(bound, f64::recip)
}

impl Geometry for Capsule {
    fn is_sound(&self) -> bool {
        self.ends.iter().all(|&end| self.sphere_at(end).is_sound())
    }

    fn bounds(&self) -> Bounds {
        Bounds::of(self.ends).grown(self.radius)
    }

    fn world_bounds(&self, world_from_local: &DAffine3) -> Bounds {
        let [first, second] = self.ends.map(|end| self.sphere_at(end).world_bounds(world_from_local));
        first.union(second)
    }

    fn intersect(&self, prepared: &PreparedRay, mut found: impl FnMut(Intersection)) {
        for (t, front) in self.roots(&prepared.ray).into_iter().flatten().zip([true, false]) {
            let weights = self.weights(prepared.ray.at(t));
            found(Intersection {
                t,
                weights,
                front,
                aside: 0.0,
            });
        }
    }

    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint {
        SurfacePoint {
            point: ray.at(at.t),
            normal: placement.normal(self.spoke(placement.local_ray(ray).at(at.t))),
        }
    }

    #[inline(never)]
    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, wanted_depth: f64) -> Contact {
        let placement = drawn_as.placement;
        let local = placement.local_ray(&sample.ray);
        let roots = self.roots(&local);

        // Take the intersection nearest to `wanted_depth`. If the ray misses, take the point nearest to the ray.
        let side = roots.map_or(0, |[enter, leave]| {
            usize::from((leave - wanted_depth).abs() < (enter - wanted_depth).abs())
        });
        let on_ray = roots.map_or_else(|| self.closest_approach(&local).1, |roots| roots[side]);
        let on_surface = self.nearest(local.at(on_ray));
        let (point, depth) = match roots {
            Some(_) => (sample.ray.at(on_ray), on_ray),
            None => (
                placement.point(on_surface),
                sample.view.in_view_space(placement.point(on_surface)).z,
            ),
        };
        let displacement = sample.displacement(drawn_as, depth) + self.shader_rounding(placement, &sample.ray);
        let tolerance = sample.tolerance(displacement, depth);

        // What was drawn lies between a thinner capsule and a thicker one, so its depth lies between theirs. If the ray misses
        // the thinner one, it may lie anywhere in the thicker one.
        let margin = tolerance * sample.view.pixel_size(depth).abs() * stretch(placement);
        let outer = self.grown(margin).roots(&local).unwrap_or([on_ray; 2]);
        let inner = self.grown(-margin).roots(&local);
        let limits = inner.map_or(outer, |inner| [outer[side], inner[side]]);
        let spread = (limits[0] - depth).abs().max((limits[1] - depth).abs());
        let slack = spread + sample.slack(depth, 0.0, sample.storage(depth));

        let mut contact = Contact {
            fit: Fit::On,
            point,
            depth,
            slack,
            normal: placement.normal(self.spoke(on_surface)),
            weights: self.weights(on_surface),
            tolerance,
        };
        match roots {
            None => {
                let outline = Margin {
                    inside: self.clearance(sample, drawn_as).min(-f64::MIN_POSITIVE),
                    unsure: tolerance,
                };
                contact.require(outline, Misfit::Missed);
            }
            Some([enter, leave]) if !drawn_as.double_sided => {
                let front_half = Margin {
                    inside: f64::midpoint(enter, leave) - depth,
                    unsure: slack,
                };
                contact.require(front_half, Misfit::BackFace);
            }
            Some(_) => {}
        }
        contact
    }

    /// Under an uneven scale this is a lower bound, since the shader's rounding is that of the thinnest direction.
    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        let local = drawn_as.placement.local_ray(&sample.ray);
        let (center, depth) = self.closest_approach(&local);
        let per_pixel = sample.view.pixel_size(depth).abs() * stretch(drawn_as.placement);
        (self.radius - center.distance(local.at(depth))) / per_pixel
    }

    fn core(&self) -> &[DVec3] {
        &self.ends
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    fn vertices(&self) -> &[DVec3] {
        &[]
    }

    /// A region that meets a capsule meets one of its ends or its axis, or else has a corner on it.
    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap {
        let Selector { view, region, .. } = selector;
        let of_ends = self.ends.map(|end| self.sphere_at(end).overlap(selector, drawn_as));
        let of_axis = Segment { ends: self.ends }.overlap(selector, drawn_as);
        let footprint = view.footprint(&view.view_from(&drawn_as.placement.world_from_local), &self.bounds());
        let planes = selector.planes(0.0);
        let is_on_it = |corner| {
            let ray = view.ray(corner);
            let is_kept = |t| {
                planes
                    .iter()
                    .all(|plane| plane.height(view.in_view_space(ray.at(t))) >= 0.0)
            };
            self.roots(&drawn_as.placement.local_ray(&ray))
                .into_iter()
                .flatten()
                .any(is_kept)
        };
        let mut corners = region.sides_between(footprint.low, footprint.high).flatten();
        let is_met = of_ends
            .into_iter()
            .chain([of_axis])
            .any(|overlap| matches!(overlap, Overlap::Yes));
        if is_met || corners.any(is_on_it) {
            Overlap::Yes
        } else {
            Overlap::Unsure
        }
    }
}
