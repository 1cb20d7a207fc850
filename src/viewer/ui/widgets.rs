//! The small pieces that the panels share, so that they all look alike.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Align2, Button, Color32, DragValue, FontId, Label, Painter, Pos2, RichText, Slider, Ui, vec2};

use super::arithmetic::Reader;
use super::theme::{FAINT, PANEL};
use crate::viewer::actions::action::{Action, Requests};
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures::symbol;

/// The room for a row's name, which lines the values up.
const NAME_SIZE: egui::Vec2 = vec2(64.0, 17.0);
const BUTTON_HEIGHT: f32 = 22.0;
pub(super) const PLATE_MARGIN: egui::Vec2 = vec2(8.0, 4.0);
/// The room for the number beside a slider.
const SLIDER_NUMBER_WIDTH: f32 = 56.0;

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(
        RichText::new(text.to_uppercase())
            .small()
            .color(FAINT)
            .extra_letter_spacing(1.2),
    );
}

/// A name, and a value beside it.
pub(super) fn row(ui: &mut Ui, name: &str, value: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let (place, _) = ui.allocate_exact_size(NAME_SIZE, egui::Sense::hover());
        value(ui);
        // Centre the name vertically on the value's first line.
        let first_line = ui.min_rect().height().min(BUTTON_HEIGHT);
        let at = egui::pos2(place.left(), ui.min_rect().top() + first_line / 2.0);
        ui.painter()
            .text(at, Align2::LEFT_CENTER, name, FontId::proportional(12.5), FAINT);
    });
}

/// A row whose value is in monospace, and can be selected and copied.
pub(super) fn figures(ui: &mut Ui, name: &str, value: impl Into<String>) {
    let label = Label::new(RichText::new(value).monospace()).wrap().selectable(true);
    row(ui, name, |ui| {
        ui.add(label);
    });
}

/// A field for a distance, in the scene's unit. Returns whether it was changed.
pub(super) fn distance_field(ui: &mut Ui, editor: &Editor, distance: &mut f64) -> bool {
    let unit = editor.scene.unit().map(|unit| format!(" {}", symbol(unit)));
    let reader = Reader::of_lengths(ui.ctx(), &editor.scene);
    let field = DragValue::new(distance)
        .custom_parser(|text| reader.read(text))
        .range(0.0..=f64::from(f32::MAX))
        .speed(editor.grid_step / 20.0)
        .custom_formatter(|value, _| (value as f32).to_string())
        .update_while_editing(false)
        .suffix(unit.unwrap_or_default());
    ui.add(field).changed()
}

pub(super) fn action_button(ui: &mut Ui, editor: &Editor, name: &str, action: Action, requests: &mut Requests) {
    if ui.add_enabled(action.is_possible(editor), Button::new(name)).clicked() {
        requests.actions.push(action);
    }
}

/// A slider whose number takes arithmetic.
pub(super) fn slider<'a, T: Numeric>(ui: &Ui, value: &'a mut T, range: RangeInclusive<T>) -> Slider<'a> {
    let reader = Reader::of_numbers(ui.ctx());
    Slider::new(value, range)
        .custom_parser(move |text| reader.read(text))
        .update_while_editing(false)
}

/// Makes the next slider fill its row.
pub(super) fn fit_slider(ui: &mut Ui) {
    ui.spacing_mut().slider_width = (ui.available_width() - SLIDER_NUMBER_WIDTH).max(30.0);
}

/// Adds "and N more" below a list that shows only `listed` of its `count` entries.
pub(super) fn and_more(ui: &mut Ui, count: usize, listed: usize) {
    if count > listed {
        ui.weak(format!("and {} more", count - listed));
    }
}

/// Text on a dark plate, which can be read over any picture.
pub(super) fn plate(painter: &Painter, at: Pos2, anchor: Align2, text: String, color: Color32) {
    let galley = painter.layout(
        text,
        FontId::proportional(13.5),
        color,
        painter.clip_rect().width() - 60.0,
    );
    let place = anchor.anchor_size(at, galley.size());
    painter.rect_filled(place.expand2(PLATE_MARGIN), 6.0, PANEL.gamma_multiply(0.92));
    painter.galley(place.min, galley, color);
}
