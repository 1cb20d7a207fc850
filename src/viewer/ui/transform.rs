//! The fields in which a transform is typed or dragged.
//!
//! One object shows its position, angles and scales in its parent's space. Several show only an offset to move by.

use egui::emath::format_with_decimals_in_range;
use egui::{DragValue, Ui};
use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};

use super::widgets::row;
use crate::scene::ObjectId;
use crate::viewer::action::{Requests, WidgetAction};
use crate::viewer::editor::Editor;

/// How many points a field is dragged to move by one step of the grid.
const POINTS_PER_GRID_STEP: f64 = 20.0;
const DEGREES_PER_POINT: f64 = 0.5;
/// As a share of the matrix's largest entry.
const SCALE_PER_POINT: f64 = 0.005;
/// How far angles and scales may miss the matrix, as a share of its largest entry. This allows for f32.
const SHEAR_TOLERANCE: f64 = 1e-5;
/// Angles are rounded to one part in so many of a degree, so that a right angle reads 90.
const ANGLE_ROUNDING: f64 = 1e9;
/// A value below this share of its field's speed is only rounding, and reads 0.
const NEGLIGIBLE: f64 = 1e-3;

/// The angles and scales that were last typed. They are shown while they still give the matrix, since other angles
/// give the same one.
#[derive(Default)]
pub(super) struct TransformFields {
    degrees: DVec3,
    scale: DVec3,
    /// How far several objects have been moved in the edit that is in progress.
    offset: DVec3,
}

impl TransformFields {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        match editor.selection.objects() {
            &[object] => self.show_transform(ui, editor, object, requests),
            _ => self.show_offset(ui, editor, requests),
        }
    }

    fn show_offset(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        if editor.unsettled.is_none() {
            self.offset = DVec3::ZERO;
        }
        if vector_fields(ui, "Move by", &mut self.offset, position_speed(editor)) {
            requests.widgets.push(WidgetAction::MoveSelection(self.offset));
        }
    }

    fn show_transform(&mut self, ui: &mut Ui, editor: &Editor, object: ObjectId, requests: &mut Requests) {
        let Some(mut parent_from_local) = editor.scene.parent_from_local(object) else {
            return;
        };
        let matrix = parent_from_local.matrix3;
        if self.matrix() != matrix && matrix.determinant().is_normal() {
            self.decompose(parent_from_local);
        }
        let size = largest_entry(matrix);
        let mut changed = vector_fields(
            ui,
            "Position",
            &mut parent_from_local.translation,
            position_speed(editor),
        );
        if self.matrix().abs_diff_eq(matrix, SHEAR_TOLERANCE * size) {
            let rotated = vector_fields(ui, "Rotation", &mut self.degrees, DEGREES_PER_POINT);
            let scaled = vector_fields(ui, "Scale", &mut self.scale, SCALE_PER_POINT * size);
            if rotated || scaled {
                parent_from_local.matrix3 = self.matrix();
                changed = true;
            }
        } else {
            ui.weak("It is sheared, so it has no angles and scales.");
        }
        if changed {
            requests.widgets.push(WidgetAction::SetTransform {
                object,
                parent_from_local,
            });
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

/// A row of three numbers. True if one was changed.
fn vector_fields(ui: &mut Ui, name: &str, values: &mut DVec3, speed: f64) -> bool {
    let before = *values;
    row(ui, name, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding = egui::vec2(2.0, 1.0);
        let size = egui::vec2((ui.available_width() - 8.0).max(90.0) / 3.0, 19.0);
        for value in values.as_mut() {
            ui.add_sized(size, number_field(value, speed));
        }
    });
    *values != before
}

fn number_field(value: &mut f64, speed: f64) -> DragValue<'_> {
    DragValue::new(value)
        .speed(speed)
        .update_while_editing(false)
        .custom_formatter(move |value, decimals| {
            let shown = if value.abs() < NEGLIGIBLE * speed { 0.0 } else { value };
            format_with_decimals_in_range(shown, 0..=*decimals.start() + 1)
        })
}
