//! 3MF: a ZIP archive of XML parts. The root part's *build* lists items, each of which places an object. An object is
//! a mesh, or a list of components that place other objects, perhaps of other parts.
//!
//! | File | Job |
//! | --- | --- |
//! | `package` | The archive, and its XML as elements |
//! | `part`, `mesh` | One part's objects and build, and one object's triangles and colours |
//! | `slicer` | Slicers' own metadata: names, and which meshes only control the slicing |
//! | `volumes` | Splitting modifiers and other unprinted volumes out of a PrusaSlicer mesh |
//! | `read` | From the build to a tree of nodes |
//! | `write` | From a scene to a file |

mod mesh;
mod package;
mod part;
mod read;
mod slicer;
mod volumes;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use crate::scene::Unit;

/// The units that 3MF has.
const UNITS: [Unit; 6] = [
    Unit::MICRON,
    Unit::MILLIMETER,
    Unit::CENTIMETER,
    Unit::INCH,
    Unit::FOOT,
    Unit::METER,
];
