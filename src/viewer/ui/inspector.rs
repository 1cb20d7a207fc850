//! The right panel. From the top: the measurement, the pick, the selection, the time, the sections, what lies behind
//! the click, and the scene's warnings. A part with nothing to say is left out.

use egui::{Button, Id, Label, RichText, Slider, SliderClamping, Ui, UiBuilder};

use super::text::{caption, vector};
use super::transform::TransformFields;
use super::widgets::{figures, heading};
use super::{measurement, pick, sections};
use crate::viewer::action::{Requests, WidgetAction};
use crate::viewer::choices::Tool;
use crate::viewer::editor::Editor;

const MAX_WARNINGS: usize = 12;

pub(super) fn show(ui: &mut Ui, editor: &Editor, transform: &mut TransformFields, requests: &mut Requests) {
    ui.spacing_mut().item_spacing.y = 3.0;
    if editor.choices.tool == Tool::Measure || !editor.measure_ends.is_empty() {
        measurement::show(ui, editor, requests);
    }
    pick::show(ui, editor, requests);
    with_own_id(ui, "selection", |ui| show_selection(ui, editor, transform, requests));
    with_own_id(ui, "time", |ui| show_time(ui, editor, requests));
    with_own_id(ui, "sections", |ui| sections::show(ui, editor, requests));
    if editor.hits_on_ray.len() > 1 {
        pick::show_hits_on_ray(ui, editor, requests);
    }
    if !editor.scene.warnings().is_empty() {
        heading(ui, "Warnings");
        for warning in editor.scene.warnings().iter().take(MAX_WARNINGS) {
            ui.label(RichText::new(warning).small());
        }
    }
}

/// So that a field keeps the keyboard, and a slider the mouse, when rows come or go above it.
fn with_own_id(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    ui.scope_builder(UiBuilder::new().id(Id::new(name)), content);
}

fn show_selection(ui: &mut Ui, editor: &Editor, transform: &mut TransformFields, requests: &mut Requests) {
    let name = match editor.selection.objects() {
        [] => return,
        &[object] => caption(&editor.scene, object),
        objects => format!("{} objects", objects.len()),
    };
    heading(ui, "Selection");
    ui.add(Label::new(name).truncate());
    if let Some(bounds) = editor.selection.last_bounds() {
        figures(ui, "Size", vector(bounds.size()));
    }
    transform.show(ui, editor, requests);
}

fn show_time(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    if editor.duration <= 0.0 {
        return;
    }
    heading(ui, "Animation");
    let time = editor.scene.time();
    let mut seconds = time.unwrap_or(0.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 130.0).max(40.0);
        let slider = Slider::new(&mut seconds, 0.0..=editor.duration)
            .clamping(SliderClamping::Edits)
            .suffix(" s")
            .max_decimals(2);
        let slider = ui.add(slider);
        let rest = ui.add_enabled(time.is_some(), Button::new("Rest"));
        if slider.changed() {
            requests.widgets.push(WidgetAction::SetTime(Some(seconds)));
        } else if rest.clicked() {
            requests.widgets.push(WidgetAction::SetTime(None));
        }
    });
}
