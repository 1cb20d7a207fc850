//! Reading and saving, with files that these tests write themselves.

mod editing;
mod folder;
mod gltf;
mod meshes;
mod molecules;
mod outputs;
mod released;
mod saving;
mod scenes;
#[path = "../support/mod.rs"]
mod support;
