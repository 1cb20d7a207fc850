//! The inspector's account of a pick: its verdict, the figures behind it, and what else lies on its ray.

use egui::{Button, Label, Margin, RichText, Ui};

use super::text::{caption, number, vector};
use super::theme::verdict_color;
use super::widgets::{and_more, figures, heading, row};
use crate::query::{Pick, Verdict};
use crate::scene::{ObjectId, Scene};
use crate::viewer::action::{Requests, WidgetAction};
use crate::viewer::editor::Editor;

/// How many of the things on a ray are listed.
const MAX_HITS: usize = 12;
/// How many nodes of a path are named, from its end.
const MAX_PATH_NODES: usize = 12;

pub(super) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let is_stale = editor.pick.is_none() && editor.stale_pick.is_some();
    heading(ui, if is_stale { "Earlier pick" } else { "Pick" });
    let Some(pick) = editor.pick.or(editor.stale_pick) else {
        ui.weak("Click something to see how it is confirmed.");
        return;
    };
    show_verdict(ui, &editor.scene, &pick);
    show_nearer(ui, &editor.scene, &pick, requests);
    show_path(ui, &editor.scene, pick.hit.object);
    show_figures(ui, &pick);
}

pub(super) fn show_hits_on_ray(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    heading(ui, "Behind the click (C)");
    for hit in editor.hits_on_ray.iter().take(MAX_HITS) {
        let is_selected = editor.selection.contains(hit.object);
        let button = Button::selectable(is_selected, caption(&editor.scene, hit.object))
            .shortcut_text(number(hit.distance, hit.distance))
            .truncate()
            .min_size(egui::vec2(ui.available_width().max(0.0), 0.0));
        if ui.add(button).clicked() {
            select(ui, hit.object, requests);
        }
    }
    and_more(ui, editor.hits_on_ray.len(), MAX_HITS);
}

fn select(ui: &Ui, object: ObjectId, requests: &mut Requests) {
    let keys = ui.input(|input| input.modifiers);
    requests.widgets.push(WidgetAction::Click { object, keys });
}

fn show_verdict(ui: &mut Ui, scene: &Scene, pick: &Pick) {
    let color = verdict_color(pick.verdict);
    ui.horizontal(|ui| {
        let badge = egui::Frame::new()
            .fill(color.gamma_multiply(0.16))
            .corner_radius(9)
            .inner_margin(Margin::symmetric(9, 2));
        badge.show(ui, |ui| ui.label(RichText::new(pick.verdict.to_string()).color(color)));
        ui.add(Label::new(RichText::new(caption(scene, pick.hit.object)).size(15.0)).truncate());
    });
    match pick.verdict {
        Verdict::Refuted(reason) => {
            ui.colored_label(color, format!("It can't be dragged: {reason}."));
        }
        Verdict::Edge if pick.nearer.is_some() => {
            ui.weak("The ray first grazes something too fine to be drawn.");
        }
        Verdict::Edge => {
            ui.weak("The ray misses it by less than the rasteriser can tell.");
        }
        _ => {}
    }
}

fn show_nearer(ui: &mut Ui, scene: &Scene, pick: &Pick, requests: &mut Requests) {
    if let Some(nearer) = &pick.nearer {
        row(ui, "Nearer", |ui| {
            let button = ui.add(Button::new(caption(scene, nearer.object)).truncate());
            if button.on_hover_text("Select what the ray meets first").clicked() {
                select(ui, nearer.object, requests);
            }
        });
        figures(ui, "At", vector(nearer.point));
    } else if pick.nearest == Some(true) {
        figures(ui, "Nearer", "nothing");
    }
}

fn show_path(ui: &mut Ui, scene: &Scene, object: ObjectId) {
    let upwards = std::iter::once(object).chain(scene.ancestors(object));
    let mut path: Vec<_> = upwards.take(MAX_PATH_NODES).map(|node| caption(scene, node)).collect();
    path.reverse();
    path.dedup();
    row(ui, "Path", |ui| {
        ui.add(Label::new(RichText::new(path.join(" / ")).size(12.5)).wrap());
    });
}

fn show_figures(ui: &mut Ui, pick: &Pick) {
    let hit = &pick.hit;
    figures(ui, "Analytic", vector(hit.point));
    figures(ui, "From depth", vector(pick.depth_point));
    let gap = pick.depth_point.distance(hit.point);
    figures(ui, "Gap", format!("{gap:.1e}, bound {:.1e}", pick.depth_bound));
    let normal = hit.normal.to_array().map(|part| number(part, 1.0));
    figures(ui, "Normal", normal.join("  "));
    let mut pixel = format!("{},{}", hit.pixel.x, hit.pixel.y);
    if hit.barycentric.is_some()
        && let Some(triangle) = hit.primitive
    {
        pixel += &format!(", triangle {triangle}");
    }
    figures(ui, "Pixel", pixel);
    if let Some(uv) = hit.uv {
        figures(ui, "UV", format!("{:.4}  {:.4}", uv.x, uv.y));
    }
}
