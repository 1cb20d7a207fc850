//! The floor at height 0, which stands for a printer's bed. While it is shown, what stands on it stays on it.

use glam::DVec3;

use super::editor::Editor;
use crate::error::Result;
use crate::interact::Grip;
use crate::scene::{ObjectId, Scene};

/// Objects stand on the floor if their lowest point is within this fraction of their height from it, which allows for a file's
/// f32.
const STANDING: f64 = 1e-6;

impl Editor {
    /// Whether the floor is shown, and these objects together stand on it.
    pub fn are_standing(&self, objects: &[ObjectId]) -> bool {
        let extent = |direction: DVec3| self.scene.extent_along(objects.iter().copied(), direction);
        let up = self.navigation.sky();
        self.has_floor && extent(-up).abs() <= STANDING * extent(up)
    }

    /// Runs an edit of some objects. If they stood on the floor, it then puts them back on it.
    pub fn keeping_on_floor(
        &mut self,
        objects: &[ObjectId],
        edit: impl FnOnce(&mut Scene) -> Result<()>,
    ) -> Result<()> {
        let were_standing = self.are_standing(objects);
        let up = self.navigation.sky();
        self.scene.in_batch(|scene| {
            edit(scene)?;
            let depth = were_standing.then(|| scene.extent_along(objects.iter().copied(), -up));
            match depth.filter(|depth| depth.is_finite()) {
                Some(depth) => Grip::new(scene, objects.iter().copied())?.translate(scene, up * depth),
                None => Ok(()),
            }
        })
    }
}
