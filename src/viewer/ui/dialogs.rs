//! The help, the question about unsaved edits, and notices.

use egui::{Grid, Id, Modal, RichText, Ui};

use super::bars::keys;
use super::look::{self, ACCENT};
use crate::viewer::actions::{Action, FileAction, MENUS, TOOLS};
use crate::viewer::editor::Editor;
use crate::viewer::files::Files;

const MOUSE: &[(&str, &str)] = &[
    ("Click", "Select"),
    ("Shift+click", "Add or remove"),
    ("Drag", "Move, or orbit"),
    ("Right or Alt+drag", "Orbit"),
    ("Middle or Shift+drag", "Pan"),
    ("Wheel or pinch", "Zoom to the cursor"),
    ("Double-click", "Set the pivot"),
];

fn modal<T>(ui: &Ui, name: &str, content: impl FnOnce(&mut Ui) -> T) -> egui::ModalResponse<T> {
    Modal::new(Id::new(name))
        .frame(egui::Frame::popup(ui.style()).inner_margin(20))
        .show(ui.ctx(), content)
}

fn help(ui: &mut Ui) {
    let table = |ui: &mut Ui, name: &str, rows: Vec<(String, &str)>| {
        look::heading(ui, name);
        Grid::new(name).spacing([14.0, 1.0]).show(ui, |ui| {
            for (keys, what) in rows.into_iter().filter(|(keys, _)| !keys.is_empty()) {
                ui.label(RichText::new(keys).color(ACCENT));
                ui.label(what);
                ui.end_row();
            }
        });
    };
    let menus = |ui: &mut Ui, which: &[usize]| {
        for (name, groups) in which.iter().map(|&index| MENUS[index]) {
            table(
                ui,
                name,
                groups
                    .iter()
                    .flat_map(|group| *group)
                    .map(|command| (keys(ui, command), command.name))
                    .collect(),
            );
        }
    };
    ui.heading("Keys and mouse");
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 32.0;
        ui.vertical(|ui| {
            table(
                ui,
                "Mouse",
                MOUSE.iter().map(|&(how, what)| (how.into(), what)).collect(),
            );
            table(
                ui,
                "Tools",
                TOOLS.iter().map(|tool| (keys(ui, tool), tool.name)).collect(),
            );
        });
        [&[0, 1][..], &[2, 3, 5], &[4]]
            .into_iter()
            .for_each(|which| _ = ui.vertical(|ui| menus(ui, which)));
    });
}

pub(super) fn show(ui: &Ui, editor: &mut Editor, files: &mut Files, actions: &mut Vec<Action>) {
    if editor.choices.help {
        editor.choices.help = !modal(ui, "help", help).should_close();
    }
    if let Some((heading, sentences)) = &files.notice {
        let shown = modal(ui, "notice", |ui| {
            ui.set_width(460.0);
            ui.heading(heading);
            egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                sentences.iter().take(200).for_each(|sentence| _ = ui.label(sentence))
            });
            (sentences.len() > 200).then(|| ui.weak(format!("and {} more", sentences.len() - 200)));
            ui.add_space(8.0);
            ui.button("OK").clicked() || ui.input(|input| input.key_pressed(egui::Key::Enter))
        });
        files.notice.take_if(|_| shown.inner || shown.should_close());
    } else if files.leaving.is_some() && !files.has_dialog() && !editor.history.is_saved() {
        let shown = modal(ui, "unsaved", |ui| {
            ui.heading(format!("Save the changes to {}?", files.name()));
            ui.weak("They are lost if you don't.");
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                [
                    ui.add(egui::Button::new("Save").selected(true)),
                    ui.button("Don't save"),
                    ui.button("Cancel"),
                ]
                .map(|button| button.clicked())
            })
            .inner
        });
        match shown.inner {
            [true, ..] => actions.push(Action::File(FileAction::Save)),
            [_, true, _] => files.leave(editor),
            [.., cancelled] => _ = files.leaving.take_if(|_| cancelled || shown.should_close()),
        }
    }
    if files.progress().is_some() || (files.leaving.is_some() && editor.history.is_saved()) {
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(60));
    }
}
