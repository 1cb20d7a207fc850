//! Measuring: from a hit to the whole face or edge that it is on, and from one to four of those to figures.
//!
//! | File | Job |
//! | --- | --- |
//! | `gauge` | From a hit to a mark, keeping the work on each mesh and face |
//! | `mesh` | An object's triangles, welded, with their neighbours |
//! | `face`, `round`, `edge` | How far a face goes, whether it is really round, and the same for an edge |
//! | `fit` | Planes, cylinders, spheres and circles through points |
//! | `angles`, `reading` | Distances and angles between marks |
//! | `clearance`, `nearest` | The least distance between two objects, and between two primitives |

#![forbid(unsafe_code)]

mod angles;
mod clearance;
mod edge;
mod face;
mod fit;
mod gauge;
mod mesh;
mod nearest;
mod reading;
mod round;

pub use gauge::Gauge;
pub(crate) use gauge::{Outline, point_mark};
pub use reading::Reading;
