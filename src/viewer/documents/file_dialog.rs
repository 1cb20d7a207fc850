//! The open and save dialogs. Each starts in the folder of the scene's file, and the save dialog suggests that file's
//! name.

use std::path::{Path, PathBuf};

use egui_file_dialog::{DialogMode, DialogState, FileDialog, Filter};

use crate::scene::Scene;

#[derive(Clone, Copy)]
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
pub(super) const CLOUD_TYPES: &[FileType] = &[
    FileType {
        name: "LAZ, of the points",
        extension: "laz",
    },
    FileType {
        name: "LAS, of the points",
        extension: "las",
    },
    FileType {
        name: "PLY, of the points",
        extension: "ply",
    },
    FileType {
        name: "CSV, of the points",
        extension: "csv",
    },
];
pub(super) const PNG: FileType = FileType {
    name: "PNG",
    extension: "png",
};
pub(crate) const CSV: FileType = FileType {
    name: "CSV",
    extension: "csv",
};

pub(super) struct Dialog {
    window: FileDialog,
    /// The widget whose click selected a file.
    selected_row: Option<egui::Id>,
    /// The chosen paths, once the dialog has closed. The list is empty if the dialog was cancelled.
    pub answer: Option<Vec<PathBuf>>,
}

impl Dialog {
    fn new(window: FileDialog) -> Self {
        Self {
            window,
            selected_row: None,
            answer: None,
        }
    }

    pub fn show(&mut self, context: &egui::Context) {
        let selected_before = self.selected();
        self.window.update(context);
        self.answer = match self.window.state().clone() {
            DialogState::Open if self.window.mode() == DialogMode::PickMultiple => {
                self.named_file(context, selected_before).map(|file| vec![file])
            }
            DialogState::Open => None,
            DialogState::Picked(path) => Some(vec![path]),
            DialogState::PickedMultiple(paths) => Some(paths),
            _ => Some(Vec::new()),
        };
    }

    fn selected(&self) -> Option<PathBuf> {
        self.window.selected_entry().map(|entry| entry.to_path_buf())
    }

    /// Returns a file that was double-clicked, or whose path was pasted or typed. `egui_file_dialog` accepts none of
    /// these when it is picking multiple files.
    fn named_file(&mut self, context: &egui::Context, selected_before: Option<PathBuf>) -> Option<PathBuf> {
        let mut named = Vec::new();
        let clicked = context.interaction_snapshot(|interaction| interaction.clicked);
        if self.selected() != selected_before {
            self.selected_row = clicked;
        }
        let is_double = context.input(|input| input.pointer.button_double_clicked(egui::PointerButton::Primary));
        if is_double && clicked.is_some() && clicked == self.selected_row {
            named.extend(self.selected());
        }
        for event in context.input(|input| input.events.clone()) {
            if let egui::Event::Paste(text) = event {
                named.push(
                    text.trim()
                        .trim_matches(['"', '\''])
                        .trim_start_matches("file://")
                        .into(),
                );
            }
        }
        // The dialog tries to open a typed path as a folder, so that path shows up as the last visited folder.
        named.extend(self.window.storage_mut().last_visited_dir.clone());
        named.into_iter().find(|path| path.is_file())
    }
}

pub(super) fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Asks for one or more files to read.
pub(super) fn to_open(title: &str, beside: Option<&Path>) -> Dialog {
    let readable = Filter::new(|path: &Path| has_extension(path, Scene::EXTENSIONS));
    let mut dialog = centered(title, beside)
        .add_file_filter("Models and scenes", readable)
        .default_file_filter("Models and scenes");
    dialog.pick_multiple();
    Dialog::new(dialog)
}

/// Asks where to write. The first type is the default.
pub(super) fn to_save(title: &str, beside: Option<&Path>, types: &[FileType]) -> Dialog {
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
    Dialog::new(dialog)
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
