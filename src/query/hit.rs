//! The answers to a pick: small plain data. Names and paths are [looked up](crate::Scene::describe).

use std::fmt;

use glam::{DVec2, DVec3, UVec2};

use crate::geometry::{Ray, SurfacePoint, View};
use crate::scene::{Item, ObjectId, Slot};

/// The steepest surface on which a line still counts as lying on top, as depth per unit of sideways distance (about
/// 75°). The allowance is needed because a line on a sloped surface is deeper than the surface on one side of it.
pub(super) const STEEPEST_SLOPE: f64 = 4.0;

/// What to snap to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Snap {
    /// A corner of a triangle, an end of a line, or a point.
    Vertex,
    /// A line, or a triangle's edge. An edge does not count if the object's surface continues flat across it, as on the
    /// diagonal of a flat quad.
    Edge,
}

/// A place on an object. `O` names the object: an [`ObjectId`] in a scene, or a host renderer's own `u32`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit<O = ObjectId> {
    /// What was hit.
    pub object: O,
    /// The index in file order of the triangle, segment or point; `None` on a sphere.
    pub primitive: Option<u32>,
    /// The barycentric weights of the triangle's corners; `None` on anything but a triangle.
    pub barycentric: Option<DVec3>,
    /// The mesh's texture coordinates there, if it has any.
    pub uv: Option<DVec2>,
    /// The pixel that was sampled. It is `None` for [`Scene::cast_ray`](crate::Scene::cast_ray), which has no image.
    pub pixel: Option<UVec2>,
    /// The analytic hit point in world space. On a line or point, this is the primitive's point nearest to the pixel.
    pub point: DVec3,
    /// From the ray's origin to `point`, along the ray, in world units.
    pub distance: f64,
    /// The unit geometric normal in world space, on the side that faces the ray. On a line or point it is the reversed
    /// ray. It is zero if there was no shape to take it from, as in an [unconfirmed](Verdict::Unconfirmed) pick.
    pub normal: DVec3,
    /// What `point` was snapped to.
    pub snap: Option<Snap>,
    /// Whether the hit is on a [cap](crate::Scene::set_caps). Such a hit has no primitive.
    pub cap: bool,
    /// Whether the hit is on a line or point.
    pub(crate) is_wide: bool,
}

impl<O> Hit<O> {
    /// A hit with no primitive.
    #[inline(always)]
    pub(super) fn new(object: O, place: SurfacePoint, ray: &Ray, pixel: Option<UVec2>) -> Self {
        let direction = ray.direction.normalize();
        let normal = place.normal.normalize_or(direction);
        let facing = if normal.dot(direction) > 0.0 { -normal } else { normal };
        Self {
            object,
            primitive: None,
            barycentric: None,
            uv: None,
            pixel,
            point: place.point,
            distance: (place.point - ray.origin).dot(direction),
            // Adding zero turns −0 into 0.
            normal: facing + 0.0,
            snap: None,
            cap: false,
            is_wide: false,
        }
    }

    /// Whether this hit is in front of `surface`, a hit at another pixel, or lies on that surface.
    pub(super) fn lies_on_top_of(&self, surface: &Self, view: &View) -> bool {
        let depth = view.in_view_space(self.point).z;
        let pixels = self.pixel.zip(surface.pixel);
        let pixels_apart = pixels.map_or(0.0, |(own, other)| own.as_dvec2().distance(other.as_dvec2()));
        let aside = pixels_apart * view.pixel_size(depth);
        depth <= view.in_view_space(surface.point).z + STEEPEST_SLOPE * aside
    }
}

impl Hit {
    /// A hit on an item's primitive, at the given barycentric weights.
    #[inline(always)]
    pub(super) fn on_item(
        item: &Item,
        slot: Slot,
        weights: DVec3,
        place: SurfacePoint,
        ray: &Ray,
        pixel: Option<UVec2>,
    ) -> Self {
        if let Some(normal) = item.cap_normal {
            return Self {
                cap: true,
                ..Self::new(item.object_at(slot), SurfacePoint { normal, ..place }, ray, pixel)
            };
        }
        Self {
            primitive: item.primitive_number(slot),
            barycentric: item.primitives.are_triangles().then_some(weights),
            uv: item.primitives.uv(slot, weights),
            is_wide: item.primitives.is_wide(),
            ..Self::new(item.object_at(slot), place, ray, pixel)
        }
    }
}

