//! The fields in which a transform is typed or dragged.
//!
//! One object shows its position, angles and scales in its parent's space. Any selection shows its size, and an offset to move by.

use egui::emath::format_with_decimals_in_range;
use egui::text::{CCursor, CCursorRange};
use egui::{DragValue, TextEdit, Ui, UiBuilder};
use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};

use crate::geometry::uniform_scale;
use crate::scene::ObjectId;
use crate::viewer::actions::action::{Requests, WidgetAction};
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::arithmetic::{Reader, length_unit};
use crate::viewer::ui::text::place;
use crate::viewer::ui::widgets::{figures, row};

/// How far a position field is dragged, in egui points, to move by one grid step.
const POINTS_PER_GRID_STEP: f64 = 20.0;
const DEGREES_PER_POINT: f64 = 0.5;
/// How much a scale field changes per egui point dragged, as a fraction of the matrix's largest entry.
const SCALE_PER_POINT: f64 = 0.005;
/// The matrix counts as sheared if its angles and scales don't reproduce it to within this fraction of its largest
/// entry. The tolerance allows for f32 rounding.
const SHEAR_TOLERANCE: f64 = 1e-5;
/// Angles are rounded to 1 / `ANGLE_ROUNDING` of a degree, so that a right angle shows as 90.
const ANGLE_ROUNDING: f64 = 1e9;
/// A value below this fraction of its field's drag speed is only rounding error, and shows as 0.
const NEGLIGIBLE: f64 = 1e-3;
const MIN_DECIMALS: usize = 3;
/// Three numbers this large do not fit in one row, so they get a line each.
const LONG_NUMBER: f64 = 1e4;

/// The angles and scales that were last typed. Different angles can give the same matrix, so the typed ones are shown
/// for as long as they still give the object's matrix.
#[derive(Default)]
pub(crate) struct TransformFields {
    degrees: DVec3,
    scale: DVec3,
    /// How far the selection has been moved in the edit that is in progress.
    offset: DVec3,
    /// The size that the selection has been given in the edit that is in progress.
    size: DVec3,
    /// Whether one side may be resized without the others.
    frees_proportions: bool,
}

impl TransformFields {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        self.show_size(ui, editor, requests);
        if let &[object] = editor.selection.objects() {
            self.show_transform(ui, editor, object, requests);
        }
        self.show_offset(ui, editor, requests);
    }

    fn show_size(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        let scene = &editor.scene;
        let Some(start) = editor.selection.last_bounds().map(|bounds| bounds.size()) else {
            return;
        };
        // A scan or a molecule has the size that was measured.
        if scene.is_of_cloud_or_molecule(editor.selection.objects()[0]) {
            return figures(ui, "Size", place(scene, start));
        }
        if editor.unsettled.is_none() {
            self.size = start;
        }
        let mut typed = self.size;
        if length_fields(ui, "Size", &mut typed, editor) {
            let axis = (typed - self.size).abs().max_position();
            let factor = typed[axis] / start[axis];
            let mut factors = DVec3::splat(if self.frees_proportions { 1.0 } else { factor });
            factors[axis] = factor;
            if factor > 0.0 && factor.is_finite() {
                self.size = start * factors;
                requests.widgets.push(WidgetAction::Stretch(factors));
            } else {
                requests.widgets.push(WidgetAction::Warn(
                    "A size must be above 0, and a flat side stays flat".into(),
                ));
            }
        }
        row(ui, length_unit(scene).map_or("", |unit| unit.symbol), |ui| {
            let mut keeps = !self.frees_proportions;
            ui.checkbox(&mut keeps, "Keep proportions");
            self.frees_proportions = !keeps;
        });
    }

    fn show_offset(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        if editor.unsettled.is_none() {
            self.offset = DVec3::ZERO;
        }
        if length_fields(ui, "Move by", &mut self.offset, editor) {
            requests.widgets.push(WidgetAction::MoveSelection(self.offset));
        }
    }

    fn show_transform(&mut self, ui: &mut Ui, editor: &Editor, object: ObjectId, requests: &mut Requests) {
        let Some(parent_from_local) = editor.scene.parent_from_local(object) else {
            return;
        };
        let matrix = parent_from_local.matrix3;
        if self.matrix() != matrix && matrix.determinant().is_normal() {
            self.decompose(parent_from_local);
        }
        let size = largest_entry(matrix);
        let mut position = parent_from_local.translation;
        // Under a parent that scales, the position is not in the scene's unit.
        let is_in_scene_unit = uniform_scale(&editor.scene.world_from_parent(object)) == Some(1.0);
        let numbers = Reader::of_numbers(ui.ctx());
        let lengths = Reader::of_lengths(ui.ctx(), &editor.scene);
        let reader = if is_in_scene_unit { &lengths } else { &numbers };
        if vector_fields(ui, "Position", &mut position, position_speed(editor), reader) {
            requests.widgets.push(WidgetAction::SetPosition { object, position });
        }
        if self.matrix().abs_diff_eq(matrix, SHEAR_TOLERANCE * size) {
            let rotated = vector_fields(ui, "Rotation", &mut self.degrees, DEGREES_PER_POINT, &numbers);
            let scaled = vector_fields(ui, "Scale", &mut self.scale, SCALE_PER_POINT * size, &numbers);
            if rotated || scaled {
                let matrix = self.matrix();
                requests.widgets.push(WidgetAction::Reshape { object, matrix });
            }
        } else {
            ui.weak("It is sheared, so it has no angles and scales.");
        }
    }

    fn matrix(&self) -> DMat3 {
        let [x, y, z] = self.degrees.to_array().map(f64::to_radians);
        DMat3::from_quat(DQuat::from_euler(EulerRot::XYZEx, x, y, z)) * DMat3::from_diagonal(self.scale)
    }

    fn decompose(&mut self, transform: DAffine3) {
        let (scale, rotation, _) = transform.to_scale_rotation_translation();
        let radians = DVec3::from(rotation.normalize().to_euler(EulerRot::XYZEx));
        self.degrees = radians.map(|angle| (angle.to_degrees() * ANGLE_ROUNDING).round() / ANGLE_ROUNDING);
        self.scale = scale;
    }
}

