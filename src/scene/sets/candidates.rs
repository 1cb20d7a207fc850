//! Which of a set's primitives a ray may meet, or may be nearest to a point, by whichever of the two BVHs the set has.

use std::sync::Arc;

use glam::DVec3;

use super::deferred::build_soon;
use super::primitives::{Class, Primitives, Slot};
use crate::geometry::{Metric, Order, Ray, RayTree, Span};
use crate::scene::require_memory;

impl Primitives {
    /// Calls `visit` with each slot that a ray in the set's own space may meet within the span, and with the span's
    /// current end. It may get the same slot more than once. `visit` returns the end to continue with, and one before
    /// the start stops the walk. Returns the final end.
    #[inline(always)]
    pub fn cast(self: &Arc<Self>, ray: &Ray, span: Span, order: Order, mut visit: impl FnMut(Slot, f64) -> f64) -> f64 {
        match self.ray_tree.get() {
            Some(tree) => tree.cast(ray, span, order, |slot, far| visit(Slot(slot), far)),
            None => self.cast_without_ray_tree(ray, span, &mut visit),
        }
    }

    #[inline(never)]
    fn cast_without_ray_tree(self: &Arc<Self>, ray: &Ray, span: Span, visit: &mut impl FnMut(Slot, f64) -> f64) -> f64 {
        let mut tests = 0;
        let far = self.bvh.cast(ray, span.near, span.far, |slots, far| {
            tests += slots.len();
            slots.fold(far, |far, slot| visit(Slot(slot), far))
        });
        if self.ray_tree.is_due_after(tests, self.slots as usize) {
            build_soon(self, self.slots as usize, Self::build_ray_tree);
        }
        far
    }

    /// Calls `visit` with each slot that may lie within `limit` of a point in the set's own space, perhaps more than once.
    /// `visit` returns the limit to continue with. The metric and the stretch are those of the set's transform.
    #[inline(always)]
    pub fn nearest(
        &self,
        point: DVec3,
        metric: &Metric,
        stretch: DVec3,
        limit: f64,
        mut visit: impl FnMut(Slot) -> f64,
    ) {
        match self.ray_tree.get().filter(|tree| tree.can_search_from(point)) {
            Some(tree) => tree.nearest(point, metric, limit, |slot| visit(Slot(slot))),
            None => self.bvh.nearest(point, stretch, limit, |slots, limit| {
                slots.fold(limit, |_, slot| visit(Slot(slot)))
            }),
        }
    }

    /// Builds the ray tree now. A set goes without one if it is too large for that, or for the memory that is left.
    pub fn build_ray_tree(&self) {
        let count = self.slots as usize;
        self.ray_tree.build(|| {
            if count >= RayTree::MAX_IDS || require_memory(count, RayTree::BYTES_TO_BUILD).is_err() {
                return None;
            }
            let get = |slot| self.get(Slot(slot));
            match self.class() {
                Class::Flat => {
                    let triangle = |slot| get(slot).triangle().expect("flat primitives are triangles");
                    Some(match &self.brep {
                        Some(brep) => {
                            let reach = |slot| brep.face_of(self.index(Slot(slot))).reach;
                            RayTree::of_thick_triangles(self.slots, triangle, reach)
                        }
                        None => RayTree::of_triangles(self.slots, triangle),
                    })
                }
                Class::Curved => Some(RayTree::of_curved(self.slots, get)),
                // Lines and points have a width in pixels, and are searched for with a beam.
                Class::Wide => None,
            }
        });
    }
}
