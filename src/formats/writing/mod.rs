//! What the writers share.
//!
//! | File | Job |
//! | --- | --- |
//! | `output` | Writing a file atomically, and never over an input |
//! | `solids`, `manifold`, `sphere_mesh` | A scene as closed meshes, and a sphere as triangles |
//! | `cloud`, `csv` | A scene's points with their values, and writing them as CSV |
//! | `rounding` | What 32-bit coordinates would lose |

pub(super) mod cloud;
pub(crate) mod csv;
mod manifold;
pub(super) mod output;
pub(super) mod rounding;
pub(super) mod solids;
pub(super) mod sphere_mesh;