/// What the ID buffer showed at a pixel, and whether the analytic ray test confirms it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pick<O = ObjectId> {
    /// The object that the GPU named, and the analytic point on it. If there is no analytic point, the hit has
    /// `depth_point` instead. If the ray first hits another surface that is too close in depth for the depth buffer to
    /// tell apart, a proved pick has that surface.
    pub hit: Hit<O>,
    /// False if the GPU left the pixel empty, and only the proof found the hit. There is then no depth to compare:
    /// `depth_point` repeats the hit's point, and `depth_bound` is 0.
    pub is_drawn: bool,
    /// The point rebuilt from the depth buffer by the inverse view-projection.
    pub depth_point: DVec3,
    /// How far `depth_point` may lie from the analytic point on this device, in world units.
    pub depth_bound: f64,
    /// The result of checking the GPU's answer against the ray.
    pub verdict: Verdict,
    /// Whether the ray hits nothing in front of the hit point. `None` if that was not checked: in a
    /// [quick](crate::Query::quick) pick, or when a host lent only the drawn shape.
    pub nearest: Option<bool>,
    /// What the ray meets first, if `nearest` is false.
    pub nearer: Option<Hit<O>>,
    /// The pixel that was asked for. If the query has a radius, the hit may be at another pixel.
    pub(crate) cursor: UVec2,
}

impl<O> Pick<O> {
    pub(super) fn set_nearer(&mut self, nearer: Hit<O>) {
        self.nearest = Some(false);
        self.nearer = Some(nearer);
    }
}

/// The answer at one pixel: a [`Pick`] from the GPU, or a [`Hit`] from the ray cast.
pub(super) trait Answer: Copy {
    fn hit(&self) -> &Hit;

    fn is_edge(&self) -> bool;

    /// Replaces this answer's hit with a snapped point nearby, which is known to be visible.
    fn moved_to(self, snapped: Hit) -> Self;
}

impl Answer for Hit {
    fn hit(&self) -> &Hit {
        self
    }

    fn is_edge(&self) -> bool {
        false
    }

    fn moved_to(self, snapped: Hit) -> Self {
        snapped
    }
}

impl Answer for Pick {
    fn hit(&self) -> &Hit {
        &self.hit
    }

    fn is_edge(&self) -> bool {
        self.verdict == Verdict::Edge
    }

    fn moved_to(mut self, snapped: Hit) -> Self {
        self.depth_bound += snapped.point.distance(self.hit.point);
        self.hit = snapped;
        if !matches!(self.verdict, Verdict::Refuted(_)) && self.nearest.is_some() {
            self.nearest = Some(true);
            self.nearer = None;
        }
        self
    }
}

/// The result of checking the GPU's answer against the pixel's ray.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The ray hits the object that the GPU named, within the error bound of the depth point. Unless [`Pick::nearest`]
    /// is `None`, the hit is also exactly what the ray meets first.
    Confirmed,
    /// The GPU and the ray differ, but only within the rasteriser's precision. Either the ray just misses the object,
    /// and the hit is the nearest point on it. Or the ray first hits something too fine to be drawn: that is in
    /// [`Pick::nearer`], or is the hit itself if the GPU left the pixel empty.
    Edge,
    /// The ray contradicts the GPU's answer. A drag may not begin from such a pick.
    Refuted(Reason),
    /// The host lent no shape to check against.
    Unconfirmed,
}

impl Verdict {
    /// Whether a [`Drag`](crate::Drag) may begin from a pick with this verdict. True unless the pick was refuted.
    pub fn may_drag(self) -> bool {
        !matches!(self, Self::Refuted(_))
    }
}

/// What differs in a refuted pick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The ray misses the named object.
    Missed,
    /// The ray hits the named object, but not at the depth that the GPU wrote.
    Depth,
    /// The ray hits a back face of a single-sided surface.
    BackFace,
    /// The part of the object at this pixel is cut away by a near, far or section plane, or by alpha.
    CutAway,
    /// The id names nothing that was drawn.
    UnknownId,
    /// The ray first meets [something](Pick::nearer) that should have been drawn.
    Occluded,
    /// The GPU left the pixel empty, and the ray meets something that should have been drawn.
    NotDrawn,
    /// A host's texel would be confirmed if its image were upside down, so the view may name the wrong
    /// [`Api`](crate::Api).
    FlippedY,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Confirmed => "confirmed",
            Self::Edge => "edge",
            Self::Refuted(_) => "refuted",
            Self::Unconfirmed => "unconfirmed",
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Missed => "the ray misses the object that the GPU named",
            Self::Depth => "the ray meets the object, but not at the depth that the GPU wrote",
            Self::BackFace => "the ray meets the back of a single-sided surface",
            Self::CutAway => "that part of the object is cut away",
            Self::UnknownId => "the id names nothing that was drawn",
            Self::Occluded => "the ray first meets something that the GPU did not draw",
            Self::NotDrawn => "the GPU drew nothing here, and the ray meets something that should have been drawn",
            Self::FlippedY => "the pick would hold with Y flipped, so the view may be for the wrong graphics API",
        })
    }
}
