//! The scene file: shapes, inline meshes and model files in one tree of JSON.
//!
//! | File | Job |
//! | --- | --- |
//! | `schema` | The keys |
//! | `read`, `keys` | From a file to a scene, and from a node's or an edit's keys to their meaning |
//! | `models` | The model files that it names |
//! | `shapes`, `measurements`, `hidden_points` | Those parts, both ways |
//! | `write` | From a scene to a file |

mod hidden_points;
mod keys;
mod measurements;
mod models;
mod read;
mod schema;
mod shapes;
mod write;

pub(super) use read::read;
pub(super) use write::write;
