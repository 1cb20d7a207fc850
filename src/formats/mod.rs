//! Reading and saving files, one module a format. docs/formats.md says what each reads.
//!
//! | File | Job |
//! | --- | --- |
//! | `open`, `save` | `Scene::open` and `Scene::save` |
//! | `output` | Writing any file, whole and over no input |
//! | `model_file` | Which reader an extension chooses |
//! | `scene_file`, `camera_file` | Our own JSON |
//! | `gltf`, `obj`, `mtl`, `stl`, `ply` | Meshes and point clouds |
//! | `pdb`, `mmcif`, `xyz` | Molecules, and tables of points or spheres |
//! | `reader`, `fault` | What every reader is given, and how it fails |
//! | `text`, `polygon`, `atoms` | What several readers share: lines and numbers, triangulation, molecules |
//! | `paths`, `deep_stack` | File names, and room to recurse |
//!
//! docs/architecture.md says how to add a format.

#![forbid(unsafe_code)]

mod atoms;
mod camera_file;
mod deep_stack;
mod fault;
mod gltf;
mod mmcif;
mod model_file;
mod mtl;
mod obj;
mod open;
mod output;
mod paths;
mod pdb;
mod ply;
mod polygon;
mod reader;
mod save;
mod scene_file;
mod stl;
mod text;
mod xyz;

use fault::{Fault, Parsed, fail};
pub use output::{Output, Outputs};
use reader::Reader;
