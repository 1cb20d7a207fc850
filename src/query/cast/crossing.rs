//! Tracing a ray through a world, and the rule that decides what it hits first.
//!
//! A *crossing* is a place where the ray hits a visible primitive. Crossings whose depths f64 can't tell apart are a
//! tie. In a tie, a line or point wins over a surface. Between two lines or points, the one nearer to the pixel's
//! centre wins. Otherwise the one later in the scene wins. The order in which crossings are found never matters, so a
//! ray cast and the proof of a pick always name the same one.

use std::cmp::Ordering;

use glam::{DVec2, DVec3, UVec2};

use super::cutout;
use crate::geometry::{Beam, Geometry, Intersection, Order, PreparedRay, Primitive, Ray, Span, View};
use crate::query::Hit;
use crate::scene::{Copies, Item, ObjectId, Slot, World};

/// A margin for f64's roundings in a ray test, as a fraction of the coordinates that go into the test.
const TIE: f64 = 8.0 * f64::EPSILON;
/// A margin in pixels that exceeds f64's error in projecting a box's outline into the image.
pub(super) const SEARCH_MARGIN: f64 = 0.01;

/// A ray with the range of its parameter.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub ray: Ray,
    near: f64,
    far: f64,
    /// The view, and the ray's pinhole position in its image. A *free* ray has none. It meets both sides of every face,
    /// and lines and points have no width for it.
    image: Option<InImage<'a>>,
    /// Whether it meets the facets that the GPU draws, and not the true faces that they stand for.
    meets_facets: bool,
}

/// A position in a view's image.
#[derive(Debug, Clone, Copy)]
struct InImage<'a> {
    view: &'a View,
    position: DVec2,
}

impl<'a> Probe<'a> {
    /// A probe for a free ray, between two values of its parameter.
    #[inline]
    pub fn free(ray: Ray, near: f64, far: f64) -> Self {
        Self {
            ray,
            near,
            far: far.min(f64::MAX),
            image: None,
            meets_facets: false,
        }
    }

    /// A probe for what a view shows at a pinhole position. The ray's parameter is the view depth.
    #[inline]
    pub fn through(view: &'a View, position: DVec2) -> Self {
        Self {
            ray: view.pinhole_ray(position),
            near: view.near,
            far: view.far.min(f64::MAX),
            image: Some(InImage { view, position }),
            meets_facets: false,
        }
    }

    /// A probe for what the GPU should draw at a position in the image.
    pub fn as_drawn(view: &'a View, position: DVec2) -> Self {
        Self {
            meets_facets: true,
            ..Self::through(view, position)
        }
    }

    /// A probe through a pixel's centre. `None` if the lens lets no ray land there.
    #[inline]
    pub fn through_pixel(view: &'a View, pixel: UVec2) -> Option<Self> {
        Some(Self::through(view, view.undistorted(pixel.as_dvec2() + 0.5)?))
    }

    #[inline(always)]
    fn meets_side(&self, item: &Item, at: &Intersection) -> bool {
        at.front || item.material.double_sided || self.image.is_none()
    }
}

/// Where a ray meets one of an item's primitives.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Crossing<'a> {
    pub item: &'a Item,
    pub slot: Slot,
    pub at: Intersection,
    /// How far rounding may have moved `at.t`.
    pub rounding: f64,
}

impl Crossing<'_> {
    pub fn object(&self) -> ObjectId {
        self.item.object_at(self.slot)
    }

    #[inline(always)]
    pub fn hit(&self, ray: &Ray, pixel: Option<UVec2>) -> Hit {
        let place = self.item.surface_point(self.slot, ray, &self.at);
        Hit::on_item(self.item, self.slot, self.at.weights, place, ray, pixel)
    }

    /// Whether both are one crossing that was found twice.
    #[inline(always)]
    fn is_same_as(&self, other: &Self) -> bool {
        std::ptr::eq(self.item, other.item) && self.slot == other.slot && self.at.front == other.at.front
    }

    /// Orders two crossings that tie in depth. The greater one wins.
    fn precedence(&self, other: &Self) -> Ordering {
        let is_wide = |crossing: &Self| crossing.item.primitives.is_wide();
        let place_in_scene = |crossing: &Self| {
            let Self { item, slot, .. } = *crossing;
            (
                item.tie_rank,
                item.object_at(slot).atom,
                item.primitive_number(slot),
                crossing.at.front,
            )
        };
        is_wide(self)
            .cmp(&is_wide(other))
            .then(other.at.aside.total_cmp(&self.at.aside))
            .then(place_in_scene(self).cmp(&place_in_scene(other)))
    }
}

