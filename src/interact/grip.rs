//! Objects that are being moved together.

use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::Drag;
use crate::error::{Error, Result};
use crate::geometry::View;
use crate::query::Hit;
use crate::scene::{ObjectId, Scene, TransformOverride};

/// An object's transform at the time that it was grabbed.
#[derive(Debug, Clone)]
pub(super) struct Start {
    pub object: ObjectId,
    pub transform_override: TransformOverride,
    parent_from_local: DAffine3,
}

/// Objects that are being moved together. A grip remembers their starting transforms, and each move is relative to
/// those.
#[derive(Debug, Clone)]
pub struct Grip {
    pub(super) starts: Vec<Start>,
    pub(crate) held: FxHashSet<ObjectId>,
}

/// Removes duplicates from `objects`, and any object that is a descendant of another of them.
pub(crate) fn outermost(scene: &Scene, objects: impl IntoIterator<Item = ObjectId>) -> Vec<ObjectId> {
    let mut all = FxHashSet::default();
    let mut objects: Vec<_> = objects.into_iter().filter(|&object| all.insert(object)).collect();
    objects.retain(|&object| !scene.ancestors(object).any(|above| all.contains(&above)));
    objects
}

impl Grip {
    /// Grabs objects in order to move them. An object that is a descendant of another of them just moves with that
    /// ancestor.
    ///
    /// # Errors
    /// [`Error::Refused`] if an object is locked, has a locked descendant, or is not in the scene.
    pub fn new(scene: &Scene, objects: impl IntoIterator<Item = ObjectId>) -> Result<Self> {
        let objects = outermost(scene, objects);
        let mut starts = Vec::with_capacity(objects.len());
        for &object in &objects {
            let Some(parent_from_local) = scene.parent_from_local(object) else {
                return Err(Error::refused_as_gone());
            };
            if let Some(locked) = scene.first_locked(object) {
                return Err(Error::locked(&scene.label(locked).unwrap_or_default()));
            }
            starts.push(Start {
                object,
                transform_override: scene.transform_override(object),
                parent_from_local,
            });
        }
        Ok(Self {
            starts,
            held: objects.into_iter().collect(),
        })
    }

    /// Puts the objects at a world-space offset from where they started. Their rotation, scale and shear stay exactly
    /// the same.
    ///
    /// # Errors
    /// If an object has left the scene, or its parent's scale is zero.
    pub fn translate(&self, scene: &mut Scene, offset: impl Into<DVec3>) -> Result<()> {
        let offset = offset.into();
        scene.in_batch(|scene| {
            for start in &self.starts {
                let in_parent = scene.parent_from_world(start.object)?.transform_vector3(offset);
                let translation = start.parent_from_local.translation + in_parent;
                start.change(scene, start.transform_override.moved_to(translation))?;
            }
            Ok(())
        })
    }

    /// Applies a world-space transform, such as a rotation about a pivot, to the objects' starting transforms.
    ///
    /// # Errors
    /// As [`translate`](Self::translate), or if the result is not finite.
    pub fn transform(&self, scene: &mut Scene, new_from_old: DAffine3) -> Result<()> {
        scene.in_batch(|scene| {
            for start in &self.starts {
                let world_from_parent = scene.world_from_parent(start.object);
                let in_parent = scene.parent_from_world(start.object)? * new_from_old * world_from_parent;
                start.change(scene, TransformOverride::whole(in_parent * start.parent_from_local))?;
            }
            Ok(())
        })
    }

    /// Updates a drag with the cursor's position, moves the objects by the drag's offset, and returns that offset. In
    /// surface mode the objects land on the rest of the scene, including its lines and points.
    ///
    /// # Errors
    /// As [`translate`](Self::translate).
    pub fn follow(&self, scene: &mut Scene, drag: &mut Drag, cursor: impl Into<DVec2>) -> Result<DVec3> {
        let offset = drag.follow(cursor.into(), |view, position| {
            Some(self.landing(scene, view, position)?.point)
        });
        self.translate(scene, offset)?;
        Ok(offset)
    }

    /// Casts a ray through a position in the image, ignoring the held objects and their descendants.
    pub(crate) fn landing(&self, scene: &Scene, view: &View, position: DVec2) -> Option<Hit> {
        let is_held = |object: ObjectId| self.held.contains(&object);
        scene.cast_where(view, position, |object| {
            !is_held(object) && !scene.ancestors(object).any(is_held)
        })
    }

    /// Puts the objects back exactly where they started.
    pub fn cancel(self, scene: &mut Scene) {
        for start in self.starts {
            // This fails only for an object that has left the scene, which has nothing to restore.
            _ = scene.set_transform_override(start.object, start.transform_override);
        }
    }
}

impl Start {
    /// Applies a new transform to the object. If that equals its starting transform, this restores the starting
    /// override, so that a move which ends where it began leaves the object exactly as it was.
    fn change(&self, scene: &mut Scene, transform: TransformOverride) -> Result<()> {
        if transform.over(self.parent_from_local) == self.parent_from_local {
            scene.set_transform_override(self.object, self.transform_override.clone())
        } else {
            scene.change_transform(self.object, transform)
        }
    }
}
