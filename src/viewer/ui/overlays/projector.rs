//! Draws world-space points and lines as egui shapes. They are projected on the CPU and painted in 2D, so nothing
//! occludes them, and they never appear in the id image.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};
use glam::{DVec2, DVec3};

use crate::geometry::{View, clip};
use crate::query::Snap;

/// The dark outline of a mark, which makes it visible on any background.
pub(super) const SHADE: Color32 = Color32::from_black_alpha(170);
/// How far outside the image a point is still drawn, in egui's points, so that a handle may be partly in sight.
const MARGIN: f32 = 500.0;

pub(crate) struct Projector {
    pub painter: Painter,
    pub area: Rect,
    pub view: View,
}

impl Projector {
    /// Makes a projector for a `ui` that covers exactly the view's image.
    pub fn new(ui: &Ui, view: View) -> Self {
        let area = ui.max_rect();
        Self {
            painter: ui.painter_at(area),
            area,
            view,
        }
    }

    /// Converts a position in the image's pixels to egui's points.
    pub fn place(&self, position: DVec2) -> Pos2 {
        self.area.min + vec2(position.x as f32, position.y as f32) / self.painter.pixels_per_point()
    }

    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let at = self.place(self.view.project(point)?);
        self.area.expand(MARGIN).contains(at).then_some(at)
    }

    /// The part of a segment that is in the image.
    pub fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let in_view_space = ends.map(|end| self.view.in_view_space(end));
        let clipped = clip::segment(in_view_space, &self.view.whole_frustum(0.0))?;
        Some(clipped.map(|end| self.place(self.view.position(end.point))))
    }

    pub fn line(&self, ends: [DVec3; 2], width: f32, color: Color32) {
        if let Some(ends) = self.segment(ends) {
            self.painter.line_segment(ends, (width, color));
        }
    }

    pub fn dashed_line(&self, ends: [DVec3; 2], color: Color32) {
        if let Some(ends) = self.segment(ends) {
            self.painter.extend(Shape::dashed_line(&ends, (1.5, color), 5.0, 4.0));
        }
    }

    /// Draws a marker at a point: a square if it snapped to a vertex, a diamond if to an edge, and otherwise a circle.
    pub fn marker(&self, point: DVec3, snap: Option<Snap>, color: Color32) {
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
}

/// The outline of a square, given its centre and the offset to one corner.
fn square(center: Pos2, corner: Vec2, stroke: Stroke) -> Shape {
    let corners = [corner, corner.rot90(), -corner, -corner.rot90()];
    Shape::closed_line(corners.map(|corner| center + corner).into(), stroke)
}
