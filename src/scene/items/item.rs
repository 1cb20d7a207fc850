//! Items: what is drawn and picked. An item is one part of one node's shape, placed in the world.

use std::sync::Arc;

use glam::DVec3;

use crate::geometry::{Bounds, DrawnAs, Geometry, Intersection, Placement, Ray, SurfacePoint, in_range};
use crate::scene::{Alpha, AtomMask, Key, Material, ObjectId, Primitives, Slot};

/// An item's index in its [`World`](crate::scene::World).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ItemId(pub(crate) u32);

impl ItemId {
    /// Decodes the `object` word of an id image's texel. Returns `None` for 0, which is the background.
    #[inline]
    pub fn from_texel(object: u32) -> Option<Self> {
        object.checked_sub(1).map(Self)
    }

    /// The item's index in a table of all items.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The value that the item writes to the `object` word of the id image's texels.
    pub fn to_texel(self) -> u32 {
        self.0 + 1
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub placement: Placement,
    pub primitives: Arc<Primitives>,
    pub material: Arc<Material>,
    /// The object that the item belongs to. For a set of atoms, this is the molecule's node.
    pub object: ObjectId,
    /// The node that owns the item. For a detached atom this is the atom's own node, while `object.key` is its
    /// molecule.
    pub node: Key,
    /// Breaks ties: of two items at exactly the same depth, a pick returns the one with the higher rank.
    pub tie_rank: Key,
    /// Whether each primitive is a separate object, as a molecule's atoms are.
    pub atoms: bool,
    /// The atoms that are left out.
    pub mask: Option<Arc<AtomMask>>,
    /// The number, within the object, of this part's first primitive.
    pub first_primitive: u32,
    /// The section plane's normal, if the item is a cap. In a cap through atoms, `primitives.numbers` gives the atom
    /// that each triangle belongs to.
    pub cap_normal: Option<DVec3>,
    /// Whether it is the cap of a curved shape, so that its outline stands for a smooth curve.
    pub is_round_cap: bool,
    pub pickable: bool,
    pub locked: bool,
    /// The world point that the item's f32 coordinates on the GPU are relative to. `extent` bounds the size of those
    /// coordinates, in world units.
    pub origin: DVec3,
    pub extent: f64,
}

impl Item {
    /// The object that the primitive in `slot` belongs to.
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

    /// The number of a triangle, segment, point or bond within its object; `None` for a sphere, a lone capsule or a cap.
    #[inline]
    pub fn primitive_number(&self, slot: Slot) -> Option<u32> {
        if (self.primitives.are_curved() && self.primitives.numbers.is_empty()) || self.is_cap() {
            return None;
        }
        let index = self.primitives.index(slot);
        Some(match self.primitives.numbers.get(index as usize) {
            Some(&number) => number,
            None => self.first_primitive.saturating_add(index),
        })
    }

    /// The point and the normal where a ray meets a primitive. For a facet they are those of its true face.
    #[inline(always)]
    pub fn surface_point(&self, slot: Slot, ray: &Ray, at: &Intersection) -> SurfacePoint {
        let Some(facet) = self.primitives.true_facet(slot) else {
            return self.primitives.get(slot).surface_point(&self.placement, ray, at);
        };
        SurfacePoint {
            point: ray.at(at.t),
            normal: self
                .placement
                .normal(facet.foot(self.placement.local_ray(ray).at(at.t)).normal),
        }
    }

    /// The edges of its true faces, as an item to draw over it.
    pub fn face_edges(&self) -> Option<Self> {
        let lines = self.primitives.face_edges.clone()?;
        let (origin, extent) = Self::origin_and_extent(&lines, &self.placement);
        Some(Self {
            primitives: lines,
            origin,
            extent,
            ..self.clone()
        })
    }

    /// The `origin` and the `extent` of an item with these primitives and this placement.
    pub fn origin_and_extent(set: &Primitives, placement: &Placement) -> (DVec3, f64) {
        let (bounds, center) = (set.bvh.bounds(), set.bvh.center());
        let local_extent = (bounds.max - center).max(center - bounds.min);
        (
            placement.point(center),
            (placement.world_from_local.matrix3.abs() * local_extent).length(),
        )
    }

    #[inline]
    pub fn is_cap(&self) -> bool {
        self.cap_normal.is_some()
    }

    /// Whether the item is drawn with alpha blending.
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

    /// The placement, sidedness and width that the item's primitives are drawn with.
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

    /// Half the width of the item's lines or points, in pixels: a ray that passes this close hits them. 0 for other
    /// primitives.
    #[inline]
    pub fn half_width(&self) -> f64 {
        if self.primitives.is_wide() {
            f64::from(self.material.width) * 0.5
        } else {
            0.0
        }
    }

    /// A conservative world-space bounding box of the item, or `None` if the box is empty or beyond the coordinate
    /// limit.
    pub fn loose_bounds(&self) -> Option<Bounds> {
        let bvh = &self.primitives.bvh;
        let mut bounds = Bounds::EMPTY;
        for (_, child) in bvh.children(bvh.root()) {
            bounds = bounds.union(child.transformed(&self.placement.world_from_local));
        }
        (in_range(bounds.min) && in_range(bounds.max)).then_some(bounds)
    }
}
