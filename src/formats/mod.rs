//! Reading and saving files, one module a format. docs/formats.md says what each reads.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `open`, `save` | `Scene::open` and `Scene::save` |
//! | `model_file` | Which reader an extension chooses |
//! | `scene_file/`, `camera_file` | truepick's own JSON |
//! | `gltf/`, `obj/`, `stl/`, `three_mf/`, `ply/` | Meshes |
//! | `step/` | CAD solids with their true faces |
//! | `las/`, `table/`, `wkt` | Scans, tables, and the units of a coordinate system |
//! | `molecules/` | PDB, mmCIF and XYZ |
//! | `reading/`, `writing/` | What the readers share, and what the writers share |
//!
//! docs/architecture.md says how to add a format.

#![forbid(unsafe_code)]

mod camera_file;
mod gltf;
mod las;
mod model_file;
mod molecules;
mod obj;
mod open;
mod ply;
pub(crate) mod reading;
mod save;
mod scene_file;
mod step;
mod stl;
pub(crate) mod table;
mod three_mf;
mod wkt;
pub(crate) mod writing;

pub use open::OpenOptions;
use reading::fault::{Fault, Parsed, fail};
use reading::reader::Reader;
use writing::output::Encoded;
pub(crate) use writing::output::{Output, Outputs};
