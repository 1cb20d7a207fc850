//! The inspector's details of a pick: the object and position, the verdict, the numbers behind the verdict, and the
//! other objects on the ray.

use egui::{Align, Button, Label, Layout, Margin, RichText, Ui};

use crate::query::{Hit, Pick, Verdict};
use crate::scene::{Coloring, ObjectId, Scene};
use crate::viewer::actions::action::{Requests, WidgetAction};
use crate::viewer::names::{caption, hit_caption, printable};
use crate::viewer::state::editor::Editor;
use crate::viewer::state::parts::Part;
use crate::viewer::ui::text::{length, number, place, point_values};
use crate::viewer::ui::theme::{FAINT, verdict_color};
use crate::viewer::ui::widgets::{and_more, figures, heading, row};

/// How many of the things on a ray are listed.
const MAX_HITS: usize = 12;
/// How many of a point's values are shown.
const MAX_VALUES: usize = 40;
/// How many nodes of an object's path are shown, counted from the object upwards.
const MAX_PATH_NODES: usize = 12;

pub(crate) fn show(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    let is_stale = editor.pick.is_none() && editor.stale_pick.is_some();
    heading(ui, if is_stale { "Earlier pick" } else { "Pick" });
    let Some(pick) = editor.pick.or(editor.stale_pick) else {
        ui.weak("Click something to see how it is confirmed.");
        return;
    };
    let scene = &editor.scene;
    let Hit { object, point, .. } = pick.hit;
    show_verdict(ui, scene, &pick);
    let point = place(scene, point - scene.explosion_shift(object));
    if scene.is_chemical_atom(object) {
        show_atom(ui, scene, object);
        figures(ui, "On its ball", point);
    } else if let Some(bond) = pick.hit.primitive.and_then(|number| scene.bond(object, number)) {
        figures(ui, "Atoms", bond.atoms.map(|atom| caption(scene, atom)).join("\n"));
        figures(ui, "Length", length(scene, bond.length));
        figures(ui, "On it", point);
    } else {
        ui.add(
            Label::new(RichText::new(point).monospace().size(12.5))
                .wrap()
                .selectable(true),
        );
    }
    if let Some(number) = pick.hit.primitive.filter(|_| scene.is_cloud(object)) {
        show_values(ui, scene, object, number);
    }
    ui.collapsing(RichText::new("How it is known").size(12.5).color(FAINT), |ui| {
        show_nearer(ui, scene, &pick, requests);
        show_path(ui, scene, object);
        show_figures(ui, scene, &pick);
    });
}

fn show_atom(ui: &mut Ui, scene: &Scene, atom: ObjectId) {
    let (Some(names), Some(number)) = (scene.atom_names(atom), atom.atom) else {
        return;
    };
    figures(ui, "Atom", printable(names.name_of(number).unwrap_or_default()));
    if let Some(residue) = names.residue_of(number) {
        figures(ui, "Residue", printable(&names.residues[residue as usize]));
    }
    if let Some(shape) = scene.tree()[atom.key].own_shape() {
        let center = shape.parts[0].primitives.vertices.positions.get(number);
        figures(
            ui,
            "In the file",
            format!("{:.3}  {:.3}  {:.3}", center.x, center.y, center.z),
        );
    }
}

fn show_values(ui: &mut Ui, scene: &Scene, cloud: ObjectId, point: u32) {
    let mut text = format!("point {point}");
    for (name, value) in point_values(scene, cloud, point).take(MAX_VALUES) {
        // A name stays on one line with its value.
        text += &format!(",  {name}\u{a0}{value}");
    }
    let look = scene.look(cloud).filter(|look| look.coloring == Coloring::Distance);
    if let Some(distances) = look.and_then(|look| look.distances) {
        text += &format!(",  distance\u{a0}{}", length(scene, distances[point as usize]));
    }
    ui.add(Label::new(RichText::new(text).small()).wrap().selectable(true));
}

pub(super) fn show_hits_on_ray(ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
    heading(ui, "Behind the click (C)");
    for hit in editor.hits_on_ray.iter().take(MAX_HITS) {
        let is_selected = editor.selection.contains(hit.object);
        let button = Button::selectable(is_selected, caption(&editor.scene, hit.object))
            .shortcut_text(length(&editor.scene, hit.distance))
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
    requests.widgets.push(WidgetAction::Click {
        part: Part::Object(object),
        keys,
    });
}

fn show_verdict(ui: &mut Ui, scene: &Scene, pick: &Pick) {
    let color = verdict_color(pick.verdict);
    let from_right = Layout::right_to_left(Align::Center);
    ui.allocate_ui_with_layout(egui::vec2(ui.available_width().max(0.0), 20.0), from_right, |ui| {
        let badge = egui::Frame::new()
            .fill(color.gamma_multiply(0.16))
            .corner_radius(9)
            .inner_margin(Margin::symmetric(9, 2));
        badge.show(ui, |ui| ui.label(RichText::new(pick.verdict.to_string()).color(color)));
        let cut = if pick.hit.cap { ", cut" } else { "" };
        let name = RichText::new(hit_caption(scene, &pick.hit) + cut).size(15.0);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(name).truncate())
        });
    });
    match pick.verdict {
        Verdict::Refuted(reason) => {
            ui.colored_label(color, format!("It can't be dragged: {reason}."));
        }
        Verdict::Edge if !pick.is_drawn => {
            ui.weak("The ray meets it, though it is too fine to be drawn here.");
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
        figures(ui, "At", place(scene, nearer.point));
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

fn show_figures(ui: &mut Ui, scene: &Scene, pick: &Pick) {
    let hit = &pick.hit;
    figures(ui, "Analytic", place(scene, hit.point));
    if pick.is_drawn {
        figures(ui, "From depth", place(scene, pick.depth_point));
        let gap = pick.depth_point.distance(hit.point);
        figures(ui, "Gap", format!("{gap:.1e}, bound {:.1e}", pick.depth_bound));
    }
    let normal = hit.normal.to_array().map(|part| number(part, 1.0));
    figures(ui, "Normal", normal.join("  "));
    let mut pixel = hit
        .pixel
        .map_or("none".into(), |pixel| format!("{},{}", pixel.x, pixel.y));
    if hit.barycentric.is_some()
        && let Some(triangle) = hit.primitive
    {
        pixel += &format!(", triangle {triangle}");
    }
    figures(ui, "Pixel", pixel);
    if let Some(face) = scene.step_face(hit) {
        figures(ui, "Face", format!("#{}, {}", face.number, face.surface));
    }
    if let Some(uv) = hit.uv {
        figures(ui, "UV", format!("{:.4}  {:.4}", uv.x, uv.y));
    }
}
