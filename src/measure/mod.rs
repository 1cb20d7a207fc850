//! Measuring: the whole face or edge that a hit is on, distances and angles from one to four marks, and questions about
//! objects as solids.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `gauge` | Turns a hit into a mark, and caches each mesh and face |
//! | `mesh` | One body's triangles, welded, with their neighbours |
//! | `face`, `round`, `edge` | Finds a face's extent, checks that it is really round, and finds an edge's extent |
//! | `flush` | A flat face that several overlapping bodies share |
//! | `ball` | Marks on spheres and their caps |
//! | `stated` | The faces and edges that a STEP file states, which need no fit |
//! | `outline` | A face or edge to highlight |
//! | `fit` | Planes, cylinders, spheres and circles through points |
//! | `angles`, `reading` | Distances and angles between marks |
//! | `assembly/` | Nearest points, clashes, area and volume |

#![forbid(unsafe_code)]

mod angles;
mod assembly;
mod ball;
mod edge;
mod face;
mod fit;
mod flush;
mod gauge;
mod mesh;
mod outline;
mod reading;
mod round;
mod stated;

pub(crate) use assembly::Progress;
pub use assembly::{Assembly, Clash, Contact, NoVolume, Proximity, Size};
pub use gauge::Gauge;
pub(crate) use gauge::point_mark;
pub(crate) use outline::Outline;
pub(crate) use reading::Question;
pub use reading::{Certainty, Reading};
