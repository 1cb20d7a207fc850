//! Items: what is drawn and picked. An item is one part of one node's shape, placed in the world.

use std::sync::Arc;

use glam::DVec3;

use crate::geometry::{Bounds, DrawnAs, Placement, in_range};
use crate::scene::{Alpha, AtomMask, Key, Material, ObjectId, Primitives, Slot};

/// An item's place in its [`World`](crate::scene::World).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ItemId(pub(crate) u32);

impl ItemId {
    /// The item that a texel's first word names; `None` for the background.
    #[inline]
    pub fn from_texel(object: u32) -> Option<Self> {
        object.checked_sub(1).map(Self)
    }

    /// Its place in a table of all items.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The first word of its texels.
    pub fn to_texel(self) -> u32 {
        self.0 + 1
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub placement: Placement,
    pub primitives: Arc<Primitives>,
    pub material: Arc<Material>,
    /// The object, or for a sphere set its node.
    pub object: ObjectId,
    /// The node that owns it, which differs from the object's for a detached atom.
    pub node: Key,
    /// Of two items at exactly the same depth, a pick names the one with the higher rank.
    pub tie_rank: Key,
    /// Whether each primitive is an object.
    pub atoms: bool,
    /// The atoms that are left out.
    pub mask: Option<Arc<AtomMask>>,
    /// The number, within the object, of this part's first primitive.
    pub first_primitive: u32,
    /// If it is a cap, its plane's. Its set's `numbers` are then those of the atoms that are cut, if any.
    pub cap_normal: Option<DVec3>,
    pub pickable: bool,
    pub locked: bool,
    /// The world point that its f32 coordinates on the GPU are measured from, and their size in world units.
    pub origin: DVec3,
    pub extent: f64,
}

impl Item {
    /// The object that one of its primitives belongs to.
    #[inline]
    pub fn object_at(&self, slot: Slot) -> ObjectId {
        if self.atoms {
            let index = self.primitives.index(slot);
            ObjectId {
                atom: Some(self.primitives.numbers.get(index as usize).copied().unwrap_or(index)),
                ..self.object
            }
        } else {
            self.object
        }
    }

    /// The number of a triangle, segment or point within its object; `None` for a sphere or a cap.
    #[inline]
    pub fn primitive_number(&self, slot: Slot) -> Option<u32> {
        if self.primitives.are_curved() || self.is_cap() {
            return None;
        }
        let index = self.primitives.index(slot);
        Some(match self.primitives.numbers.get(index as usize) {
            Some(&number) => number,
            None => self.first_primitive.saturating_add(index),
        })
    }

    #[inline]
    pub fn is_cap(&self) -> bool {
        self.cap_normal.is_some()
    }

    /// Whether it is drawn see-through.
    #[inline]
    pub fn is_glass(&self) -> bool {
        self.material.alpha == Alpha::Blend
    }

    /// Whether the primitive is an atom that is left out.
    #[inline]
    pub fn is_masked(&self, slot: Slot) -> bool {
        self.mask
            .as_ref()
            .is_some_and(|mask| mask.has(self.primitives.index(slot)))
    }

    /// How its primitives are drawn.
    #[inline(always)]
    pub fn drawn_as(&self) -> DrawnAs<'_> {
        DrawnAs {
            placement: &self.placement,
            origin: self.origin,
            extent: self.extent,
            double_sided: self.material.double_sided,
            half_width: self.half_width(),
        }
    }

    /// How far from the ray, in pixels, its lines or points are still hit.
    #[inline]
    pub fn half_width(&self) -> f64 {
        if self.primitives.is_wide() {
            f64::from(self.material.width) * 0.5
        } else {
            0.0
        }
    }

    /// A world box that holds it, or `None` if that is empty or out of range.
    pub fn loose_bounds(&self) -> Option<Bounds> {
        let bvh = &self.primitives.bvh;
        let mut bounds = Bounds::EMPTY;
        for (_, child) in bvh.children(bvh.root()) {
            bounds = bounds.union(child.transformed(&self.placement.world_from_local));
        }
        (in_range(bounds.min) && in_range(bounds.max)).then_some(bounds)
    }
}
