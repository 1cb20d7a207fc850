//! Names that come from files, made fit to show. They may be of any length and hold any character.

use std::path::Path;

/// About what fits a window.
const MAX_CHARACTERS: usize = 200;

/// A name on one line, and of a length that fits a window.
pub(super) fn printable(name: &str) -> String {
    name.chars()
        .take(MAX_CHARACTERS)
        .map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

pub(super) fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}
