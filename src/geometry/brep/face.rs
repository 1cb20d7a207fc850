//! A solid's true faces, and how far each lies from its facets.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::rim::{Piece, Rim};
use super::surface::{Hint, Surface};
use crate::geometry::distance::on_segment;
use crate::geometry::{Bounds, Plane, Triangle};

/// A face's reach is this many times the greatest deviation that was measured. Where a surface bends evenly, the
/// samples find at least three quarters of the greatest there is.
const MARGIN: f64 = 1.5;
/// A facet's deviation is measured at these barycentric weights.
const SAMPLES: [[f64; 3]; 7] = [
    [1.0, 1.0, 1.0],
    [1.0, 1.0, 0.0],
    [0.0, 1.0, 1.0],
    [1.0, 0.0, 1.0],
    [4.0, 1.0, 1.0],
    [1.0, 4.0, 1.0],
    [1.0, 1.0, 4.0],
];
/// A piece of the rim is measured in this many steps.
const STEPS: u32 = 4;
/// Files let an edge miss its faces' surfaces. Each face is extended by this many times that gap, so that no ray slips
/// between the two, unless it is within 14° of grazing them.
const OVERLAP: f64 = 4.0;
/// A margin for f64's roundings on a surface or a curve, as a fraction of the coordinates.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
/// A point that is outside a face, and within reach of a facet, is at most this many reaches from the rim.
const NEAR_THE_RIM: f64 = 2.5;

/// What a reader knows of a face.
pub(crate) struct Draft {
    /// The face's entity number in its file.
    pub number: u64,
    pub surface: Surface,
    pub facets: Vec<Triangle>,
    pub rim: Vec<Piece>,
    /// Planes that cut parts of the face away, as other sections do to a cap.
    pub cuts: Vec<Plane>,
}

#[derive(Debug)]
pub(crate) struct Face {
    pub number: u64,
    pub surface: Surface,
    /// All of the face lies within this distance of its facets.
    pub reach: f64,
    /// The indices of its facets in the solid's mesh.
    pub facets: std::ops::Range<u32>,
    /// 1 if the surface's normal points to the front of the facets, and otherwise −1.
    pub(super) sense: f64,
    /// How far beyond its rim a point still counts as on it.
    tolerance: f64,
    /// How far f64 may misplace a point of it.
    rounding: f64,
    /// For each facet on a free surface, the parameters under its middle.
    pub(super) uvs: Vec<DVec2>,
    pub(super) rim: Rim,
    cuts: Vec<Plane>,
}

/// The faces of one mesh. Their facets follow each other in the mesh, in the same order.
#[derive(Debug)]
pub(crate) struct Brep {
    pub faces: Vec<Face>,
    face_of_facet: Vec<u32>,
    reach: f64,
    tolerance: f64,
}

/// What was measured of a draft.
struct Survey {
    pub(super) uvs: Vec<DVec2>,
    sense: f64,
    deviation: f64,
    /// For each piece of the rim, how far it misses the surface.
    gaps: Vec<f64>,
}

impl Brep {
    pub fn new(drafts: Vec<Draft>) -> Self {
        let surveys: Vec<Survey> = drafts.par_iter().map(Survey::of).collect();
        let edge_key = |piece: &Piece| Arc::as_ptr(&piece.edge).addr();
        let mut edge_gaps = FxHashMap::<usize, f64>::default();
        let mut face_of_facet = Vec::new();
        let mut firsts = Vec::new();
        for (index, (draft, survey)) in drafts.iter().zip(&surveys).enumerate() {
            for (piece, &gap) in draft.rim.iter().zip(&survey.gaps) {
                let greatest = edge_gaps.entry(edge_key(piece)).or_insert(piece.edge.gap);
                *greatest = greatest.max(gap);
            }
            firsts.push(face_of_facet.len() as u32);
            face_of_facet.resize(face_of_facet.len() + draft.facets.len(), index as u32);
        }
        let face = |((draft, survey), first): ((Draft, Survey), u32)| {
            let gap = draft
                .rim
                .iter()
                .map(|piece| edge_gaps[&edge_key(piece)])
                .fold(0.0, f64::max);
            Face::new(draft, survey, first, gap)
        };
        let faces: Vec<Face> = drafts.into_par_iter().zip(surveys).zip(firsts).map(face).collect();
        Self {
            reach: faces.iter().map(|face| face.reach).fold(0.0, f64::max),
            tolerance: faces.iter().map(|face| face.tolerance).fold(0.0, f64::max),
            faces,
            face_of_facet,
        }
    }

    /// The face of the facet with an index.
    #[inline]
    pub fn face_of(&self, facet: u32) -> &Face {
        &self.faces[self.face_of_facet[facet as usize] as usize]
    }

    /// The greatest reach of any face.
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// How exact the file's geometry is, judged by how far its edges miss their faces.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }
}

impl Face {
    fn new(draft: Draft, survey: Survey, first: u32, gap: f64) -> Self {
        let bounds = Bounds::of(draft.facets.iter().flat_map(|facet| facet.corners));
        let axis_point = draft.surface.axis().map_or(0.0, |(point, _)| point.length());
        let size = if bounds.is_empty() {
            0.0
        } else {
            bounds.min.abs().max(bounds.max.abs()).length()
        };
        let rounding = ROUNDING * (size + axis_point);
        let tolerance = OVERLAP * gap + rounding;
        let normal = |piece: &Piece, point| {
            draft
                .surface
                .foot(point, &hint(&survey.uvs, piece.facet, &piece.chord))
                .normal
                * survey.sense
        };
        Self {
            rim: Rim::new(&draft.rim, normal),
            number: draft.number,
            reach: MARGIN * survey.deviation + 2.0 * tolerance,
            facets: first..first + draft.facets.len() as u32,
            sense: survey.sense,
            tolerance,
            rounding,
            surface: draft.surface,
            uvs: survey.uvs,
            cuts: draft.cuts,
        }
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.rim.pieces
    }

