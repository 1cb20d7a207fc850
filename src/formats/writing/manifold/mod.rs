//! Making a mesh fit for a slicer: each edge of a closed body is in two triangles, once in each direction, and each body
//! faces outwards. Bodies that only touch keep vertices of their own.
//!
//! | File | Job |
//! | --- | --- |
//! | `triangles` | The mesh, and the sides of its triangles |
//! | `repair` | Running the steps in order, and rebuilding the vertices |
//! | `edges` | Which triangle lies across each edge |
//! | `bodies` | The connected bodies, and which way each must face |

mod bodies;
mod edges;
mod repair;
mod triangles;

pub(crate) use triangles::Mesh;
