//! Rays, shapes, boxes and views, all in f64, and what a rasteriser may do to them. Knows no scene and no GPU.

#![forbid(unsafe_code)]

mod axes;
mod beam;
mod bounds;
mod bvh;
mod camera;
pub(crate) mod clip;
mod contact;
mod pixels;
mod placement;
mod precision;
mod ray;
mod region;
mod shapes;
mod view;

pub(crate) use axes::principal_axes;
pub(crate) use beam::Beam;
pub use bounds::Bounds;
pub(crate) use bvh::{Bvh, Cell};
pub use camera::{Camera, Projection};
pub(crate) use contact::{Contact, Fit, Margin, Misfit, Sample};
pub use pixels::PixelRect;
pub(crate) use placement::{Instance, Placement};
pub use precision::Precision;
pub(crate) use ray::PreparedRay;
pub use ray::{Plane, Ray};
pub use region::Region;
pub(crate) use region::Selector;
pub(crate) use shapes::{
    Geometry, Intersection, Overlap, Point, Primitive, Segment, Sphere, SurfacePoint, Triangle, mesh_covers,
};
pub(crate) use view::Footprint;
pub use view::{DepthRange, View, Viewport};

/// The unit roundoff of f32: one rounding changes a value by at most this share of it.
pub(crate) const ROUNDOFF: f64 = 1.0 / (1 << 24) as f64;

/// A margin for the roundings between an f64 vertex and clip space. It counts 1 for the vertex, 2 for the matrices
/// and 9 for their products and sums, but a shader compiler may reorder those.
pub(crate) const VERTEX_ROUNDINGS: f64 = 12.0;

/// The most, in pixels, that f32 may move a vertex in this crate's renderer. Beyond it, that one uses f64.
pub(crate) const PIXEL_BUDGET: f64 = 1.0 / 32.0;

/// More than that and snapping together can move an outline on any device, in pixels.
pub(crate) const MAX_MOVE: f64 = 0.25;

/// The most section planes that can cut a scene.
pub(crate) const MAX_SECTIONS: usize = 6;

/// How far inside the image's border this crate's renderer clips in f64, in pixels.
pub(crate) const CLIP_INSET: f64 = 0.25;

/// The largest coordinate that is drawn. Its square still fits an f32.
pub(crate) const MAX_COORDINATE: f64 = 1e18;

/// Whether every component is finite and within [`MAX_COORDINATE`].
pub(crate) fn in_range(point: glam::DVec3) -> bool {
    point.abs().cmple(glam::DVec3::splat(MAX_COORDINATE)).all()
}
