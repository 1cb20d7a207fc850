//! What is drawn over the scene's image: markers, the measurement, handles, the lasso, the axes and messages.

use std::time::Duration;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Ui, vec2};
use glam::{DVec2, DVec3};

use super::look::{self, ACCENT, AXES, INK, MEASURE};
use crate::geometry::{View, clip};
use crate::interact::handles::{Axis, Handles, Motion};
use crate::picking::Picker;
use crate::query::{Hit, Measurement, Snap};
use crate::viewer::editor::{Editor, Shown};
use crate::viewer::files::Files;
use crate::viewer::gestures::{Gesture, Mouse};

const SHADE: Color32 = Color32::from_black_alpha(170);

struct Marks<'a> {
    painter: &'a Painter,
    area: Rect,
    view: View,
}

fn plate(painter: &Painter, at: Pos2, anchor: Align2, text: String, color: Color32) {
    let galley = painter.layout(
        text,
        FontId::proportional(13.5),
        color,
        painter.clip_rect().width() - 60.0,
    );
    let place = anchor.anchor_size(at, galley.size());
    painter.rect_filled(place.expand2(vec2(8.0, 4.0)), 6.0, look::PANEL.gamma_multiply(0.92));
    painter.galley(place.min, galley, color);
}

impl Marks<'_> {
    fn place(&self, position: DVec2) -> Pos2 {
        self.area.min + vec2(position.x as f32, position.y as f32) / self.painter.pixels_per_point()
    }

    fn project(&self, point: DVec3) -> Option<Pos2> {
        self.view
            .project(point)
            .map(|position| self.place(position))
            .filter(|&at| self.area.expand(500.0).contains(at))
    }

    /// The part of a segment that is in the image.
    fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let clipped = clip::segment(
            ends.map(|end| self.view.in_view_space(end)),
            &self.view.whole_frustum(0.0),
        )?;
        Some(clipped.map(|end| self.place(self.view.position(end.point))))
    }

    fn line(&self, ends: [Pos2; 2], width: f32, color: Color32) {
        self.painter.line_segment(ends, (width + 2.0, SHADE));
        self.painter.line_segment(ends, (width, color));
    }

    fn marker(&self, point: DVec3, snap: Option<Snap>, color: Color32) {
        let Some(at) = self.project(point) else { return };
        for stroke in [Stroke::new(4.0, SHADE), Stroke::new(2.0, color)] {
            let corners = |first: egui::Vec2| {
                Shape::closed_line(
                    [first, first.rot90(), -first, -first.rot90()]
                        .map(|corner| at + corner)
                        .into(),
                    stroke,
                )
            };
            self.painter.add(match snap {
                Some(Snap::Vertex) => corners(vec2(5.0, 5.0)),
                Some(Snap::Edge) => corners(vec2(7.0, 0.0)),
                None => Shape::circle_stroke(at, 6.0, stroke),
            });
        }
        self.painter.circle_filled(at, 1.5, color);
    }

    fn measurement(&self, from: &Hit, to: &Hit) {
        let Measurement {
            offset,
            distance,
            angle_degrees,
            gap,
        } = Measurement::between(from, to);
        let mut corner = from.point;
        for (axis, (_, color)) in DVec3::AXES.into_iter().zip(AXES) {
            let start = corner;
            corner += offset * axis;
            self.segment([start, corner])
                .into_iter()
                .for_each(|ends| self.painter.extend(Shape::dashed_line(&ends, (1.5, color), 5.0, 4.0)));
        }
        let Some(ends) = self.segment([from.point, to.point]) else {
            return;
        };
        self.line(ends, 2.0, MEASURE);
        let faces = gap
            .map(|gap| format!("   gap {}", look::number(gap, distance)))
            .or(angle_degrees.map(|angle| format!("   {angle:.2}°")));
        let text = look::number(distance, distance) + &faces.unwrap_or_default();
        plate(
            self.painter,
            ends[0].lerp(ends[1], 0.5) - vec2(0.0, 22.0),
            Align2::CENTER_BOTTOM,
            text,
            MEASURE,
        );
    }

    fn handles(&self, handles: &Handles, active: Option<Axis>) {
        for (axis, points) in handles.outlines() {
            let color = if active == Some(axis) {
                Color32::from_rgb(255, 236, 150)
            } else {
                axis.map_or(INK, |axis| AXES[axis].1)
            };
            let Some(way) = points
                .iter()
                .map(|&point| self.project(point))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let (tip, along) = (way[way.len() - 1], (way[way.len() - 1] - way[0]).normalized());
            self.painter.extend(
                [Stroke::new(5.0, SHADE), Stroke::new(3.0, color)].map(|stroke| Shape::line(way.clone(), stroke)),
            );
            let outline = |corners: &[egui::Vec2]| {
                Shape::convex_polygon(
                    corners.iter().map(|&corner| tip + corner).collect(),
                    color,
                    (1.0, SHADE),
                )
            };
            self.painter.add(match handles.motion {
                Motion::Move if axis.is_some() => outline(&[
                    along * 7.0,
                    -along * 9.0 - along.rot90() * 6.5,
                    -along * 9.0 + along.rot90() * 6.5,
                ]),
                Motion::Move => Shape::circle_filled(tip, 6.0, color),
                Motion::Scale => outline(&[vec2(-5.5, -5.5), vec2(5.5, -5.5), vec2(5.5, 5.5), vec2(-5.5, 5.5)]),
                Motion::Rotate => Shape::Noop,
            });
        }
    }

    fn compass(&self, [right, up, forward]: [DVec3; 3]) {
        let (center, mut order) = (self.area.left_bottom() + vec2(46.0, -46.0), [0, 1, 2]);
        order.sort_by(|&a, &b| forward[b].total_cmp(&forward[a]));
        for axis in order {
            let ((name, color), tip) = (AXES[axis], center + vec2(right[axis] as f32, -up[axis] as f32) * 27.0);
            self.painter.line_segment([center, tip], (2.0, color));
            self.painter.circle_filled(tip, 7.5, color);
            self.painter.text(
                tip,
                Align2::CENTER_CENTER,
                name,
                FontId::monospace(10.5),
                Color32::BLACK,
            );
        }
    }

    fn gesture(&self, gesture: &Gesture, editor: &Editor, cursor: DVec2) {
        match gesture {
            Gesture::Drag { drag, pick, .. } => {
                self.segment([drag.grab(), drag.point()])
                    .into_iter()
                    .for_each(|ends| self.painter.extend(Shape::dashed_line(&ends, (1.5, INK), 5.0, 4.0)));
                self.marker(drag.point(), None, look::verdict_color(pick.verdict));
            }
            Gesture::Pull {
                handles, axis, pulled, ..
            } => self.handles(
                &Handles {
                    center: pulled.transform_point3(handles.center),
                    ..*handles
                },
                Some(*axis),
            ),
            Gesture::Orbit { .. } => self
                .project(editor.navigation.pivot())
                .into_iter()
                .for_each(|at| _ = self.painter.circle(at, 3.5, INK, (1.0, SHADE))),
            Gesture::Pan { .. } => {}
            Gesture::Enclose { way, lasso: true } => {
                _ = self.painter.add(Shape::closed_line(
                    way.iter().map(|&at| self.place(at)).collect(),
                    (1.5, ACCENT),
                ))
            }
            Gesture::Enclose { way, .. } => {
                let rect = Rect::from_two_pos(self.place(way[0]), self.place(cursor));
                self.painter.rect(
                    rect,
                    0.0,
                    ACCENT.gamma_multiply(0.1),
                    (1.5, ACCENT),
                    egui::StrokeKind::Inside,
                );
            }
        }
    }
}

