//! Measuring: finds the whole face or edge that a hit is on, and computes distances and angles from one to four marks.
//!
//! | File | Job |
//! | --- | --- |
//! | `gauge` | Turns a hit into a mark, and caches each mesh and face |
//! | `mesh` | An object's triangles, welded, with their neighbours |
//! | `face`, `round`, `edge` | Finds a face's extent, checks that it is really round, and finds an edge's extent |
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
