//! Reading and saving, with files that these tests write themselves.

mod compressed;
mod editing;
mod folder;
mod gltf;
mod meshes;
mod molecules;
mod objects;
mod outputs;
mod released;
mod restructured;
mod saving;
mod scans;
mod scenes;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod three_mf;