pub(super) fn show(ui: &Ui, editor: &Editor, mouse: &Mouse, files: &Files) {
    let (area, painter) = (ui.max_rect(), &ui.painter_at(ui.max_rect()));
    let Ok(view) = editor.navigation.view() else { return };
    let marks = Marks { painter, area, view };
    let ends: Vec<_> = editor.ends.iter().chain(&mouse.hover.snapped).collect();
    ends.iter().for_each(|end| marks.marker(end.point, end.snap, MEASURE));
    if let [from, to, ..] = ends[..] {
        marks.measurement(from, to);
    }

    if let Some(pick) = editor.pick.filter(|_| editor.ends.is_empty()) {
        marks.marker(pick.hit.point, None, look::verdict_color(pick.verdict));
    }
    match (&mouse.gesture, mouse.hover.handles()) {
        (Some(gesture), _) => marks.gesture(gesture, editor, mouse.cursor),
        (None, Some(handles)) => marks.handles(&handles, mouse.hover.axis),
        (None, None) => {}
    }
    if !editor.choices.bare {
        marks.compass(editor.navigation.camera.axes());
    }
    if let Some((name, share)) = files.progress() {
        plate(
            painter,
            area.center(),
            Align2::CENTER_BOTTOM,
            format!("Opening {name}"),
            INK,
        );
        let bar = Rect::from_center_size(area.center() + vec2(0.0, 14.0), vec2(220.0, 6.0));
        painter.rect_filled(bar.expand(2.0), 5.0, look::PANEL);
        painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * share), 3.0, ACCENT);
    }
    if let Some(message) = &editor.message
        && let Some(left) =
            Duration::from_secs(if message.is_warning { 10 } else { 3 }).checked_sub(message.since.elapsed())
    {
        plate(
            painter,
            area.center_bottom() - vec2(0.0, 20.0),
            Align2::CENTER_BOTTOM,
            message.text.clone(),
            if message.is_warning { look::TROUBLE } else { INK },
        );
        ui.ctx().request_repaint_after(left + Duration::from_millis(50));
    }
}

