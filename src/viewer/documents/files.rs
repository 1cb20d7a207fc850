//! Opening, adding and saving files, without ever losing unsaved edits.
//!
//! Files to open wait in a queue and are read one at a time. A request that would discard the open scene is held as
//! [`Leaving`] until the scene is saved, or the user agrees to discard the edits.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::columns::ColumnQuestion;
use super::file_dialog::{self, CLOUD_TYPES, CSV, Dialog, PNG, SCENE_TYPES, has_extension};
use super::loading::{Load, Progress, Purpose, Request};
use crate::error::{Error, ErrorKind, Result};
use crate::picking::Picture;
use crate::scene::Scene;
use crate::viewer::actions::action::{FileAction, Reply};
use crate::viewer::names::file_name;
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures;

/// A pending request that would discard the open scene.
enum Leaving {
    Quit,
    Replace(Box<Scene>, PathBuf),
}

/// A message in a modal dialog, which the user must dismiss.
pub(crate) struct Notice {
    pub heading: String,
    pub sentences: Vec<String>,
}

struct Question {
    action: FileAction,
    dialog: Dialog,
}

#[derive(Default)]
pub(crate) struct Files {
    sources: Vec<PathBuf>,
    /// The file that Save writes to. A model file that was opened never becomes the target.
    target: Option<PathBuf>,
    question: Option<Question>,
    waiting: VecDeque<Request>,
    load: Option<Load>,
    leaving: Option<Leaving>,
    pub notice: Option<Notice>,
    pub column_question: Option<ColumnQuestion>,
    pub quits: bool,
}

impl Files {
    pub fn new(sources: Vec<PathBuf>) -> Self {
        Self {
            target: lone_scene_file(&sources),
            sources,
            ..Self::default()
        }
    }

    /// The file that gives the scene its name: the save target, or else the first file that was opened.
    fn path(&self) -> Option<&PathBuf> {
        self.target.as_ref().or(self.sources.first())
    }

    pub fn name(&self) -> String {
        self.path().map_or_else(|| "demo".into(), |path| file_name(path))
    }

