//! glTF and GLB. The reader is our own because picks need node transforms in f64, and saving needs the raw JSON.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `reading/`, `writing/` | From a file to a model, and from a scene to a GLB |
//! | `schema`, `codes` | The parts of glTF's JSON that are read, and its OpenGL constants |
//! | `container` | GLB's chunks, and the files that URIs name |

mod codes;
mod container;
mod reading;
mod schema;
mod writing;

pub(super) use reading::read::read;
pub(super) use writing::patch::write;
