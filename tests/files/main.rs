//! Reading and saving, with files that these tests write themselves.

mod clouds;
mod compressed;
mod editing;
mod folder;
mod gltf;
mod meshes;
mod molecules;
mod objects;
mod outputs;
mod reexported;
mod released;
mod restructured;
mod saving;
mod scans;
mod scenes;
mod slicers;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod three_mf;
mod units;
