//! The scene file: shapes, inline meshes and model files in one tree of JSON.
//!
//! | File | Job |
//! | --- | --- |
//! | `schema` | The keys |
//! | `read`, `keys` | From a file to a scene, and from a node's or an edit's keys to their meaning |
//! | `models`, `embedded` | The model files that it names, and those that it holds |
//! | `parts` | Finding a model's edited parts again, after the model file was re-exported |
//! | `shapes`, `measurements`, `looks`, `hidden_points`, `space`, `ties` | Reading and writing those keys |
//! | `write` | From a scene to a file |

mod embedded;
mod hidden_points;
mod keys;
mod looks;
mod measurements;
mod models;
mod parts;
mod read;
mod schema;
mod shapes;
mod space;
mod ties;
mod write;

pub(super) use read::read;
pub(super) use write::write;