/// The picture of ID against analytic, with its caption and the revision and view that it was made for.
#[derive(Default)]
pub(super) struct Difference(Option<((u64, View), egui::TextureHandle, String)>);

impl Difference {
    pub fn show(&mut self, ui: &Ui, editor: &Editor, picker: &mut Picker) {
        let (scene, area) = (&editor.scene, ui.max_rect());
        let Some(view) = editor
            .navigation
            .view()
            .ok()
            .filter(|_| editor.choices.shown == Shown::Difference)
        else {
            return self.0 = None;
        };
        self.0.take_if(|(made_for, ..)| *made_for != (scene.revision(), view));
        // The audit casts a ray a pixel, so it waits until the view is still.
        if let Some(ids) = picker.ids.retained(scene.world(), &view).filter(|_| self.0.is_none()) {
            let audit = crate::query::audit(scene.world(), &ids);
            let image = egui::ColorImage::from_rgba_premultiplied(
                audit.rect.size().to_array().map(|side| side as usize),
                &audit.picture(),
            );
            let caption = format!(
                "{} pixels agree, {} are edge (amber), of which {} are ties, and {} disagree (red)",
                audit.agree, audit.edge, audit.ties, audit.disagree
            );
            self.0 = Some((
                (scene.revision(), view),
                ui.ctx()
                    .load_texture("difference", image, egui::TextureOptions::NEAREST),
                caption,
            ));
        }
        if let Some((_, texture, _)) = &self.0 {
            ui.painter().image(
                texture.id(),
                area,
                Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        let caption = self
            .0
            .as_ref()
            .map_or("Comparing once the view is still", |(.., caption)| caption);
        plate(
            ui.painter(),
            area.center_top() + vec2(0.0, 16.0),
            Align2::CENTER_TOP,
            caption.into(),
            INK,
        );
    }
}
