//! 3MF: a ZIP archive of XML parts. The root part's *build* lists items, each of which places an object. An object is
//! a mesh, or a list of components that place other objects, perhaps of other parts.
//!
//! | File | Job |
//! | --- | --- |
//! | `package` | The archive, and its XML as elements |
//! | `part`, `mesh` | One part's objects and build, and one object's triangles and colours |
//! | `slicer` | The names that slicers keep in parts of their own |
//! | `read` | From the build to a tree of nodes |
//! | `write` | From a scene to a file |

mod mesh;
mod package;
mod part;
mod read;
mod slicer;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// The units that 3MF has, and each one's size in millimetres.
const UNITS: [(&str, f64); 6] = [
    ("micron", 0.001),
    ("millimeter", 1.0),
    ("centimeter", 10.0),
    ("inch", 25.4),
    ("foot", 304.8),
    ("meter", 1000.0),
];
