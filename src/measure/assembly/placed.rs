//! A mesh's solid under its transform. All arguments and results are in world space.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use crate::geometry::brep::Brep;
use crate::geometry::distance::{OrientedBox, on_flat, on_triangle};
use crate::geometry::{Bounds, Cell, Geometry, Metric, Placement, Primitive, Ray, Triangle};
use crate::measure::mesh::CREASE;
use crate::scene::{Facet, LazySolid, Slot, Solid};

/// A probe for what lies beyond a wall goes this many tolerances past it.
const PROBE: f64 = 4.0;
/// A transform scales evenly, or has no shear, if it misses that by no more than this fraction.
const EVEN: f64 = 1e-13;

#[derive(Debug, Clone)]
pub(crate) struct Placed {
    pub lazy: LazySolid,
    pub placement: Placement,
    /// A step along one of the shape's own axes is at least this many times as long in the world.
    stretch: DVec3,
    metric: Metric,
    /// Whether distances in the shape's own space are in proportion to those in the world.
    pub(super) is_even: bool,
    /// The true faces that it answers on. Without them it answers on its facets.
    pub(super) brep: Option<Arc<Brep>>,
}

/// A place on a primitive.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spot {
    pub facet: Facet,
    pub point: DVec3,
    pub distance: f64,
}

impl Placed {
    pub fn new(lazy: LazySolid, placement: Placement) -> Self {
        let matrix = placement.world_from_local.matrix3;
        let products = matrix.transpose() * matrix;
        let squares = products.diagonal();
        let rounding = EVEN * squares.min_element();
        let stretch = if products.abs_diff_eq(DMat3::from_diagonal(squares), rounding) {
            squares.map(f64::sqrt)
        } else {
            // The inverse lengthens no step by more than its Frobenius norm.
            let inverse = placement.local_from_world.to_cols_array();
            DVec3::splat(inverse.iter().map(|entry| entry * entry).sum::<f64>().sqrt().recip())
        };
        Self {
            brep: lazy.sets().first().and_then(|set| set.brep.clone()),
            lazy,
            placement,
            stretch,
            metric: Metric::new(matrix, stretch),
            is_even: products.abs_diff_eq(DMat3::IDENTITY * squares.x, rounding),
        }
    }

    #[inline]
    pub fn solid(&self) -> &Solid {
        self.lazy.get()
    }

    pub fn has_triangles(&self) -> bool {
        self.lazy.sets().iter().any(|set| set.are_triangles())
    }

    #[inline]
    pub fn local(&self, point: DVec3) -> DVec3 {
        self.placement.local_point(point)
    }

    pub fn local_bounds(&self, bounds: &Bounds) -> Bounds {
        Bounds::around(
            self.local(bounds.center()),
            self.placement.local_from_world.abs() * bounds.size() * 0.5,
        )
    }

