//! Reading and saving files, one module a format. docs/formats.md says what each reads.
//!
//! | File | Job |
//! | --- | --- |
//! | `open`, `save` | `Scene::open` and `Scene::save` |
//! | `output` | Writing any file, whole and over no input |
//! | `model_file` | Which reader an extension chooses |
//! | `scene_file`, `camera_file` | Our own JSON |
//! | `gltf`, `obj`, `stl`, `three_mf`, `ply` | Meshes |
//! | `las`, `table`, `csv` | Scans; reading tables of points, spheres or pixels; writing one |
//! | `pdb`, `mmcif`, `xyz` | Molecules |
//! | `reader`, `gzip`, `fault` | What every reader is given, and how it fails |
//! | `text`, `polygon`, `colors`, `atoms` | What readers share: lines and numbers, triangulation, colours, molecules |
//! | `wkt` | The units of a coordinate system |
//! | `solids`, `manifold`, `sphere_mesh` | What mesh writers share: a scene as closed meshes, and a sphere as triangles |
//! | `cloud`, `rounding` | A scene's points for the cloud writers, and what 32-bit coordinates lose |
//! | `paths`, `deep_stack` | File names, and room to recurse |
//!
//! docs/architecture.md says how to add a format.

#![forbid(unsafe_code)]

mod atoms;
mod camera_file;
mod cloud;
mod colors;
pub(crate) mod csv;
mod deep_stack;
mod fault;
mod gltf;
mod gzip;
mod las;
mod manifold;
mod mmcif;
mod model_file;
mod obj;
mod open;
mod output;
mod paths;
mod pdb;
mod ply;
mod polygon;
pub(crate) mod reader;
mod rounding;
mod save;
mod scene_file;
mod solids;
mod sphere_mesh;
mod stl;
pub(crate) mod table;
pub(crate) mod text;
mod three_mf;
mod wkt;
mod xyz;

use fault::{Fault, Parsed, fail};
pub use open::OpenOptions;
use output::Encoded;
pub use output::{Output, Outputs};
use reader::Reader;
