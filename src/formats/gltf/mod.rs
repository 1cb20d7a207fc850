//! glTF and GLB. The reader is our own because picks need node transforms in f64, and saving needs the raw JSON.

mod accessor;
mod animation;
mod compressed;
mod container;
mod document;
mod export;
mod material;
mod mesh;
mod patch;
mod read;
mod schema;

pub(super) use patch::write;
pub(super) use read::read;
