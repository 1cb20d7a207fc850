//! The shapes that can be picked, one to a file.
//!
//! Each implements [`Geometry`] in its object's own space. The ray cast, confirmation, snapping and area selection
//! know only that trait, through the one list of shapes, [`Primitive`].
//!
//! | File | Job |
//! | --- | --- |
//! | `interface` | The trait, and its results |
//! | `triangle`, `sphere`, `capsule`, `segment`, `point` | The shapes |
//! | `primitive` | The enum over them |
//! | `cut_sphere` | Whether a sphere that is clipped by planes overlaps a selected region |
//! | `coverage` | Whether a mesh's triangles together cover a pixel |

mod capsule;
mod coverage;
mod cut_sphere;
mod interface;
mod point;
mod primitive;
mod segment;
mod sphere;
mod triangle;

pub(crate) use capsule::Capsule;
pub(crate) use coverage::mesh_covers;
pub(crate) use interface::{Geometry, Intersection, SurfacePoint};
pub(crate) use point::Point;
pub(crate) use primitive::Primitive;
pub(crate) use segment::{Segment, on_segment};
pub(crate) use sphere::Sphere;
pub(crate) use triangle::Triangle;
