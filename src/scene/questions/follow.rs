//! Updating measurements after their objects have moved.

use glam::DAffine3;

use crate::geometry::uniform_scale;
use crate::scene::{Mark, Note, Scene};

impl Mark {
    /// Returns this mark moved along with its object, to the object's current transform. Returns `None` if the object
    /// is no longer in the scene.
    pub fn followed(&self, scene: &Scene) -> Option<Self> {
        let now = scene.world_from_local(self.object)?;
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
