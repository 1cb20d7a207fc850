//! Reading and saving files, one module a format. docs/formats.md says what each reads.
//!
//! | File | Job |
//! | --- | --- |
//! | `open`, `save` | `Scene::open` and `Scene::save` |
//! | `output` | Writing any file, whole and over no input |
//! | `model_file` | Which reader an extension chooses |
//! | `scene_file`, `camera_file` | Our own JSON |
//! | `gltf`, `obj`, `stl`, `three_mf`, `ply` | Meshes |
//! | `las`, `table` | Scans, and tables of points, spheres or pixels |
//! | `pdb`, `mmcif`, `xyz` | Molecules |
//! | `reader`, `gzip`, `fault` | What every reader is given, and how it fails |
//! | `text`, `polygon`, `colors`, `atoms` | What readers share: lines and numbers, triangulation, colours, molecules |
//! | `solids`, `sphere_mesh` | What writers share: a scene, and a sphere, as triangles |
//! | `paths`, `deep_stack` | File names, and room to recurse |
//!
//! docs/architecture.md says how to add a format.

#![forbid(unsafe_code)]

mod atoms;
mod camera_file;
mod colors;
mod deep_stack;
mod fault;
mod gltf;
mod gzip;
mod las;
mod mmcif;
mod model_file;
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
mod solids;
mod sphere_mesh;
mod stl;
mod table;
mod text;
mod three_mf;
mod xyz;

use fault::{Fault, Parsed, fail};
use output::Encoded;
pub use output::{Output, Outputs};
use reader::Reader;
