//! The scene file: shapes, inline meshes and model files in one tree of JSON.

mod read;
mod schema;
mod write;

pub(super) use read::read;
pub(super) use write::write;
