//! Saving a scene. The extension chooses the writer, which makes all the bytes before any are written.

use std::path::Path;

use super::las::Compression;
use super::reading::deep_stack::with_deep_stack;
use super::reading::paths::extension;
use super::writing::csv;
use super::writing::output::Outputs;
use super::{Encoded, Parsed, fail, gltf, las, ply, scene_file, stl, three_mf};
use crate::error::Result;
use crate::scene::Scene;

/// Encodes a scene in the format of `extension`. `real_path` is the output's path with symbolic links resolved.
fn encode(scene: &Scene, extension: &str, real_path: &Path) -> Parsed<Encoded> {
    match extension {
        "json" => Ok(Encoded {
            bytes: scene_file::write(scene, Some(real_path))?,
            lost: Vec::new(),
        }),
        "glb" => gltf::write(scene),
        "stl" => stl::write(scene),
        "3mf" => three_mf::write(scene),
        "las" => las::write(scene, Compression::None),
        "laz" => las::write(scene, Compression::Laz),
        "ply" => ply::write(scene),
        "csv" => csv::write(scene),
        other => {
            fail!(as UnknownFormat, "a scene is saved as {}, not as {other:?}", Scene::SAVED_EXTENSIONS.join(", "))
        }
    }
}

/// Protects the files that the scene was read from against being overwritten. There are two exceptions: a scene file
/// that was opened, and a GLB if it is the only file that was opened.
fn outputs_for_saving(scene: &Scene, saved_extension: &str) -> Outputs {
    let is_lone = scene.files.iter().filter(|file| file.is_opened).count() == 1;
    let mut outputs = Outputs::default();
    for file in &scene.files {
        let is_own = file.is_opened && extension(&file.path) == saved_extension;
        if !(is_own && (saved_extension == "json" || (saved_extension == "glb" && is_lone))) {
            outputs.spare(&file.path);
        }
    }
    outputs
}

/// Lists what an export of this scene loses because only a scene file can store it.
fn lost_in_any_export(scene: &Scene, extension: &str) -> Vec<String> {
    let mut lost = Vec::new();
    let has_sections = scene.saves_sections && !scene.sections().is_empty();
    // Only a GLB needs this warning. Nobody expects the other formats to hold the whole scene.
    if extension == "glb" && (has_sections || !scene.notes.list.is_empty()) {
        lost.push("its measurements and sections are left out".into());
    }
    if let Some(unit) = scene.unit().filter(|_| scene.space().unit.is_none()) {
        lost.push(format!(
            "the unit {unit:?} is unknown, so the coordinates are written as they are"
        ));
    }
    if scene
        .tree()
        .holders()
        .any(|(_, holder)| holder.model.has_slicer_settings)
    {
        lost.push("the slicer's settings are left out".into());
    }
    lost
}

impl Scene {
    /// The extensions that [`save`](Self::save) accepts, in upper or lower case.
    pub(crate) const SAVED_EXTENSIONS: &[&str] = &["json", "glb", "stl", "3mf", "las", "laz", "ply", "csv"];

    /// Saves the scene as a scene file (`.json`), as `.glb`, or for a slicer as `.stl` or `.3mf`. Its points can be
    /// saved as `.las`, `.laz`, `.ply` or `.csv`. Returns one sentence for each thing that the format could not hold.
    ///
    /// A scene file holds every edit, and refers to its models by relative paths. It holds a copy of a model
    /// that was opened from bytes. The other formats are converted to
    /// their own unit and up axis, so the scene keeps its real size and orientation. If saving fails, an existing file
    /// is left intact.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) for another extension, if the file can't be written, or if it is one that
    /// the scene was read from. A scene file, or a GLB that was opened alone, may be saved over itself.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = path.as_ref();
        let extension = extension(path);
        let output = outputs_for_saving(self, &extension).claim(path)?;
        let unstyled = if extension == "json" { None } else { self.unstyled()? };
        let scene = unstyled.as_ref().unwrap_or(self);
        let encoded = with_deep_stack(|| encode(scene, &extension, &output.real));
        let Encoded { bytes, mut lost } = encoded.map_err(|fault| fault.in_file(path))?;
        if extension != "json" {
            lost.extend(lost_in_any_export(self, &extension));
        }
        output.write(&bytes)?;
        Ok(lost)
    }

    /// The whole scene as a scene file that holds a copy of every model, to send to another process or machine. Open it
    /// with [`from_bytes`](Self::from_bytes) and the name `json`.
    ///
    /// # Errors
    /// If a model was opened from a path without [`keep_files`](crate::OpenOptions::keep_files).
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        with_deep_stack(|| scene_file::write(self, None)).map_err(|fault| fault.in_file(Path::new("scene.json")))
    }
}
