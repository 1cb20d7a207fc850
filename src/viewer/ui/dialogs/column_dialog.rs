//! The dialog that shows a table's first rows, and asks what each column is.

use egui::{Button, ComboBox, Grid, RichText, ScrollArea, Ui};

use crate::viewer::actions::action::Reply;
use crate::viewer::documents::columns::{ColumnQuestion, MEANINGS};
use crate::viewer::names::{file_name, printable};
use crate::viewer::ui::theme::{AXES, FAINT};

const WIDTH: f32 = 560.0;
const COLUMN_WIDTH: f32 = 76.0;
const VALUE: &str = "a value";

pub(crate) fn show(ui: &mut Ui, question: &ColumnQuestion, replies: &mut Vec<Reply>) {
    ui.set_width(WIDTH);
    ui.heading(format!(
        "Which columns of {} are x, y and z?",
        file_name(&question.request.path)
    ));
    ui.weak(format!("It can't be told from the file: {}.", question.doubt));
    ui.add_space(8.0);
    ScrollArea::horizontal().show(ui, |ui| {
        Grid::new("columns")
            .striped(true)
            .spacing([12.0, 4.0])
            .show(ui, |ui| show_table(ui, question, replies));
        ui.add_space(8.0);
    });
    ui.horizontal(|ui| {
        let is_entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
        let open = ui.add_enabled(
            question.is_answered(),
            Button::new("Open").selected(question.is_answered()),
        );
        if open.clicked() || (is_entered && question.is_answered()) {
            replies.push(Reply::OpenTable);
        }
        if ui.button("Cancel").clicked() {
            replies.push(Reply::CancelTable);
        }
        ui.weak("In a survey, the easting is x and the northing is y.");
    });
}

fn show_table(ui: &mut Ui, question: &ColumnQuestion, replies: &mut Vec<Reply>) {
    for (column, &chosen) in question.meanings.iter().enumerate() {
        let list = ComboBox::from_id_salt(column).width(COLUMN_WIDTH).height(300.0);
        list.selected_text(chosen.unwrap_or(VALUE)).show_ui(ui, |ui| {
            for meaning in MEANINGS.map(Some).into_iter().chain([None]) {
                if ui
                    .selectable_label(meaning == chosen, meaning.unwrap_or(VALUE))
                    .clicked()
                {
                    replies.push(Reply::NameColumn { column, meaning });
                }
            }
        });
    }
    ui.end_row();
    for row in &question.rows {
        for (cell, meaning) in row.iter().zip(&question.meanings) {
            let axis = MEANINGS[..AXES.len()].iter().position(|&axis| Some(axis) == *meaning);
            let color = axis.map_or(FAINT, |axis| AXES[axis].color);
            ui.label(RichText::new(printable(cell)).monospace().color(color));
        }
        ui.end_row();
    }
}
