//! The colours, type sizes and spacing of the panels: egui's dark theme, with our own accent.

use egui::style::WidgetVisuals;
use egui::{Color32, CornerRadius, FontId, Stroke, Style, TextStyle, Visuals, vec2};

use crate::measure::{Certainty, Contact};
use crate::query::Verdict;

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 173, 56);
pub(super) const PANEL: Color32 = Color32::from_rgb(27, 29, 35);
pub(super) const INK: Color32 = Color32::from_rgb(226, 230, 238);
pub(super) const FAINT: Color32 = Color32::from_rgb(140, 148, 163);
pub(super) const MEASURE: Color32 = Color32::from_rgb(92, 214, 255);
pub(super) const TROUBLE: Color32 = Color32::from_rgb(255, 110, 110);

const GOOD: Color32 = Color32::from_rgb(96, 218, 140);
const DOUBT: Color32 = Color32::from_rgb(255, 208, 80);

pub(super) struct AxisStyle {
    pub name: &'static str,
    pub color: Color32,
}

pub(super) const AXES: [AxisStyle; 3] = [
    AxisStyle {
        name: "X",
        color: Color32::from_rgb(244, 86, 96),
    },
    AxisStyle {
        name: "Y",
        color: Color32::from_rgb(128, 212, 74),
    },
    AxisStyle {
        name: "Z",
        color: Color32::from_rgb(74, 150, 255),
    },
];

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        set_fonts(style);
        set_colors(&mut style.visuals);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
        // A blinking cursor would keep an idle viewer drawing.
        style.visuals.text_cursor.blink = false;
    });
}

fn set_fonts(style: &mut Style) {
    let fonts = &mut style.text_styles;
    fonts.insert(TextStyle::Body, FontId::proportional(13.5));
    fonts.insert(TextStyle::Button, FontId::proportional(13.5));
    fonts.insert(TextStyle::Small, FontId::proportional(11.5));
    fonts.insert(TextStyle::Heading, FontId::proportional(17.0));
    fonts.insert(TextStyle::Monospace, FontId::monospace(11.5));
}

fn set_colors(visuals: &mut Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = Color32::from_rgb(34, 37, 44);
    visuals.extreme_bg_color = Color32::from_rgb(18, 19, 23);
    visuals.selection.bg_fill = Color32::from_rgb(92, 66, 26);
    visuals.selection.stroke = Stroke::new(1.0, ACCENT);
    visuals.weak_text_color = Some(FAINT);

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 52, 62);
    set_widget_grey(&mut widgets.noninteractive, 27);
    set_widget_grey(&mut widgets.inactive, 45);
    set_widget_grey(&mut widgets.hovered, 60);
    set_widget_grey(&mut widgets.active, 72);
    set_widget_grey(&mut widgets.open, 52);
}

fn set_widget_grey(widget: &mut WidgetVisuals, grey: u8) {
    let bluish = Color32::from_rgb(grey, grey + 4, grey + 13);
    widget.bg_fill = bluish;
    widget.weak_bg_fill = bluish;
    widget.fg_stroke.color = INK;
    widget.corner_radius = CornerRadius::same(4);
}

pub(super) fn verdict_color(verdict: Verdict) -> Color32 {
    match verdict {
        Verdict::Confirmed => GOOD,
        Verdict::Refuted(_) => TROUBLE,
        _ => DOUBT,
    }
}

pub(super) fn certainty_color(verdict: Certainty) -> Color32 {
    if verdict == Certainty::Exact { GOOD } else { DOUBT }
}

pub(super) fn contact_color(contact: Contact) -> Color32 {
    match contact {
        Contact::Overlapping => TROUBLE,
        Contact::Touching => DOUBT,
        Contact::Apart => MEASURE,
    }
}