    /// The piece of the rim that a side of a facet lies along, if it lies along any.
    pub fn piece_along(&self, side: [DVec3; 2]) -> Option<&Piece> {
        let mut found = None;
        let rounding = self.rounding;
        self.rim.visit_near(side[0].midpoint(side[1]), rounding, |_, piece| {
            if side
                .iter()
                .all(|&end| on_segment(end, piece.chord).distance(end) <= rounding)
            {
                found = Some(piece);
            }
        });
        found
    }

    /// If a corner of a facet stands for a vertex of the face: a piece of the rim that starts there.
    pub fn piece_at_vertex(&self, corner: DVec3) -> Option<&Piece> {
        let mut found = None;
        self.rim.visit_near(corner, self.rounding, |_, piece| {
            if piece.chord[0].distance(corner) <= self.rounding && piece.starts_at_vertex {
                found = Some(piece);
            }
        });
        found
    }

    /// Whether two points both lie in one of the planes that cut the face.
    pub fn is_on_a_cut(&self, points: [DVec3; 2]) -> bool {
        let is_in = |plane: &Plane, point: DVec3| plane.height(point).abs() <= self.tolerance * plane.normal.length();
        self.cuts
            .iter()
            .any(|plane| points.iter().all(|&point| is_in(plane, point)))
    }

    /// The piece of the rim that passes through a point, if one does.
    pub fn piece_through(&self, point: DVec3, rounding: f64) -> Option<&Piece> {
        let mut least = self.tolerance + rounding;
        let mut found = None;
        self.rim.visit_near(point, self.reach + rounding, |_, piece| {
            let distance = piece.nearest(point).distance(point);
            if distance <= least {
                least = distance;
                found = Some(piece);
            }
        });
        found
    }

    /// Whether a point of the surface is on the face. It must be within reach of a facet. `rounding` is how far it may
    /// be misplaced.
    pub(super) fn contains(&self, point: DVec3, rounding: f64) -> bool {
        let normal = |piece: &Piece, point| {
            self.surface
                .foot(point, &hint(&self.uvs, piece.facet, &piece.chord))
                .normal
                * self.sense
        };
        let depth = || {
            self.rim
                .depth(point, NEAR_THE_RIM * (self.reach + rounding), self.reach, normal)
        };
        self.cuts.iter().all(|plane| plane.height(point) >= 0.0)
            && depth().is_none_or(|depth| depth >= -self.tolerance - rounding)
    }
}

/// The hint for the middle of some corners of a face's facet.
#[inline]
pub(super) fn hint(uvs: &[DVec2], facet: u32, corners: &[DVec3]) -> Hint {
    Hint {
        point: corners.iter().sum::<DVec3>() / corners.len() as f64,
        uv: uvs.get(facet as usize).copied().unwrap_or_default(),
    }
}

impl Survey {
    fn of(draft: &Draft) -> Self {
        let uvs = locate_facets(draft);
        let mut facing = 0.0;
        let mut off_surface = 0f64;
        for (index, facet) in (0..).zip(&draft.facets) {
            let hint = hint(&uvs, index, &facet.corners);
            facing += draft.surface.foot(hint.point, &hint).normal.dot(facet.normal());
            for weights in SAMPLES {
                let point = (0..3)
                    .map(|corner| facet.corners[corner] * weights[corner])
                    .sum::<DVec3>()
                    / weights.iter().sum::<f64>();
                off_surface = off_surface.max(draft.surface.foot(point, &hint).point.distance(point));
            }
        }
        let mut sag = 0f64;
        let mut gaps = Vec::new();
        for piece in &draft.rim {
            let hint = hint(&uvs, piece.facet, &piece.chord);
            let mut gap = 0f64;
            for [point, _] in (0..=STEPS).map(|step| piece.at(f64::from(step) / f64::from(STEPS))) {
                sag = sag.max(on_segment(point, piece.chord).distance(point));
                gap = gap.max(draft.surface.foot(point, &hint).point.distance(point));
            }
            gaps.push(gap);
        }
        Self {
            uvs,
            sense: facing.signum(),
            deviation: off_surface.hypot(sag),
            gaps,
        }
    }
}

/// For a free surface: the parameters under each facet's middle. Each is sought from those of a facet beside it, and only
/// if that fails on the whole surface.
fn locate_facets(draft: &Draft) -> Vec<DVec2> {
    /// The middle of a facet lies nearer to its surface than this fraction of its shortest side, unless it is a sliver.
    const NEAR: f64 = 0.2;
    let Surface::Free(surface) = &draft.surface else {
        return Vec::new();
    };
    let mut at_corner = FxHashMap::<[u64; 3], DVec2>::default();
    let mut uvs = Vec::<DVec2>::with_capacity(draft.facets.len());
    for facet in &draft.facets {
        let [a, b, c] = facet.corners;
        let middle = (a + b + c) / 3.0;
        let keys = facet.corners.map(|corner| corner.to_array().map(f64::to_bits));
        let near = NEAR * a.distance(b).min(b.distance(c)).min(c.distance(a));
        let starts = keys.iter().filter_map(|key| at_corner.get(key)).chain(uvs.last());
        let mut feet = starts.map(|&start| surface.foot(middle, start));
        let found = feet.find(|foot| {
            foot.point.distance(middle) <= near && foot.normal.cross(middle - foot.point).length() <= 1e-3 * near
        });
        let uv = found.map_or_else(|| surface.locate(middle), |foot| foot.uv);
        at_corner.extend(keys.map(|key| (key, uv)));
        uvs.push(uv);
    }
    uvs
}
