//! Decides what a click of the measure tool lands on. Hover and click both use this code, so what is highlighted is
//! what gets measured.

use glam::UVec2;

use crate::error::Result;
use crate::geometry::FeatureKind;
use crate::measure::{Gauge, Outline, point_mark};
use crate::picking::Picker;
use crate::query::{Pick, Query, Snap};
use crate::scene::Mark;
use crate::viewer::state::choices::{Measure, SnapTo};
use crate::viewer::state::editor::Editor;

/// How far from the cursor a measured point may snap, in logical pixels.
const SNAP_RADIUS: f64 = 8.0;
/// Within this many logical pixels of a face's boundary, the edge is chosen instead of the face. It is small so that a
/// narrow face can still be chosen.
const RIM_RADIUS: f64 = 4.0;
/// How near a line or point the cursor must be, in logical pixels.
const THIN_RADIUS: f64 = 4.0;

/// The query for what is under the cursor. Press and hover both use it, so a click picks what was highlighted.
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
    /// Physical pixels per logical pixel.
    pub scale: f64,
}

impl Aiming<'_> {
    /// Finds what the measure tool would mark at this pixel. Returns `None` on the background, and fails if the pick is
    /// refuted.
    pub fn aim(&mut self) -> Result<Option<Aim>> {
        let choices = self.editor.choices;
        let pick = self.query(under_cursor(self.pixel, self.scale))?;
        // A point of a cloud is measured where it is, since snapping could only move to a different point.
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
        // For snapping, a sphere's centre counts as its only vertex.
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

    /// Marks the face under the cursor, or the edge if the cursor is at the boundary of that face or of a section's
    /// cap. A side between two facets of the same face does not count as an edge.
    fn at_feature(&mut self, pick: Option<Pick>) -> Result<Option<Aim>> {
        let face = pick.map(|pick| self.fitted(pick)).transpose()?;
        let Some(edge) = self.snapped(Snap::Edge, RIM_RADIUS)? else {
            return Ok(face);
        };
        let rim = face.as_ref().map(|face| face.outline.as_ref());
        if edge.hit.cap || rim.is_none_or(|rim| rim.is_some_and(|rim| rim.passes_through(edge.hit.point))) {
            return self.fitted(edge).map(Some);
        }
        Ok(face)
    }
}

/// Moves a mark to its feature's centre, or for a cylinder to the nearest point on its axis.
fn centered(mut aim: Aim) -> Aim {
    let Mark { point, feature, .. } = &mut aim.mark;
    match (feature.kind, feature.center, feature.direction) {
        (FeatureKind::Cylinder, Some(center), Some(axis)) => *point = center + axis * axis.dot(*point - center),
        (_, Some(center), _) => *point = center,
        _ => {}
    }
    aim
}