/// The nearest crossings of one ray so far: those that may still turn out to be its first hit.
pub(super) struct Foremost<'a> {
    /// The ray parameter beyond which a crossing can no longer be the first hit, or tie with it.
    pub limit: f64,
    latest: Option<Crossing<'a>>,
    tied: Vec<Crossing<'a>>,
}

impl<'a> Foremost<'a> {
    #[inline(always)]
    pub fn within(limit: f64) -> Self {
        Self {
            limit,
            latest: None,
            tied: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.latest.is_none()
    }

    /// Adds a crossing, which must be within the limit, and returns the new limit.
    #[inline(always)]
    pub fn add(&mut self, crossing: Crossing<'a>) -> f64 {
        self.limit = self.limit.min(crossing.at.t + crossing.rounding);
        if let Some(earlier) = self.latest.replace(crossing)
            && earlier.at.t - earlier.rounding <= self.limit
            && !earlier.is_same_as(&crossing)
        {
            self.tied.push(earlier);
        }
        self.limit
    }

    #[inline(always)]
    pub fn first(mut self) -> Option<Crossing<'a>> {
        if self.tied.is_empty() {
            return self.latest;
        }
        self.tied.extend(self.latest);
        self.tied
            .retain(|crossing| crossing.at.t - crossing.rounding <= self.limit);
        self.tied.into_iter().max_by(Crossing::precedence)
    }
}

