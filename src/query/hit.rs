//! The answers to a pick: small plain data. Names and paths are [looked up](crate::Scene::describe).

use std::fmt;

use glam::{DVec2, DVec3, UVec2};

use super::Snap;
use crate::scene::ObjectId;

/// A place on an object. `O` names the object: an [`ObjectId`] in a scene, or a host renderer's own `u32`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit<O = ObjectId> {
    /// What was hit.
    pub object: O,
    /// The index in file order of the triangle, segment or point; `None` on a sphere.
    pub primitive: Option<u32>,
    /// The weights of the triangle's corners; `None` on anything but a triangle.
    pub barycentric: Option<DVec3>,
    /// The mesh's texture coordinates there, if it has any.
    pub uv: Option<DVec2>,
    /// The pixel that was sampled; zero for a bare ray.
    pub pixel: UVec2,
    /// The analytic point in world space. On a line or point, the nearest point on it.
    pub point: DVec3,
    /// From the ray's origin to `point`, along the ray, in world units.
    pub distance: f64,
    /// The unit geometric normal in world space, on the side that faces the ray.
    pub normal: DVec3,
    /// What `point` was snapped to.
    pub snap: Option<Snap>,
}

/// What the ID buffer showed at a pixel, and whether analysis bears it out.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pick<O = ObjectId> {
    /// The object that the GPU named, and the analytic point on it. Where there is none, it has the depth point.
    pub hit: Hit<O>,
    /// The point rebuilt from the depth buffer by the inverse view-projection.
    pub depth_point: DVec3,
    /// How far `depth_point` may lie from the analytic point on this device, in world units.
    pub depth_bound: f64,
    /// Whether it does.
    pub verdict: Verdict,
}

/// How a pick knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The ray meets the named object within the bound of the depth point. This does not show that nothing is nearer.
    Confirmed,
    /// The ray misses it by less than the rasteriser can tell. The point is the nearest one on it.
    Edge,
    /// Neither. It may not be dragged.
    Refuted(Reason),
    /// The host lent no shape to check against.
    Unconfirmed,
}

/// What differs in a refuted pick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The ray misses the named object.
    Missed,
    /// The ray meets it, but not at that depth.
    Depth,
    /// The ray meets the back of a single-sided surface.
    BackFace,
    /// That part is cut away by a near, far or section plane, or by alpha.
    CutAway,
    /// The id names nothing that was drawn.
    UnknownId,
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
        })
    }
}
