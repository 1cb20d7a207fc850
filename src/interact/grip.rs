//! Objects that are being moved together.

use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::Drag;
use crate::error::{Error, Result};
use crate::scene::{ObjectId, Scene};

/// Objects with the transforms that they had when they were taken hold of. Each move starts from those.
#[derive(Debug, Clone)]
pub struct Grip {
    pub(super) starts: Vec<(ObjectId, DAffine3)>,
    held: FxHashSet<ObjectId>,
}

/// Those of the objects that are not under another of them, each once.
pub(super) fn outermost(scene: &Scene, objects: impl IntoIterator<Item = ObjectId>) -> Vec<ObjectId> {
    let mut all = FxHashSet::default();
    let mut objects: Vec<_> = objects.into_iter().filter(|&object| all.insert(object)).collect();
    objects.retain(|&object| !scene.ancestors(object).any(|above| all.contains(&above)));
    objects
}

impl Grip {
    /// Takes hold of objects. One that is under another of them moves with that one.
    ///
    /// # Errors
    /// [`Error::Refused`] if one is locked, has something locked under it, or is not in the scene.
    pub fn new(scene: &Scene, objects: impl IntoIterator<Item = ObjectId>) -> Result<Self> {
        let start = |object| {
            let gone = || Error::Refused("the object is no longer in the scene".into());
            let own = scene.effective_flags(object).ok_or_else(gone)?.locked.then_some(object);
            if let Some(locked) =
                own.or_else(|| scene.items_under(object).find(|(_, item)| item.locked).map(|(_, item)| item.object))
            {
                return Err(Error::Refused(format!("{:?} is locked", scene.label(locked).unwrap_or_default())));
            }
            Ok((object, scene.parent_from_local(object).ok_or_else(gone)?))
        };
        let objects = outermost(scene, objects);
        Ok(Self {
            starts: objects.iter().copied().map(start).collect::<Result<_>>()?,
            held: objects.into_iter().collect(),
        })
    }

    /// Puts the objects at an offset in world space from where they started. Rotation, scale and shear stay exactly.
    ///
    /// # Errors
    /// If an object has left the scene, or its parent's scale is zero.
    pub fn translate(&self, scene: &mut Scene, offset: impl Into<DVec3>) -> Result<()> {
        let offset = offset.into();
        self.starts.iter().try_for_each(|&(object, start)| {
            let translation = start.translation + scene.parent_from_world(object)?.transform_vector3(offset);
            scene.set_parent_from_local(object, DAffine3 { translation, ..start })
        })
    }

    /// Applies a transform of world space to the objects as they started, such as a turn about a pivot.
    ///
    /// # Errors
    /// As [`translate`](Self::translate), or if the result is not finite.
    pub fn transform(&self, scene: &mut Scene, new_from_old: DAffine3) -> Result<()> {
        self.starts.iter().try_for_each(|&(object, start)| {
            let local = scene.parent_from_world(object)? * new_from_old * scene.world_from_parent(object) * start;
            scene.set_parent_from_local(object, local)
        })
    }

    /// Moves the objects with a drag to the cursor, and returns the offset. In surface mode the rest of the scene is
    /// what they land on, lines and points included.
    ///
    /// # Errors
    /// As [`translate`](Self::translate).
    pub fn follow(&self, scene: &mut Scene, drag: &mut Drag, cursor: impl Into<DVec2>) -> Result<DVec3> {
        let is_other =
            |object| !self.held.contains(&object) && !scene.ancestors(object).any(|above| self.held.contains(&above));
        let offset =
            drag.follow(cursor.into(), |view, position| Some(scene.cast_where(view, position, is_other)?.point));
        self.translate(scene, offset).map(|()| offset)
    }

    /// Puts the objects back exactly where they started.
    pub fn cancel(self, scene: &mut Scene) {
        for (object, start) in self.starts {
            // One that has left the scene has no place to go back to.
            _ = scene.set_parent_from_local(object, start);
        }
    }
}
