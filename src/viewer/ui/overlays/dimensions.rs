//! Measurements over the scene: those in the list, the one being taken, and the face or edge under the cursor.

use egui::{Align2, Color32, FontId, Mesh, Rect, Shape, vec2};
use glam::DVec3;

use super::projector::{Projector, SHADE};
use crate::geometry::{FeatureKind, clip};
use crate::measure::{Clash, Outline};
use crate::scene::Mark;
use crate::viewer::pointing::aim::Aim;
use crate::viewer::state::editor::Editor;
use crate::viewer::state::figures::{Measured, Quantity};
use crate::viewer::ui::text::{amount, clash_amount};
use crate::viewer::ui::theme::{INK, MEASURE, contact_color};
use crate::viewer::ui::widgets::{PLATE_MARGIN, plate};

/// The most triangles, and the most boundary segments, that are highlighted. A face with more triangles shows only its
/// boundary, and a longer boundary is shown only in part.
const MAX_LIT: usize = 30_000;
/// A cap lies exactly in its section plane. So that its highlight is not clipped away, the planes are moved outwards by
/// this fraction of the scene's size.
const SECTION_SLACK: f64 = 1e-4;
const CIRCLE_SIDES: usize = 64;
/// The most times that a label is moved up by its own height to avoid overlapping other labels.
const MAX_LIFTS: usize = 8;

pub(crate) fn show(projector: &Projector, editor: &Editor, aim: Option<&Aim>) {
    // The points of a measurement are true places, and an exploded view draws nothing there.
    if editor.scene.explosion() > 0.0 {
        return;
    }
    let mut dimensions = Dimensions {
        projector,
        editor,
        labels: Vec::new(),
    };
    if let Some(outline) = aim.and_then(|aim| aim.outline.as_ref()) {
        dimensions.light_up(outline);
    }
    for measured in editor.measuring.shown() {
        dimensions.lines(measured, MEASURE);
    }
    if let Some(clash) = editor.clashes.chosen_clash(&editor.scene) {
        dimensions.clash(clash);
    }
    for mark in &editor.measuring.open {
        projector.marker(mark.point, None, MEASURE);
    }
    let preview = aim.and_then(|aim| {
        projector.marker(aim.mark.point, aim.pick.hit.snap, INK);
        let up = editor.up();
        editor
            .measuring
            .preview(&editor.scene, editor.choices.measure, aim.mark, up)
    });
    for measured in editor.measuring.shown() {
        dimensions.label(measured, MEASURE);
    }
    let is_listed = |preview: &Measured| {
        editor
            .measuring
            .shown()
            .any(|listed| listed.figures.first() == preview.figures.first())
    };
    if let Some(preview) = preview.filter(|preview| !is_listed(preview)) {
        if preview.marks.len() > 1 {
            dimensions.lines(&preview, INK);
        }
        dimensions.label(&preview, INK);
    }
}

struct Dimensions<'a> {
    projector: &'a Projector,
    editor: &'a Editor,
    /// The rectangles of the labels that have been placed so far.
    labels: Vec<Rect>,
}

