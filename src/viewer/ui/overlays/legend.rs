//! The legend of each cloud's colour ramp, at the right side of the scene's image.

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Ui, pos2, vec2};
use glam::DAffine3;

use crate::scene::{Coloring, ObjectId, Ramp, Scene};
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
/// More legends than this would hide the scene.
const MAX_LEGENDS: usize = 2;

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
    for (index, (cloud, ramp)) in ramps.iter().take(MAX_LEGENDS).enumerate() {
        let corner = area.right_bottom() - vec2(MARGIN, MARGIN + index as f32 * (SIZE.y + MARGIN));
        let place = Rect::from_min_max(corner - SIZE, corner);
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
