//! The tight bounding box of a set of primitives.

use glam::DAffine3;

use super::primitives::{Primitives, Slot};
use crate::geometry::{Bounds, Geometry};

impl Primitives {
    /// The box around the primitives that `is_wanted` accepts, after a transform. It holds a STEP solid's true faces, which
    /// may bulge beyond their facets.
    pub fn world_bounds(&self, world_from_local: &DAffine3, is_wanted: impl Fn(Slot) -> bool) -> Bounds {
        let boxes = || {
            self.all_slots()
                .filter(|&slot| is_wanted(slot))
                .map(|slot| (slot, self.get(slot).world_bounds(world_from_local)))
        };
        let mut bounds = boxes().map(|(_, own)| own).fold(Bounds::EMPTY, Bounds::union);
        if self.brep.is_none() {
            return bounds;
        }
        let size = self.bvh.bounds().size().length();
        for (slot, own) in boxes() {
            let Some(facet) = self.true_facet(slot) else { continue };
            for axis in 0..3 {
                let (along, scale) = world_from_local.matrix3.row(axis).normalize_and_length();
                let gaps = [
                    (-along, own.min[axis] - bounds.min[axis]),
                    (along, bounds.max[axis] - own.max[axis]),
                ];
                let may_bulge = gaps.into_iter().filter(|&(_, gap)| gap < facet.face.reach * scale);
                for point in may_bulge.filter_map(|(direction, _)| facet.farthest(direction, size)) {
                    bounds = bounds.union(Bounds::of([world_from_local.transform_point3(point)]));
                }
            }
        }
        bounds
    }
}
