//! The constants that the renderer and the error bound must agree on: f32 rounding, and limits on errors and sizes.

use glam::DVec3;

/// The unit roundoff of f32: one rounding changes a value by at most this fraction of it.
pub(crate) const ROUNDOFF: f64 = 1.0 / (1 << 24) as f64;

/// How many f32 roundings are allowed for between an f64 vertex and clip space: 1 for the vertex, 2 for the matrices
/// and 9 for their products and sums. This is a margin and not a proof, as a shader compiler may reorder the
/// operations.
pub(crate) const VERTEX_ROUNDINGS: f64 = 12.0;

/// How many f32 roundings are allowed for between an f64 vertex and clip space in this crate's renderer, which may
/// compose an item's transform with the view on the device. The matrices then count 6 instead of 2: 2 for the item's
/// offset from the eye, 1 for the view's matrix, and 3 for their product.
pub(crate) const OWN_VERTEX_ROUNDINGS: f64 = 16.0;

/// The most, in pixels, that f32 rounding may move a vertex in this crate's renderer. Where the error could be larger,
/// the renderer uses f64.
pub(crate) const PIXEL_BUDGET: f64 = 1.0 / 32.0;

/// An upper bound, in pixels, on how far [`PIXEL_BUDGET`] and sub-pixel snapping together can move an outline on any
/// device.
pub(crate) const MAX_MOVE: f64 = 0.25;

/// The most section planes that can cut a scene.
pub(crate) const MAX_SECTIONS: usize = 6;

/// How far inside the image's border this crate's renderer clips in f64, in pixels.
pub(crate) const CLIP_INSET: f64 = 0.25;

/// The largest coordinate that is drawn. Its square still fits an f32.
pub(crate) const MAX_COORDINATE: f64 = 1e18;

/// Whether every component is finite and within [`MAX_COORDINATE`].
pub(crate) fn in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}
