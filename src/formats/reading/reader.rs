//! What every reader shares: its path and the files beside it, its warnings, its progress and its textures.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::fault::{Fault, Parsed, fail};
use super::gzip::{self, MAX_FILE};
use crate::scene::{Bitmap, KeptFile, require_memory};

/// The largest width or height of a texture, in pixels.
const MAX_TEXTURE: u32 = 16_384;
/// The most memory that an image decoder may allocate, in bytes.
const MAX_DECODER_MEMORY: u64 = 1 << 30;
/// The share of a load's time that goes to parsing.
const PARSING_SHARE: f32 = 0.7;

pub(crate) fn read_file(path: &Path) -> Parsed<Vec<u8>> {
    let metadata = std::fs::metadata(path).map_err(Fault::io)?;
    if !metadata.is_file() {
        fail!(as FileAccess, "it is not a plain file");
    }
    if metadata.len() > MAX_FILE {
        fail!("it is larger than the limit of {} GiB", MAX_FILE >> 30);
    }
    require_memory(metadata.len() as usize, 1)?;
    gzip::expand(path, std::fs::read(path).map_err(Fault::io)?)
}

/// The context in which one file is read. Threads may share it.
pub(crate) struct Reader<'a> {
    pub path: &'a Path,
    /// Called with the fraction that is done, from 0 to 1.
    pub progress: &'a (dyn Fn(f32) + Sync),
    /// False if the file was given as bytes in memory. The disk is then not read at all.
    pub has_files: bool,
    /// Whether models keep a copy of the files that they are read from.
    pub keeps_files: bool,
    /// The names that the user gave to a table's columns. An empty list means to read the columns by position, even if
    /// the table is ambiguous.
    pub columns: Option<&'a [String]>,
    /// The bytes of a file that was given in memory, until `read_own` takes them.
    given: Mutex<Option<Vec<u8>>>,
    /// The files that stand in for the disk, for a model that is embedded in a scene file.
    embedded: &'a [KeptFile],
    kept: Mutex<Vec<KeptFile>>,
    warnings: Mutex<Vec<String>>,
    files: Mutex<Vec<PathBuf>>,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a Path, progress: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self {
            path,
            progress,
            has_files: true,
            keeps_files: false,
            columns: None,
            embedded: &[],
            kept: Mutex::default(),
            given: Mutex::default(),
            warnings: Mutex::default(),
            files: Mutex::default(),
        }
    }

    pub fn of_bytes(name: &'a Path, bytes: Vec<u8>) -> Self {
        Self {
            has_files: false,
            keeps_files: true,
            given: Mutex::new(Some(bytes)),
            ..Self::new(name, &|_| {})
        }
    }

    /// Makes a reader for a model file that this file refers to.
    pub fn for_named<'b>(&'b self, path: &'b Path, columns: Option<&'b [String]>) -> Reader<'b> {
        Reader {
            columns,
            has_files: self.has_files,
            keeps_files: self.keeps_files,
            ..Reader::new(path, self.progress)
        }
    }

    /// Makes a reader for a model that is embedded in this file. `path` is that of one of `files`.
    pub fn for_embedded<'b>(
        &'b self,
        path: &'b Path,
        files: &'b [KeptFile],
        columns: Option<&'b [String]>,
    ) -> Reader<'b> {
        Reader {
            has_files: false,
            keeps_files: true,
            embedded: files,
            ..self.for_named(path, columns)
        }
    }

    /// The bytes of the file itself.
    pub fn read_own(&self) -> Parsed<Vec<u8>> {
        match self.given.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(bytes) => Ok(self.keep(self.path, gzip::expand(self.path, bytes)?)),
            None => self.read(self.path),
        }
    }

    /// Reads a file, and notes it as one that no output may replace.
    pub fn read(&self, path: &Path) -> Parsed<Vec<u8>> {
        if let Some(file) = self.embedded_file(path) {
            return Ok(self.keep(path, file.bytes.clone()));
        }
        if !self.has_files {
            fail!(as FileNotFound, "what is opened from bytes can't name other files");
        }
        let bytes = read_file(path)?;
        self.note_files([std::path::absolute(path)?]);
        Ok(self.keep(path, bytes))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.embedded_file(path).is_some() || (self.has_files && path.exists())
    }

    fn embedded_file(&self, path: &Path) -> Option<&KeptFile> {
        let path = path.to_string_lossy();
        self.embedded
            .iter()
            .find(|file| Path::new(&file.path) == Path::new(&*path))
    }

    fn keep(&self, path: &Path, bytes: Vec<u8>) -> Vec<u8> {
        let path = path.to_string_lossy().into_owned();
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if self.keeps_files && kept.iter().all(|file| file.path != path) {
            kept.push(KeptFile {
                path,
                bytes: bytes.clone(),
            });
        }
        bytes
    }

    /// Takes the copies of the files that were read. The reader's own file is first.
    pub fn take_kept(&self) -> Vec<KeptFile> {
        std::mem::take(&mut self.kept.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn note_files(&self, paths: impl IntoIterator<Item = PathBuf>) {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).extend(paths);
    }

    /// Takes the paths of the files that were read. The reader's own file is first.
    pub fn take_files(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.files.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes the warnings, each prefixed with the file's path.
    pub fn take_warnings(&self) -> Vec<String> {
        let in_file = |cause| format!("{}: {cause}", self.path.display());
        self.take_causes().into_iter().map(in_file).collect()
    }

    /// Takes the warnings, without the file's path in front.
    pub fn take_causes(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn warn(&self, warning: impl std::fmt::Display) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.push(warning.to_string());
    }

    /// Reports that `done` of `all` is parsed. Parsing fills only part of the progress: the rest is building the BVH.
    pub fn parsed(&self, done: usize, all: usize) {
        (self.progress)(PARSING_SHARE * done as f32 / all.max(1) as f32);
    }

    /// Resolves a file name relative to this file's folder. Backslashes, which Windows programs write, become slashes.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name("").join(name.replace('\\', "/"))
    }

    /// Decodes a texture. If it can't be read or decoded, warns and returns `None`.
    pub fn bitmap(&self, name: &str, bytes: Parsed<impl AsRef<[u8]>>) -> Option<Arc<Bitmap>> {
        match bytes.and_then(|bytes| decode_image(bytes.as_ref())) {
            Ok(bitmap) => Some(Arc::new(bitmap)),
            Err(fault) => {
                self.warn(format!("texture {name:?} is left out: {}", fault.cause));
                None
            }
        }
    }
}

pub(crate) fn decode_image(bytes: &[u8]) -> Parsed<Bitmap> {
    let mut limits = image::Limits::no_limits();
    limits.max_image_width = Some(MAX_TEXTURE);
    limits.max_image_height = Some(MAX_TEXTURE);
    limits.max_alloc = Some(MAX_DECODER_MEMORY);

    let mut reader = image::ImageReader::new(Cursor::new(bytes));
    // TGA has no signature, so assume TGA if no other format is recognised.
    reader.set_format(image::ImageFormat::Tga);
    reader.limits(limits);
    let image = reader.with_guessed_format()?.decode()?.into_rgba8();
    if image.is_empty() {
        fail!("it has no pixels");
    }
    Ok(Bitmap {
        size: image.dimensions().into(),
        texels: image.into_raw(),
    })
}

/// The first lines of a text file, for showing to the user. There are none if it can't be read.
pub(crate) fn first_lines(path: &Path, count: usize) -> Vec<Vec<u8>> {
    let reader = Reader::new(path, &|_| {});
    let text = reader
        .read_own()
        .and_then(super::text::into_unmarked)
        .unwrap_or_default();
    let lines = super::text::lines(&text, &reader).take(count);
    lines.map(|(_, line)| line.to_vec()).collect()
}