fn position_speed(editor: &Editor) -> f64 {
    editor.grid_step / POINTS_PER_GRID_STEP
}

fn largest_entry(matrix: DMat3) -> f64 {
    matrix.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max)
}

/// A row of three lengths in the world. True if one was changed.
fn length_fields(ui: &mut Ui, name: &str, values: &mut DVec3, editor: &Editor) -> bool {
    let reader = Reader::of_lengths(ui.ctx(), &editor.scene);
    vector_fields(ui, name, values, position_speed(editor), &reader)
}

/// A row of three numbers. True if one was changed.
fn vector_fields(ui: &mut Ui, name: &str, values: &mut DVec3, speed: f64, reader: &Reader) -> bool {
    let before = *values;
    let row_id = ui.id().with(name);
    // Long numbers get a line each, as do those that are being typed.
    let was_typed_in = ui.data(|data| data.get_temp(row_id)) == Some(true);
    let is_stacked = was_typed_in || before.abs().max_element() >= LONG_NUMBER;
    let mut is_typed_in = false;
    row(ui, name, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding = egui::vec2(2.0, 1.0);
        let mut fields = |ui: &mut Ui, count_in_row: f32| {
            let size = egui::vec2((ui.available_width() - 8.0).max(90.0) / count_in_row, 19.0);
            for (axis, value) in values.as_mut().iter_mut().enumerate() {
                // A fixed id lets a field keep its keyboard focus or its drag when the layout changes.
                ui.scope_builder(UiBuilder::new().id(row_id.with(axis)), |ui| {
                    is_typed_in |= ui
                        .add_sized(size, |ui: &mut Ui| number_field(ui, value, speed, reader))
                        .has_focus();
                });
            }
        };
        if is_stacked {
            ui.vertical(|ui| fields(ui, 1.0));
        } else {
            fields(ui, 3.0);
        }
    });
    ui.data_mut(|data| data.insert_temp(row_id, is_typed_in));
    if is_typed_in != was_typed_in {
        ui.ctx().request_repaint();
    }
    *values != before
}

/// A field for one number. It shows a few decimals, or all of them while it has keyboard focus.
fn number_field(ui: &mut Ui, value: &mut f64, speed: f64, reader: &Reader) -> egui::Response {
    let id = ui.next_auto_id();
    let context = ui.ctx().clone();
    let was_focused = context.memory(|memory| memory.has_focus(id));
    let format = |value: f64, decimals: std::ops::RangeInclusive<usize>| {
        if context.memory(|memory| memory.has_focus(id)) {
            return value.to_string();
        }
        let shown = if value.abs() < NEGLIGIBLE * speed { 0.0 } else { value };
        format_with_decimals_in_range(shown, 0..=(*decimals.start() + 1).max(MIN_DECIMALS))
    };
    let response = ui.add(
        DragValue::new(value)
            .speed(speed)
            .update_while_editing(false)
            .custom_parser(|text| reader.read(text))
            .custom_formatter(format),
    );
    if response.clicked()
        && !was_focused
        && let Some(mut state) = TextEdit::load_state(&context, id)
    {
        // egui has selected only the length of the rounded text, so select the whole number.
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(value.to_string().len()));
        state.cursor.set_char_range(Some(all));
        state.store(&context, id);
    }
    response
}
