//! Wavefront OBJ.
//!
//! The file has one list each of positions, UVs and normals, and a corner has an index into each. Faces, lines and
//! points, which OBJ calls *elements*, are collected in batches by kind, group and material. Each batch then becomes a
//! part, with one vertex for each distinct corner.
//!
//! | File | Job |
//! | --- | --- |
//! | `parse` | From statements to lists and batches |
//! | `groups` | From `o` and `g` to nodes |
//! | `mtl` | Materials |
//! | `read` | From all those to a model |

mod groups;
mod mtl;
mod parse;
mod read;

pub(super) use read::read;
