//! glTF and GLB. The reader is our own because picks need node transforms in f64, and saving needs the raw JSON.
//!
//! | File | Job |
//! | --- | --- |
//! | `schema`, `codes` | The JSON that is read, and the numbers that glTF takes from OpenGL |
//! | `container`, `outside` | GLB's chunks, what URIs name, and which files from outside the folder a save takes along |
//! | `accessor`, `compressed` | From buffers to numbers |
//! | `read`, `extensions` | From a file to its JSON and buffers, and then to a model; what is not read |
//! | `model`, `hierarchy`, `transform` | The model's nodes: what they show, their parents, and where they stand |
//! | `mesh`, `material`, `animation` | One primitive; its look; the animation and skins |
//! | `base`, `patch`, `instancing`, `recolor` | Saving: the scene's edits, applied to the glTF that it came from |
//! | `export`, `export_geometry` | Saving: shapes that come from no glTF |
//! | `document`, `decompose` | Saving: the JSON and binary chunk, and matrices as glTF can hold them |

mod accessor;
mod animation;
mod base;
mod codes;
mod compressed;
mod container;
mod decompose;
mod document;
mod export;
mod export_geometry;
mod extensions;
mod hierarchy;
mod instancing;
mod material;
mod mesh;
mod model;
mod outside;
mod patch;
mod read;
mod recolor;
mod schema;
mod transform;

pub(super) use patch::write;
pub(super) use read::read;