impl World {
    /// What a probe meets first, up to the parameter `limit`. The order changes only how soon the answer comes.
    #[inline]
    pub(crate) fn first(&self, probe: &Probe, limit: f64, order: Order) -> Option<Crossing<'_>> {
        let mut foremost = Foremost::within(limit);
        self.trace(probe, limit, order, Copies::Winner, &mut |crossing| {
            foremost.add(crossing)
        });
        foremost.first()
    }

    /// Whether `accept` returns true for any of a probe's crossings up to `limit`. The walk ends at the first such one.
    /// Of exact copies of an item, `accept` may see only one.
    #[inline]
    pub(crate) fn any(&self, probe: &Probe, limit: f64, mut accept: impl FnMut(&Crossing) -> bool) -> bool {
        let mut is_found = false;
        self.trace(probe, limit, Order::Any, Copies::Winner, &mut |crossing| {
            is_found = is_found || accept(&crossing);
            if is_found { f64::NEG_INFINITY } else { limit }
        });
        is_found
    }

    /// The probe's first crossing for which `accept` returns true, up to the parameter `limit`.
    #[inline]
    pub(crate) fn first_where(
        &self,
        probe: &Probe,
        limit: f64,
        accept: impl Fn(&Crossing) -> bool,
    ) -> Option<Crossing<'_>> {
        let mut foremost = Foremost::within(limit);
        self.trace(probe, limit, Order::NearestFirst, Copies::All, &mut |crossing| {
            if accept(&crossing) {
                foremost.add(crossing);
            }
            foremost.limit
        });
        foremost.first()
    }

    /// All of a probe's crossings up to the parameter `limit`, near to far. The list starts with the crossing that
    /// [`first`](Self::first) returns.
    pub(crate) fn crossings(&self, probe: &Probe, limit: f64) -> Vec<Crossing<'_>> {
        let mut all = Vec::new();
        self.trace(probe, limit, Order::Any, Copies::All, &mut |crossing| {
            all.push(crossing);
            limit
        });
        all.sort_by(|a, b| a.at.t.total_cmp(&b.at.t).then(b.precedence(a)));
        all.dedup_by(|a, b| a.is_same_as(b));
        // Each run of crossings that tie is put in order of precedence.
        let mut rest = &mut all[..];
        while let Some(nearest) = rest.first() {
            let end = nearest.at.t + nearest.rounding;
            let count = rest
                .iter()
                .take_while(|crossing| crossing.at.t - crossing.rounding <= end)
                .count();
            let (tied, later) = rest.split_at_mut(count.max(1));
            tied.sort_by(|a, b| b.precedence(a));
            rest = later;
        }
        all
    }

    /// A probe's crossings, near to far, with those of one object at one place counted once. A hit on a shared edge is
    /// reported by both triangles, and a hit on a polyline's joint by both segments.
    pub(crate) fn distinct_crossings(&self, probe: &Probe) -> Vec<Crossing<'_>> {
        /// Two crossings of one object count as one if they are closer than this fraction of their coordinates.
        const SAME_PLACE: f64 = 1e-12;
        let mut kept: Vec<Crossing> = Vec::new();
        for crossing in self.crossings(probe, f64::MAX) {
            let t = crossing.at.t;
            let pixel_size = probe.image.map_or(0.0, |image| image.view.pixel_size(t));
            let joint = 2.0 * crossing.item.half_width() * pixel_size;
            let extent = crossing.item.extent / probe.ray.direction.length();
            let same = joint + crossing.rounding + SAME_PLACE * (t.abs() + extent);
            let mut close = kept.iter().rev().take_while(|earlier| t - earlier.at.t <= same);
            if !close.any(|earlier| earlier.object() == crossing.object()) {
                kept.push(crossing);
            }
        }
        kept
    }

    /// Calls `found` with each visible crossing up to `limit`, in no set order and perhaps more than once. `found`
    /// returns the new limit.
    #[inline(always)]
    fn trace<'w>(
        &'w self,
        probe: &Probe,
        limit: f64,
        order: Order,
        copies: Copies,
        found: &mut impl FnMut(Crossing<'w>) -> f64,
    ) {
        let span = Span {
            near: probe.near,
            far: limit.min(probe.far),
        };
        let limit = self.cast(&probe.ray, span, order, copies, |item, limit| {
            self.trace_surfaces(item, probe, limit, order, found)
        });
        if self.half_width() > 0.0 && limit > f64::NEG_INFINITY {
            self.trace_lines_and_points(probe, limit, found);
        }
    }

    /// Calls `found` with each visible crossing of one item's triangles or spheres, up to `limit`. Returns the new
    /// limit.
    #[inline(never)]
    fn trace_surfaces<'w>(
        &self,
        item: &'w Item,
        probe: &Probe,
        limit: f64,
        order: Order,
        found: &mut impl FnMut(Crossing<'w>) -> f64,
    ) -> f64 {
        if !item.pickable || item.primitives.is_wide() {
            return limit;
        }
        let ray = item.placement.local_ray(&probe.ray);
        let span = Span {
            near: probe.near,
            far: limit,
        };
        if item.primitives.brep.is_some() && !probe.meets_facets {
            return self.trace_true_faces(item, probe, span, order, found);
        }
        item.primitives.cast(&ray, span, order, |slot, limit| {
            self.trace_surface(item, slot, probe, &PreparedRay::new(ray), limit, found)
        })
    }

    /// Calls `found` with each visible crossing of one item's true faces within a span. Returns the new limit.
    #[inline(never)]
    pub(crate) fn trace_true_faces<'w>(
        &self,
        item: &'w Item,
        probe: &Probe,
        span: Span,
        order: Order,
        found: &mut dyn FnMut(Crossing<'w>) -> f64,
    ) -> f64 {
        let ray = item.placement.local_ray(&probe.ray);
        item.primitives.cast(&ray, span, order, |slot, limit| {
            self.trace_true_facet(item, slot, probe, limit, found)
        })
    }

    /// Calls `found` with each visible crossing that one facet answers for, up to `limit`. Returns the new limit.
    pub(crate) fn trace_true_facet<'w>(
        &self,
        item: &'w Item,
        slot: Slot,
        probe: &Probe,
        mut limit: f64,
        found: &mut dyn FnMut(Crossing<'w>) -> f64,
    ) -> f64 {
        let Some(facet) = item.primitives.true_facet(slot) else {
            return limit;
        };
        let local = item.placement.local_ray(&probe.ray);
        facet.intersect(&local, |at| {
            let of_triangle = rounding(item, &Primitive::Triangle(facet.triangle), &probe.ray, &local, at.t);
            let crossing = Crossing {
                item,
                slot,
                at,
                rounding: of_triangle + facet.search_error() / local.direction.length(),
            };
            if probe.meets_side(item, &at) && self.shows(probe, &crossing, probe.ray.at(at.t), limit) {
                limit = found(crossing);
            }
        });
        limit
    }

    /// Calls `found` with each visible crossing of one triangle or sphere, up to `limit`. `local` is the probe's ray in
    /// the item's space. Returns the new limit.
    #[inline(always)]
    pub(super) fn trace_surface<'w>(
        &self,
        item: &'w Item,
        slot: Slot,
        probe: &Probe,
        local: &PreparedRay,
        mut limit: f64,
        found: &mut impl FnMut(Crossing<'w>) -> f64,
    ) -> f64 {
        let primitive = item.primitives.get(slot);
        primitive.intersect(local, |at| {
            if !probe.meets_side(item, &at) {
                return;
            }
            let rounding = rounding(item, &primitive, &probe.ray, &local.ray, at.t);
            let crossing = Crossing {
                item,
                slot,
                at,
                rounding,
            };
            if self.shows(probe, &crossing, probe.ray.at(at.t), limit) {
                limit = found(crossing);
            }
        });
        limit
    }

    /// Calls `found` with each visible crossing of a line or point, up to `limit`. Lines and points have a width in
    /// pixels, so the BVHs are searched with a beam instead of a ray.
    pub(super) fn trace_lines_and_points<'w>(
        &'w self,
        probe: &Probe,
        mut limit: f64,
        found: &mut impl FnMut(Crossing<'w>) -> f64,
    ) {
        let Some(InImage { view, position }) = probe.image else {
            return self.trace_thin(&probe.ray, &mut |crossing, point| {
                if self.shows(probe, &crossing, point, limit) {
                    limit = found(crossing);
                }
            });
        };
        let depth_margin = |depth: f64| SEARCH_MARGIN * view.pixel_size(depth).abs();
        let near = probe.near - depth_margin(probe.near);
        let far = limit.min(probe.far) + depth_margin(limit.min(probe.far));
        let beam = |half_width: f64| Beam::new(view, probe.ray, half_width + SEARCH_MARGIN);

        let in_world = beam(self.half_width()).between(near, far);
        self.bvh().search(&|bounds| in_world.may_meet(bounds), &mut |leaves| {
            let Some((_, item)) = self.in_leaf(leaves.start) else {
                return;
            };
            if !item.pickable || !item.primitives.is_wide() {
                return;
            }
            let in_item = beam(item.half_width()).local(&item.placement).between(near, far);
            let bvh = &item.primitives.bvh;
            bvh.search(&|bounds| in_item.may_meet(bounds), &mut |slots| {
                for slot in slots.map(Slot) {
                    let primitive = item.primitives.get(slot);
                    if !in_item.may_meet(&primitive.bounds()) {
                        continue;
                    }
                    let Some(at) = primitive.intersect_in_image(view, &item.drawn_as(), position) else {
                        continue;
                    };
                    let local_ray = item.placement.local_ray(&probe.ray);
                    let rounding = rounding(item, &primitive, &probe.ray, &local_ray, at.t);
                    let crossing = Crossing {
                        item,
                        slot,
                        at,
                        rounding,
                    };
                    let point = primitive.surface_point(&item.placement, &probe.ray, &at).point;
                    if self.shows(probe, &crossing, point, limit) {
                        limit = found(crossing);
                    }
                }
            });
        });
    }

    /// Whether a crossing at `point` is visible: in the probe's range, within `limit`, and not removed by the item's
    /// mask, a section plane or an alpha cut-out.
    #[inline]
    fn shows(&self, probe: &Probe, crossing: &Crossing, point: DVec3, limit: f64) -> bool {
        let Crossing {
            item,
            slot,
            at,
            rounding,
        } = *crossing;
        at.t >= probe.near
            && at.t <= probe.far
            && at.t - rounding <= limit
            && !item.is_masked(slot)
            && (item.is_cap() || self.keeps(point))
            && cutout::is_solid(item, slot, at.weights)
    }

    /// Whether no section plane cuts a point away.
    #[inline]
    pub(crate) fn keeps(&self, point: DVec3) -> bool {
        self.sections().iter().all(|plane| plane.height(point) >= 0.0)
    }
}

/// A bound on f64's error in the parameter `t` at which a ray hits a primitive. `ray` is in world space, and `local` is
/// the same ray in the item's space.
#[inline]
fn rounding(item: &Item, primitive: &Primitive, ray: &Ray, local: &Ray, t: f64) -> f64 {
    let size = |vector: DVec3| vector.abs().max_element();
    let bounds = primitive.bounds();
    let in_item = size(bounds.min).max(size(bounds.max)) / size(local.direction);
    let in_world = size(item.placement.world_from_local.translation) / size(ray.direction);
    TIE * (t.abs() + in_item + in_world)
}
