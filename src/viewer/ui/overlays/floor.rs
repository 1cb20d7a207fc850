//! The floor, as a grid under the scene. Its lines are painted over the image, so rays find where objects hide them.

use egui::Color32;
use glam::{DVec2, DVec3};

use super::projector::Projector;
use crate::viewer::state::editor::Editor;

const LINE: Color32 = Color32::from_rgba_unmultiplied_const(150, 170, 205, 60);
/// The grid reaches beyond the scene's middle by this fraction of the scene's diagonal.
const REACH: f64 = 0.8;
/// The step is the least of 1, 2 and 5 times a power of ten that gives at most this many cells across the grid.
const MAX_CELLS: f64 = 24.0;
/// Each line is tested at this many places, and each change between them is narrowed down by halving.
const SAMPLES: u32 = 96;
const HALVINGS: u32 = 5;
/// A part's foot lies in the floor, so a point counts as hidden up to this fraction of its depth behind the point.
const FOOT: f64 = 1e-6;

pub(crate) fn show(projector: &Projector, editor: &Editor) {
    let bounds = editor.scene.bounds();
    let reach = REACH * bounds.size().length();
    if !editor.has_floor || bounds.is_empty() || reach == 0.0 {
        return;
    }
    let step = round_step(2.0 * reach / MAX_CELLS);
    let axes = [DVec3::X, editor.navigation.sky().cross(DVec3::X).abs()];
    let middle = (DVec2::from(axes.map(|axis| axis.dot(bounds.center()))) / step).round();
    let cells = (reach / step).ceil() as i32;
    let corner = |x: i32, y: i32| (axes[0] * (middle.x + f64::from(x)) + axes[1] * (middle.y + f64::from(y))) * step;
    for line in -cells..=cells {
        show_line(projector, editor, [corner(line, -cells), corner(line, cells)]);
        show_line(projector, editor, [corner(-cells, line), corner(cells, line)]);
    }
}

fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    steps.find(|&step| step >= least).unwrap_or(10.0 * power)
}

fn show_line(projector: &Projector, editor: &Editor, [from, to]: [DVec3; 2]) {
    let view = &projector.view;
    let is_seen = |point: DVec3| {
        let hit = view
            .project(point)
            .and_then(|position| editor.scene.cast_where(view, position, |_| true));
        hit.is_none_or(|hit| view.in_view_space(hit.point).z > (1.0 + FOOT) * view.in_view_space(point).z)
    };
    let mut last = from;
    let mut start = is_seen(from).then_some(from);
    for sample in 1..=SAMPLES {
        let next = from.lerp(to, f64::from(sample) / f64::from(SAMPLES));
        let was_seen = start.is_some();
        if is_seen(next) != was_seen {
            let mut around = [last, next];
            for _ in 0..HALVINGS {
                let middle = around[0].midpoint(around[1]);
                around[usize::from(is_seen(middle) != was_seen)] = middle;
            }
            match start.take() {
                Some(start) => projector.line([start, around[0]], 1.0, LINE),
                None => start = Some(around[1]),
            }
        }
        last = next;
    }
    if let Some(start) = start {
        projector.line([start, to], 1.0, LINE);
    }
}
