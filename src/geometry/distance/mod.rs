//! Distances between points and shapes, and the cutting of polygons that goes with them.
//!
//! | File | Job |
//! | --- | --- |
//! | `flat` | The nearest points of triangles, segments and points |
//! | `ellipsoid`, `convex` | The nearest point on an ellipsoid; the nearest points of two convex shapes |
//! | `oriented` | Boxes that are turned to fit, which bound a distance from below |
//! | `polygon` | Cutting a convex polygon where triangles cross it |

mod convex;
mod ellipsoid;
mod flat;
mod oriented;
mod polygon;

pub(crate) use convex::between_convex;
pub(crate) use ellipsoid::Ellipsoid;
pub(crate) use flat::{between_flats, on_flat, on_segment, on_triangle};
pub(crate) use oriented::OrientedBox;
pub(crate) use polygon::Polygon;
