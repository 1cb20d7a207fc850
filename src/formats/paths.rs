//! File names.

use std::path::{Path, PathBuf};

use super::Parsed;

/// In lower case; empty if there is none.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A path that stays right when the working directory changes. The file itself may be a link, or not exist yet.
pub(super) fn absolute(path: &Path) -> Parsed<PathBuf> {
    let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}
