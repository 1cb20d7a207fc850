//! Updating measurements after their objects have moved.

use glam::{DAffine3, DVec3};

use crate::geometry::{Feature, Triangle, uniform_scale};
use crate::scene::{Anchor, Item, Mark, Note, ObjectId, Scene, Slot};

impl Mark {
    /// Returns this mark moved along with its object, to the object's current transform. Returns `None` if the object
    /// is no longer in the scene.
    ///
    /// A mark also follows a skin or morph targets. While those deform its triangle, it has no feature and no thickness.
    pub fn followed(&self, scene: &Scene) -> Option<Self> {
        let now = scene.world_from_local(self.object)?;
        if let Some(anchor) = self.anchor
            && let corners = scene.corners_of(self.object, anchor.part, anchor.vertices)?
            && corners != anchor.corners
        {
            let local = (0..3).map(|corner| corners[corner] * anchor.weights[corner]).sum();
            return Some(Self {
                point: now.transform_point3(local),
                feature: Feature::default(),
                thickness: None,
                anchor: Some(Anchor { corners, ..anchor }),
                world_from_local: now,
                ..*self
            });
        }
        if now == self.world_from_local {
            return Some(*self);
        }
        let mut new_from_old = now * self.world_from_local.inverse();
        if now.matrix3 == self.world_from_local.matrix3 {
            // A pure translation is exact this way. It also works for a flattened node, whose transform has no inverse.
            new_from_old = DAffine3::from_translation(now.translation - self.world_from_local.translation);
        }
        new_from_old.is_finite().then(|| Self {
            point: new_from_old.transform_point3(self.point),
            feature: self.feature.transformed(&new_from_old),
            thickness: self
                .thickness
                .zip(uniform_scale(&new_from_old))
                .map(|(thickness, scale)| thickness * scale),
            world_from_local: now,
            ..*self
        })
    }
}

impl Note {
    /// The measurement's marks, moved to their objects' current transforms. Returns `None` while one of the objects is
    /// not in the scene, though an undo may bring it back.
    pub fn followed(&self, scene: &Scene) -> Option<Vec<Mark>> {
        self.marks.iter().map(|mark| mark.followed(scene)).collect()
    }
}

impl Scene {
    /// Whether a skin or morph targets deform an object's mesh.
    pub(crate) fn is_deformed(&self, object: ObjectId) -> bool {
        let Some(entry) = self.tree.get(object.key).filter(|entry| !entry.has_replaced_shape()) else {
            return false;
        };
        let source = entry.address().zip(self.tree.model_of(object.key));
        source.is_some_and(|(address, model)| model.nodes[address.node as usize].deformer.is_some())
    }

    /// The anchor of a world point on a primitive of an item.
    pub(crate) fn anchor(&self, item: &Item, slot: Slot, point: DVec3) -> Option<Anchor> {
        let parts = &self.tree[item.node].node.shape.as_ref()?.parts;
        let part = parts.iter().position(|part| part.primitives.id == item.primitives.id)? as u32;
        let vertices = item.primitives.corners(slot);
        let corners = self.corners_of(item.object, part, vertices)?;
        let [a, b, c] = corners.map(|corner| item.placement.point(corner) - point);
        let normal = Triangle { corners: [a, b, c] }.normal();
        let mut weights = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal)));
        if !item.primitives.are_triangles() {
            // A segment repeats its second vertex, and a point its only one.
            weights = DVec3::new(b.length(), a.length(), f64::MIN_POSITIVE);
        }
        Some(Anchor {
            part,
            vertices,
            weights: weights / weights.element_sum(),
            corners,
        })
    }

    /// Where some vertices of one part of an object's shape are now, in the object's own space.
    fn corners_of(&self, object: ObjectId, part: u32, vertices: [u32; 3]) -> Option<[DVec3; 3]> {
        let shape = self.tree.get(object.key)?.node.shape.as_ref()?;
        let positions = &shape.parts.get(part as usize)?.primitives.vertices.positions;
        let exist = vertices.iter().all(|&vertex| (vertex as usize) < positions.len());
        exist.then(|| vertices.map(|vertex| positions.get(vertex)))
    }
}
