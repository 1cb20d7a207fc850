//! The dialogs that ask for paths. Each starts beside the scene's file, and suggests its name.

use std::path::Path;

use egui_file_dialog::{FileDialog, Filter};

use crate::scene::Scene;

pub(super) struct FileType {
    name: &'static str,
    extension: &'static str,
}

pub(super) const SCENE_TYPES: &[FileType] = &[
    FileType {
        name: "Scene file",
        extension: "json",
    },
    FileType {
        name: "GLB",
        extension: "glb",
    },
    FileType {
        name: "3MF, for a slicer",
        extension: "3mf",
    },
    FileType {
        name: "STL, for a slicer",
        extension: "stl",
    },
];
pub(super) const PNG: FileType = FileType {
    name: "PNG",
    extension: "png",
};

pub(super) fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Asks for one or more files to read.
pub(super) fn to_open(title: &str, beside: Option<&Path>) -> FileDialog {
    let readable = Filter::new(|path: &Path| has_extension(path, Scene::EXTENSIONS));
    let mut dialog = centered(title, beside)
        .add_file_filter("Models and scenes", readable)
        .default_file_filter("Models and scenes");
    dialog.pick_multiple();
    dialog
}

/// Asks where to write. The first type is the default.
pub(super) fn to_save(title: &str, beside: Option<&Path>, types: &[FileType]) -> FileDialog {
    let mut dialog = centered(title, beside);
    for file_type in types {
        dialog = dialog.add_save_extension(file_type.name, file_type.extension);
    }
    let stem = match beside.and_then(Path::file_stem) {
        Some(stem) => stem.to_string_lossy(),
        None => "scene".into(),
    };
    let default = &types[0];
    dialog = dialog
        .default_save_extension(default.name)
        .default_file_name(&format!("{stem}.{}", default.extension));
    dialog.save_file();
    dialog
}

fn centered(title: &str, beside: Option<&Path>) -> FileDialog {
    let dialog = FileDialog::new()
        .title(title)
        .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]);
    match beside {
        Some(path) => dialog.initial_directory(path.with_file_name("")),
        None => dialog,
    }
}
