//! Which meshes the compute rasteriser can draw.
//!
//! It has two shaders, which give the same pixels and so can share a mesh. One tries every pixel in a small triangle's
//! box. The other follows a *sliver*, which is a long triangle of little area, line by line.
//!
//! The limits here keep the shaders' edge functions within 32 bits. They also keep one invocation below the 65,535
//! loop iterations after which lavapipe stops it.

use crate::render::cache::sizes::Sizes;

/// The longest side of a small triangle, and the greatest width of a point, in pixels. cull.wgsl has it too.
pub(super) const SMALL_PIXELS: f32 = 16.0;
/// The longest side of a sliver, in pixels. raster.wgsl's guard band is wider than this.
const SLIVER_PIXELS: f32 = 2048.0;
/// The greatest area of a sliver in pixels, times the number of slots in its cluster.
const SLIVER_AREA_PER_CLUSTER: f32 = 2048.0 * 256.0;
/// Larger clusters give each invocation too many slivers.
const MAX_SLIVER_CLUSTER: u64 = 1024;

/// Whether the compute rasteriser draws slivers. That is much faster than a software driver's own rasteriser. A GPU's
/// own rasteriser is made for long triangles, and keeps them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::render) enum Slivers {
    InCompute,
    #[default]
    LeftToDevice,
}

/// The size of a pixel, in a mesh's own units, below which its triangles are too large for the compute rasteriser.
pub(super) fn least_pixel(sizes: Sizes, cluster_size: u64, slivers: Slivers) -> f32 {
    let as_small = sizes.longest_side / SMALL_PIXELS;
    if slivers == Slivers::LeftToDevice || cluster_size > MAX_SLIVER_CLUSTER {
        return as_small;
    }
    let max_square = (SLIVER_AREA_PER_CLUSTER / cluster_size as f32).sqrt();
    let as_slivers = (sizes.longest_side / SLIVER_PIXELS).max(sizes.largest_square / max_square);
    as_small.min(as_slivers)
}
