//! Opening a file: a scene file, or a model, which then becomes the one root of a scene.

use std::path::Path;

use super::model_file::{MODEL_AND_SCENE_EXTENSIONS, read_model};
use super::paths::format_extension;
use super::{Parsed, Reader, scene_file};
use crate::error::Result;
use crate::scene::{Holder, Node, Scene, SceneBuilder, SourceFile};

impl Scene {
    /// The extensions that [`open`](Self::open) knows, in any case. `gz` may follow any of the others.
    pub const EXTENSIONS: &[&str] = MODEL_AND_SCENE_EXTENSIONS;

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
        let reader = Reader::new(path.as_ref(), &progress);
        let mut scene = read(&reader)?;
        for (index, path) in reader.take_files().into_iter().enumerate() {
            scene.files.push(SourceFile {
                path,
                is_opened: index == 0,
            });
        }
        progress(1.0);
        Ok(scene)
    }

    /// Opens a file that is in memory. The extension of `name` says what it is. Nothing is read from the disk, so
    /// materials and textures in other files are left out with a warning.
    ///
    /// # Errors
    /// As [`open`](Self::open), and if its geometry is in another file.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        read(&Reader::of_bytes(name.as_ref(), bytes.into()))
    }
}

fn read(reader: &Reader) -> Result<Scene> {
    let opened = if format_extension(reader.path) == "json" {
        scene_file::read(reader)
    } else {
        open_model(reader)
    };
    opened.map_err(|fault| fault.in_file(reader.path))
}

fn open_model(reader: &Reader) -> Parsed<Scene> {
    let holder = Holder {
        model: read_model(reader)?,
        branch: None,
        implicit: true,
    };
    let mut builder = SceneBuilder::default();
    builder.add_model(None, Node::default(), holder)?;
    Ok(builder.finish(reader.take_warnings()))
}
