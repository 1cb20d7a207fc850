//! Exact spheres. They are tested in their object's own space, so any transform makes an exact ellipsoid.

use glam::{DAffine3, DVec2, DVec3};

use super::cut_sphere::CutSphere;
use super::{Geometry, Intersection, SurfacePoint};
use crate::geometry::region::clamp_share;
use crate::geometry::{
    Bounds, Contact, DrawnAs, Fit, Margin, Misfit, Overlap, Placement, Plane, PreparedRay, Ray, Sample, Selector, View,
    in_range,
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

/// How a ray's line passes a sphere.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Passage {
    /// The ray parameter of the closest approach to the centre.
    pub closest: f64,
    /// The vector from the centre to the point of closest approach.
    offset: DVec3,
    /// The square of half the chord; negative for a miss.
    half_chord_squared: f64,
    speed_squared: f64,
}

impl Passage {
    /// The ray parameters at which the line enters and leaves the sphere.
    #[inline]
    pub fn roots(&self) -> Option<[f64; 2]> {
        if self.half_chord_squared >= 0.0 {
            let half = (self.half_chord_squared / self.speed_squared).sqrt();
            Some([self.closest - half, self.closest + half])
        } else {
            None
        }
    }
}

impl Sphere {
    #[inline]
    pub fn passage(&self, ray: &Ray) -> Passage {
        // Measured from the closest approach, since b² − 4ac cancels for a small, distant sphere.
        let from_center = ray.origin - self.center;
        let speed_squared = ray.direction.length_squared();
        let closest = -from_center.dot(ray.direction) / speed_squared;
        let offset = from_center + ray.direction * closest;
        let half_chord_squared = self.radius * self.radius - offset.length_squared();
        Passage {
            closest,
            offset,
            half_chord_squared,
            speed_squared,
        }
    }

    /// The position on the image segment from `a` to `b` whose ray passes nearest to the sphere's centre. Distance is
    /// measured in the sphere's local space.
    fn nearest_on_side(&self, view: &View, placement: &Placement, [a, b]: [DVec2; 2]) -> DVec2 {
        let first = placement.local_ray(&view.ray(a));
        let second = placement.local_ray(&view.ray(b));
        // The rays through the segment form a plane. The centre, projected onto that plane, has the coordinates
        // `along`, in the first ray's direction, and `aside`, towards the second ray.
        let sweep = second.at(1.0) - first.at(1.0);
        let normal = first.direction.cross(sweep);
        let offset = self.center - first.origin;
        let along = offset.cross(sweep).dot(normal);
        let aside = first.direction.cross(offset).dot(normal);
        let whole_side = if view.perspective {
            along
        } else {
            normal.length_squared()
        };
        a.lerp(b, clamp_share(aside / whole_side))
    }
}

impl Geometry for Sphere {
    #[inline]
    fn is_sound(&self) -> bool {
        self.radius > 0.0 && in_range(self.center.abs() + self.radius)
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::around(self.center, DVec3::splat(self.radius))
    }

    fn world_bounds(&self, world_from_local: &DAffine3) -> Bounds {
        let stretch = DVec3::from([0, 1, 2].map(|axis| world_from_local.matrix3.row(axis).length()));
        Bounds::around(world_from_local.transform_point3(self.center), stretch * self.radius)
    }

    #[inline(always)]
    fn intersect(&self, prepared: &PreparedRay, mut found: impl FnMut(Intersection)) {
        if let Some([enter, leave]) = self.passage(&prepared.ray).roots() {
            found(Intersection {
                t: enter,
                weights: DVec3::X,
                front: true,
                aside: 0.0,
            });
            found(Intersection {
                t: leave,
                weights: DVec3::X,
                front: false,
                aside: 0.0,
            });
        }
    }

    #[inline(always)]
    fn surface_point(&self, placement: &Placement, ray: &Ray, at: &Intersection) -> SurfacePoint {
        let spoke = placement.local_ray(ray).at(at.t) - self.center;
        SurfacePoint {
            point: ray.at(at.t),
            normal: placement.normal(spoke),
        }
    }

