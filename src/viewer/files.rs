//! Opening, adding and saving, with their dialogs. Files are read on a thread of their own.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

use egui_file_dialog::{DialogState, FileDialog, Filter};

use super::actions::FileAction;
use super::editor::{Editor, inert};
use crate::error::{Error, Result};
use crate::picking::Picker;
use crate::render::Style;
use crate::scene::Scene;

struct Load {
    path: PathBuf,
    replaces: bool,
    /// The bits of the share that is done.
    progress: Arc<AtomicU32>,
    thread: JoinHandle<Result<Scene>>,
}

/// What would lose the open scene.
pub(super) enum Leaving {
    Quit,
    Replace(Box<Scene>, PathBuf),
}

#[derive(Default)]
pub(super) struct Files {
    sources: Vec<PathBuf>,
    /// What Save writes. Never a model that was opened.
    target: Option<PathBuf>,
    dialog: Option<(FileAction, FileDialog)>,
    /// Each path, and whether it replaces the scene.
    waiting: VecDeque<(PathBuf, bool)>,
    load: Option<Load>,
    pub leaving: Option<Leaving>,
    /// A heading and the sentences that the user must see.
    pub notice: Option<(String, Vec<String>)>,
    pub quits: bool,
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn file_name(path: &Path) -> String {
    inert(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Files {
    pub fn new(sources: Vec<PathBuf>) -> Self {
        let target = sources
            .first()
            .filter(|path| sources.len() == 1 && has_extension(path, &["json"]))
            .cloned();
        Self {
            sources,
            target,
            ..Self::default()
        }
    }

    pub fn name(&self) -> String {
        self.target
            .as_ref()
            .or(self.sources.first())
            .map_or_else(|| "demo".into(), |path| file_name(path))
    }

    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    /// Whether something is shown that takes all input.
    pub fn is_modal(&self) -> bool {
        self.has_dialog() || self.leaving.is_some() || self.notice.is_some()
    }

    /// The name of the file that is being read, and the share that is done.
    pub fn progress(&self) -> Option<(String, f32)> {
        self.load.as_ref().map(|load| {
            (
                file_name(&load.path),
                f32::from_bits(load.progress.load(Ordering::Relaxed)),
            )
        })
    }

    /// A dropped file joins the scene, unless that is only the untouched demo.
    pub fn drop_in(&mut self, editor: &Editor, path: PathBuf) {
        let is_demo =
            self.sources.is_empty() && !editor.history.can_undo() && self.load.is_none() && self.waiting.is_empty();
        self.waiting.push_back((path, is_demo));
    }

    pub fn perform(&mut self, editor: &mut Editor, action: FileAction) {
        let beside = self
            .target
            .as_ref()
            .or(self.sources.first())
            .and_then(|path| std::path::absolute(path).ok());
        let stem = beside
            .as_ref()
            .and_then(|path| path.file_stem())
            .map_or("scene".into(), |stem| stem.to_string_lossy().into_owned());
        let title = match action {
            FileAction::Add => "Add to the scene",
            FileAction::Screenshot => "Save a screenshot",
            FileAction::Save | FileAction::SaveAs => "Save the scene",
            FileAction::Open | FileAction::Quit => "Open",
        };
        let mut dialog = FileDialog::new()
            .title(title)
            .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]);
        if let Some(path) = beside {
            dialog = dialog.initial_directory(path.with_file_name(""));
        }
        let save_as = |dialog: FileDialog, kinds: &[(&str, &str)]| {
            let dialog = kinds.iter().fold(dialog, |dialog, (name, extension)| {
                dialog.add_save_extension(name, extension)
            });
            let mut dialog = dialog
                .default_save_extension(kinds[0].0)
                .default_file_name(&format!("{stem}.{}", kinds[0].1));
            dialog.save_file();
            dialog
        };
        let dialog = match (action, self.target.clone()) {
            (FileAction::Quit, _) => {
                // At once, since a minimised window draws no frame.
                self.quits = editor.history.is_saved();
                return self.leaving = Some(Leaving::Quit);
            }
            (FileAction::Save, Some(path)) => return self.save(editor, path),
            (FileAction::Save | FileAction::SaveAs, _) => save_as(dialog, &[("Scene file", "json"), ("GLB", "glb")]),
            (FileAction::Screenshot, _) => save_as(dialog, &[("PNG", "png")]),
            (FileAction::Open | FileAction::Add, _) => {
                let readable = Filter::new(|path: &Path| has_extension(path, Scene::EXTENSIONS));
                let mut dialog = dialog
                    .add_file_filter("Models and scenes", readable)
                    .default_file_filter("Models and scenes");
                dialog.pick_multiple();
                dialog
            }
        };
        self.dialog = Some((action, dialog));
    }

    fn save(&mut self, editor: &mut Editor, path: PathBuf) {
        let (scene, file) = (&editor.scene, path.canonicalize().ok());
        if file.is_some()
            && scene
                .tree()
                .holders()
                .any(|(_, holder)| holder.model.path.canonicalize().ok() == file)
        {
            let why = format!(
                "The scene's edits refer to {} as it is now. Choose another name.",
                file_name(&path)
            );
            self.notice = Some(("Nothing was saved".into(), vec![why]));
            return;
        }
        editor.scene.set_camera(Some(editor.navigation.camera));
        match editor.scene.save(&path) {
            Ok(lost) if lost.is_empty() => {
                editor.history.mark_saved();
                editor.say(format!("Saved {}", file_name(&path)));
                self.target = Some(path);
            }
            Ok(lost) => {
                self.notice = Some((
                    format!(
                        "{} was saved, but only a scene file holds all of this",
                        file_name(&path)
                    ),
                    lost,
                ))
            }
            Err(error) => self.notice = Some(("Nothing was saved".into(), vec![error.to_string()])),
        }
    }

    /// Shows the open dialog, and acts on what was chosen.
    pub fn show_dialog(&mut self, context: &egui::Context, editor: &mut Editor, picker: &mut Picker) {
        self.dialog
            .iter_mut()
            .for_each(|(_, dialog)| _ = dialog.update(context));
        let Some((action, mut dialog)) = self.dialog.take_if(|(_, dialog)| *dialog.state() != DialogState::Open) else {
            return;
        };
        match (action, dialog.picked().map(PathBuf::from)) {
            (FileAction::Screenshot, Some(path)) => match screenshot(editor, picker, &path) {
                Ok(()) => editor.say(format!("Saved {}", file_name(&path))),
                Err(error) => self.notice = Some(("Nothing was saved".into(), vec![error.to_string()])),
            },
            (FileAction::Save | FileAction::SaveAs, Some(path)) => self.save(editor, path),
            (_, path) => {
                let paths = dialog.take_picked_multiple().into_iter().flatten().chain(path);
                self.waiting.extend(
                    paths
                        .enumerate()
                        .map(|(index, path)| (path, index == 0 && action == FileAction::Open)),
                );
            }
        }
    }

    /// Takes in a file that has been read, starts on the next, and leaves the scene once nothing would be lost.
    pub fn advance(&mut self, editor: &mut Editor) {
        if let Some(Load {
            path, replaces, thread, ..
        }) = self
            .load
            .take_if(|load| load.thread.is_finished() && self.leaving.is_none())
        {
            match thread
                .join()
                .unwrap_or_else(|_| Err(Error::invalid("reading it ended unexpectedly")))
            {
                Err(error) => {
                    self.notice = Some((format!("{} was not opened", file_name(&path)), vec![error.to_string()]))
                }
                Ok(scene) => {
                    scene
                        .warnings()
                        .first()
                        .into_iter()
                        .for_each(|warning| editor.say(warning));
                    if replaces {
                        self.leaving = Some(Leaving::Replace(Box::new(scene), path));
                    } else {
                        match editor.history.try_merge(&mut editor.scene, scene) {
                            Ok(roots) => {
                                editor.selection.set(roots);
                                editor.restructured();
                                editor.navigation.frame(&editor.scene.bounds());
                                self.sources.push(path);
                            }
                            Err(error) => {
                                self.notice =
                                    Some((format!("{} was not added", file_name(&path)), vec![error.to_string()]));
                            }
                        }
                    }
                }
            }
        }
        if editor.history.is_saved() {
            self.leave(editor);
        }
        if let Some((path, replaces)) = self
            .waiting
            .pop_front_if(|_| self.load.is_none() && self.leaving.is_none())
        {
            let progress = Arc::<AtomicU32>::default();
            let (file, share) = (path.clone(), progress.clone());
            let thread = std::thread::spawn(move || {
                Scene::open_with_progress(file, |done| share.store(done.to_bits(), Ordering::Relaxed))
            });
            self.load = Some(Load {
                path,
                replaces,
                progress,
                thread,
            });
        }
    }

    pub fn leave(&mut self, editor: &mut Editor) {
        match self.leaving.take() {
            Some(Leaving::Quit) => self.quits = true,
            Some(Leaving::Replace(scene, path)) => {
                *editor = Editor {
                    message: editor.message.take(),
                    ..Editor::new(*scene, None, editor.navigation.size, editor.choices)
                };
                Self {
                    sources: self.sources,
                    target: self.target,
                    ..
                } = Self::new(vec![path]);
            }
            None => {}
        }
    }
}

fn screenshot(editor: &Editor, picker: &mut Picker, path: &Path) -> Result<()> {
    let picture = picker.render(
        &editor.scene,
        &editor.navigation.view()?,
        &Style {
            up: editor.navigation.sky(),
            ..editor.choices.style
        },
    )?;
    let written = image::save_buffer_with_format(
        path,
        &picture.rgba,
        picture.size.x,
        picture.size.y,
        image::ColorType::Rgba8,
        image::ImageFormat::Png,
    );
    written.map_err(|error| Error::File {
        path: path.into(),
        line: None,
        cause: error.to_string(),
    })
}

/// Saves edits that the window can no longer show, and says where.
pub(super) fn rescue(editor: &Editor) -> String {
    let path = std::env::temp_dir().join(format!("truepick-unsaved-{}.json", std::process::id()));
    match editor.scene.save(&path) {
        Ok(_) => format!("your unsaved edits are in {}", path.display()),
        Err(error) => format!("your edits could not be saved: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::editor::Choices;

    #[test]
    fn dropped_files_replace_the_demo_then_join_and_a_broken_one_changes_nothing() {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), Files::default());
        let mut editor = Editor::new(Scene::demo(), None, glam::UVec2::ONE, Choices::new(false));
        let mut drop_in = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            files.drop_in(&editor, folder.path().join(name));
            while !files.waiting.is_empty() || files.load.is_some() {
                files.advance(&mut editor);
            }
            let roots: Vec<_> = editor
                .scene
                .children(None)
                .filter_map(|root| editor.scene.label(root))
                .collect();
            (
                roots.join(" "),
                files.notice.take().is_some(),
                editor.history.is_saved(),
            )
        };
        assert_eq!(drop_in("a.xyzr", "0 0 0 1"), ("a.xyzr".into(), false, true));
        assert_eq!(drop_in("b.xyzr", "0 0 zero 1"), ("a.xyzr".into(), true, true));
        assert_eq!(drop_in("c.xyzr", "3 0 0 1"), ("a.xyzr c.xyzr".into(), false, false));
    }

    #[test]
    fn a_model_that_the_scene_holds_is_not_overwritten() {
        let (folder, mut files) = (tempfile::tempdir().unwrap(), Files::default());
        let path = folder.path().join("a.glb");
        Scene::demo().save(&path).unwrap();
        let mut editor = Editor::new(Scene::open(&path).unwrap(), None, glam::UVec2::ONE, Choices::new(false));
        editor.scene.remove(editor.scene.find("knot").unwrap()).unwrap();
        files.save(&mut editor, path.clone());
        assert!(files.notice.is_some() && Scene::open(path).unwrap().find("knot").is_some());
    }
}
