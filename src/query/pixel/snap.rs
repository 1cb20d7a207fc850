//! Snapping to visible vertices and edges.
//!
//! The candidates are the vertices or edges within the radius that belong to objects visible within the radius. They
//! are tried nearest first. A candidate is accepted if a ray through it hits nothing in front of it, and a nearby pixel
//! shows its surface. The snapped pick takes its verdict from that pixel.

use glam::{DVec2, DVec3, UVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::brep::Piece;
use crate::geometry::{Geometry, Intersection, PixelRect, PreparedRay, Ray, Segment, SurfacePoint, View};
use crate::query::cast::crossing::{Crossing, Probe};
use crate::query::cast::cutout;
use crate::query::hit::{Answer, STEEPEST_SLOPE};
use crate::query::{Hit, Snap};
use crate::scene::{Item, ObjectId, Slot, World, position_bits};

/// How far a pixel may be from a snapped point and still supply its verdict, in pixels.
pub(super) const NEIGHBOURHOOD: f64 = 1.5;
/// Two triangles count as coplanar if the sine of the angle between them is less than this (0.06°). Rounding vertices
/// to f32 can tilt triangles by about as much.
const COPLANAR: f64 = 1e-3;
/// How far past an edge to look for a coplanar triangle, in pixels. The first step is just across the edge, and the
/// second clears a crack that is too fine to see.
const STEPS_OVER_EDGE: [f64; 2] = [0.001, 0.05];
/// A surface hides a point only if it is in front by this depth, in pixel sizes. That is far above rounding, so the
/// surfaces that meet at the point don't hide it.
const OWN_DEPTH: f64 = 0.01;
/// The step, in pixels, in which a hidden edge is searched for a visible part. The last step is then bisected
/// `HALVINGS` times.
const SEARCH_STEP: f64 = 0.5;
const HALVINGS: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Request {
    pub pixel: UVec2,
    pub radius: f64,
    pub kind: Snap,
}

impl Request {
    /// The pixel's centre.
    #[inline(always)]
    fn cursor(&self) -> DVec2 {
        self.pixel.as_dvec2() + 0.5
    }
}

/// A place on a vertex or edge of a primitive.
#[derive(Debug, Clone, Copy)]
struct Target<'a> {
    item: &'a Item,
    slot: Slot,
    /// The indices of the edge's two vertices in the primitive. For a vertex target, both are that vertex.
    vertices: [usize; 2],
    /// The edge in the item's space. For a true edge it is a tangent.
    edge: Segment,
    /// The true edge that the target is on, if the item has true faces.
    piece: Option<&'a Piece>,
    /// The target's position, as a fraction of the way along the edge.
    share: f64,
    /// The target's distance from the cursor, in pixels.
    distance: f64,
}

impl Target<'_> {
    fn point(&self) -> DVec3 {
        let [start, end] = self.edge.ends;
        let point = start + (end - start) * self.share;
        self.item
            .placement
            .point(self.piece.map_or(point, |piece| piece.nearest(point)))
    }

    fn weights(&self) -> DVec3 {
        let [from, to] = self.vertices;
        DVec3::AXES[from] * (1.0 - self.share) + DVec3::AXES[to] * self.share
    }

    fn primitive(&self) -> PrimitiveKey {
        PrimitiveKey {
            object: self.item.object,
            number: self.item.primitive_number(self.slot),
            is_wide: self.item.primitives.is_wide(),
        }
    }

    /// The front normal of the target's triangle in world space, or `None` if it is not on a triangle.
    fn normal(&self) -> Option<DVec3> {
        let local = self.item.primitives.get(self.slot).face_normal()?;
        Some(self.item.placement.normal(local))
    }
}

/// An object, and the positions at which one of its edges starts and ends.
type DirectedEdge = (ObjectId, [[u64; 3]; 2]);

/// Identifies a primitive by the fields that a `Hit` has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct PrimitiveKey {
    object: ObjectId,
    number: Option<u32>,
    is_wide: bool,
}

/// What the pixels around the cursor show.
#[derive(Default)]
struct Shown {
    /// The objects that are visible within the radius.
    objects: FxHashSet<ObjectId>,
    /// The pixels that show each primitive, within the radius plus `NEIGHBOURHOOD`.
    pixels: FxHashMap<PrimitiveKey, Vec<UVec2>>,
}

struct Snapper<'a> {
    world: &'a World,
    view: &'a View,
    request: Request,
    cursor: DVec2,
    shown: Shown,
    /// The items of each object that has a candidate.
    items: FxHashMap<ObjectId, Vec<&'a Item>>,
    /// The normal of the triangle at each candidate edge.
    normals: FxHashMap<DirectedEdge, DVec3>,
}

