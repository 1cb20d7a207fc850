//! Opening a file by its extension.

use std::path::Path;
use std::sync::{Arc, PoisonError};

use super::reader::read_file;
use super::{Parsed, Reader, fail, gltf, mmcif, obj, pdb, ply, scene_file, stl, xyz};
use crate::error::Result;
use crate::scene::{Holder, Model, Node, Scene};

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A path that stays right when the working directory changes. The file itself may be a link, or not exist yet.
pub(super) fn absolute(path: &Path) -> Parsed<std::path::PathBuf> {
    Ok(std::path::absolute(path)?.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
}

pub(super) fn read_model(reader: &Reader) -> Parsed<Arc<Model>> {
    let read = match extension(reader.path).as_str() {
        "glb" | "gltf" => gltf::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        "pdb" | "ent" => pdb::read,
        "cif" | "mmcif" => mmcif::read,
        "xyz" => xyz::read,
        "xyzr" => xyz::read_spheres,
        "" if !reader.path.exists() => fail!("there is no such file"),
        "json" => fail!("a scene file can't be the model of another"),
        other => fail!("the extension {other:?} is unknown; the known ones are {}", Scene::EXTENSIONS.join(", ")),
    };
    let bytes = read_file(reader.path)?;
    if bytes.is_empty() {
        fail!("the file is empty");
    }
    let model = read(bytes, reader)?;
    let mut sets: Vec<_> = model
        .nodes
        .iter()
        .flat_map(|node| &node.shape)
        .flat_map(|shape| shape.parts.iter())
        .map(|part| &part.primitives)
        .collect();
    sets.sort_unstable_by_key(|set| set.id);
    sets.dedup_by_key(|set| set.id);
    let skipped: u64 = sets.iter().map(|set| u64::from(set.len() - set.slots)).sum();
    if sets.iter().all(|set| set.slots == 0) {
        fail!(
            "it has no geometry{}",
            if skipped > 0 { " but what is degenerate, not finite or beyond the coordinate limit of 1e18" } else { "" }
        );
    }
    if skipped > 0 {
        reader.warn(format!("skipped {skipped} degenerate or non-finite triangles, points or spheres"));
    }
    Ok(Arc::new(Model { path: absolute(reader.path)?, ..model }))
}

impl Scene {
    /// The extensions that [`open`](Self::open) knows, in any case.
    pub const EXTENSIONS: &[&str] =
        &["glb", "gltf", "obj", "stl", "ply", "pdb", "ent", "cif", "mmcif", "xyz", "xyzr", "json"];

    /// Opens a model file or a scene file. What was skipped is in [`warnings`](Self::warnings).
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), with the cause and, in text, the line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with_progress(path, |_| {})
    }

    /// The same, calling `progress` now and then, from any thread, with the share that is done.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_with_progress(path: impl AsRef<Path>, progress: impl Fn(f32) + Sync) -> Result<Self> {
        let reader = Reader { path: path.as_ref(), progress: &progress, warnings: Default::default() };
        let hold = |model| {
            let mut scene = Self::new();
            scene.link_model(None, Node::default(), Holder { model, branch: None, implicit: true })?;
            Ok(scene)
        };
        let linked = if extension(reader.path) == "json" {
            scene_file::read(&reader)
        } else {
            read_model(&reader).and_then(hold)
        };
        let mut scene = linked.map_err(|fault| fault.in_file(reader.path))?;
        for root in scene.roots.clone() {
            scene.repose(root, None);
        }
        scene.world.commit();
        scene.warnings.extend(reader.warnings.into_inner().unwrap_or_else(PoisonError::into_inner));
        // Parts are read in parallel, so their warnings come in any order.
        scene.warnings.sort();
        scene.warnings.dedup();
        progress(1.0);
        Ok(scene)
    }
}
