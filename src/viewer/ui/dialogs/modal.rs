//! The modal dialogs: the help, notices, and the questions about unsaved edits and a table's columns.

use std::time::Duration;

use egui::{Button, Id, Modal, Ui};

use super::{column_dialog, help};
use crate::viewer::actions::action::{Action, FileAction, Reply, Requests, WidgetAction};
use crate::viewer::documents::files::{Files, Notice};
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::widgets::and_more;

/// How many of a notice's sentences are shown. A large scene can give one for each node.
const MAX_SENTENCES: usize = 200;
/// A loaded file is only picked up during a frame, so frames are requested at this interval while one is loading.
const POLL_INTERVAL: Duration = Duration::from_millis(60);

enum Answer {
    Save,
    Discard,
    Cancel,
}

pub(crate) fn show(ui: &Ui, editor: &Editor, files: &Files, requests: &mut Requests) {
    if editor.choices.shows_help && modal(ui, "help", help::show).should_close() {
        requests.widgets.push(WidgetAction::CloseHelp);
    }
    let is_saved = editor.history.is_saved();
    if let Some(notice) = &files.notice {
        let shown = modal(ui, "notice", |ui| show_notice(ui, notice));
        if shown.inner || shown.should_close() {
            requests.replies.push(Reply::DismissNotice);
        }
    } else if let Some(question) = &files.column_question {
        if modal(ui, "columns", |ui| {
            column_dialog::show(ui, question, &mut requests.replies)
        })
        .should_close()
        {
            requests.replies.push(Reply::CancelTable);
        }
    } else if files.is_leaving() && !files.has_dialog() && !is_saved {
        let shown = modal(ui, "unsaved", |ui| ask_about_edits(ui, &files.name()));
        match shown.inner {
            Some(Answer::Save) => requests.actions.push(Action::File(FileAction::Save)),
            Some(Answer::Discard) => requests.replies.push(Reply::DiscardEdits),
            Some(Answer::Cancel) => requests.replies.push(Reply::Stay),
            None if shown.should_close() => requests.replies.push(Reply::Stay),
            None => {}
        }
    }
    if files.progress().is_some() || (files.is_leaving() && is_saved) {
        ui.ctx().request_repaint_after(POLL_INTERVAL);
    }
}

fn modal<T>(ui: &Ui, name: &str, content: impl FnOnce(&mut Ui) -> T) -> egui::ModalResponse<T> {
    Modal::new(Id::new(name))
        .frame(egui::Frame::popup(ui.style()).inner_margin(20))
        .show(ui.ctx(), content)
}

/// Shows a notice. Returns true once the user has acknowledged it.
fn show_notice(ui: &mut Ui, notice: &Notice) -> bool {
    ui.set_width(460.0);
    ui.heading(&notice.heading);
    egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
        for sentence in notice.sentences.iter().take(MAX_SENTENCES) {
            ui.label(sentence);
        }
    });
    and_more(ui, notice.sentences.len(), MAX_SENTENCES);
    ui.add_space(8.0);
    ui.button("OK").clicked() || ui.input(|input| input.key_pressed(egui::Key::Enter))
}

fn ask_about_edits(ui: &mut Ui, name: &str) -> Option<Answer> {
    ui.heading(format!("Save the changes to {name}?"));
    ui.weak("They are lost if you don't.");
    ui.add_space(8.0);
    // A button with keyboard focus handles Enter itself.
    let is_entered =
        ui.input(|input| input.key_pressed(egui::Key::Enter)) && ui.memory(|memory| memory.focused().is_none());
    let mut answer = None;
    ui.horizontal(|ui| {
        if ui.add(Button::new("Save").selected(true)).clicked() || is_entered {
            answer = Some(Answer::Save);
        }
        if ui.button("Don't save").clicked() {
            answer = Some(Answer::Discard);
        }
        if ui.button("Cancel").clicked() {
            answer = Some(Answer::Cancel);
        }
    });
    answer
}
