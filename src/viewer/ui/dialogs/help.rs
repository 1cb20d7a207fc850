//! The help dialog: the keyboard shortcuts, generated from the table of commands, and the mouse controls.

use egui::{Grid, RichText, Ui};

use crate::viewer::actions::commands::{
    Command, DISPLAY_MENU, DRAG_MENU, EDIT_MENU, FILE_MENU, Menu, SELECT_MENU, TOOLS, VIEW_MENU,
};
use crate::viewer::ui::text::shortcut;
use crate::viewer::ui::theme::ACCENT;
use crate::viewer::ui::widgets::heading;

/// Each mouse control, and what it does.
const MOUSE: &[(&str, &str)] = &[
    ("Click", "Select"),
    ("Shift+click", "Add or remove"),
    ("Drag", "Move, or orbit"),
    ("Right or Alt+drag", "Orbit"),
    ("Middle or Shift+drag", "Pan"),
    ("Wheel or pinch", "Zoom to the cursor"),
    ("Double-click", "Set the pivot"),
];

/// The menus in the columns after the first, grouped to be about equally long.
const COLUMNS: &[&[Menu]] = &[&[FILE_MENU, EDIT_MENU, SELECT_MENU], &[DRAG_MENU, VIEW_MENU]];
const TEXT_SIZE: f32 = 12.0;
/// How much of the window the dialog's heading and frame take up.
const FRAME: egui::Vec2 = egui::vec2(50.0, 74.0);

pub(crate) fn show(ui: &mut Ui) {
    ui.heading("Keys and mouse");
    let room = (ui.ctx().content_rect().size() - FRAME).max(egui::Vec2::ZERO);
    egui::ScrollArea::both()
        .max_width(room.x)
        .max_height(room.y)
        .min_scrolled_width(room.x)
        .min_scrolled_height(room.y)
        .show(ui, show_columns);
}

fn show_columns(ui: &mut Ui) {
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(28.0, 1.0);
        ui.vertical(|ui| {
            mouse_table(ui);
            key_table(ui, "Tools", TOOLS);
            key_table(ui, DISPLAY_MENU.name, DISPLAY_MENU.commands());
        });
        for &column in COLUMNS {
            ui.vertical(|ui| {
                for menu in column {
                    key_table(ui, menu.name, menu.commands());
                }
            });
        }
    });
}

fn mouse_table(ui: &mut Ui) {
    table(ui, "Mouse", |ui| {
        for (how, what) in MOUSE {
            line(ui, how, what);
        }
    });
}

fn key_table(ui: &mut Ui, name: &str, commands: impl IntoIterator<Item = &'static Command>) {
    table(ui, name, |ui| {
        for command in commands {
            let keys = shortcut(ui, command);
            if !keys.is_empty() {
                line(ui, &keys, command.name);
            }
        }
    });
}

fn table(ui: &mut Ui, name: &str, lines: impl FnOnce(&mut Ui)) {
    heading(ui, name);
    Grid::new(name)
        .spacing([14.0, 1.0])
        .min_row_height(TEXT_SIZE)
        .show(ui, lines);
}

fn line(ui: &mut Ui, how: &str, what: &str) {
    ui.label(RichText::new(how).size(TEXT_SIZE).color(ACCENT));
    ui.label(RichText::new(what).size(TEXT_SIZE));
    ui.end_row();
}
