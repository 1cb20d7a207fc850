//! The inspector's list of clashes.

use egui::{Button, RichText, ScrollArea, Ui, vec2};

use crate::measure::{Clash, Contact};
use crate::viewer::actions::action::{Action, Requests, WidgetAction};
use crate::viewer::names::caption;
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::text::clash_amount;
use crate::viewer::ui::theme::{TROUBLE, contact_color};
use crate::viewer::ui::widgets::{distance_field, heading, row};

const ROW_HEIGHT: f32 = 22.0;
/// A longer list scrolls.
const MAX_HEIGHT: f32 = 200.0;

pub(crate) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    heading(ui, "Clashes");
    row(ui, "Within", |ui| {
        let mut within = editor.clashes.within;
        if distance_field(ui, editor, &mut within) {
            requests.widgets.push(WidgetAction::SetClashDistance(within));
        }
        if ui.button("Close").clicked() {
            requests.actions.push(Action::Clashes);
        }
    });
    if let Some(trouble) = &editor.clashes.trouble {
        ui.colored_label(TROUBLE, format!("No list: {trouble}."));
        return;
    }
    let Some(list) = editor.clashes.list(&editor.scene) else {
        ui.weak("Looking…");
        return;
    };
    ui.weak(summary(list));
    ScrollArea::vertical()
        .max_height(MAX_HEIGHT)
        .min_scrolled_height(MAX_HEIGHT)
        .show_rows(ui, ROW_HEIGHT, list.len(), |ui, rows| {
            for clash in &list[rows] {
                show_clash(ui, editor, clash, requests);
            }
        });
}

fn summary(list: &[Clash]) -> String {
    let mut counts = Vec::new();
    for contact in [Contact::Overlapping, Contact::Touching, Contact::Apart] {
        let count = list.partition_point(|clash| clash.contact <= contact)
            - list.partition_point(|clash| clash.contact < contact);
        if count > 0 {
            counts.push(format!("{count} {contact}"));
        }
    }
    if counts.is_empty() {
        "No clashes.".into()
    } else {
        counts.join(", ")
    }
}

fn show_clash(ui: &mut Ui, editor: &Editor, clash: &Clash, requests: &mut Requests) {
    let names = clash.objects.map(|object| caption(&editor.scene, object)).join(" · ");
    let amount = RichText::new(clash_amount(&editor.scene, clash)).monospace();
    let button = Button::selectable(editor.clashes.chosen == Some(clash.objects), &names)
        .right_text(amount.color(contact_color(clash.contact)))
        .truncate()
        .min_size(vec2(ui.available_width().max(0.0), ROW_HEIGHT));
    if ui.add(button).on_hover_text(names).clicked() {
        requests.widgets.push(WidgetAction::GoToClash(clash.objects));
    }
}
