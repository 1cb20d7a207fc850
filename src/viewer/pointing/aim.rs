//! Where a click of the measure tool lands. The hover and the click both ask here, so what is lit is what is measured.

use glam::UVec2;

use crate::error::Result;
use crate::geometry::FeatureKind;
use crate::measure::{Gauge, Outline, point_mark};
use crate::picking::Picker;
use crate::query::{Pick, Query, Snap};
use crate::scene::Mark;
use crate::viewer::state::choices::{Measure, SnapTo};
use crate::viewer::state::editor::Editor;

/// How far a point's snap reaches, in logical pixels.
const SNAP_RADIUS: f64 = 8.0;
/// How near its rim the edge is taken and not the face, in logical pixels. It leaves room for a narrow face.
const RIM_RADIUS: f64 = 4.0;
/// How near a line or point the cursor must be, in logical pixels.
const THIN_RADIUS: f64 = 4.0;

/// What the cursor is on. A press and the hover both ask this, so a click takes what was lit up.
pub(super) fn under_cursor(pixel: UVec2, scale: f64) -> Query {
    Query::at(pixel).thin_radius(THIN_RADIUS * scale)
}

pub(crate) struct Aim {
    pub pick: Pick,
    pub mark: Mark,
    pub outline: Option<Outline>,
}

pub(super) struct Aiming<'a> {
    pub editor: &'a Editor,
    pub picker: &'a mut Picker,
    pub gauge: &'a mut Gauge,
    pub pixel: UVec2,
    /// Physical pixels in a logical one.
    pub scale: f64,
}

impl Aiming<'_> {
    /// `None` on the background. It fails on a refuted pick.
    pub fn aim(&mut self) -> Result<Option<Aim>> {
        let choices = self.editor.choices;
        let pick = self.query(under_cursor(self.pixel, self.scale))?;
        // A scanned point is measured as it is: a snap could only move to another.
        let is_scanned = pick.is_some_and(|pick| self.editor.scene.is_cloud(pick.hit.object));
        if is_scanned || choices.measure == Measure::Clearance {
            return pick.map(|pick| self.at_point(pick)).transpose();
        }
        let snaps: &[Snap] = match choices.snap {
            _ if choices.measure == Measure::Features => return self.at_feature(pick),
            SnapTo::Centres => return Ok(self.at_feature(pick)?.map(centered)),
            SnapTo::Anything => &[Snap::Vertex, Snap::Edge],
            SnapTo::Vertices => &[Snap::Vertex],
            SnapTo::Edges => &[Snap::Edge],
            SnapTo::Nothing => &[],
        };
        for &snap in snaps {
            if let Some(snapped) = self.snapped(snap, SNAP_RADIUS)? {
                return self.at_point(snapped).map(Some);
            }
        }
        let Some(pick) = pick else { return Ok(None) };
        let mut aim = self.at_point(pick)?;
        // A sphere's one vertex is its centre.
        if snaps.contains(&Snap::Vertex) && self.editor.scene.is_sphere(pick.hit.object) {
            aim.mark.point = aim.mark.world_from_local.translation;
            aim.pick.hit.snap = Some(Snap::Vertex);
        }
        Ok(Some(aim))
    }

    fn query(&mut self, query: Query) -> Result<Option<Pick>> {
        self.picker
            .query(&self.editor.scene, &self.editor.navigation.view()?, query)
    }

    fn snapped(&mut self, snap: Snap, radius: f64) -> Result<Option<Pick>> {
        let pick = self.query(Query::at(self.pixel).radius(radius * self.scale).snap(snap))?;
        Ok(pick.filter(|pick| pick.hit.snap.is_some() && !self.editor.scene.is_cloud(pick.hit.object)))
    }

    fn at_point(&self, pick: Pick) -> Result<Aim> {
        Ok(Aim {
            pick,
            mark: point_mark(&self.editor.scene, &pick)?,
            outline: None,
        })
    }

    fn fitted(&mut self, pick: Pick) -> Result<Aim> {
        let (mark, outline) = self.gauge.outlined_mark(&self.editor.scene, &pick)?;
        Ok(Aim { pick, mark, outline })
    }

    /// The face, or the edge if the cursor is at the face's rim or a cut's. A side between two facets of one face is no edge.
    fn at_feature(&mut self, pick: Option<Pick>) -> Result<Option<Aim>> {
        let face = pick.map(|pick| self.fitted(pick)).transpose()?;
        let Some(edge) = self.snapped(Snap::Edge, RIM_RADIUS)? else {
            return Ok(face);
        };
        let rim = face.as_ref().map(|face| face.outline.as_ref());
        if edge.hit.cap || rim.is_none_or(|rim| rim.is_some_and(|rim| rim.passes_through(edge.hit.point))) {
            let mut aim = self.fitted(edge)?;
            // An edge has no one normal to measure a wall along.
            aim.mark.thickness = None;
            return Ok(Some(aim));
        }
        Ok(face)
    }
}

/// Moved to its feature's centre, or on a cylinder to the nearest point of its axis.
fn centered(mut aim: Aim) -> Aim {
    let Mark { point, feature, .. } = &mut aim.mark;
    match (feature.kind, feature.center, feature.direction) {
        (FeatureKind::Cylinder, Some(center), Some(axis)) => *point = center + axis * axis.dot(*point - center),
        (_, Some(center), _) => *point = center,
        _ => {}
    }
    aim
}
