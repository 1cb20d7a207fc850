//! Snapping to visible vertices and edges.

use glam::{DVec2, DVec3, UVec2};
use rustc_hash::FxHashMap;

use super::cast::{Crossing, Probe};
use super::{Hit, contact, cutout, radius};
use crate::error::Result;
use crate::geometry::{View, triangle};
use crate::scene::{Item, ObjectId, Primitive, Scene};

/// Two triangles whose planes meet at less than this sine (0.06°) are coplanar: f32 vertices tilt them about as much.
const COPLANAR: f64 = 1e-3;

/// What to snap to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Snap {
    /// A corner of a triangle, an end of a line, or a point.
    Vertex,
    /// A line, or a triangle's side that is not shared with a coplanar triangle.
    Edge,
}

/// A visible vertex, or a visible point on an edge.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Snapped<'a> {
    crossing: Crossing<'a>,
    point: DVec3,
    /// From the cursor, in pixels.
    distance: f64,
    kind: Snap,
}

impl Snapped<'_> {
    pub fn object(&self) -> ObjectId {
        self.crossing.object()
    }

    /// The hit at this point, for a pixel that shows its object.
    pub fn hit(&self, view: &View, pixel: UVec2) -> Hit {
        let mut hit = self.crossing.hit(&view.ray(view.position(view.lens(self.point))), pixel);
        (hit.point, hit.snap) = (self.point, Some(self.kind));
        hit
    }
}

impl Scene {
    /// Like [`Picker::snap`](crate::Picker::snap), by the ray cast alone.
    ///
    /// # Errors
    /// If the pixel is outside the view, or the radius outside 0 to 256.
    pub fn cast_snapped(&self, view: &View, pixel: impl Into<UVec2>, radius: f64, snap: Snap) -> Result<Option<Hit>> {
        let pixel = pixel.into();
        radius::square(view, pixel, radius)?;
        let shown = |pixel| self.nearest(view, pixel).map(|crossing| crossing.object());
        let snapped =
            self.snap_shown(view, pixel, radius, snap, shown).map(|(pixel, snapped)| snapped.hit(view, pixel));
        snapped.map_or_else(|| self.cast_near(view, pixel, radius), |hit| Ok(Some(hit)))
    }

    /// The nearest snap target whose object `shown` gives for some pixel within the radius, and the nearest such pixel.
    pub(crate) fn snap_shown(
        &self,
        view: &View,
        pixel: UVec2,
        radius: f64,
        kind: Snap,
        shown: impl Fn(UVec2) -> Option<ObjectId>,
    ) -> Option<(UVec2, Snapped<'_>)> {
        let mut pixel_of = FxHashMap::default();
        for pixel in radius::disc(pixel, radius, &view.rect) {
            shown(pixel).map(|object| *pixel_of.entry(object).or_insert(pixel));
        }
        let mut candidates = self
            .snap_candidates(view, pixel.as_dvec2() + 0.5, radius, kind, |item| pixel_of.contains_key(&item.object));
        candidates.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.crossing.t.total_cmp(&b.crossing.t)));
        let snapped = candidates.into_iter().find(|candidate| self.is_visible(view, candidate))?;
        Some((pixel_of[&snapped.object()], snapped))
    }

    fn snap_candidates(
        &self,
        view: &View,
        cursor: DVec2,
        radius: f64,
        kind: Snap,
        wanted: impl Fn(&Item) -> bool,
    ) -> Vec<Snapped<'_>> {
        let mut candidates = Vec::new();
        // By position and not by index, since files such as STL repeat every vertex.
        let mut sides: FxHashMap<_, Vec<(Snapped, DVec3)>> = FxHashMap::default();
        self.primitives_between(
            view,
            cursor - radius,
            cursor + radius,
            |item| wanted(item).then_some(0.0),
            &mut |item, slot| {
                let (corners, count, normal) = match item.primitives.get(slot) {
                    Primitive::Triangle(corners) => (corners, 3, triangle::normal(&corners).normalize_or_zero()),
                    Primitive::Segment([a, b]) => ([a, b, b], 2, DVec3::ZERO),
                    Primitive::Sphere(..) => return,
                };
                for from in 0..count {
                    let to = if kind == Snap::Edge { (from + 1) % count } else { from };
                    let ends = [corners[from], corners[to]];
                    let Some((share, distance)) =
                        contact::nearest_on_segment(view, &item.placement, ends, radius, cursor)
                    else {
                        continue;
                    };
                    if distance > radius || (kind == Snap::Edge && ends[0] == ends[1]) {
                        continue;
                    }
                    let point = item.placement.world_from_local.transform_point3(ends[0] + (ends[1] - ends[0]) * share);
                    let weights = DVec3::AXES[from] * (1.0 - share) + DVec3::AXES[to] * share;
                    let snapped = Snapped {
                        crossing: Crossing { item, slot, t: view.lens(point).z, weights },
                        point,
                        distance,
                        kind,
                    };
                    if kind == Snap::Edge && count == 3 {
                        let [a, b] = ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
                        sides.entry((item.object, a.min(b), a.max(b))).or_default().push((snapped, normal));
                    } else {
                        candidates.push(snapped);
                    }
                }
            },
        );
        let is_crease = |sharers: &Vec<(Snapped, DVec3)>| {
            sharers.len() == 1 || sharers.iter().any(|(_, normal)| normal.cross(sharers[0].1).length() > COPLANAR)
        };
        candidates.extend(sides.into_values().filter(is_crease).flatten().map(|(snapped, _)| snapped));
        candidates
    }

    fn is_visible(&self, view: &View, candidate: &Snapped) -> bool {
        let Crossing { item, slot, t, weights } = candidate.crossing;
        let ray = view.ray(view.position(view.lens(candidate.point)));
        let facing = match item.primitives.get(slot) {
            Primitive::Triangle(corners) => item.placement.normal(triangle::normal(&corners)).dot(ray.direction) <= 0.0,
            _ => true,
        };
        let kept = self.sections.iter().all(|plane| plane.height(candidate.point) >= 0.0);
        // The surfaces that meet at the point don't hide it; a hundredth of a pixel is far above their rounding.
        let (before, mut hidden) = (t - 0.01 * view.pixel_size(t), false);
        self.surfaces(&Probe { ray, near: view.near, sections: &self.sections }, before, &mut |_, _| {
            hidden = true;
            f64::MIN
        });
        (facing || item.material.double_sided) && kept && !hidden && cutout::is_solid(item, slot, weights)
    }
}
