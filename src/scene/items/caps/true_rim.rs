//! The true outline of a cap through true faces. The cap's triangles end on the facets, and this is its rim.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::Sheet;
use crate::geometry::brep::{Curve, Edge, FreeCurve, Piece, Surface, TrueFacet, root_between};
use crate::geometry::distance::on_triangle;
use crate::geometry::{Placement, Plane};
use crate::scene::{Item, Primitives, Slot};

/// A point is moved onto its face by at most this many times the face's reach. It would have to move further only where
/// the plane grazes the face, by less than about 2°.
const MAX_MOVE: f64 = 16.0;
const NEWTON_STEPS: usize = 6;
/// Two unit vectors count as parallel, or at right angles, to within this.
const ALIGNED: f64 = 1e-12;

/// The cut of a section plane through the face of one facet.
#[derive(Debug, Clone)]
struct Cut {
    set: Arc<Primitives>,
    slot: Slot,
    placement: Placement,
    /// It has a unit normal.
    plane: Plane,
}

/// The part of a cut between two of its points, for the parameters from 0 to 1.
#[derive(Debug)]
struct Arch {
    cut: Cut,
    ends: [DVec3; 2],
}

/// The pieces of a cap's rim: one for each side of its loops.
pub(super) fn pieces(item: &Item, sheet: &Sheet, loops: &[Vec<DVec2>]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for corners in loops {
        let corners: Vec<DVec3> = corners.iter().map(|&corner| sheet.lift(corner)).collect();
        let count = corners.len();
        let chord = |index: usize| [corners[index], corners[(index + 1) % count]];
        let cut_of = |index: usize| Cut::nearest(item, sheet.plane, chord(index)[0].midpoint(chord(index)[1]));
        let Some(cuts) = (0..count).map(cut_of).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let is_vertex = |index: usize| cuts[index].face_key() != cuts[(index + count - 1) % count].face_key();
        let true_corner = |index: usize| {
            let on_edge = is_vertex(index).then(|| cuts[index].on_edge(corners[index]));
            on_edge.flatten().unwrap_or_else(|| cuts[index].on_face(corners[index]))
        };
        let true_corners: Vec<DVec3> = (0..count).map(true_corner).collect();
        for (index, cut) in cuts.iter().enumerate() {
            let (edge, range) = cut.between([true_corners[index], true_corners[(index + 1) % count]]);
            pieces.push(Piece {
                edge: Arc::new(edge),
                range,
                chord: chord(index),
                facet: 0,
                starts_at_vertex: is_vertex(index),
            });
        }
    }
    pieces
}

impl Cut {
    fn nearest(item: &Item, plane: Plane, point: DVec3) -> Option<Self> {
        let set = &item.primitives;
        let local = item.placement.local_point(point);
        let mut nearest = None;
        set.bvh.nearest(local, DVec3::ONE, f64::MAX, |slots, mut limit| {
            for (slot, facet) in slots.filter_map(|slot| Some((Slot(slot), set.true_facet(Slot(slot))?))) {
                let distance = on_triangle(local, facet.triangle.corners).distance(local);
                if distance < limit {
                    limit = distance;
                    nearest = Some(slot);
                }
            }
            limit
        });
        Some(Self {
            set: set.clone(),
            slot: nearest?,
            placement: item.placement,
            plane,
        })
    }

    fn facet(&self) -> TrueFacet<'_> {
        self.set.true_facet(self.slot).expect("the set has true faces")
    }

    fn face_key(&self) -> u32 {
        self.facet().face.facets.start
    }

    /// Moves a point of the plane, within the plane, onto the face's surface.
    fn on_face(&self, start: DVec3) -> DVec3 {
        let facet = self.facet();
        let mut point = start;
        for _ in 0..NEWTON_STEPS {
            let local = self.placement.local_point(point);
            let foot = facet.foot(local);
            let uphill = self
                .placement
                .normal(foot.normal)
                .reject_from_normalized(self.plane.normal);
            point -= uphill * foot.height(local) / uphill.length_squared();
        }
        let moved = (self.placement.local_from_world * (point - start)).length();
        if moved <= MAX_MOVE * facet.face.reach {
            point
        } else {
            start
        }
    }

    /// For a point where the plane crosses a chord of the face's rim: where it crosses the true edge.
    fn on_edge(&self, point: DVec3) -> Option<DVec3> {
        let piece = self.facet().face.piece_along([self.placement.local_point(point); 2])?;
        let at = |share: f64| self.placement.point(piece.at(share)[0]);
        let ends = [0.0, 1.0].map(|share| [share, self.plane.height(at(share))]);
        (ends[0][1] * ends[1][1] < 0.0).then(|| at(root_between(ends, |share| self.plane.height(at(share)))))
    }

    /// The cut between two of its points, and their parameters on it.
    fn between(&self, ends: [DVec3; 2]) -> (Edge, [f64; 2]) {
        let edge = |curve| Edge { curve, ends, gap: 0.0 };
        if let Some(center) = self.center(ends[0]) {
            let x = ends[0] - center;
            let y = self.plane.normal.cross(x);
            let turn = y.dot(ends[1] - center).atan2(x.dot(ends[1] - center));
            return (edge(Curve::Circle { center, x, y }), [0.0, turn]);
        }
        let middle = ends[0].midpoint(ends[1]);
        if self.on_face(middle).distance(middle) <= ALIGNED * (middle.length() + ends[0].distance(ends[1])) {
            return (Edge::straight(ends), [0.0, 1.0]);
        }
        let arch = Arch {
            cut: self.clone(),
            ends,
        };
        (edge(Curve::Free(Box::new(arch))), [0.0, 1.0])
    }

    /// The centre of the cut near a point, if it is a circle there.
    fn center(&self, near: DVec3) -> Option<DVec3> {
        self.placement.uniform_scale()?;
        let surface = &self.facet().face.surface;
        let into_plane = |point: DVec3| point - self.plane.normal * self.plane.height(point);
        if let Surface::Sphere { center, .. } = *surface {
            return Some(into_plane(self.placement.point(center)));
        }
        let (origin, axis) = surface.axis()?;
        let [on_axis, along] = [origin, origin + axis].map(|point| self.placement.point(point));
        let direction = self.placement.normal(axis).normalize();
        if direction.cross(self.plane.normal).length() <= ALIGNED {
            return Some(into_plane(on_axis));
        }
        // A plane through a torus's axis cuts its tube in a circle.
        let holds_axis = [on_axis, along]
            .iter()
            .all(|&point| self.plane.height(point).abs() <= ALIGNED * (point - near).length());
        let Surface::Torus { major, .. } = *surface else {
            return None;
        };
        let radial = (self.placement.local_point(near) - origin)
            .reject_from_normalized(axis)
            .try_normalize()?;
        holds_axis.then(|| self.placement.point(origin + radial * major))
    }
}

impl FreeCurve for Arch {
    fn at(&self, t: f64) -> [DVec3; 2] {
        /// The step of a central difference. Its error from the curve's bend is about as small as that from rounding.
        const STEP: f64 = 1e-4;
        let [start, end] = self.ends;
        let [before, point, after] = [t - STEP, t, t + STEP].map(|t| self.cut.on_face(start.lerp(end, t)));
        [point, (after - before) / (2.0 * STEP)]
    }
}
