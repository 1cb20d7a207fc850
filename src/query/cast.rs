//! The analytic ray cast. It uses no GPU, and shares only the scene with the ID path.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, UVec2};

use super::{Hit, contact, cutout};
use crate::error::Result;
use crate::geometry::sphere::Passage;
use crate::geometry::triangle::{self, Tester};
use crate::geometry::{Plane, Ray, View};
use crate::scene::{Item, ObjectId, Primitive, Scene};

/// Where a ray meets an item's primitive.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Crossing<'a> {
    pub item: &'a Item,
    pub slot: u32,
    pub t: f64,
    pub weights: DVec3,
}

impl Crossing<'_> {
    pub fn object(&self) -> ObjectId {
        self.item.object_at(self.slot)
    }

    #[inline]
    pub fn hit(&self, ray: &Ray, pixel: UVec2) -> Hit {
        let placement = &self.item.placement;
        let (point, normal) = match self.item.primitives.get(self.slot) {
            Primitive::Triangle(corners) => (ray.at(self.t), placement.normal(triangle::normal(&corners))),
            Primitive::Sphere(center, _) => {
                (ray.at(self.t), placement.normal(placement.local_ray(ray).at(self.t) - center))
            }
            Primitive::Segment([a, b]) => {
                (placement.world_from_local.transform_point3(a.lerp(b, self.weights.y)), ray.direction)
            }
        };
        item_hit(self.item, self.slot, self.weights, bare_hit((), ray, pixel, point, normal))
    }
}

/// A hit with no primitive.
#[inline(always)]
pub(crate) fn bare_hit<O>(object: O, ray: &Ray, pixel: UVec2, point: DVec3, normal: DVec3) -> Hit<O> {
    let direction = ray.direction.normalize();
    let normal = normal.normalize_or(direction);
    Hit {
        object,
        primitive: None,
        barycentric: None,
        uv: None,
        pixel,
        point,
        distance: (point - ray.origin).dot(direction),
        // Adding zero turns −0 into 0.
        normal: if normal.dot(direction) > 0.0 { -normal } else { normal } + 0.0,
        snap: None,
    }
}

/// A bare hit, with what the scene knows of its primitive.
#[inline(always)]
pub(crate) fn item_hit(item: &Item, slot: u32, weights: DVec3, bare: Hit<()>) -> Hit {
    let primitives = &item.primitives;
    let is_triangle = matches!(primitives.topology, crate::scene::Topology::Triangles(_));
    Hit {
        object: item.object_at(slot),
        primitive: (is_triangle || primitives.is_wide())
            .then(|| item.first_primitive.saturating_add(primitives.index_of_slot[slot as usize])),
        barycentric: is_triangle.then_some(weights),
        uv: primitives.uv(slot, weights),
        pixel: bare.pixel,
        point: bare.point,
        distance: bare.distance,
        normal: bare.normal,
        snap: None,
    }
}

/// A ray with the planes that limit it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub ray: Ray,
    pub near: f64,
    pub sections: &'a [Plane],
}

impl Probe<'_> {
    #[inline]
    fn keeps(&self, point: DVec3) -> bool {
        self.sections.iter().all(|plane| plane.height(point) >= 0.0)
    }

    /// Reports the visible crossings of an item's triangles or spheres up to `far`.
    /// `found` returns the `far` to go on with, and so does this.
    #[inline]
    pub fn item<'s>(&self, item: &'s Item, far: f64, found: &mut impl FnMut(Crossing<'s>, f64) -> f64) -> f64 {
        let tester = Tester::new(item.placement.local_ray(&self.ray));
        item.primitives.bvh.cast(&tester.ray, self.near, far, |slots, far| self.slots(item, &tester, slots, far, found))
    }

    #[inline]
    pub fn slots<'s>(
        &self,
        item: &'s Item,
        tester: &Tester,
        slots: Range<u32>,
        mut far: f64,
        found: &mut impl FnMut(Crossing<'s>, f64) -> f64,
    ) -> f64 {
        for slot in slots {
            let mut offer = |t: f64, weights: DVec3, front: bool| {
                let in_view = t >= self.near && t <= far && (front || item.material.double_sided);
                if in_view
                    && !item.is_masked(slot)
                    && self.keeps(self.ray.at(t))
                    && cutout::is_solid(item, slot, weights)
                {
                    far = found(Crossing { item, slot, t, weights }, far);
                }
            };
            match item.primitives.get(slot) {
                // In the object's own space a mirror has not flipped the winding.
                Primitive::Triangle(corners) => {
                    if let Some(crossing) = tester.intersect(&corners) {
                        offer(crossing.t, crossing.weights, crossing.front);
                    }
                }
                Primitive::Sphere(center, radius) => {
                    if let Some([enter, leave]) = Passage::new(&tester.ray, center, radius).roots() {
                        offer(enter, DVec3::X, true);
                        offer(leave, DVec3::X, false);
                    }
                }
                Primitive::Segment(_) => {}
            }
        }
        far
    }
}

