//! The section planes' controls: a row for each plane, and buttons that add one.
//!
//! The controls edit a copy of the scene's planes. If the copy ends up different, they request the change.

use egui::{Align, Button, DragValue, Layout, RichText, Slider, SliderClamping, Ui};
use glam::DVec3;

use crate::geometry::{Bounds, MAX_SECTIONS, Plane};
use crate::viewer::actions::action::{Action, Requests, WidgetAction};
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::arithmetic::Reader;
use crate::viewer::ui::text::number;
use crate::viewer::ui::theme::{AXES, FAINT};
use crate::viewer::ui::widgets::{action_button, heading, row};

/// How far behind the picked face the "At the face" button puts its plane, as a fraction of the scene's diagonal. This
/// makes sure that the face is cut away.
const BEHIND_FACE: f64 = 1e-3;
/// How far a plane's number is dragged, in egui points, to slide the plane from the scene's middle to its side.
const POINTS_PER_HALF_EXTENT: f64 = 200.0;

pub(crate) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    heading(ui, "Sections");
    let bounds = editor.scene.bounds();
    let mut planes = Vec::new();
    for &plane in editor.scene.sections() {
        if let Some(edited) = ui.horizontal(|ui| show_plane(ui, editor, plane, &bounds)).inner {
            planes.push(edited);
        }
    }
    ui.add_enabled_ui(planes.len() < MAX_SECTIONS, |ui| {
        row(ui, "Add", |ui| show_add_buttons(ui, editor, &bounds, &mut planes));
        if editor.has_model {
            row(ui, "Through", |ui| {
                action_button(ui, editor, "The selection", Action::CutThroughSelection, requests);
                action_button(ui, editor, "Its axis", Action::CutAlongAxis, requests);
            });
        }
    });
    if planes.len() > 1 {
        row(ui, "", |ui| {
            action_button(ui, editor, "Remove all", Action::RemoveSections, requests)
        });
    }
    if planes != editor.scene.sections() {
        requests.widgets.push(WidgetAction::SetSections(planes));
    }
}

/// Shows one plane's controls. Returns the edited plane, or `None` if the user removed it.
fn show_plane(ui: &mut Ui, editor: &Editor, mut plane: Plane, bounds: &Bounds) -> Option<Plane> {
    let normal = plane.normal.normalize();
    let axis = DVec3::AXES.iter().position(|&axis| axis == normal.abs());
    match axis {
        Some(axis) => ui.colored_label(AXES[axis].color, RichText::new(AXES[axis].name).monospace()),
        None => ui.colored_label(FAINT, RichText::new("/").monospace()),
    };
    // For an axis-aligned plane the slider shows the world coordinate, whichever side is kept.
    let along = if axis.is_some() { normal.abs() } else { normal };
    // Laid out from the right, so that a long number takes its room from the slider.
    let is_kept = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding.x = 4.0;
        let is_removed = ui.button("×").clicked();
        if ui.button("Flip").clicked() {
            plane.normal = -plane.normal;
            plane.offset = -plane.offset;
        }
        show_slider(
            ui,
            &Reader::of_lengths(ui.ctx(), &editor.scene),
            &mut plane,
            along,
            bounds,
        );
        !is_removed
    });
    is_kept.inner.then_some(plane)
}

/// Slides a plane through the bounds. `along` is its unit normal, or the opposite.
fn show_slider(ui: &mut Ui, reader: &Reader, plane: &mut Plane, along: DVec3, bounds: &Bounds) {
    let length = plane.normal.length();
    let sign = along.dot(plane.normal.normalize());
    let middle = along.dot(bounds.center());
    let half_extent = along.abs().dot(bounds.size()) / 2.0;
    let mut position = -plane.offset / length * sign;
    let field = DragValue::new(&mut position)
        .speed(half_extent / POINTS_PER_HALF_EXTENT)
        .custom_formatter(|value, _| number(value, half_extent))
        .custom_parser(|text| reader.read(text))
        .update_while_editing(false);
    let is_typed = ui.add(field).changed();
    ui.spacing_mut().slider_width = ui.available_width().max(1.0);
    let slider = Slider::new(&mut position, middle - half_extent..=middle + half_extent)
        .clamping(SliderClamping::Never)
        .smart_aim(false)
        .show_value(false);
    if ui.add(slider).changed() || is_typed {
        plane.offset = -position * length * sign;
    }
}

fn show_add_buttons(ui: &mut Ui, editor: &Editor, bounds: &Bounds, planes: &mut Vec<Plane>) {
    let [_, _, forward] = editor.navigation.camera.axes();
    let last_click = editor.pick.or(editor.stale_pick);
    let point = last_click.map_or(bounds.center(), |pick| pick.hit.point);
    for (axis, style) in DVec3::AXES.into_iter().zip(AXES) {
        if ui.button(style.name).clicked() {
            // Cut away the half nearer to the camera, so that the cut can be seen.
            let away = axis * forward.dot(axis).signum();
            planes.push(Plane::through(point, away));
        }
    }
    let at_face = ui.add_enabled(last_click.is_some(), Button::new("At the face"));
    if at_face.clicked()
        && let Some(pick) = last_click
    {
        let behind = pick.hit.point - pick.hit.normal * BEHIND_FACE * bounds.size().length();
        planes.push(Plane::through(behind, -pick.hit.normal));
    }
}