/// The answer at the nearest visible vertex or edge, if there is one within the radius.
pub(crate) fn snap<A: Answer>(
    world: &World,
    view: &View,
    request: Request,
    answer_at: &impl Fn(UVec2) -> Option<A>,
) -> Option<A> {
    let cursor = request.cursor();
    let shown = Shown::around(view, request, answer_at);
    let mut snapper = Snapper {
        world,
        view,
        request,
        cursor,
        shown,
        items: FxHashMap::default(),
        normals: FxHashMap::default(),
    };

    let mut best: Option<(Target, A)> = None;
    for candidate in snapper.candidates() {
        let limit = best.as_ref().map_or(f64::INFINITY, |(target, _)| target.distance);
        if candidate.distance >= limit {
            break;
        }
        if let Some(target) = snapper.nearest_visible(candidate)
            && target.distance < limit
            && let Some(answer) = snapper.answer_beside(&target, answer_at)
        {
            best = Some((target, answer));
        }
    }
    let (target, answer) = best?;
    Some(answer.moved_to(snapper.hit(&target, answer.hit().pixel)))
}

impl Shown {
    fn around<A: Answer>(view: &View, request: Request, answer_at: impl Fn(UVec2) -> Option<A>) -> Self {
        let mut shown = Self::default();
        for pixel in view.rect.disc(request.pixel, request.radius + NEIGHBOURHOOD) {
            let Some(answer) = answer_at(pixel) else { continue };
            let hit = answer.hit();
            if pixel.as_dvec2().distance(request.pixel.as_dvec2()) <= request.radius {
                shown.objects.insert(hit.object);
            }
            let primitive = PrimitiveKey {
                object: hit.object,
                number: hit.primitive,
                is_wide: hit.is_wide,
            };
            shown.pixels.entry(primitive).or_default().push(pixel);
        }
        shown
    }
}

