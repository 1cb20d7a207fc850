//! Typed transforms.

use egui::{DragValue, Ui};
use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};

use super::look;
use crate::error::Result;
use crate::interact::Grip;
use crate::viewer::editor::{Editor, Unsettled};

/// The angles and scales that were last typed. They are shown while they still give the matrix, since other angles
/// give the same one.
#[derive(Default)]
pub(super) struct Typed {
    degrees: DVec3,
    scale: DVec3,
    offset: DVec3,
}

fn fields(ui: &mut Ui, name: &str, values: &mut DVec3, speed: f64) -> bool {
    let before = *values;
    look::row(ui, name, |ui| {
        (
            ui.spacing_mut().item_spacing.x,
            ui.spacing_mut().button_padding.x,
            ui.spacing_mut().button_padding.y,
        ) = (3.0, 2.0, 1.0);
        let size = egui::vec2((ui.available_width() - 8.0).max(90.0) / 3.0, 19.0);
        for value in values.as_mut() {
            let format = |value: f64, editing: std::ops::RangeInclusive<usize>| {
                egui::emath::format_with_decimals_in_range(
                    if value.abs() < 1e-3 * speed { 0.0 } else { value },
                    0..=*editing.start() + 1,
                )
            };
            ui.add_sized(
                size,
                DragValue::new(value)
                    .speed(speed)
                    .custom_formatter(format)
                    .update_while_editing(false),
            );
        }
    });
    *values != before
}

/// The grip of the edit in progress, which begins now if there is none.
fn grip(editor: &mut Editor) -> Result<Grip> {
    if let Some(Unsettled::Transform(grip)) = &editor.unsettled {
        return Ok(grip.clone());
    }
    editor.settle()?;
    editor.forget_points();
    let grip = Grip::new(&editor.scene, editor.selection.objects().iter().copied())?;
    editor.unsettled = Some(Unsettled::Transform(grip.clone()));
    Ok(grip)
}

impl Typed {
    fn matrix(&self) -> DMat3 {
        let [x, y, z] = self.degrees.to_array().map(f64::to_radians);
        DMat3::from_quat(DQuat::from_euler(EulerRot::XYZEx, x, y, z)) * DMat3::from_diagonal(self.scale)
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) -> Result<()> {
        let speed = editor.grid_step / 20.0;
        let &[object] = editor.selection.objects() else {
            self.offset *= f64::from(u8::from(editor.unsettled.is_some()));
            return if fields(ui, "Move by", &mut self.offset, speed) {
                grip(editor)?.translate(&mut editor.scene, self.offset)
            } else {
                Ok(())
            };
        };
        let Some(mut local) = editor.scene.parent_from_local(object) else {
            return Ok(());
        };
        let size = local
            .matrix3
            .to_cols_array()
            .iter()
            .fold(0.0, |most, part| part.abs().max(most));
        if self.matrix() != local.matrix3 && local.matrix3.determinant().is_normal() {
            let (scale, rotation, _) = local.to_scale_rotation_translation();
            let radians = DVec3::from(rotation.normalize().to_euler(EulerRot::XYZEx));
            (self.scale, self.degrees) = (scale, radians.map(|angle| (angle.to_degrees() * 1e9).round() / 1e9));
        }
        let mut changed = fields(ui, "Position", &mut local.translation, speed);
        if !self.matrix().abs_diff_eq(local.matrix3, 1e-5 * size) {
            ui.weak("It is sheared, so it has no angles and scales.");
        } else if fields(ui, "Rotation", &mut self.degrees, 0.5) | fields(ui, "Scale", &mut self.scale, 0.005 * size) {
            (changed, local) = (
                true,
                DAffine3 {
                    matrix3: self.matrix(),
                    ..local
                },
            );
        }
        if changed {
            grip(editor).and_then(|_| editor.scene.set_parent_from_local(object, local))
        } else {
            Ok(())
        }
    }
}
