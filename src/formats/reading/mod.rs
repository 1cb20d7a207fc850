//! What the readers share.
//!
//! | File | Job |
//! | --- | --- |
//! | `reader`, `fault` | What every reader is given, and how it fails |
//! | `gzip`, `paths`, `deep_stack` | Decompression, file names, and a large stack for recursion |
//! | `text`, `polygon`, `colors`, `atoms`, `chemistry` | Lines and numbers, triangulation, vertex colours, and collecting a molecule |

pub(super) mod atoms;
mod chemistry;
pub(super) mod colors;
pub(super) mod deep_stack;
pub(super) mod fault;
pub(super) mod gzip;
pub(super) mod paths;
pub(super) mod polygon;
pub(crate) mod reader;
pub(crate) mod text;
