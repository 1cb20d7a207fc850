//! File names.

use std::path::{Path, PathBuf};

use super::fault::{Fault, Parsed, fail};

/// A path's extension in lower case. Empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extension that names a file's format, ignoring a final `.gz`: `ply` for `scan.ply.gz`.
pub(crate) fn format_extension(path: &Path) -> String {
    match extension(path).as_str() {
        "gz" => extension(&path.with_extension("")),
        other => other.into(),
    }
}

/// Makes a path absolute, so that it survives a change of working directory. Links are resolved only in the folder, so
/// the file itself may be a link, or not exist yet.
pub(crate) fn absolute(path: &Path) -> Parsed<PathBuf> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let folder = folder.canonicalize().map_err(Fault::io)?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}

/// The file that a path names, with all links followed. It need not exist yet.
pub(crate) fn real(path: &Path) -> Parsed<PathBuf> {
    /// The most symbolic links to follow, which is also Linux's limit.
    const MAX_LINKS: usize = 40;
    if let Ok(existing) = path.canonicalize() {
        return Ok(existing);
    }
    let mut path = absolute(path)?;
    for _ in 0..MAX_LINKS {
        match path.read_link() {
            Ok(target) => path = absolute(&path.with_file_name("").join(target))?,
            Err(_) => return Ok(path),
        }
    }
    fail!("its links go in a circle");
}
