//! The right panel. From the top: the clashes, the pick, the measurements, the selected points, the selection, a cloud's or
//! molecule's look, a scan's classes, the exploded view, the time, the sections, the unit, what lies behind the click, and the scene's
//! warnings. A part with nothing to show is left out.

use egui::{Button, ComboBox, Id, Label, RichText, SliderClamping, Ui, UiBuilder};

use super::transform::TransformFields;
use super::{clashes, classes, look, measurement, pick, sections, solid};
use crate::scene::{Scene, Unit};
use crate::viewer::actions::action::{Action, Requests, WidgetAction};
use crate::viewer::state::choices::Tool;
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures::symbol;
use crate::viewer::state::parts::Part;
use crate::viewer::ui::widgets::{action_button, and_more, fit_slider, heading, row, slider};

const MAX_WARNINGS: usize = 12;
const SPREADS: std::ops::RangeInclusive<f64> = 0.05..=3.0;

pub(crate) fn show(ui: &mut Ui, editor: &Editor, transform: &mut TransformFields, requests: &mut Requests) {
    ui.spacing_mut().item_spacing.y = 3.0;
    if editor.clashes.is_listed {
        with_own_id(ui, "clashes", |ui| clashes::show(ui, editor, requests));
    }
    with_own_id(ui, "pick", |ui| pick::show(ui, editor, requests));
    if editor.choices.tool == Tool::Measure || !editor.scene.notes.list.is_empty() {
        with_own_id(ui, "measurements", |ui| measurement::show(ui, editor, requests));
    }
    show_points(ui, editor, requests);
    with_own_id(ui, "selection", |ui| show_selection(ui, editor, transform, requests));
    with_own_id(ui, "look", |ui| look::show(ui, editor, requests));
    with_own_id(ui, "classes", |ui| classes::show(ui, editor, requests));
    with_own_id(ui, "explosion", |ui| show_explosion(ui, editor, requests));
    with_own_id(ui, "time", |ui| show_time(ui, editor, requests));
    with_own_id(ui, "sections", |ui| sections::show(ui, editor, requests));
    with_own_id(ui, "scene", |ui| {
        heading(ui, "Scene");
        row(ui, "Unit", |ui| show_unit(ui, &editor.scene, requests));
    });
    if editor.hits_on_ray.len() > 1 {
        pick::show_hits_on_ray(ui, editor, requests);
    }
    show_warnings(ui, editor, requests);
}

fn show_unit(ui: &mut Ui, scene: &Scene, requests: &mut Requests) {
    let chosen = scene.notes.unit.as_deref();
    ComboBox::from_id_salt("unit")
        .width(76.0)
        .height(400.0)
        .selected_text(scene.unit().map_or("No unit".into(), symbol))
        .show_ui(ui, |ui| {
            for unit in [None].into_iter().chain(Unit::LENGTHS.map(|unit| Some(unit.name))) {
                if ui
                    .selectable_label(chosen == unit, unit.unwrap_or("as the files say"))
                    .clicked()
                {
                    requests.widgets.push(WidgetAction::SetUnit(unit));
                }
            }
        })
        .response
        .on_hover_text("What the coordinates are in. Nothing moves, but exports and added files are converted by it.");
}

fn show_warnings(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let unread = &editor.scene.warnings()[editor.dismissed_warnings..];
    if unread.is_empty() {
        return;
    }
    heading(ui, "Warnings");
    for warning in unread.iter().take(MAX_WARNINGS) {
        ui.label(RichText::new(warning).small());
    }
    and_more(ui, unread.len(), MAX_WARNINGS);
    if ui.button("Dismiss").clicked() {
        requests.widgets.push(WidgetAction::DismissWarnings);
    }
}

fn show_points(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let count = editor.points.count();
    if count == 0 {
        return;
    }
    heading(ui, "Selected points");
    row(ui, &count.to_string(), |ui| {
        action_button(ui, editor, "Crop to them", Action::Isolate, requests);
        action_button(ui, editor, "Hide", Action::Hide, requests);
    });
}

fn show_explosion(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let mut share = editor.scene.explosion();
    if share == 0.0 {
        return;
    }
    heading(ui, "Exploded view");
    row(ui, "Spread", |ui| {
        fit_slider(ui);
        if ui.add(slider(ui, &mut share, SPREADS).max_decimals(2)).changed() {
            requests.widgets.push(WidgetAction::SetExplosion(share));
        }
    });
}

/// Gives `content` a fixed egui id, so that a field keeps keyboard focus, and a slider keeps its drag, when rows above
/// it appear or disappear.
fn with_own_id(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    ui.scope_builder(UiBuilder::new().id(Id::new(name)), content);
}

fn show_selection(ui: &mut Ui, editor: &Editor, transform: &mut TransformFields, requests: &mut Requests) {
    let name = match editor.selected_parts[..] {
        _ if editor.selection.objects().is_empty() => return,
        [part] => part.caption(&editor.scene),
        ref parts if parts.iter().all(|part| matches!(part, Part::Residue { .. })) => {
            format!("{} residues", parts.len())
        }
        _ => format!("{} objects", editor.selection.objects().len()),
    };
    heading(ui, "Selection");
    ui.add(Label::new(name).truncate());
    transform.show(ui, editor, requests);
    if !editor.scene.is_of_cloud_or_molecule(editor.selection.objects()[0]) {
        row(ui, "", |ui| {
            action_button(ui, editor, "To the floor", Action::DropToFloor, requests);
            action_button(ui, editor, "On this face", Action::LayOnFace, requests);
        });
    }
    solid::show(ui, editor, requests);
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
        let slider = slider(ui, &mut seconds, 0.0..=editor.duration)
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
