//! Opening a file: a scene file, or a model, which then becomes the one root of a scene.

use std::path::Path;

use super::model_file::{MODEL_AND_SCENE_EXTENSIONS, read_model};
use super::reading::paths::format_extension;
use super::{Parsed, Reader, scene_file};
use crate::error::Result;
use crate::scene::{Holder, Node, Scene, SceneBuilder, SourceFile};

/// How [`Scene::open_with`] reads a file.
#[derive(Default)]
#[must_use]
pub struct OpenOptions<'a> {
    columns: Option<Vec<String>>,
    keeps_files: bool,
    progress: Option<&'a (dyn Fn(f32) + Sync)>,
}

impl<'a> OpenOptions<'a> {
    /// Names a table's columns in order, such as `["id", "y", "x", "z", "code"]`. A column that is not a coordinate or
    /// a colour becomes a per-point value. When a scene file is opened, the names apply to each table whose columns the
    /// scene file does not name.
    pub fn columns(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            columns: Some(names.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// Keeps a copy of each model's files in memory, which [`Scene::to_bytes`] needs.
    pub fn keep_files(self) -> Self {
        Self {
            keeps_files: true,
            ..self
        }
    }

    /// Sets a callback that receives the fraction loaded so far, from 0 to 1. It may be called from any thread.
    pub fn progress(self, progress: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self {
            progress: Some(progress),
            ..self
        }
    }
}

impl std::fmt::Debug for OpenOptions<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("OpenOptions")
            .field("columns", &self.columns)
            .finish_non_exhaustive()
    }
}

impl Scene {
    /// The extensions that [`open`](Self::open) accepts, in upper or lower case. `gz` may follow any of the others.
    pub(crate) const EXTENSIONS: &[&str] = MODEL_AND_SCENE_EXTENSIONS;

    /// Opens a model file or a scene file. Anything that was skipped is listed in [`warnings`](Self::warnings).
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), with the cause and, for a text format, the line number.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// Opens a model file or a scene file with options: names for a table's columns, or a progress callback.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let progress = options.progress.unwrap_or(&|_| {});
        let mut reader = Reader::new(path.as_ref(), progress);
        reader.columns = options.columns.as_deref();
        reader.keeps_files = options.keeps_files;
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

    /// Opens a file that is in memory. `name` is a file name or just an extension, and chooses the format. Nothing is read
    /// from the disk, so materials and textures in other files are left out with a warning.
    ///
    /// # Errors
    /// Fails as [`open`](Self::open) does, and also if the geometry is stored in a separate file.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let mut name = name.as_ref().to_path_buf();
        if format_extension(&name).is_empty() {
            name = format!("model.{}", name.to_string_lossy().trim_start_matches('.')).into();
        }
        read(&Reader::of_bytes(&name, bytes.into()))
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
