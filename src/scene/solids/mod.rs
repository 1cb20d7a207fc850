//! What is inside a mesh. Caps, measurements, clashes and exports all ask this one model.
//!
//! A mesh splits into *bodies*: sets of triangles that are connected, also across T-junctions and hairline cracks. A body
//! that closes is oriented by its volume and by what it lies in. A body that does not close is a *sheet*, and has no
//! inside.
//!
//! A point is *inside* if the winding number of the closed bodies there is above zero. So bodies that overlap are one
//! solid, and a cavity is outside. A face with the solid on both sides is *buried*, and the others are *exposed*.
//!
//! | File | Job |
//! | --- | --- |
//! | `mesh` | Triangles and their sides |
//! | `twins`, `cracks` | Which triangle lies across each side: exactly, or over a T-junction or a crack |
//! | `body`, `bodies`, `closure`, `nesting` | The connected bodies, whether each one closes, and which way it faces |
//! | `solid` | A shape's bodies, built when they are first needed |
//! | `winding` | Whether a point is inside |
//! | `exposed` | Which parts of the faces are not buried |

mod bodies;
mod body;
mod closure;
mod cracks;
mod exposed;
mod mesh;
mod nesting;
mod solid;
mod twins;
mod winding;

pub(crate) use bodies::Bodies;
pub(crate) use body::Body;
pub(crate) use mesh::{Mesh, Side, position_bits};
pub(crate) use solid::{Facet, LazySolid, Solid};
pub(crate) use twins::{Twins, are_opposite};
