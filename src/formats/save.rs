//! Saving, whole or not at all. The extension chooses the writer, which makes all the bytes before any are written.

use std::io::Write;
use std::path::Path;

use super::deep_stack::with_deep_stack;
use super::paths::{absolute, extension};
use super::{Parsed, fail, gltf, scene_file};
use crate::error::Result;
use crate::scene::Scene;

/// Writes beside the file and renames, so that a full disk or a kill leaves the old one.
fn replace(path: &Path, bytes: &[u8]) -> Parsed<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let permissions = std::fs::metadata(&path).map(|old| old.permissions()).ok();
    if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
        fail!("the file is read-only");
    }
    let mut file = tempfile::Builder::new()
        .prefix(".truepick")
        .make_in(path.with_file_name(""), |path| std::fs::File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}

/// Returns what the format could not hold.
fn write(scene: &Scene, path: &Path) -> Parsed<Vec<String>> {
    let path = absolute(path).map_err(|fault| fault.within("its folder can't be used"))?;
    match extension(&path).as_str() {
        "json" => {
            replace(&path, &scene_file::write(scene, &path)?)?;
            Ok(Vec::new())
        }
        "glb" => {
            let glb = gltf::write(scene)?;
            replace(&path, &glb.bytes)?;
            Ok(glb.lost)
        }
        other => fail!("a scene is saved as json or glb, not as {other:?}"),
    }
}

impl Scene {
    /// Saves it as a scene file (`.json`) or as `.glb`, and returns what the format could not hold, a sentence each.
    /// A scene file holds every edit, and names its models relative to itself. A failure leaves an old file whole.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) for another extension, or if the file can't be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = path.as_ref();
        let saved = with_deep_stack(|| write(self, path));
        saved.map_err(|fault| fault.in_file(path))
    }
}
