//! Overlays for mouse interaction: the picked point, selected points, section planes, handles and the gesture in
//! progress.

use egui::{Align2, Color32, Mesh, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};
use glam::{DVec2, DVec3};

use super::projector::{Projector, SHADE};
use crate::viewer::pointing::gesture::Gesture;
use crate::viewer::pointing::mouse::Mouse;
use crate::viewer::state::choices::Tool;
use crate::viewer::state::editor::Editor;
use crate::viewer::state::handles::{Handle, Handles, Motion};
use crate::viewer::ui::text::length;
use crate::viewer::ui::theme::{ACCENT, AXES, INK, verdict_color};
use crate::viewer::ui::widgets::plate;

const ACTIVE_HANDLE: Color32 = Color32::from_rgb(255, 236, 150);
/// If more points than this are selected, only a sample of them is marked.
const MAX_DOTS: usize = 30_000;

pub(crate) fn show(projector: &Projector, editor: &Editor, mouse: &Mouse) {
    projector.selected_points(editor);
    projector.sections(editor, mouse);
    if editor.choices.tool != Tool::Measure {
        if let Some(pick) = mouse.hover.pick.filter(|pick| editor.scene.is_cloud(pick.hit.object)) {
            projector.marker(pick.hit.point, None, INK);
        }
        if let Some(pick) = editor.pick {
            projector.marker(pick.hit.point, None, verdict_color(pick.verdict));
        }
    }
    if let Some(gesture) = &mouse.gesture {
        projector.gesture(gesture, editor, mouse.cursor);
    } else if let Some(handles) = mouse.hover.handles() {
        projector.handles(&handles, mouse.hover.handle);
    }
}

impl Projector {
    fn selected_points(&self, editor: &Editor) {
        let scene = &editor.scene;
        let stride = editor.points.count() / MAX_DOTS + 1;
        let mut dots = Mesh::default();
        for (cloud, numbers) in editor.points.iter() {
            let Some((points, world_from_local)) = scene.cloud_points(cloud).zip(scene.world_from_local(cloud)) else {
                continue;
            };
            let shift = scene.explosion_shift(cloud);
            for &number in numbers.iter().step_by(stride) {
                if let Some(at) = self.project(world_from_local.transform_point3(points.positions.get(number)) + shift)
                {
                    dots.add_colored_rect(Rect::from_center_size(at, Vec2::splat(2.0)), ACCENT);
                }
            }
        }
        self.painter.add(dots);
    }

    fn sections(&self, editor: &Editor, mouse: &Mouse) {
        let active = match mouse.gesture {
            Some(Gesture::Section { index, .. }) => Some(index),
            _ => mouse.section_under_cursor(editor),
        };
        for (index, handle) in editor.section_handles().into_iter().enumerate() {
            let color = if active == Some(index) { ACTIVE_HANDLE } else { ACCENT };
            for side in 0..4 {
                let ends = [handle.corners[side], handle.corners[(side + 1) % 4]];
                self.line(ends, 1.0, color.gamma_multiply(0.7));
            }
            if let Some(knob) = handle.knob.and_then(|knob| self.project(knob)) {
                self.painter.circle(knob, 7.0, color, (2.0, SHADE));
            }
        }
    }

    /// Draws a dashed line along a move, labelled with its length.
    fn moved(&self, from: DVec3, to: DVec3, editor: &Editor) {
        self.dashed_line([from, to], INK);
        let text = length(&editor.scene, from.distance(to));
        if let Some(at) = self.project(to).filter(|_| !text.is_empty()) {
            plate(&self.painter, at + vec2(22.0, -16.0), Align2::LEFT_BOTTOM, text, INK);
        }
    }

    fn handles(&self, handles: &Handles, active: Option<Handle>) {
        for (handle, points) in handles.outlines() {
            let projected: Option<Vec<_>> = points.iter().map(|&point| self.project(point)).collect();
            let Some(line) = projected else { continue };
            let color = match handle {
                _ if active == Some(handle) => ACTIVE_HANDLE,
                Handle::Axis(axis) => AXES[axis].color,
                Handle::Middle => INK,
            };
            let tip = handle_tip(handles.motion, handle, &line, color);
            self.painter.add(Shape::line(line.clone(), Stroke::new(5.0, SHADE)));
            self.painter.add(Shape::line(line, Stroke::new(3.0, color)));
            self.painter.add(tip);
        }
    }

    fn gesture(&self, gesture: &Gesture, editor: &Editor, cursor: DVec2) {
        match gesture {
            Gesture::Drag { drag, pick, .. } => {
                self.moved(drag.grab(), drag.point(), editor);
                self.marker(drag.point(), None, verdict_color(pick.verdict));
            }
            Gesture::Pull {
                handles,
                handle,
                pulled,
                ..
            } => {
                let center = pulled.transform_point3(handles.center);
                self.handles(&Handles { center, ..*handles }, Some(*handle));
                if handles.motion == Motion::Move {
                    self.moved(handles.center, center, editor);
                }
            }
            Gesture::Orbit { .. } => {
                if let Some(pivot) = self.project(editor.navigation.pivot()) {
                    self.painter.circle(pivot, 3.5, INK, (1.0, SHADE));
                }
            }
            Gesture::Pan { .. } | Gesture::Section { .. } => {}
            Gesture::Box { from } => {
                let rect = Rect::from_two_pos(self.place(*from), self.place(cursor));
                let fill = ACCENT.gamma_multiply(0.1);
                self.painter.rect(rect, 0.0, fill, (1.5, ACCENT), StrokeKind::Inside);
            }
            Gesture::Lasso { points } => {
                let outline = points.iter().map(|&point| self.place(point)).collect();
                self.painter.add(Shape::closed_line(outline, (1.5, ACCENT)));
            }
        }
    }
}

/// The shape at the end of a handle: an arrowhead or a dot for moving, and a square for scaling.
fn handle_tip(motion: Motion, handle: Handle, line: &[Pos2], color: Color32) -> Shape {
    let tip = line[line.len() - 1];
    let polygon = |corners: &[Vec2]| {
        let points = corners.iter().map(|&corner| tip + corner).collect();
        Shape::convex_polygon(points, color, (1.0, SHADE))
    };
    match motion {
        Motion::Move if handle != Handle::Middle => {
            let along = (tip - line[0]).normalized();
            let base = -along * 9.0;
            let across = along.rot90() * 6.5;
            polygon(&[along * 7.0, base - across, base + across])
        }
        Motion::Move => Shape::circle_filled(tip, 6.0, color),
        Motion::Scale => polygon(&[vec2(-5.5, -5.5), vec2(5.5, -5.5), vec2(5.5, 5.5), vec2(-5.5, 5.5)]),
        Motion::Rotate => Shape::Noop,
    }
}
