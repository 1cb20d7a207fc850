//! Reading and saving files, one module a format. docs/formats.md says what each reads.

#![forbid(unsafe_code)]

mod atoms;
mod camera_file;
mod deep_stack;
mod gltf;
mod mmcif;
mod model_file;
mod mtl;
mod obj;
mod open;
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

use reader::{Fault, Parsed, Reader, fail};
