//! Colours, and how names and numbers are written.

use egui::{Color32, CornerRadius, FontId, RichText, Stroke, TextStyle, Ui};
use glam::DVec3;

use crate::query::Verdict;
use crate::scene::{ObjectId, Origin, Scene};
use crate::viewer::editor::inert;

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 173, 56);
pub(super) const PANEL: Color32 = Color32::from_rgb(27, 29, 35);
pub(super) const INK: Color32 = Color32::from_rgb(226, 230, 238);
pub(super) const FAINT: Color32 = Color32::from_rgb(140, 148, 163);
pub(super) const MEASURE: Color32 = Color32::from_rgb(92, 214, 255);
pub(super) const TROUBLE: Color32 = Color32::from_rgb(255, 110, 110);
pub(super) const AXES: [(&str, Color32); 3] = [
    ("X", Color32::from_rgb(244, 86, 96)),
    ("Y", Color32::from_rgb(128, 212, 74)),
    ("Z", Color32::from_rgb(74, 150, 255)),
];

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (kind, size) in [
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Small, 11.5),
            (TextStyle::Heading, 17.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
        (style.spacing.item_spacing, style.spacing.button_padding) = (egui::vec2(6.0, 5.0), egui::vec2(8.0, 3.0));
        (style.interaction.selectable_labels, style.animation_time) = (false, 0.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (PANEL, Color32::from_rgb(34, 37, 44), Color32::from_rgb(18, 19, 23));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (Color32::from_rgb(92, 66, 26), Stroke::new(1.0, ACCENT));
        // A blinking cursor would keep an idle viewer drawing.
        (visuals.text_cursor.blink, visuals.weak_text_color) = (false, Some(FAINT));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 52, 62);
        for (state, grey) in [
            (&mut widgets.noninteractive, 27),
            (&mut widgets.inactive, 45),
            (&mut widgets.hovered, 60),
            (&mut widgets.active, 72),
            (&mut widgets.open, 52),
        ] {
            let fill = Color32::from_rgb(grey, grey + 4, grey + 13);
            (
                state.bg_fill,
                state.weak_bg_fill,
                state.fg_stroke.color,
                state.corner_radius,
            ) = (fill, fill, INK, CornerRadius::same(4));
        }
    });
}

pub(super) fn verdict_color(verdict: Verdict) -> Color32 {
    match verdict {
        Verdict::Confirmed => Color32::from_rgb(96, 218, 140),
        Verdict::Refuted(_) => TROUBLE,
        _ => Color32::from_rgb(255, 208, 80),
    }
}

/// An object's label, except that a model's unnamed nodes go by their numbers and not all by the file's name.
pub(super) fn caption(scene: &Scene, object: ObjectId) -> String {
    let label = inert(&scene.label(object).unwrap_or_default());
    match (scene.tree().get(object.key).map(|entry| entry.origin()), object.atom) {
        (Some(Origin::Model { address, .. }), None) => match (address.instance, scene.tree().model_of(object.key)) {
            (Some(instance), _) => format!("{label} [{instance}]"),
            (None, Some(model))
                if model.gltf.is_some() && model.path.file_name().is_some_and(|file| *file == *label) =>
            {
                format!("node {}", address.node)
            }
            _ => label,
        },
        _ => label,
    }
}

/// With enough decimals to show four digits of `size`, and at least three.
pub(super) fn number(value: f64, size: f64) -> String {
    let decimals = if size > 0.0 {
        (3.0 - size.log10().floor()).clamp(3.0, 15.0) as usize
    } else {
        3
    };
    let text = format!("{value:.decimals$}");
    if text.bytes().all(|byte| b"-0.".contains(&byte)) {
        text.replace('-', "")
    } else {
        text
    }
}

pub(super) fn vector(vector: DVec3) -> String {
    vector
        .to_array()
        .map(|part| number(part, vector.abs().max_element()))
        .join("  ")
}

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
        let (place, _) = ui.allocate_exact_size(egui::vec2(70.0, 17.0), egui::Sense::hover());
        ui.painter().text(
            place.left_center(),
            egui::Align2::LEFT_CENTER,
            name,
            FontId::proportional(12.5),
            FAINT,
        );
        value(ui);
    });
}

pub(super) fn figures(ui: &mut Ui, name: &str, value: String) {
    row(ui, name, |ui| {
        _ = ui.add(
            egui::Label::new(RichText::new(value).monospace())
                .truncate()
                .selectable(true),
        )
    });
}
