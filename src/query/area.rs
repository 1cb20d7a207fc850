//! Box and lasso selection, by true shapes.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, UVec2};

use super::IdImage;
use super::cast::Probe;
use crate::error::{Result, ensure};
use crate::geometry::triangle::Tester;
use crate::geometry::{PixelRect, Plane, View, clip};
use crate::scene::{Alpha, Item, ObjectId, Primitive, Scene, Topology};

/// A polygon in the image. It may be concave, cross itself (even-odd), and reach outside the image.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    corners: Vec<DVec2>,
    low: DVec2,
    high: DVec2,
}

impl Region {
    /// The pixels from one corner pixel to the opposite one, both included.
    pub fn rect(corner: impl Into<glam::IVec2>, opposite: impl Into<glam::IVec2>) -> Self {
        let (a, b) = (corner.into().as_dvec2(), opposite.into().as_dvec2());
        let (low, high) = (a.min(b), a.max(b) + 1.0);
        Self { corners: vec![low, DVec2::new(high.x, low.y), high, DVec2::new(low.x, high.y)], low, high }
    }

    /// The polygon through these positions, closed by itself. A pixel is in it if its centre is.
    ///
    /// # Errors
    /// With fewer than three positions, or one that is not finite.
    pub fn lasso(positions: impl IntoIterator<Item = impl Into<DVec2>>) -> Result<Self> {
        let corners: Vec<DVec2> = positions.into_iter().map(Into::into).collect();
        ensure!(
            corners.len() >= 3 && corners.iter().all(|corner| corner.is_finite()),
            "a lasso needs three finite points or more"
        );
        let (low, high) =
            corners.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &corner| (low.min(corner), high.max(corner)));
        Ok(Self { corners, low, high })
    }

    pub(crate) fn bounds(&self, within: &PixelRect) -> PixelRect {
        PixelRect::covering(self.low, self.high).intersection(within)
    }

    fn contains(&self, position: DVec2) -> bool {
        encloses(&self.corners, position)
    }

    pub(crate) fn pixels(&self, within: &PixelRect) -> impl Iterator<Item = UVec2> + use<'_> {
        let rect = self.bounds(within);
        (rect.min.y..rect.max.y).flat_map(move |y| {
            let mut borders: Vec<_> = crossings(&self.corners, f64::from(y) + 0.5).collect();
            borders.sort_by(f64::total_cmp);
            let inside = move |x: &u32| borders.partition_point(|&border| border <= f64::from(*x) + 0.5) % 2 == 1;
            (rect.min.x..rect.max.x).filter(inside).map(move |x| UVec2::new(x, y))
        })
    }

    /// Whether a convex polygon, a segment or a point reaches into it, or within `margin` of it.
    fn touches(&self, shape: &[DVec2], margin: f64) -> bool {
        let near = |point: DVec2, [a, b]: [DVec2; 2]| {
            let share = on_side((point - a).dot(b - a) / (b - a).length_squared());
            point.distance(a.lerp(b, share)) < margin
        };
        let meet = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
            let crossed = (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
                && (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) < 0.0;
            crossed || (margin > 0.0 && (near(a, [c, d]) || near(c, [a, b])))
        };
        shape.iter().any(|&corner| self.contains(corner))
            || self.corners.iter().any(|&corner| encloses(shape, corner))
            || sides(shape).any(|side| sides(&self.corners).any(|own| meet(side, own)))
    }
}

/// A share of the way along a side, kept on it. A side of no length gives NaN, and then its start.
fn on_side(share: f64) -> f64 {
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

fn sides(polygon: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> + '_ {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

/// Where the polygon's sides cross a horizontal line.
fn crossings(polygon: &[DVec2], y: f64) -> impl Iterator<Item = f64> + '_ {
    sides(polygon)
        .filter(move |[a, b]| (a.y <= y) != (b.y <= y))
        .map(move |[a, b]| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x))
}

fn encloses(polygon: &[DVec2], position: DVec2) -> bool {
    crossings(polygon, position.y).filter(|&x| x <= position.x).count() % 2 == 1
}

/// What an area selection found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Area {
    found: BTreeSet<(ObjectId, Option<u32>)>,
}

impl Area {
    fn insert(&mut self, item: &Item, slot: u32, filter: &impl Fn(ObjectId) -> bool) {
        let is_sphere = matches!(item.primitives.topology, Topology::Spheres(_));
        let primitive =
            (!is_sphere).then(|| item.first_primitive.saturating_add(item.primitives.index_of_slot[slot as usize]));
        self.found.extend(Some((item.object_at(slot), primitive)).filter(|&(object, _)| filter(object)));
    }