impl Dimensions<'_> {
    fn light_up(&self, outline: &Outline) {
        let Projector { painter, view, .. } = self.projector;
        let slack = SECTION_SLACK * self.editor.scene.bounds().size().length();
        let mut sections = self.editor.scene.sections().to_vec();
        for plane in &mut sections {
            plane.offset += slack * plane.normal.length();
        }
        let mut planes = view.whole_frustum(0.0).to_vec();
        planes.extend(sections.iter().map(|plane| view.plane_in_view_space(plane)));

        let mut fill = Mesh::default();
        if outline.triangles().len() <= MAX_LIT {
            for corners in outline.triangles() {
                let first = fill.vertices.len() as u32;
                for corner in clip::triangle(&corners.map(|corner| view.in_view_space(corner)), &planes) {
                    fill.colored_vertex(
                        self.projector.place(view.position(corner.point)),
                        MEASURE.gamma_multiply(0.3),
                    );
                }
                for last in first + 2..fill.vertices.len() as u32 {
                    fill.add_triangle(first, last - 1, last);
                }
            }
        }
        painter.add(fill);
        for ends in outline
            .segments()
            .take(MAX_LIT)
            .filter_map(|ends| clip::segment(ends, &sections))
        {
            self.projector.line(ends.map(|end| end.point), 2.0, MEASURE);
        }
    }

    fn lines(&self, measured: &Measured, color: Color32) {
        let points = measured.points();
        for mark in &measured.marks {
            self.feature(mark, color);
        }
        // A distance between planes or axes may end away from where they were clicked.
        for (mark, &point) in measured.marks.iter().zip(&points) {
            if mark.feature.kind == FeatureKind::Plane && mark.point != point {
                self.projector
                    .dashed_line([mark.point, point], color.gamma_multiply(0.6));
            }
        }
        for &ends in points.array_windows() {
            self.projector.line(ends, 4.0, SHADE);
            self.projector.line(ends, 2.0, color);
        }
        for at in points.into_iter().filter_map(|point| self.projector.project(point)) {
            self.projector.painter.circle(at, 3.5, color, (1.5, SHADE));
        }
    }

    /// Draws a mark's feature: a line, a circle, or for a cylinder its axis and the circle through the mark.
    fn feature(&self, mark: &Mark, color: Color32) {
        let feature = &mark.feature;
        match feature.ends() {
            Some(ends) if feature.kind == FeatureKind::Line => self.projector.line(ends, 2.5, color),
            Some(ends) => self.projector.dashed_line(ends, color),
            None => {}
        }
        let (Some(center), Some(axis), Some(radius)) = (feature.center, feature.direction, feature.radius) else {
            return;
        };
        let center = center + axis * axis.dot(mark.point - center);
        let radius = if feature.kind == FeatureKind::Torus {
            center.distance(mark.point)
        } else {
            radius
        };
        let (x, y) = axis.any_orthonormal_pair();
        let corner = |side: usize| {
            let (sin, cos) = (std::f64::consts::TAU * side as f64 / CIRCLE_SIDES as f64).sin_cos();
            self.projector.project(center + (x * cos + y * sin) * radius)
        };
        if let Some(corners) = (0..CIRCLE_SIDES).map(corner).collect() {
            self.projector.painter.add(Shape::closed_line(corners, (1.5, color)));
        }
    }

    fn clash(&mut self, clash: &Clash) {
        let color = contact_color(clash.contact);
        self.projector.line(clash.ends, 2.0, color);
        for end in clash.ends {
            self.projector.marker(end, None, color);
        }
        self.place_label(
            clash.ends[0].midpoint(clash.ends[1]),
            clash_amount(&self.editor.scene, clash),
            color,
        );
    }

    fn label(&mut self, measured: &Measured, color: Color32) {
        let Some(figure) = measured.figures.first() else { return };
        let mut text = amount(figure, self.editor.scene.unit());
        match figure.name {
            "Diameter" => text = format!("Ø {text}"),
            "Distance" | "Length" | "Angle" => {}
            name => text = format!("{name} {text}"),
        }
        if let Some(grade) = measured
            .figures
            .iter()
            .find(|figure| figure.quantity == Quantity::PerCent)
        {
            text += &format!(",  {}", amount(grade, None));
        }
        if measured.is_named() {
            text = format!("{}:  {text}", measured.name);
        }
        let anchor: DVec3 = match measured.points()[..] {
            [from, to] | [_, from, to, _] => from.midpoint(to),
            [_, apex, _] => apex,
            _ => measured.marks[0].point,
        };
        self.place_label(anchor, text, color);
    }

    /// Puts a label above a point, and clear of the labels so far.
    fn place_label(&mut self, anchor: DVec3, text: String, color: Color32) {
        let Some(at) = self.projector.project(anchor) else {
            return;
        };
        let painter = &self.projector.painter;
        let size = painter
            .layout_no_wrap(text.clone(), FontId::proportional(13.5), color)
            .size();
        let mut place = Rect::from_center_size(at - vec2(0.0, 24.0), size + 2.0 * PLATE_MARGIN);
        for _ in 0..MAX_LIFTS {
            if self.labels.iter().any(|other| other.intersects(place)) {
                place = place.translate(vec2(0.0, -place.height() - 1.0));
            }
        }
        self.labels.push(place);
        plate(painter, place.center(), Align2::CENTER_CENTER, text, color);
    }
}