    pub fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for set in self.lazy.sets() {
            for (_, child) in set.bvh.children(set.bvh.root()) {
                bounds = bounds.union(child.transformed(&self.placement.world_from_local));
            }
        }
        bounds
    }

    /// The most that the transform lengthens any of the shape's own axes.
    pub fn greatest_scale(&self) -> f64 {
        let matrix = self.placement.world_from_local.matrix3;
        (0..3).map(|axis| matrix.col(axis).length()).fold(0.0, f64::max)
    }

    #[inline]
    pub fn primitive(&self, facet: Facet) -> Primitive {
        let own = self.lazy.sets()[facet.set].get(facet.slot);
        own.transformed(&self.placement.world_from_local)
            .expect("it is not curved")
    }

    /// Moves a triangle into the world. It still faces the same side, also under a mirror.
    #[inline]
    pub fn triangle(&self, local: &Triangle) -> Triangle {
        let mut corners = local.corners.map(|corner| self.placement.point(corner));
        if self.placement.mirrored {
            corners.swap(1, 2);
        }
        Triangle { corners }
    }

    /// The unit normal of a triangle, which points out of its body.
    pub fn outward_normal(&self, number: u32) -> DVec3 {
        self.placement.normal(self.solid().outward(number).normal()).normalize() + 0.0
    }

    /// The unit normal at a spot. It points out of a solid, and is zero on a line or a point.
    pub fn normal_at(&self, spot: &Spot) -> DVec3 {
        let solid = self.solid();
        let slot = spot.facet.slot;
        let of_true_face = || {
            self.true_normal(slot, spot.point)
                .or_else(|| self.true_front(slot, spot.point))
        };
        let of_facet = || Some(self.outward_normal(solid.original(solid.number_of(spot.facet)?)));
        self.has_true_distances()
            .then(of_true_face)
            .flatten()
            .or_else(of_facet)
            .unwrap_or_default()
    }

    pub fn oriented_box(&self, set: usize, cell: Cell) -> OrientedBox {
        let Placement {
            world_from_local,
            local_from_world,
            ..
        } = &self.placement;
        self.solid()
            .oriented_box(set, cell)
            .transformed(world_from_local, local_from_world)
    }

    pub fn contains(&self, point: DVec3) -> bool {
        if self.brep.is_some() {
            return self.truly_contains(point);
        }
        self.solid().contains(self.local(point))
    }

    /// The number of a primitive within its object, as a hit gives it.
    pub fn primitive_number(&self, facet: Facet) -> u32 {
        let sets = self.lazy.sets();
        let own = &sets[facet.set];
        let index = own.index(facet.slot);
        // Triangles have one sequence of numbers, and lines and points another.
        let before = sets[..facet.set].iter().filter(|set| set.is_wide() == own.is_wide());
        let counted = || before.map(|set| set.len()).sum::<u32>() + index;
        own.numbers.get(index as usize).copied().unwrap_or_else(counted)
    }

    /// The nearest place on any primitive, buried or not, that is nearer than `limit`.
    #[inline]
    pub fn nearest(&self, point: DVec3, limit: f64) -> Option<Spot> {
        if self.has_true_distances() {
            let set = &self.lazy.sets()[0];
            let matrix = &self.placement.world_from_local.matrix3;
            return self.search(point, limit, |facet, _, from| {
                Some(matrix * (set.true_facet(facet.slot)?.nearest(from)? - from))
            });
        }
        self.search(point, limit, |_, primitive, from| Some(self.offset_to(primitive, from)))
    }

    /// The nearest place on a wall that is not buried, and the exposed triangle that it is on. It leaves out sheets, lines
    /// and points.
    pub fn nearest_wall(&self, point: DVec3) -> Option<(Spot, Triangle)> {
        let solid = self.solid();
        let exposed = solid.exposed();
        let nearest_piece = |number: u32, from: DVec3| {
            let whole = [solid.outward(number)];
            let pieces = exposed.remains_of(number).unwrap_or(&whole).iter();
            let offsets = pieces.map(|&piece| (self.offset_to(&Primitive::Triangle(piece), from), piece));
            offsets.min_by(|(a, _), (b, _)| a.length_squared().total_cmp(&b.length_squared()))
        };
        let spot = self.search(point, f64::MAX, |facet, _, from| {
            Some(nearest_piece(solid.wall(facet)?, from)?.0)
        })?;
        let (_, piece) = nearest_piece(solid.wall(spot.facet)?, self.local(point))?;
        Some((spot, self.triangle(&piece)))
    }

    /// For a point inside the solid: the nearest place on a wall that is not buried. `nearest` is the nearest place on any
    /// primitive, which is usually the answer.
    pub fn way_out(&self, point: DVec3, nearest: Spot) -> Spot {
        // A STEP solid is one body, and has no buried faces.
        if self.brep.is_some() {
            return nearest;
        }
        let solid = self.solid();
        // A probe beside a crack may count the walls wrongly.
        if let Some(number) = solid
            .wall(nearest.facet)
            .filter(|&number| solid.body_of(number).is_watertight())
        {
            let step = PROBE * solid.tolerance(solid.body_of(number)) * self.greatest_scale();
            let onward = if nearest.distance > step {
                (nearest.point - point) / nearest.distance
            } else {
                self.outward_normal(number)
            };
            if !self.contains(nearest.point + onward * step) {
                return nearest;
            }
        }
        self.nearest_wall(point).map_or(nearest, |(spot, _)| spot)
    }

    /// The step in the world from a point to the nearest place on a primitive. Both are in the shape's own space.
    #[inline(always)]
    fn offset_to(&self, primitive: &Primitive, from: DVec3) -> DVec3 {
        let matrix = &self.placement.world_from_local.matrix3;
        if self.is_even {
            return matrix * (on_flat(from, primitive) - from);
        }
        let core = primitive.core();
        on_triangle(
            DVec3::ZERO,
            [0, 1, 2].map(|corner| matrix * (core[corner.min(core.len() - 1)] - from)),
        )
    }

    /// Finds the primitive for which `offset` is shortest. That gets the primitive and the point in the shape's own space.
    #[inline(always)]
    fn search(
        &self,
        point: DVec3,
        mut limit: f64,
        offset: impl Fn(Facet, &Primitive, DVec3) -> Option<DVec3>,
    ) -> Option<Spot> {
        let from = self.local(point);
        let mut best = None::<(Facet, DVec3)>;
        let mut least = limit * limit;
        for (set, primitives) in self.lazy.sets().iter().enumerate() {
            let start = limit;
            let visit = |slot: Slot| {
                let facet = Facet { set, slot };
                if let Some(offset) = offset(facet, &primitives.get(slot), from) {
                    let squared = offset.length_squared();
                    // The earlier slot wins a tie, so that the answer does not depend on the BVH.
                    let is_earlier = || best.is_some_and(|(other, _)| other.set == set && slot.0 < other.slot.0);
                    if squared < least || (squared == least && is_earlier()) {
                        least = squared;
                        limit = squared.sqrt();
                        best = Some((facet, offset));
                    }
                }
                limit
            };
            primitives.nearest(from, &self.metric, self.stretch, start, visit);
        }
        best.map(|(facet, offset)| Spot {
            facet,
            point: point + offset,
            distance: limit,
        })
    }

    /// How far it is from a point, along a unit vector, to where the solid ends. `None` unless the solid begins at once.
    /// `tolerance` is in the shape's own space.
    pub fn run_inside(&self, origin: DVec3, direction: DVec3, tolerance: f64) -> Option<f64> {
        if self.brep.is_some() {
            return self.run_to_true_face(origin, direction);
        }
        let solid = self.solid();
        let ray = self.placement.local_ray(&Ray { origin, direction });
        let same = PROBE * (tolerance / ray.direction.length() + f64::EPSILON * origin.length());
        let mut stops: Vec<f64> = solid.passages(&ray, same).iter().map(|passage| passage.t).collect();
        stops.sort_by(f64::total_cmp);
        let mut run = None;
        for stop in stops {
            let last: f64 = run.unwrap_or_default();
            if stop - last > same && !solid.contains(ray.at(last.midpoint(stop))) {
                break;
            }
            run = Some(stop);
        }
        run
    }

    /// How far the smooth surface that the facets at a point stand for may lie from them. It is 0 on a flat face.
    ///
    /// A chord of width w, between chords that bend by an angle θ, lies wθ/8 from its arc. A triangle's three sides add up.
    pub fn faceting_at(&self, point: DVec3) -> f64 {
        if self.has_true_distances() {
            return 0.0;
        }
        let solid = self.solid();
        let Some(body) = self
            .nearest(point, f64::MAX)
            .and_then(|spot| solid.number_of(spot.facet))
        else {
            return 0.0;
        };
        let tolerance = solid.tolerance(solid.body_of(body));
        let local = self.local(point);
        let reach = PROBE * tolerance + 8.0 * f64::EPSILON * point.length() / self.stretch.min_element();
        let mut greatest = 0f64;
        solid.triangles_near(&Bounds::of([local]).grown(reach), |number| {
            if on_triangle(local, solid.as_written(number).corners).distance(local) <= reach {
                greatest = greatest.max((0..3).map(|corner| self.sagitta(number, corner)).sum());
            }
        });
        if greatest > tolerance * self.greatest_scale() {
            greatest
        } else {
            0.0
        }
    }

    /// The share of a triangle's faceting that comes from the bend at the side which starts at `corner`.
    fn sagitta(&self, number: u32, corner: usize) -> f64 {
        let solid = self.solid();
        let Some(other) = solid.neighbour(number, corner) else {
            return 0.0;
        };
        let bend = crate::measure::angles::degrees_between(self.outward_normal(number), self.outward_normal(other))
            .to_radians();
        let corners = |number: u32| {
            solid
                .as_written(number)
                .corners
                .map(|corner| self.placement.point(corner))
        };
        let start = corners(number)[corner];
        let along = corners(number)[(corner + 1) % 3] - start;
        let width = |number: u32| {
            let heights = corners(number).map(|corner| (corner - start).reject_from(along).length());
            DVec3::from(heights).max_element()
        };
        // Where a wide flat face runs into a fillet, the narrow facet is the curved one.
        if bend < CREASE {
            width(number).min(width(other)) * bend / 8.0
        } else {
            0.0
        }
    }
}