impl Scene {
    /// The nearest surface on a ray, at any distance ahead of its origin. Lines and points, which have a width only
    /// in an image, are not hit.
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.cast_ray_where(ray, |_| true)
    }

    /// The same among the objects that `filter` accepts.
    pub fn cast_ray_where(&self, ray: &Ray, filter: impl Fn(ObjectId) -> bool) -> Option<Hit> {
        let mut nearest = None;
        if ray.origin.is_finite() && ray.direction.length_squared().is_normal() {
            self.surfaces(&Probe { ray: *ray, near: 0.0, sections: &self.sections }, f64::MAX, &mut |crossing, far| {
                if !filter(crossing.object()) {
                    return far;
                }
                nearest = Some(crossing);
                crossing.t
            });
        }
        nearest.map(|crossing| crossing.hit(ray, UVec2::ZERO))
    }

    /// The nearest thing at a pixel, by the ray cast alone.
    ///
    /// # Errors
    /// If the pixel is outside the view.
    pub fn cast(&self, view: &View, pixel: impl Into<UVec2>) -> Result<Option<Hit>> {
        let pixel = pixel.into();
        view.require(pixel)?;
        Ok(self.nearest(view, pixel).map(|crossing| crossing.hit(&view.pixel_ray(pixel), pixel)))
    }

    /// Everything that a pixel's ray crosses, near to far, each crossing once.
    ///
    /// # Errors
    /// If the pixel is outside the view.
    pub fn cast_all(&self, view: &View, pixel: impl Into<UVec2>) -> Result<Vec<Hit>> {
        let pixel = pixel.into();
        view.require(pixel)?;
        let mut kept: Vec<Crossing> = Vec::new();
        for crossing in self.crossings_before(view, pixel, view.far) {
            // Both triangles of a shared edge report it, and so do both segments of a joint.
            let joint = 2.0 * crossing.item.half_width() * view.pixel_size(crossing.t);
            let same = joint + 1e-12 * (crossing.t.abs() + crossing.item.reach);
            let mut close = kept.iter().rev().take_while(|earlier| crossing.t - earlier.t <= same);
            if !close.any(|earlier| earlier.object() == crossing.object()) {
                kept.push(crossing);
            }
        }
        Ok(kept.iter().map(|crossing| crossing.hit(&view.pixel_ray(pixel), pixel)).collect())
    }

    #[inline]
    pub(crate) fn nearest(&self, view: &View, pixel: UVec2) -> Option<Crossing<'_>> {
        let mut nearest = None;
        self.crossings(view, pixel.as_dvec2() + 0.5, view.far, &mut |crossing, _| {
            nearest = Some(crossing);
            crossing.t
        });
        nearest
    }

    /// All crossings up to a view depth, near to far.
    pub(crate) fn crossings_before(&self, view: &View, pixel: UVec2, far: f64) -> Vec<Crossing<'_>> {
        let mut all = Vec::new();
        self.crossings(view, pixel.as_dvec2() + 0.5, far.min(view.far), &mut |crossing, far| {
            all.push(crossing);
            far
        });
        all.sort_by(|a, b| a.t.total_cmp(&b.t));
        all
    }

    #[inline]
    pub(crate) fn surfaces<'s>(
        &'s self,
        probe: &Probe,
        far: f64,
        found: &mut impl FnMut(Crossing<'s>, f64) -> f64,
    ) -> f64 {
        self.index.bvh.cast(&probe.ray, probe.near, far, |slots, far| match self.index.in_slot(slots.start) {
            Some((_, item)) if item.pickable && !item.primitives.is_wide() => probe.item(item, far, found),
            _ => far,
        })
    }

    #[inline]
    fn crossings<'s>(
        &'s self,
        view: &View,
        position: DVec2,
        far: f64,
        found: &mut impl FnMut(Crossing<'s>, f64) -> f64,
    ) {
        let probe = Probe { ray: view.ray(position), near: view.near, sections: &self.sections };
        let mut far = self.surfaces(&probe, far.min(f64::MAX), found);
        if self.index.half_width == 0.0 {
            return;
        }
        self.primitives_between(
            &View { far, ..*view },
            position,
            position,
            Item::half_width_if_wide,
            &mut |item, slot| {
                if let Some(crossing) =
                    wide_crossing(view, &probe, item, slot, position).filter(|crossing| crossing.t <= far)
                {
                    far = found(crossing, far);
                }
            },
        );
    }

    /// Visits the pickable primitives whose boxes reach between two positions in the image.
    /// `margin` gives, for each item, how many pixels further it reaches, or `None` to leave it out.
    pub(crate) fn primitives_between<'s>(
        &'s self,
        view: &View,
        low: DVec2,
        high: DVec2,
        margin: impl Fn(&Item) -> Option<f64>,
        visit: &mut impl FnMut(&'s Item, u32),
    ) {
        let (lens_from_world, widest) = (view.lens_from(&DAffine3::IDENTITY), self.index.half_width + 0.01);
        self.index.bvh.search(
            &|bounds| view.sees(&lens_from_world, bounds, low - widest, high + widest).is_some(),
            &mut |slots| {
                let Some((_, item)) = self.index.in_slot(slots.start).filter(|(_, item)| item.pickable) else { return };
                let Some(margin) = margin(item).map(|margin| margin + 0.01) else { return };
                let lens_from_local = view.lens_from(&item.placement.world_from_local);
                item.primitives.bvh.search(
                    &|bounds| view.sees(&lens_from_local, bounds, low - margin, high + margin).is_some(),
                    &mut |slots| {
                        slots.filter(|&slot| !item.is_masked(slot)).for_each(|slot| visit(item, slot));
                    },
                );
            },
        );
    }
}

impl Item {
    fn half_width_if_wide(&self) -> Option<f64> {
        self.primitives.is_wide().then(|| self.half_width())
    }
}

fn wide_crossing<'s>(view: &View, probe: &Probe, item: &'s Item, slot: u32, position: DVec2) -> Option<Crossing<'s>> {
    let Primitive::Segment(ends) = item.primitives.get(slot) else { return None };
    let (share, distance) = contact::nearest_on_segment(view, &item.placement, ends, item.half_width(), position)?;
    let point = item.placement.world_from_local.transform_point3(ends[0].lerp(ends[1], share));
    let crossing = Crossing { item, slot, t: view.lens(point).z, weights: DVec3::new(1.0 - share, share, 0.0) };
    (distance <= item.half_width() && probe.keeps(point)).then_some(crossing)
}
