//! The legend of each cloud's colours, at the right side of the scene's image.

use std::collections::BTreeSet;

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Ui, pos2, vec2};
use glam::DAffine3;

use crate::scene::{Coloring, ObjectId, Ramp, Scene, classes};
use crate::viewer::names::{caption, printable};
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures::symbol;
use crate::viewer::ui::text::number;
use crate::viewer::ui::theme::{FAINT, INK, PANEL};

const SIZE: egui::Vec2 = vec2(132.0, 168.0);
const MARGIN: f32 = 10.0;
const BAR_WIDTH: f32 = 14.0;
const BAR_STEPS: u32 = 40;
const TICKS: u32 = 5;
const CLASS_HEIGHT: f32 = 17.0;
const CLASSES_WIDTH: f32 = 156.0;
/// The room that is left for the compass, in the top right corner.
const COMPASS_HEIGHT: f32 = 100.0;

pub(crate) fn show(ui: &Ui, editor: &Editor) {
    let scene = &editor.scene;
    let area = ui.max_rect();
    let painter = ui.painter_at(area);
    let is_visible = |&cloud: &ObjectId| scene.effective_flags(cloud).is_some_and(|flags| flags.visible);
    let mut ramps: Vec<_> = editor
        .clouds()
        .filter(is_visible)
        .filter_map(|cloud| Some((cloud, scene.ramp(cloud)?)))
        .collect();
    ramps.sort_by_key(|&(cloud, _)| !editor.selection.contains(cloud));
    // The legends fill a column from the bottom up, and then the next one to the left.
    let mut corner = area.right_bottom() - vec2(MARGIN, MARGIN);
    let mut next_place = |size: egui::Vec2| {
        if corner.y - size.y < area.top() + COMPASS_HEIGHT && corner.y < area.bottom() - MARGIN {
            corner = pos2(corner.x - CLASSES_WIDTH - MARGIN, area.bottom() - MARGIN);
        }
        let place = Rect::from_min_max(corner - size, corner);
        corner.y -= size.y + MARGIN;
        place
    };
    let shown: BTreeSet<u8> = editor
        .clouds()
        .filter(is_visible)
        .flat_map(|cloud| colored_classes(editor, cloud))
        .collect();
    if !shown.is_empty() {
        let size = vec2(CLASSES_WIDTH, CLASS_HEIGHT * shown.len() as f32 + MARGIN);
        show_classes(&painter, next_place(size), &shown);
    }
    for (cloud, ramp) in &ramps {
        let place = next_place(SIZE);
        painter.rect_filled(place, 6.0, PANEL.gamma_multiply(0.92));
        let inside = place.shrink(MARGIN);
        let painter = painter.with_clip_rect(place.shrink(MARGIN / 2.0));
        let mut top = painter.text(
            inside.min,
            Align2::LEFT_TOP,
            title(scene, *cloud),
            FontId::proportional(12.5),
            INK,
        );
        if ramps.len() > 1 {
            top = painter.text(
                top.left_bottom(),
                Align2::LEFT_TOP,
                caption(scene, *cloud),
                FontId::proportional(11.5),
                FAINT,
            );
        }
        let bar = Rect::from_min_max(
            top.left_bottom() + vec2(0.0, MARGIN),
            inside.left_bottom() + vec2(BAR_WIDTH, -4.0),
        );
        show_bar(&painter, bar, ramp);
    }
}

/// The classes that a cloud shows, if it is coloured by them.
fn colored_classes(editor: &Editor, cloud: ObjectId) -> Vec<u8> {
    let look = editor.scene.look(cloud).unwrap_or_default();
    let is_by_class = classes::column(editor.scene.columns(cloud)).map(Coloring::Column) == Some(look.coloring);
    let present = editor.classes.get(&cloud).filter(|_| is_by_class).into_iter().flatten();
    present
        .map(|&(class, _)| class)
        .filter(|class| !look.hidden_classes.contains(class))
        .collect()
}

fn show_classes(painter: &Painter, place: Rect, shown: &BTreeSet<u8>) {
    painter.rect_filled(place, 6.0, PANEL.gamma_multiply(0.92));
    let mut at = place.min + vec2(MARGIN + 4.0, (MARGIN + CLASS_HEIGHT) / 2.0);
    for &class in shown {
        let [red, green, blue] = classes::color(class);
        painter.circle_filled(at, 4.5, Color32::from_rgb(red, green, blue));
        let text = format!("{class} {}", classes::name(class));
        painter.text(
            at + vec2(MARGIN, 0.0),
            Align2::LEFT_CENTER,
            text,
            FontId::proportional(12.0),
            INK,
        );
        at.y += CLASS_HEIGHT;
    }
}

/// What a cloud's colours stand for, and in which unit.
fn title(scene: &Scene, cloud: ObjectId) -> String {
    let with_unit = |name: &str, unit: Option<&str>| match unit {
        Some(unit) => format!("{name}, {}", symbol(unit)),
        None => name.into(),
    };
    let is_unmoved = scene.world_from_local(cloud) == Some(DAffine3::IDENTITY);
    match scene.look(cloud).unwrap_or_default().coloring {
        Coloring::Axis(2) if is_unmoved => with_unit("z", scene.height_unit().or(scene.unit())),
        Coloring::Axis(axis) if is_unmoved => with_unit(["x", "y", "z"][axis], scene.unit()),
        Coloring::Axis(axis) => format!("{} in its file", ["x", "y", "z"][axis]),
        Coloring::Column(column) => printable(&scene.columns(cloud)[column].name),
        Coloring::Distance => with_unit("Distance", scene.unit()),
        Coloring::Own | Coloring::Chain => String::new(),
    }
}

fn show_bar(painter: &Painter, bar: Rect, ramp: &Ramp) {
    let [low, high] = ramp.range;
    let level = |step: u32, steps: u32| -> (Pos2, f64) {
        let share = f64::from(step) / f64::from(steps);
        (
            pos2(bar.left(), bar.bottom() - bar.height() * share as f32),
            low + (high - low) * share,
        )
    };
    let mut mesh = Mesh::default();
    for step in 0..=BAR_STEPS {
        let (left, value) = level(step, BAR_STEPS);
        let [red, green, blue, _] = ramp.color(value);
        for at in [left, left + vec2(BAR_WIDTH, 0.0)] {
            mesh.colored_vertex(at, Color32::from_rgb(red, green, blue));
        }
    }
    for first in (0..BAR_STEPS).map(|step| 2 * step) {
        mesh.add_triangle(first, first + 1, first + 2);
        mesh.add_triangle(first + 1, first + 3, first + 2);
    }
    painter.add(mesh);
    for tick in 0..TICKS {
        let (left, value) = level(tick, TICKS - 1);
        let at = left + vec2(BAR_WIDTH + 6.0, 0.0);
        painter.text(
            at,
            Align2::LEFT_CENTER,
            number(value, high - low),
            FontId::monospace(11.5),
            INK,
        );
    }
}
