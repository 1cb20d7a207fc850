//! The inspector's figures for the measurement: rounded on the screen, and at full precision on the clipboard.

use egui::Ui;

use super::text::{caption, number, vector};
use super::widgets::{figures, heading};
use crate::query::{Hit, Measurement, Snap};
use crate::scene::Scene;
use crate::viewer::action::{Requests, WidgetAction};
use crate::viewer::editor::Editor;

/// A gap below this share of the distance gets no further decimals, which would show only rounding.
const MIN_GAP_SHARE: f64 = 1e-6;

pub(super) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    heading(ui, "Measure");
    let [from, to] = editor.measure_ends[..] else {
        ui.weak(if editor.measure_ends.is_empty() {
            "Click the first point."
        } else {
            "Click the second point."
        });
        return;
    };
    let measured = Measurement::between(&from, &to);
    figures(ui, "Distance", number(measured.distance, measured.distance));
    figures(ui, "X  Y  Z", vector(measured.offset));
    if let Some(gap) = measured.gap {
        figures(ui, "Face gap", number(gap, gap.max(MIN_GAP_SHARE * measured.distance)));
    }
    if let Some(angle) = measured.angle_degrees {
        figures(ui, "Angle", format!("{angle:.3}°"));
    }
    figures(ui, "From", describe_end(&editor.scene, &from));
    figures(ui, "To", describe_end(&editor.scene, &to));
    ui.horizontal(|ui| {
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(clipboard_text(&measured));
            requests.widgets.push(WidgetAction::Say("Copied"));
        }
        if ui.button("Clear").clicked() {
            requests.widgets.push(WidgetAction::ClearMeasurement);
        }
    });
}

fn describe_end(scene: &Scene, end: &Hit) -> String {
    let place = match end.snap {
        Some(_) if scene.is_sphere(end.object) => "centre",
        Some(Snap::Vertex) => "vertex",
        Some(_) => "edge",
        None => "surface",
    };
    format!("{}, {place}", caption(scene, end.object))
}

/// A name, a tab and a value on each line, as a spreadsheet takes them.
fn clipboard_text(measured: &Measurement) -> String {
    let [x, y, z] = measured.offset.to_array();
    let mut text = format!("distance\t{}\nx\t{x}\ny\t{y}\nz\t{z}", measured.distance);
    if let Some(gap) = measured.gap {
        text += &format!("\ngap\t{gap}");
    }
    if let Some(angle) = measured.angle_degrees {
        text += &format!("\nangle\t{angle}");
    }
    text
}
