//! The section planes' controls.

use egui::{Button, Slider, Ui};
use glam::DVec3;

use super::look::{self, AXES};
use crate::error::Result;
use crate::geometry::Plane;
use crate::viewer::editor::{Editor, Unsettled};

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) -> Result<()> {
    look::heading(ui, "Sections");
    let (mut planes, bounds) = (editor.scene.sections().to_vec(), editor.scene.bounds());
    planes.retain_mut(|plane| {
        let line = |ui: &mut Ui| {
            let (length, normal) = (plane.normal.length(), plane.normal.normalize());
            let axis = DVec3::AXES.iter().position(|&axis| axis == normal.abs());
            let (name, color) = axis.map_or(("/", look::FAINT), |axis| AXES[axis]);
            ui.colored_label(color, egui::RichText::new(name).monospace());
            // Along an axis the slider shows the coordinate, whichever side is kept.
            let along = if axis.is_some() { normal.abs() } else { normal };
            let (middle, reach, sign) = (
                along.dot(bounds.center()),
                along.abs().dot(bounds.size()) / 2.0,
                along.dot(normal),
            );
            let mut place = -plane.offset / length * sign;
            ui.spacing_mut().slider_width = (ui.available_width() - 150.0).max(30.0);
            if ui
                .add(
                    Slider::new(&mut place, middle - reach..=middle + reach)
                        .clamping(egui::SliderClamping::Never)
                        .smart_aim(false)
                        .custom_formatter(|value, _| look::number(value, reach))
                        .update_while_editing(false),
                )
                .changed()
            {
                plane.offset = -place * length * sign;
            }
            ui.spacing_mut().button_padding.x = 4.0;
            if ui.button("Flip").clicked() {
                *plane = Plane {
                    normal: -plane.normal,
                    offset: -plane.offset,
                };
            }
            !ui.button("×").clicked()
        };
        ui.horizontal(line).inner
    });
    ui.add_enabled_ui(planes.len() < 6, |ui| {
        look::row(ui, "Add", |ui| {
            let forward = editor.navigation.camera.axes()[2];
            let through = |normal: DVec3, point: DVec3| Plane {
                normal,
                offset: -normal.dot(point),
            };
            for (axis, (name, _)) in DVec3::AXES.into_iter().zip(AXES) {
                // The near half goes, so that the cut is seen.
                let point = editor.pick.map_or(bounds.center(), |pick| pick.hit.point);
                planes.extend(
                    ui.button(name)
                        .clicked()
                        .then(|| through(axis * forward.dot(axis).signum(), point)),
                );
            }
            let clicked = ui
                .add_enabled(editor.pick.is_some(), Button::new("At the face"))
                .clicked();
            let behind =
                |hit: crate::query::Hit| through(-hit.normal, hit.point - hit.normal * 1e-3 * bounds.size().length());
            planes.extend(editor.pick.filter(|_| clicked).map(|pick| behind(pick.hit)));
        });
    });
    if planes == editor.scene.sections() {
        return Ok(());
    }
    if !matches!(editor.unsettled, Some(Unsettled::Sections(_))) {
        editor.settle()?;
        editor.unsettled = Some(Unsettled::Sections(editor.scene.sections().to_vec()));
    }
    editor.forget_points();
    ui.ctx().request_repaint();
    editor.scene.set_sections(&planes)
}
