//! The list of model formats. A file's extension chooses its reader.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::paths::{absolute, extension};
use super::{Parsed, Reader, fail, gltf, mmcif, obj, pdb, ply, stl, xyz};
use crate::geometry::MAX_COORDINATE;
use crate::scene::Model;

type Read = fn(Vec<u8>, &Reader) -> Parsed<Model>;

/// Each extension, in lower case, with its reader.
const READERS: &[(&str, Read)] = &[
    ("glb", gltf::read),
    ("gltf", gltf::read),
    ("obj", obj::read),
    ("stl", stl::read),
    ("ply", ply::read),
    ("pdb", pdb::read),
    ("ent", pdb::read),
    ("cif", mmcif::read),
    ("mmcif", mmcif::read),
    ("xyz", xyz::read),
    ("xyzr", xyz::read_spheres),
];

/// Those extensions, and then the scene file's.
pub(super) const MODEL_AND_SCENE_EXTENSIONS: &[&str] = &{
    let mut extensions = ["json"; READERS.len() + 1];
    let mut index = 0;
    while index < READERS.len() {
        (extensions[index], _) = READERS[index];
        index += 1;
    }
    extensions
};

fn reader_for(path: &Path) -> Parsed<Read> {
    let extension = extension(path);
    if let Some(&(_, read)) = READERS.iter().find(|(known, _)| *known == extension) {
        return Ok(read);
    }
    match extension.as_str() {
        "json" => fail!("a scene file can't be the model of another"),
        "" if !path.exists() => fail!("there is no such file"),
        other => fail!(
            "the extension {other:?} is unknown; the known ones are {}",
            MODEL_AND_SCENE_EXTENSIONS.join(", ")
        ),
    }
}

pub(super) fn read_model(reader: &Reader) -> Parsed<Arc<Model>> {
    let read = reader_for(reader.path)?;
    let bytes = reader.read(reader.path)?;
    if bytes.is_empty() {
        fail!("the file is empty");
    }
    let model = read(bytes, reader)?;
    check_geometry(&model, reader)?;
    Ok(Arc::new(Model {
        path: absolute(reader.path)?,
        ..model
    }))
}

/// Warns of primitives that were left out, and fails if that leaves none.
fn check_geometry(model: &Model, reader: &Reader) -> Parsed<()> {
    let mut counted = FxHashSet::default();
    let mut kept = 0u64;
    let mut skipped = 0u64;
    let shapes = model.nodes.iter().filter_map(|node| node.shape.as_ref());
    for part in shapes.flat_map(|shape| shape.parts.iter()) {
        let set = &part.primitives;
        if counted.insert(set.id) {
            kept += u64::from(set.slots);
            skipped += u64::from(set.len() - set.slots);
        }
    }
    match (kept, skipped) {
        (0, 0) => fail!("it has no geometry"),
        (0, _) => fail!(
            "it has no geometry but what is degenerate, not finite or beyond the coordinate limit of {MAX_COORDINATE:e}"
        ),
        (_, 0) => {}
        _ => reader.warn(format!(
            "skipped {skipped} degenerate or non-finite triangles, points or spheres"
        )),
    }
    Ok(())
}
