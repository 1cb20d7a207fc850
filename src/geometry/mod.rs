//! Rays, shapes, boxes and views, all in f64, and bounds on a rasteriser's errors in drawing them. This module does not
//! depend on the scene or the GPU.
//!
//! | File | Job |
//! | --- | --- |
//! | `ray`, `bounds`, `pixels`, `placement` | Rays and planes, boxes, rectangles of pixels, and transforms |
//! | `view` | How the world maps to an image |
//! | `camera`, `intrinsics`, `distortion` | Making a view from a look-at or a calibrated camera |
//! | `matrices` | Converting between a view and another renderer's matrices |
//! | `frustum`, `beam`, `region` | What may be seen in a rectangle, near a ray, and in a box or lasso selection |
//! | `shapes/` | Triangles, spheres, capsules, segments and points |
//! | `brep/` | The true faces of a CAD solid |
//! | `bvh/` | The median-split BVH, for culling and for the first rays |
//! | `distance/` | Nearest points, oriented boxes, and cutting polygons |
//! | `ray_tree/` | The SAH BVH, for fast rays |
//! | `morton` | Sorting queries by place |
//! | `limits`, `precision`, `contact` | What a rasteriser may get wrong, and whether it could have drawn a pixel |
//! | `feature` | The shape fitted to a face or an edge |
//! | `clip`, `axes` | Clipping by planes, and an ellipsoid's axes |

// Only the ray tree's AVX2 file is exempt.
#![deny(unsafe_code)]

mod axes;
mod beam;
mod bounds;
pub(crate) mod brep;
mod bvh;
mod camera;
pub(crate) mod clip;
mod contact;
pub(crate) mod distance;
mod distortion;
mod feature;
mod frustum;
mod intrinsics;
mod limits;
mod matrices;
mod morton;
mod pixels;
mod placement;
mod precision;
mod ray;
mod ray_tree;
mod region;
mod shapes;
mod view;

pub(crate) use axes::principal_axes;
pub(crate) use beam::{Beam, PreparedBeam};
pub use bounds::Bounds;
pub(crate) use bvh::{Bundle, Bvh, Cell};
pub use camera::{Camera, Projection};
pub(crate) use contact::{Contact, Fit, Margin, Misfit, Sample};
pub use distortion::Distortion;
pub(crate) use feature::uniform_scale;
pub use feature::{Feature, FeatureKind};
pub(crate) use frustum::Footprint;
pub use intrinsics::Intrinsics;
pub(crate) use limits::{
    CLIP_INSET, MAX_COORDINATE, MAX_MOVE, MAX_SECTIONS, OWN_VERTEX_ROUNDINGS, PIXEL_BUDGET, ROUNDOFF, VERTEX_ROUNDINGS,
    in_range,
};
pub use matrices::{Api, Viewport};
pub(crate) use morton::{Morton, order_by_code};
pub use pixels::PixelRect;
pub(crate) use placement::{DrawnAs, Placement};
pub use precision::Precision;
pub(crate) use ray::PreparedRay;
pub use ray::{Plane, Ray};
pub(crate) use ray_tree::{Metric, Order, RayTree, Span};
pub use region::Region;
pub(crate) use region::{Overlap, Selector};
pub(crate) use shapes::{
    Capsule, Geometry, Intersection, Point, Primitive, Segment, Sphere, SurfacePoint, Triangle, mesh_covers,
};
pub use view::{DepthRange, View};