impl<'a> Snapper<'a> {
    /// The nearest place on each vertex or edge within the radius, nearest first.
    fn candidates(&mut self) -> Vec<Target<'a>> {
        let radius = self.request.radius;
        let mut candidates = Vec::new();
        let margin = |item: &Item| self.shown.objects.contains(&item.object).then_some(0.0);
        let square = [self.cursor - radius, self.cursor + radius];
        self.world
            .primitives_between(self.view, square, margin, &mut |item, slot| {
                let items = self.items.entry(item.object).or_default();
                if !items.last().is_some_and(|&last| std::ptr::eq(last, item)) {
                    items.push(item);
                }
                add_targets(self.view, self.request, item, slot, &mut candidates);
            });
        for target in candidates.iter().filter(|_| self.request.kind == Snap::Edge) {
            let edge = (target.item.object, target.edge.ends.map(position_bits));
            self.normals
                .extend(target.normal().map(|normal| (edge, normal.normalize_or_zero())));
        }
        let depth = |target: &Target| self.view.in_view_space(target.point()).z;
        candidates.sort_by(|a, b| {
            a.distance
                .total_cmp(&b.distance)
                .then_with(|| depth(a).total_cmp(&depth(b)))
        });
        candidates
    }

    /// Returns the candidate if it is visible. For a hidden edge, returns the nearest visible place on that edge
    /// instead.
    fn nearest_visible(&self, candidate: Target<'a>) -> Option<Target<'a>> {
        if !self.faces_the_eye(&candidate) {
            return None;
        }
        if self.request.kind == Snap::Vertex {
            return self.is_visible(&candidate).then_some(candidate);
        }
        if self.is_inside_a_face(&candidate) {
            return None;
        }
        if self.is_visible(&candidate) {
            return Some(candidate);
        }
        let emerging = [1.0, -1.0]
            .into_iter()
            .filter_map(|direction| self.walk_until_visible(&candidate, direction));
        emerging
            .filter(|target| !self.is_inside_a_face(target))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Walks along an edge from the hidden place `start`, and returns the first visible place within the radius.
    fn walk_until_visible(&self, start: &Target<'a>, direction: f64) -> Option<Target<'a>> {
        let placement = &start.item.placement;
        let [first, last] = start
            .edge
            .clipped(self.view, placement, 0.0)?
            .map(|end| self.view.position(end.point));
        let heading = (last - first).try_normalize()? * direction;
        let origin = self.position(start);
        let place_at = |pixels: f64| {
            let nearest = start
                .edge
                .nearest_in_image(self.view, placement, 0.0, origin + heading * pixels)?;
            let place = Target {
                share: nearest.share,
                ..*start
            };
            Some(Target {
                distance: self.position(&place).distance(self.cursor),
                ..place
            })
        };
        let end = if direction > 0.0 { last } else { first };
        let length = origin.distance(end).min(self.request.radius);

        // Step along until a place is visible, and then bisect the last step.
        let mut hidden = 0.0;
        let mut visible = loop {
            if hidden >= length {
                return None;
            }
            let next = (hidden + SEARCH_STEP).min(length);
            if self.is_visible(&place_at(next)?) {
                break next;
            }
            hidden = next;
        };
        for _ in 0..HALVINGS {
            let middle = (hidden + visible) / 2.0;
            if self.is_visible(&place_at(middle)?) {
                visible = middle;
            } else {
                hidden = middle;
            }
        }
        place_at(visible).filter(|place| place.distance <= self.request.radius)
    }

    fn position(&self, target: &Target) -> DVec2 {
        self.view.position(self.view.in_view_space(target.point()))
    }

    fn faces_the_eye(&self, target: &Target) -> bool {
        let direction = self.view.ray(self.position(target)).direction;
        target.item.material.double_sided || target.normal().is_none_or(|normal| normal.dot(direction) <= 0.0)
    }

    fn is_visible(&self, target: &Target) -> bool {
        let point = target.point();
        let is_kept = target.item.is_cap() || self.world.keeps(point);
        if !is_kept || !cutout::is_solid(target.item, target.slot, target.weights()) {
            return false;
        }
        // A point's centre is often covered by neighbouring points, so it counts as visible if any pixel shows it.
        if target.item.primitives.get(target.slot).vertices().len() == 1 {
            return self.shown.pixels.contains_key(&target.primitive());
        }
        let depth = self.view.in_view_space(point).z;
        let pixel_size = self.view.pixel_size(depth);
        // A wide line on the same sloped surface may be slightly nearer beside the point. That does not count as hiding
        // it.
        let hides =
            |crossing: &Crossing| crossing.at.t <= depth - STEEPEST_SLOPE * crossing.item.half_width() * pixel_size;
        let probe = Probe::through(self.view, self.position(target));
        self.world
            .first_where(&probe, depth - OWN_DEPTH * pixel_size, hides)
            .is_none()
    }

    /// Whether the object's surface continues flat across the target's edge, so that it is not an edge to snap to. The
    /// test uses geometry and not vertex indices. So a T-junction inside a flat face is not an edge, and the outline of
    /// a duplicated face still is one.
    fn is_inside_a_face(&self, target: &Target) -> bool {
        let Some(normal) = target
            .normal()
            .and_then(DVec3::try_normalize)
            .filter(|_| target.piece.is_none())
        else {
            return false;
        };
        // A coplanar triangle with the same edge settles it without a ray, which is slow among the slivers of a fan.
        let [start, end] = target.edge.ends.map(position_bits);
        let twin = self.normals.get(&(target.item.object, [end, start]));
        if twin.is_some_and(|twin| twin.distance(normal) <= COPLANAR) {
            return true;
        }
        let placement = &target.item.placement;
        let along = placement
            .world_from_local
            .transform_vector3(target.edge.ends[1] - target.edge.ends[0]);
        let winding = if placement.mirrored { -1.0 } else { 1.0 };
        let outward = along.cross(normal).normalize_or_zero() * winding;
        let point = target.point();
        let pixel_size = self.view.pixel_size(self.view.in_view_space(point).z);
        STEPS_OVER_EDGE.iter().any(|pixels| {
            let step = pixels * pixel_size;
            let across_face = Ray {
                origin: point + outward * step,
                direction: normal,
            };
            self.items[&target.item.object]
                .iter()
                .any(|item| has_face_across(item, &across_face, step))
        })
    }

    /// The answer at the nearest pixel that shows the target's own primitive, or its surface right beside it.
    fn answer_beside<A: Answer>(&self, target: &Target, answer_at: impl Fn(UVec2) -> Option<A>) -> Option<A> {
        let position = self.position(target);
        let point = target.point();
        let own = self
            .shown
            .pixels
            .get(&target.primitive())
            .map_or(&[][..], Vec::as_slice);
        let around = PixelRect::covering(position - NEIGHBOURHOOD, position + NEIGHBOURHOOD);
        let mut pixels: Vec<UVec2> = own
            .iter()
            .copied()
            .chain(around.intersection(&self.view.rect).pixels())
            .collect();
        let distance = |pixel: &UVec2| position.distance(pixel.as_dvec2() + 0.5);
        pixels.sort_by(|a, b| distance(a).total_cmp(&distance(b)));

        let pixel_size = self.view.pixel_size(self.view.in_view_space(point).z);
        let farthest = (1.0 + STEEPEST_SLOPE) * NEIGHBOURHOOD * pixel_size;
        let is_beside = |hit: &Hit| {
            let is_on_surface = hit.object == target.item.object && hit.point.distance(point) <= farthest;
            is_on_surface || hit.pixel.is_some_and(|pixel| own.contains(&pixel))
        };
        let mut answers = pixels
            .into_iter()
            .filter_map(answer_at)
            .filter(|answer| is_beside(answer.hit()));
        let nearest = answers.next()?;
        // A pixel on the outline only has the verdict `Edge`, so prefer the nearest pixel that is inside the outline.
        if nearest.is_edge() {
            answers.find(|answer| !answer.is_edge()).or(Some(nearest))
        } else {
            Some(nearest)
        }
    }

    fn hit(&self, target: &Target, pixel: Option<UVec2>) -> Hit {
        let Target { item, slot, .. } = *target;
        let point = target.point();
        let ray = self.view.ray(self.position(target));
        let at = Intersection {
            t: self.view.in_view_space(point).z,
            weights: target.weights(),
            front: true,
            aside: 0.0,
        };
        let place = SurfacePoint {
            point,
            ..item.surface_point(slot, &ray, &at)
        };
        Hit {
            snap: Some(self.request.kind),
            ..Hit::on_item(item, slot, at.weights, place, &ray, pixel)
        }
    }
}

/// Adds the nearest place on each of a primitive's vertices or edges that lies within the radius.
#[inline(always)]
fn add_targets<'a>(view: &View, request: Request, item: &'a Item, slot: Slot, targets: &mut Vec<Target<'a>>) {
    // The corners of a sphere's cap only approximate its circle.
    if request.kind == Snap::Vertex && item.is_round_cap {
        return;
    }
    let face = item.primitives.true_facet(slot).map(|facet| facet.face);
    let primitive = item.primitives.get(slot);
    let positions = primitive.vertices();
    let pairs = match request.kind {
        Snap::Vertex => &[[0, 0], [1, 1], [2, 2]][..positions.len()],
        Snap::Edge => primitive.edges(),
    };
    for &vertices in pairs {
        let mut edge = Segment {
            ends: vertices.map(|vertex| positions[vertex]),
        };
        if request.kind == Snap::Edge && edge.ends[0] == edge.ends[1] {
            continue;
        }
        let mut piece = None;
        if let Some(face) = face {
            piece = match request.kind {
                Snap::Vertex => face.piece_at_vertex(edge.ends[0]),
                Snap::Edge => face.piece_along(edge.ends),
            };
            match piece {
                Some(piece) if request.kind == Snap::Edge => edge = tangent_nearest(view, request, item, piece),
                Some(_) => {}
                // Where two sections meet, a cap has straight edges and corners that are on no true edge.
                None if item.is_cap() && face.is_on_a_cut(edge.ends) => {}
                None => continue,
            }
        }
        if let Some(nearest) = edge.nearest_in_image(view, &item.placement, 0.0, request.cursor())
            && nearest.distance <= request.radius
        {
            targets.push(Target {
                item,
                slot,
                vertices,
                edge,
                piece,
                share: nearest.share,
                distance: nearest.distance,
            });
        }
    }
}

/// The tangent of a true edge, as long as its piece, at the place that is nearest to the cursor.
fn tangent_nearest(view: &View, request: Request, item: &Item, piece: &Piece) -> Segment {
    /// Each round leaves about the square of the error.
    const ROUNDS: usize = 3;
    let tangent_at = |share: f64| {
        let [point, derivative] = piece.at(share);
        Segment {
            ends: [point - derivative * share, point + derivative * (1.0 - share)],
        }
    };
    let mut tangent = tangent_at(0.5);
    for _ in 0..ROUNDS {
        if let Some(nearest) = tangent.nearest_in_image(view, &item.placement, 0.0, request.cursor()) {
            tangent = tangent_at(nearest.share);
        }
    }
    tangent
}

/// Whether the ray hits a triangle of the item that is perpendicular to it, within `range` of the ray's origin on
/// either side. The ray's direction must have unit length.
fn has_face_across(item: &Item, ray: &Ray, range: f64) -> bool {
    let local = PreparedRay::new(item.placement.local_ray(ray));
    let mut found = false;
    item.primitives.bvh.cast(&local.ray, -range, range, |slots, limit| {
        for slot in slots.map(Slot) {
            if let Some(triangle) = item.primitives.get(slot).triangle()
                && triangle.crossing(&local).is_some_and(|at| at.t.abs() <= range)
            {
                let normal = item.placement.normal(triangle.normal()).normalize_or_zero();
                found |= normal.cross(ray.direction).length() <= COPLANAR;
            }
        }
        limit
    });
    found
}