    /// What an image of the scene shows in a region.
    pub(crate) fn visible(scene: &Scene, ids: &IdImage, region: &Region, filter: &impl Fn(ObjectId) -> bool) -> Self {
        let (mut area, mut last) = (Self::default(), None);
        for texel in ids
            .texels_in(region)
            .filter(|texel| last.replace((texel.object, texel.primitive)) != Some((texel.object, texel.primitive)))
        {
            if let Some(item) = scene.index.get(texel.object - 1).filter(|item| texel.primitive < item.primitives.slots)
            {
                area.insert(item, texel.primitive, filter);
            }
        }
        area
    }

    /// The objects, each once.
    pub fn objects(&self) -> Vec<ObjectId> {
        let mut objects: Vec<_> = self.found.iter().map(|&(object, _)| object).collect();
        objects.dedup();
        objects
    }

    /// An object's triangles, segments or points that were found, by their index in file order.
    pub fn primitives(&self, object: ObjectId) -> impl Iterator<Item = u32> + '_ {
        self.found.range((object, None)..=(object, Some(u32::MAX))).filter_map(|&(_, primitive)| primitive)
    }
}

impl Scene {
    /// Everything that `filter` accepts whose true surface reaches into a region, hidden behind other things or not.
    /// For only what can be seen, use [`Picker::select`](crate::Picker::select).
    pub fn select_through(&self, view: &View, region: &Region, filter: impl Fn(ObjectId) -> bool) -> Area {
        let (low, high) = (region.low.max(view.rect.min.as_dvec2()), region.high.min(view.rect.max.as_dvec2()));
        let mut area = Area::default();
        let sections: Vec<_> = self.sections.iter().map(|plane| view.lens_plane(plane)).collect();
        let planes: Vec<_> = view.whole_frustum(0.0).into_iter().chain(sections).collect();
        if low.cmplt(high).all() {
            self.primitives_between(view, low, high, |item| Some(item.half_width()), &mut |item, slot| {
                if self.reaches_into(view, region, &planes, item, slot) {
                    area.insert(item, slot, &filter);
                }
            });
        }
        area
    }

    fn reaches_into(&self, view: &View, region: &Region, planes: &[Plane], item: &Item, slot: u32) -> bool {
        let lens_from_local = view.lens_from(&item.placement.world_from_local);
        let lens = |point| lens_from_local.transform_point3(point);
        let position = |corner: &clip::Corner| view.position(corner.point);
        let primitive = item.primitives.get(slot);
        let is_hit = |position: DVec2| {
            let probe = Probe { ray: view.ray(position), near: view.near, sections: &self.sections };
            let (tester, mut hit) = (Tester::new(item.placement.local_ray(&probe.ray)), false);
            probe.slots(item, &tester, slot..slot + 1, view.far, &mut |_, far| {
                hit = true;
                far
            });
            hit
        };
        // What alpha or a plane leaves of a shape has no simple outline, so it is sampled at the pixels.
        let any_pixel = || {
            let print = view.footprint(&lens_from_local, &primitive.bounds());
            let within = PixelRect::covering(print.low, print.high).intersection(&view.rect);
            region.pixels(&within).any(|pixel| is_hit(pixel.as_dvec2() + 0.5))
        };
        match primitive {
            Primitive::Triangle(_) if matches!(item.material.alpha, Alpha::Mask(_)) => any_pixel(),
            Primitive::Triangle(corners) => {
                let polygon: arrayvec::ArrayVec<_, 16> =
                    clip::triangle(&corners.map(lens), planes).iter().map(position).collect();
                region.touches(&polygon, 0.0)
            }
            Primitive::Segment(ends) => clip::segment(ends.map(lens), planes)
                .is_some_and(|ends| region.touches(&ends.each_ref().map(position), item.half_width())),
            Primitive::Sphere(center, radius) => {
                let reach = |plane: &Plane| radius * (lens_from_local.matrix3.transpose() * plane.normal).length();
                if planes.iter().any(|plane| plane.height(lens(center)) < reach(plane)) {
                    return any_pixel();
                }
                region.contains(view.position(lens(center)))
                    || sides(&region.corners).any(|side| is_hit(nearest_to_center(view, item, center, side)))
            }
        }
    }
}

/// The position on a side of the region whose ray passes nearest to a point, in the item's own space.
fn nearest_to_center(view: &View, item: &Item, center: DVec3, [a, b]: [DVec2; 2]) -> DVec2 {
    let [first, second] = [a, b].map(|position| item.placement.local_ray(&view.ray(position)));
    // The side's rays sweep a plane. The point's shadow on it lies `along` a ray and `aside` towards the second.
    let sweep = second.at(1.0) - first.at(1.0);
    let (normal, offset) = (first.direction.cross(sweep), center - first.origin);
    let (along, aside) = (offset.cross(sweep).dot(normal), first.direction.cross(offset).dot(normal));
    let share = aside / if view.perspective { along } else { normal.length_squared() };
    a.lerp(b, on_side(share))
}