    pub fn has_dialog(&self) -> bool {
        self.question.is_some()
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    /// Whether a modal dialog is open and takes all input.
    pub fn is_modal(&self) -> bool {
        self.has_dialog() || self.is_leaving() || self.notice.is_some() || self.column_question.is_some()
    }

    pub fn progress(&self) -> Option<Progress> {
        self.load.as_ref().map(Load::progress)
    }

    /// Queues a dropped file to be added to the scene. If the scene is the unedited demo, the file replaces it instead.
    pub fn drop_in(&mut self, editor: &Editor, path: PathBuf) {
        let is_demo =
            self.sources.is_empty() && !editor.history.can_undo() && self.load.is_none() && self.waiting.is_empty();
        let purpose = if is_demo { Purpose::Replace } else { Purpose::Add };
        self.open(vec![path], purpose);
    }

    /// Queues files to be read. `purpose` applies to the first file, and the others are always added to the scene.
    pub fn open(&mut self, paths: Vec<PathBuf>, mut purpose: Purpose) {
        for path in paths {
            self.waiting.push_back(Request {
                path,
                purpose,
                columns: None,
            });
            purpose = Purpose::Add;
        }
    }

    pub fn apply(&mut self, editor: &mut Editor, action: FileAction) {
        if action == FileAction::Save
            && let Some(target) = self.target.clone()
        {
            self.save(editor, target);
            return;
        }
        let absolute = self.path().and_then(|path| std::path::absolute(path).ok());
        let beside = absolute.as_deref();
        let dialog = match action {
            FileAction::Open => file_dialog::to_open("Open", beside),
            FileAction::Add => file_dialog::to_open("Add to the scene", beside),
            FileAction::Save | FileAction::SaveAs => {
                let cloud_types = if editor.clouds().next().is_some() {
                    CLOUD_TYPES
                } else {
                    &[]
                };
                file_dialog::to_save("Save the scene", beside, &[SCENE_TYPES, cloud_types].concat())
            }
            FileAction::Screenshot(_) => file_dialog::to_save("Save a screenshot", beside, &[PNG]),
            FileAction::SaveMeasurements => file_dialog::to_save("Save the measurements", beside, &[CSV]),
            FileAction::Quit => {
                // Decided here and not in the next frame, since a minimised window draws no frames.
                self.quits = editor.history.is_saved();
                self.leaving = Some(Leaving::Quit);
                return;
            }
        };
        self.question = Some(Question { action, dialog });
    }

    pub fn apply_reply(&mut self, editor: &mut Editor, reply: Reply) {
        match reply {
            Reply::DismissNotice => self.notice = None,
            Reply::DiscardEdits => self.leave(editor),
            Reply::Stay => self.leaving = None,
            Reply::NameColumn { column, meaning } => {
                if let Some(question) = &mut self.column_question {
                    question.choose(column, meaning);
                }
            }
            Reply::OpenTable => {
                if let Some(question) = self.column_question.take() {
                    self.waiting.push_front(question.into_request());
                }
            }
            Reply::CancelTable => self.column_question = None,
        }
    }

    pub fn show_dialog(&mut self, context: &egui::Context) {
        // A dialog that has been answered is not shown again while its answer waits to be applied.
        if !self.is_dialog_finished()
            && let Some(question) = &mut self.question
        {
            question.dialog.show(context);
        }
    }

    pub fn is_dialog_finished(&self) -> bool {
        self.question
            .as_ref()
            .is_some_and(|question| question.dialog.answer.is_some())
    }

    /// Acts on what was chosen, once the dialog has closed.
    pub fn apply_finished_dialog(&mut self, editor: &mut Editor, draw: impl FnOnce(&Editor, u32) -> Result<Picture>) {
        let is_finished = self.is_dialog_finished();
        let Some(Question { action, dialog }) = self.question.take_if(|_| is_finished) else {
            return;
        };
        let paths = dialog.answer.unwrap_or_default();
        match (action, &paths[..]) {
            (FileAction::Screenshot(zoom), [path]) => {
                let saved = draw(editor, zoom).and_then(|picture| save_picture(editor, &picture, path));
                self.report_export(editor, path, saved);
            }
            (FileAction::SaveMeasurements, [path]) => {
                let saved = save_measurements(editor, path);
                self.report_export(editor, path, saved);
            }
            (FileAction::Save | FileAction::SaveAs, [path]) => self.save(editor, path.clone()),
            (FileAction::Open, _) => self.open(paths, Purpose::Replace),
            _ => self.open(paths, Purpose::Add),
        }
    }

    /// Uses the file that has finished loading, if any, and starts loading the next. Also carries out a pending quit or
    /// replacement of the scene once there are no unsaved edits.
    pub fn advance(&mut self, editor: &mut Editor) {
        if !self.is_leaving()
            && let Some(load) = self.load.take_if(|load| load.is_finished())
        {
            self.take_in(editor, load);
        }
        if editor.history.is_saved() {
            self.leave(editor);
        }
        if self.load.is_none() && !self.is_leaving() && self.column_question.is_none() {
            self.load = self.waiting.pop_front().map(Load::start);
        }
    }

    fn take_in(&mut self, editor: &mut Editor, load: Load) {
        let request = load.request.clone();
        let Request { path, purpose, .. } = request.clone();
        let scene = match load.into_scene() {
            Ok(scene) => scene,
            Err(error) => {
                if let Error::File {
                    kind: ErrorKind::UnclearColumns,
                    cause,
                    ..
                } = &error
                {
                    self.column_question = ColumnQuestion::new(request, cause);
                }
                if self.column_question.is_none() {
                    self.notify(&format!("{} was not opened", file_name(&path)), error);
                }
                return;
            }
        };
        if let Some(warning) = scene.warnings().first() {
            editor.say(warning);
        }
        match purpose {
            Purpose::Replace => self.leaving = Some(Leaving::Replace(Box::new(scene), path)),
            Purpose::Add => self.add(editor, scene, path),
        }
    }

    fn add(&mut self, editor: &mut Editor, scene: Scene, path: PathBuf) {
        match editor.history.try_merge(&mut editor.scene, scene) {
            Ok(roots) => {
                editor.selection.set(roots);
                editor.tree_changed();
                editor.frame_all();
                self.sources.push(path);
            }
            Err(error) => self.notify(&format!("{} was not added", file_name(&path)), error),
        }
    }

    fn leave(&mut self, editor: &mut Editor) {
        match self.leaving.take() {
            Some(Leaving::Quit) => self.quits = true,
            Some(Leaving::Replace(scene, path)) => {
                let message = editor.message.take();
                *editor = Editor::new(*scene, None, editor.navigation.size, editor.choices);
                editor.message = message;
                self.sources = vec![path];
                self.target = lone_scene_file(&self.sources);
            }
            None => {}
        }
    }

    fn save(&mut self, editor: &mut Editor, path: PathBuf) {
        let name = file_name(&path);
        if holds_model(&editor.scene, &path) {
            let why = format!("The scene's edits refer to {name} as it is now. Choose another name.");
            self.notify("Nothing was saved", why);
            return;
        }
        editor.scene.set_camera(Some(editor.navigation.camera));
        match editor.scene.save(&path) {
            Ok(lost) if lost.is_empty() => {
                editor.say(format!("Saved {name}"));
                // The other formats are only exports: the scene can't be restored from them.
                if has_extension(&path, &["json", "glb"]) {
                    editor.history.mark_saved();
                    self.target = Some(path);
                }
            }
            Ok(lost) => {
                let heading = format!("{name} was saved, but only a scene file holds all of this");
                self.notice = Some(Notice {
                    heading,
                    sentences: lost,
                });
            }
            Err(error) => self.notify("Nothing was saved", error),
        }
    }

    fn report_export(&mut self, editor: &mut Editor, path: &Path, saved: Result<()>) {
        match saved {
            Ok(()) => editor.say(format!("Saved {}", file_name(path))),
            Err(error) => self.notify("Nothing was saved", error),
        }
    }

    fn notify(&mut self, heading: &str, cause: impl ToString) {
        self.notice = Some(Notice {
            heading: heading.into(),
            sentences: vec![cause.to_string()],
        });
    }
}

fn lone_scene_file(sources: &[PathBuf]) -> Option<PathBuf> {
    match sources {
        [path] if has_extension(path, &["json"]) => Some(path.clone()),
        _ => None,
    }
}

fn holds_model(scene: &Scene, path: &Path) -> bool {
    let Ok(file) = path.canonicalize() else {
        return false;
    };
    let mut holders = scene.tree().holders();
    holders.any(|(_, holder)| holder.model.path.canonicalize().is_ok_and(|model| model == file))
}

fn save_picture(editor: &Editor, picture: &Picture, path: &Path) -> Result<()> {
    editor
        .scene
        .outputs()
        .claim(path)?
        .write_png(picture.size, &picture.rgba)
}

fn save_measurements(editor: &Editor, path: &Path) -> Result<()> {
    let table = figures::table(&editor.scene, editor.measuring.shown(), ",");
    // Excel needs the byte order mark to read UTF-8.
    editor
        .scene
        .outputs()
        .claim(path)?
        .write(format!("\u{feff}{table}").as_bytes())
}

/// Saves the scene to a temporary file when the window is lost. Returns a message that says where, or why it failed.
pub(crate) fn rescue(editor: &Editor) -> String {
    let path = std::env::temp_dir().join(format!("truepick-unsaved-{}.json", std::process::id()));
    match editor.scene.save(&path) {
        Ok(_) => format!("your unsaved edits are in {}", path.display()),
        Err(error) => format!("your edits could not be saved: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::state::choices::Choices;

    fn editor_of(scene: Scene) -> Editor {
        Editor::new(scene, None, glam::UVec2::ONE, Choices::default())
    }

    /// Writes a file, drops it on the window, and waits until it has loaded.
    fn drop_file(files: &mut Files, editor: &mut Editor, path: PathBuf, text: &str) {
        std::fs::write(&path, text).unwrap();
        files.drop_in(editor, path);
        while !files.waiting.is_empty() || files.load.is_some() {
            files.advance(editor);
        }
    }

    fn root_labels(scene: &Scene) -> Vec<String> {
        scene.children(None).filter_map(|root| scene.label(root)).collect()
    }

    #[test]
    fn dropped_files_replace_the_demo_then_join_and_a_broken_one_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = Files::default();
        let mut editor = editor_of(Scene::demo());

        drop_file(&mut files, &mut editor, folder.path().join("a.xyzr"), "0 0 0 1");
        assert_eq!(root_labels(&editor.scene), ["a.xyzr"]);
        assert!(files.notice.is_none());
        assert!(editor.history.is_saved());

        drop_file(&mut files, &mut editor, folder.path().join("b.xyzr"), "0 0 0 -1");
        assert_eq!(root_labels(&editor.scene), ["a.xyzr"]);
        assert!(files.notice.take().is_some());
        assert!(editor.history.is_saved());

        drop_file(&mut files, &mut editor, folder.path().join("c.xyzr"), "3 0 0 1");
        assert_eq!(root_labels(&editor.scene), ["a.xyzr", "c.xyzr"]);
        assert!(files.notice.is_none());
        assert!(!editor.history.is_saved());
    }

    #[test]
    fn a_table_in_doubt_asks_for_its_columns_and_opens_with_the_answer() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = Files::default();
        let mut editor = editor_of(Scene::demo());
        let table = "Survey\n7,20.5,10.5,3.5\n9,21.5,12.5,4.5\n";
        drop_file(&mut files, &mut editor, folder.path().join("a.csv"), table);
        let mut question = files.column_question.take().unwrap();
        assert_eq!(question.rows[0], ["7", "20.5", "10.5", "3.5"]);
        for (column, meaning) in [(0, "x"), (1, "y"), (2, "x"), (3, "z")] {
            assert!(!question.is_answered());
            question.choose(column, Some(meaning));
        }
        files.waiting.push_front(question.into_request());
        while !files.waiting.is_empty() || files.load.is_some() {
            files.advance(&mut editor);
        }
        let bounds = editor.scene.bounds_of(editor.scene.children(None));
        assert_eq!(bounds.min.to_array(), [10.5, 20.5, 3.5]);
    }

    #[test]
    fn a_model_that_the_scene_holds_is_not_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = Files::default();
        let path = folder.path().join("a.glb");
        Scene::demo().save(&path).unwrap();
        let mut editor = editor_of(Scene::open(&path).unwrap());
        editor.scene.remove(editor.scene.find("knot").unwrap()).unwrap();
        files.save(&mut editor, path.clone());
        assert!(files.notice.is_some());
        assert!(Scene::open(path).unwrap().find("knot").is_some());
    }
}
