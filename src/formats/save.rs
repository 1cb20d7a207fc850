//! Saving a scene. The extension chooses the writer, which makes all the bytes before any are written.

use std::path::Path;

use super::deep_stack::with_deep_stack;
use super::output::Outputs;
use super::paths::extension;
use super::{Encoded, Parsed, fail, gltf, scene_file, stl, three_mf};
use crate::error::Result;
use crate::scene::{Notes, Scene};

/// `real_path` is where the bytes will lie, with any link followed.
fn encode(scene: &Scene, extension: &str, real_path: &Path) -> Parsed<Encoded> {
    match extension {
        "json" => Ok(Encoded {
            bytes: scene_file::write(scene, real_path)?,
            lost: Vec::new(),
        }),
        "glb" => gltf::write(scene),
        "stl" => stl::write(scene),
        "3mf" => three_mf::write(scene),
        other => fail!(as UnknownFormat, "a scene is saved as json, glb, stl or 3mf, not as {other:?}"),
    }
}

/// A scene may replace a scene file that it was opened from, or a GLB if that is all that it was opened from. Any other
/// of its files is needed as it is.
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

impl Scene {
    /// Saves it as a scene file (`.json`), as `.glb`, or for a slicer as `.stl` or `.3mf`. Returns what the format
    /// could not hold, a sentence each.
    ///
    /// A scene file holds every edit, and names its models relative to itself. A failure leaves an old file whole.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) for another extension, if the file can't be written, or if it is one that
    /// the scene was read from. A scene file, or a GLB that was opened alone, may be saved over itself.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = path.as_ref();
        let extension = extension(path);
        let output = outputs_for_saving(self, &extension).claim(path)?;
        let unstyled = self.unstyled()?;
        let scene = unstyled.as_ref().unwrap_or(self);
        let encoded = with_deep_stack(|| encode(scene, &extension, &output.real));
        let Encoded { bytes, mut lost } = encoded.map_err(|fault| fault.in_file(path))?;
        let has_sections = self.saves_sections && !self.sections().is_empty();
        if extension == "glb" && (has_sections || self.notes != Notes::default()) {
            lost.push("its measurements, sections and chosen unit are left out".into());
        }
        output.write(&bytes)?;
        Ok(lost)
    }
}
