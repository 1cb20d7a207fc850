//! The inspector's list of measurements. Each shows its main figure, and unfolds to all of them.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Id, Layout, RichText, TextEdit, Ui};

use crate::measure::Certainty;
use crate::scene::Scene;
use crate::viewer::actions::action::{Action, FileAction, Requests, WidgetAction};
use crate::viewer::names::caption;
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures::{Measured, feature_name, table};
use crate::viewer::ui::text::{amount, place};
use crate::viewer::ui::theme::{MEASURE, TROUBLE, certainty_color, contact_color};
use crate::viewer::ui::widgets::{action_button, distance_field, figures, heading, row};

const NAME_WIDTH: f32 = 104.0;

pub(crate) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    heading(ui, "Measurements");
    let scene = &editor.scene;
    let list = &editor.measuring.list;
    for (index, measured) in list.iter().enumerate() {
        let Some(measured) = measured else { continue };
        // The last measurement starts expanded, and collapses when another is added.
        let is_last = index + 1 == list.len();
        CollapsingState::load_with_default_open(ui.ctx(), Id::new(("measured", index, is_last)), is_last)
            .show_header(ui, |ui| show_header(ui, scene, index, measured, requests))
            .body_unindented(|ui| show_details(ui, scene, measured));
    }
    if let Some(ends) = editor.profile_ends() {
        row(ui, "Profile", |ui| {
            let mut width = editor.width_of_profile(ends);
            if distance_field(ui, editor, &mut width) {
                requests.widgets.push(WidgetAction::SetProfileWidth(width));
            }
            ui.weak("wide");
            action_button(ui, editor, "Show", Action::Profile, requests);
        });
    }
    if !Action::File(FileAction::SaveMeasurements).is_possible(editor) {
        return;
    }
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(table(scene, editor.measuring.shown(), "\t"));
            requests.widgets.push(WidgetAction::Say("Copied, for a spreadsheet"));
        }
        if ui.button("Save CSV…").clicked() {
            requests.actions.push(Action::File(FileAction::SaveMeasurements));
        }
    });
}

fn show_header(ui: &mut Ui, scene: &Scene, index: usize, measured: &Measured, requests: &mut Requests) {
    if let Some(name) = name_field(ui, Id::new(("name", index)), &measured.name) {
        requests.widgets.push(WidgetAction::RenameMeasurement { index, name });
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if ui.small_button("×").on_hover_text("Delete").clicked() {
            requests.widgets.push(WidgetAction::DeleteMeasurement(index));
        }
        if let Some(figure) = measured.figures.first() {
            let text = RichText::new(amount(figure, scene.unit())).monospace().color(MEASURE);
            ui.add(egui::Label::new(text).truncate());
        } else if let Some(contact) = measured.contact {
            ui.colored_label(contact_color(contact), contact.to_string());
        } else if measured.verdict.is_none() && measured.trouble.is_none() {
            ui.weak("measuring…");
        }
    });
}

/// A text field for a measurement's name. Returns the new name once the user has finished typing it.
fn name_field(ui: &mut Ui, id: Id, name: &str) -> Option<String> {
    let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| name.into());
    let field = ui.add(TextEdit::singleline(&mut typed).id(id).desired_width(NAME_WIDTH));
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
        return None;
    }
    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (typed != name && !is_cancelled).then_some(typed)
}

fn show_details(ui: &mut Ui, scene: &Scene, measured: &Measured) {
    if let Some(trouble) = &measured.trouble {
        ui.colored_label(TROUBLE, format!("No figure: {trouble}."));
    }
    for figure in &measured.figures {
        figures(ui, figure.name, amount(figure, scene.unit()));
    }
    if let Some(contact) = measured.contact {
        row(ui, "Contact", |ui| {
            _ = ui.colored_label(contact_color(contact), contact.to_string())
        });
    }
    if let Some([from, to]) = measured.ends.filter(|[from, to]| from != to) {
        figures(ui, "X  Y  Z", place(scene, to - from));
    }
    if let Some(verdict) = measured.verdict {
        row(ui, "Verdict", |ui| {
            ui.colored_label(certainty_color(verdict), verdict.to_string());
            if let Some(residual) = measured.residual {
                ui.weak(format!("residual {residual:.1e}"));
            }
        });
    }
    if measured.verdict == Some(Certainty::Faceted) {
        ui.weak(RichText::new("It ends on facets. The curved surface may differ by the faceting.").small());
    }
    for (mark, point) in measured.marks.iter().zip(measured.points()) {
        figures(
            ui,
            feature_name(mark),
            format!("{}\n{}", caption(scene, mark.object), place(scene, point)),
        );
    }
    ui.add_space(4.0);
}