    #[inline(always)]
    fn uncut_contact(&self, sample: &Sample, drawn_as: &DrawnAs, wanted_depth: f64) -> Contact {
        let placement = drawn_as.placement;
        let local = placement.local_ray(&sample.ray);
        let passage = self.passage(&local);

        // Take the intersection nearest to `wanted_depth`. If the ray misses, take the sphere's point nearest to the
        // ray.
        let depth;
        let spoke;
        let point;
        if let Some([enter, leave]) = passage.roots() {
            depth = if (leave - wanted_depth).abs() < (enter - wanted_depth).abs() {
                leave
            } else {
                enter
            };
            spoke = local.at(depth) - self.center;
            point = sample.ray.at(depth);
        } else {
            spoke = passage.offset.normalize() * self.radius;
            point = placement.point(self.center + spoke);
            depth = sample.view.in_view_space(point).z;
        }
        let normal = placement.normal(spoke);
        let displacement = sample.displacement(drawn_as, depth);
        let tolerance = sample.tolerance(displacement, depth);

        // Moving the sphere changes the square of the half chord by at most `change`. Bound the depth error by the
        // square root of that, which stays finite at the outline, where the depth's slope is infinite.
        let inverse = &placement.local_from_world;
        let stretch =
            inverse.x_axis.length_squared() + inverse.y_axis.length_squared() + inverse.z_axis.length_squared();
        let moved = tolerance * sample.view.pixel_size(depth).abs();
        let change = 2.0 * sample.error_along(normal, depth, 0.0, displacement) + moved * moved * stretch;
        let mut slack = change / (passage.half_chord_squared.max(change) * passage.speed_squared).sqrt();
        if passage.half_chord_squared <= 0.0 {
            slack += (depth - passage.closest).abs();
        }
        slack += sample.slack(depth, 0.0, sample.storage(depth));

        let mut contact = Contact {
            fit: Fit::On,
            point,
            depth,
            slack,
            normal,
            weights: DVec3::X,
            tolerance,
        };
        if passage.half_chord_squared < 0.0 {
            let outline = Margin {
                inside: self.clearance(sample, drawn_as),
                unsure: tolerance,
            };
            contact.require(outline, Misfit::Missed);
        } else if !drawn_as.double_sided {
            let front_half = Margin {
                inside: passage.closest - depth,
                unsure: slack,
            };
            contact.require(front_half, Misfit::BackFace);
        }
        contact
    }

    fn clearance(&self, sample: &Sample, drawn_as: &DrawnAs) -> f64 {
        let passage = self.passage(&drawn_as.placement.local_ray(&sample.ray));
        let outward = drawn_as.placement.normal(passage.offset.normalize_or(DVec3::X));
        let steps = &sample.view.offset_from_view;
        let gradient = DVec2::new(outward.dot(steps.x_axis), outward.dot(steps.y_axis));
        let per_pixel = gradient.length() * sample.view.w(passage.closest).abs();
        (self.radius - passage.offset.length()) / per_pixel
    }

    fn core(&self) -> &[DVec3] {
        std::slice::from_ref(&self.center)
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    fn vertices(&self) -> &[DVec3] {
        &[]
    }

    fn overlap(&self, selector: &Selector, drawn_as: &DrawnAs) -> Overlap {
        let Selector { view, region, .. } = selector;
        let view_from_local = view.view_from(&drawn_as.placement.world_from_local);
        let center = view_from_local.transform_point3(self.center);
        let radius_along = |plane: &Plane| self.radius * (view_from_local.matrix3.transpose() * plane.normal).length();
        let planes = selector.planes(0.0);
        if planes.iter().any(|plane| plane.height(center) < -radius_along(plane)) {
            return Overlap::No;
        }
        let footprint = view.footprint(&view_from_local, &self.bounds());
        let mut sides = region.sides_between(footprint.low, footprint.high);
        let cuts = |plane: &Plane| plane.height(center) < radius_along(plane);
        if planes.iter().any(cuts) {
            let view_from_unit = DAffine3::from_mat3_translation(view_from_local.matrix3 * self.radius, center);
            let kept = CutSphere::new(view_from_unit, planes.into_iter().filter(cuts));
            return if kept.reaches_into(selector, sides) {
                Overlap::Yes
            } else {
                Overlap::Unsure
            };
        }
        let crosses = |side| {
            let ray = view.ray(self.nearest_on_side(view, drawn_as.placement, side));
            self.passage(&drawn_as.placement.local_ray(&ray)).roots().is_some()
        };
        if region.contains(view.position(center)) || sides.any(crosses) {
            Overlap::Yes
        } else {
            Overlap::Unsure
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_distant_sphere_keeps_its_size() {
        let ray = Ray {
            origin: DVec3::ZERO,
            direction: DVec3::Z,
        };
        let roots = |x| {
            Sphere {
                center: DVec3::new(x, 0.0, 1e6),
                radius: 5e-4,
            }
            .passage(&ray)
            .roots()
        };
        let [enter, leave] = roots(3e-4).unwrap();
        assert!((leave - enter - 8e-4).abs() < 1e-9);
        assert!(roots(5.001e-4).is_none());
    }

    #[test]
    fn a_ray_aimed_at_a_surface_point_finds_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
        for _ in 0..10_000 {
            let center = vector() * 10.0;
            let spoke = vector();
            let origin = vector() * 20.0;
            let ray = Ray {
                origin,
                direction: center + spoke - origin,
            };
            let roots = Sphere {
                center,
                radius: spoke.length(),
            }
            .passage(&ray)
            .roots()
            .unwrap();
            let side = usize::from(spoke.dot(ray.direction) > 0.0);
            assert!((roots[side] - 1.0).abs() < 1e-9, "{roots:?}");
        }
    }
}
