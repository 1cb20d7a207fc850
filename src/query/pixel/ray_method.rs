//! The analytic ray cast: every answer that a picker gives, without a GPU.

use glam::{DVec2, UVec2};

use super::lookup::Query;
use crate::error::Result;
use crate::geometry::{Order, Ray, View};
use crate::query::Hit;
use crate::query::cast::crossing::Probe;
use crate::scene::{ObjectId, Scene, World};

impl Scene {
    /// Builds the BVHs that make rays and proofs fastest, on all cores, and waits for them.
    ///
    /// You need not call this. Without it, the first rays use a simpler BVH, and a mesh gets the faster one once enough
    /// rays have reached it. The answers are the same either way. Moving an object does not undo it.
    pub fn prepare_rays(&self) {
        self.world().build_ray_trees();
    }

    /// The nearest thing on a ray, at any distance ahead of its origin. The ray meets both sides of every face. It meets a
    /// line or a point only if it passes right through it.
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        if !ray.origin.is_finite() || !ray.direction.length_squared().is_normal() {
            return None;
        }
        let crossing = self
            .world()
            .first(&Probe::free(*ray, 0.0, f64::MAX), f64::MAX, Order::NearestFirst)?;
        Some(crossing.hit(ray, None))
    }

    /// The nearest thing at a pixel, by the ray cast alone.
    ///
    /// Of things at the same depth, a line or point wins over a surface, and otherwise the later in the scene.
    ///
    /// # Errors
    /// If the pixel is outside the view.
    pub fn cast(&self, view: &View, pixel: impl Into<UVec2>) -> Result<Option<Hit>> {
        let pixel = pixel.into();
        view.require(pixel)?;
        Ok(self.world().cast_pixel(view, pixel))
    }

    /// Answers a query by the ray cast alone, without a GPU. This is the counterpart of
    /// [`Picker::query`](crate::Picker::query).
    ///
    /// # Errors
    /// If the pixel is outside the view, or the radius outside 0 to 256.
    pub fn cast_query(&self, view: &View, query: Query) -> Result<Option<Hit>> {
        query.check(view)?;
        let world = self.world();
        Ok(query.choose(world, view, |pixel| world.cast_pixel(view, pixel)))
    }

    /// Answers a query among the objects that `filter` accepts, by the ray cast alone. This is the counterpart of
    /// [`Picker::query_where`](crate::Picker::query_where).
    ///
    /// # Errors
    /// As [`cast_query`](Self::cast_query).
    pub fn cast_query_where(
        &self,
        view: &View,
        query: Query,
        filter: impl Fn(ObjectId) -> bool,
    ) -> Result<Option<Hit>> {
        query.check(view)?;
        let world = query.world_where(self.world(), view, filter);
        Ok(query.choose(&world, view, |pixel| world.cast_pixel(view, pixel)))
    }

    /// Everything that a pixel's ray crosses, near to far, each crossing once.
    ///
    /// # Errors
    /// If the pixel is outside the view.
    pub fn cast_all(&self, view: &View, pixel: impl Into<UVec2>) -> Result<Vec<Hit>> {
        let pixel = pixel.into();
        view.require(pixel)?;
        let Some(probe) = Probe::through_pixel(view, pixel) else {
            return Ok(Vec::new());
        };
        let crossings = self.world().distinct_crossings(&probe);
        Ok(crossings
            .iter()
            .map(|crossing| crossing.hit(&probe.ray, Some(pixel)))
            .collect())
    }

    /// The nearest thing that `filter` accepts at a position, which need not be a pixel's centre or in the image.
    pub(crate) fn cast_where(&self, view: &View, position: DVec2, filter: impl Fn(ObjectId) -> bool) -> Option<Hit> {
        let probe = Probe::through(view, position);
        let crossing = self
            .world()
            .first_where(&probe, f64::MAX, |crossing| filter(crossing.object()))?;
        Some(crossing.hit(&probe.ray, None))
    }
}

impl World {
    #[inline]
    pub(crate) fn cast_pixel(&self, view: &View, pixel: UVec2) -> Option<Hit> {
        let probe = Probe::through_pixel(view, pixel)?;
        Some(
            self.first(&probe, f64::MAX, Order::NearestFirst)?
                .hit(&probe.ray, Some(pixel)),
        )
    }
}
