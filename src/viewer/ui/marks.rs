//! What is drawn at places in the scene: markers, the measurement, handles, the gesture in progress and the compass.
//!
//! They are projected on the CPU and painted flat, so nothing hides them, and they never reach the id image.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, vec2};
use glam::{DVec2, DVec3};

use super::text::number;
use super::theme::{ACCENT, AXES, AxisStyle, INK, MEASURE, verdict_color};
use super::widgets::plate;
use crate::geometry::{View, clip};
use crate::interact::handles::{Handle, Handles, Motion};
use crate::query::{Hit, Measurement, Snap};
use crate::viewer::editor::Editor;
use crate::viewer::gesture::Gesture;
use crate::viewer::mouse::Mouse;

/// The dark edge of a mark, which shows it on any background.
const SHADE: Color32 = Color32::from_black_alpha(170);
const ACTIVE_HANDLE: Color32 = Color32::from_rgb(255, 236, 150);
/// How far outside the image a point is still drawn, in egui's points, so that a handle may be partly in sight.
const MARGIN: f32 = 500.0;

pub(super) fn show(ui: &Ui, view: View, editor: &Editor, mouse: &Mouse) {
    let area = ui.max_rect();
    let marks = Marks {
        painter: ui.painter_at(area),
        area,
        view,
    };
    // Until there is a second end, the measurement runs to where a click would land.
    let ends: Vec<_> = editor.measure_ends.iter().chain(&mouse.hover.snapped).collect();
    for end in &ends {
        marks.marker(end.point, end.snap, MEASURE);
    }
    if let [from, to, ..] = ends[..] {
        marks.measurement(from, to);
    }
    if editor.measure_ends.is_empty()
        && let Some(pick) = editor.pick
    {
        marks.marker(pick.hit.point, None, verdict_color(pick.verdict));
    }
    if let Some(gesture) = &mouse.gesture {
        marks.gesture(gesture, editor, mouse.cursor);
    } else if let Some(handles) = mouse.hover.handles() {
        marks.handles(&handles, mouse.hover.handle);
    }
    if !editor.choices.bare {
        marks.compass(editor.navigation.camera.axes());
    }
}

struct Marks {
    painter: Painter,
    area: Rect,
    view: View,
}

impl Marks {
    /// From the image's pixels to egui's points.
    fn place(&self, position: DVec2) -> Pos2 {
        self.area.min + vec2(position.x as f32, position.y as f32) / self.painter.pixels_per_point()
    }

    fn project(&self, point: DVec3) -> Option<Pos2> {
        let at = self.place(self.view.project(point)?);
        self.area.expand(MARGIN).contains(at).then_some(at)
    }

    /// The part of a segment that is in the image.
    fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let in_view_space = ends.map(|end| self.view.in_view_space(end));
        let clipped = clip::segment(in_view_space, &self.view.whole_frustum(0.0))?;
        Some(clipped.map(|end| self.place(self.view.position(end.point))))
    }

    fn dashed_line(&self, ends: [DVec3; 2], color: Color32) {
        if let Some(ends) = self.segment(ends) {
            self.painter.extend(Shape::dashed_line(&ends, (1.5, color), 5.0, 4.0));
        }
    }

    /// A square on a vertex, a diamond on an edge, and a circle on a face.
    fn marker(&self, point: DVec3, snap: Option<Snap>, color: Color32) {
        let Some(at) = self.project(point) else { return };
        for stroke in [Stroke::new(4.0, SHADE), Stroke::new(2.0, color)] {
            self.painter.add(match snap {
                Some(Snap::Vertex) => square(at, vec2(5.0, 5.0), stroke),
                Some(Snap::Edge) => square(at, vec2(7.0, 0.0), stroke),
                None => Shape::circle_stroke(at, 6.0, stroke),
            });
        }
        self.painter.circle_filled(at, 1.5, color);
    }

    /// The line between the ends with its length, and the same way as three steps along the axes.
    fn measurement(&self, from: &Hit, to: &Hit) {
        let measured = Measurement::between(from, to);
        let mut corner = from.point;
        for (axis, style) in DVec3::AXES.into_iter().zip(AXES) {
            let next = corner + measured.offset * axis;
            self.dashed_line([corner, next], style.color);
            corner = next;
        }
        let Some([start, end]) = self.segment([from.point, to.point]) else {
            return;
        };
        self.painter.line_segment([start, end], (4.0, SHADE));
        self.painter.line_segment([start, end], (2.0, MEASURE));

        let mut text = number(measured.distance, measured.distance);
        if let Some(gap) = measured.gap {
            text += &format!("   gap {}", number(gap, measured.distance));
        } else if let Some(angle) = measured.angle_degrees {
            text += &format!("   {angle:.2}°");
        }
        let above_middle = start.lerp(end, 0.5) - vec2(0.0, 22.0);
        plate(&self.painter, above_middle, Align2::CENTER_BOTTOM, text, MEASURE);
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

    /// The world's axes as the camera sees them.
    fn compass(&self, [right, up, forward]: [DVec3; 3]) {
        let center = self.area.left_bottom() + vec2(46.0, -46.0);
        let mut back_to_front = [0, 1, 2];
        back_to_front.sort_by(|&a, &b| forward[b].total_cmp(&forward[a]));
        for axis in back_to_front {
            let AxisStyle { name, color } = AXES[axis];
            let tip = center + vec2(right[axis] as f32, -up[axis] as f32) * 27.0;
            self.painter.line_segment([center, tip], (2.0, color));
            self.painter.circle_filled(tip, 7.5, color);
            let font = FontId::monospace(10.5);
            self.painter
                .text(tip, Align2::CENTER_CENTER, name, font, Color32::BLACK);
        }
    }

    fn gesture(&self, gesture: &Gesture, editor: &Editor, cursor: DVec2) {
        match gesture {
            Gesture::Drag { drag, pick, .. } => {
                self.dashed_line([drag.grab(), drag.point()], INK);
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
            }
            Gesture::Orbit { .. } => {
                if let Some(pivot) = self.project(editor.navigation.pivot()) {
                    self.painter.circle(pivot, 3.5, INK, (1.0, SHADE));
                }
            }
            Gesture::Pan { .. } => {}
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

/// The outline of a square, from its centre and the way to one corner.
fn square(center: Pos2, corner: Vec2, stroke: Stroke) -> Shape {
    let corners = [corner, corner.rot90(), -corner, -corner.rot90()];
    Shape::closed_line(corners.map(|corner| center + corner).into(), stroke)
}

/// What ends a handle's line: an arrowhead or a dot to move by, and a square to scale by.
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
