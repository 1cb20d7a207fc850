//! Changes to a scene that happen together or not at all. Applying a change gives the change that takes it back.

use crate::error::Result;
use crate::geometry::Plane;
use crate::scene::{Flags, ObjectId, Removed, Scene, TransformOverride};

#[derive(Debug, Clone)]
pub(super) enum Change {
    Transform(ObjectId, TransformOverride),
    Flags(ObjectId, Flags),
    Remove(ObjectId),
    Restore(Removed),
    Sections(Vec<Plane>),
}

impl Change {
    /// Section planes are a way of looking, and no file holds them.
    pub fn is_saved_in_files(&self) -> bool {
        !matches!(self, Self::Sections(_))
    }
}

pub(super) struct Transaction<'a> {
    scene: &'a mut Scene,
    /// For each change so far, the one that takes it back.
    undo: Vec<Change>,
    touched: Vec<ObjectId>,
}

/// A transaction that went through.
pub(super) struct Done<T> {
    pub result: T,
    /// In the order in which they take it back.
    pub undo: Vec<Change>,
    pub touched: Vec<ObjectId>,
}

impl<'a> Transaction<'a> {
    /// If `edit` fails, all that it did is taken back.
    pub fn run<T>(scene: &'a mut Scene, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<Done<T>> {
        let mut transaction = Self {
            scene,
            undo: Vec::new(),
            touched: Vec::new(),
        };
        let result = edit(&mut transaction);
        let mut undo = std::mem::take(&mut transaction.undo);
        undo.reverse();
        match result {
            Ok(result) => Ok(Done {
                result,
                undo,
                touched: transaction.touched,
            }),
            Err(error) => {
                transaction.apply_all(undo)?;
                Err(error)
            }
        }
    }

    pub fn apply_all(&mut self, changes: impl IntoIterator<Item = Change>) -> Result<()> {
        for change in changes {
            self.apply(change)?;
        }
        Ok(())
    }

    /// Flags and planes that are so already leave nothing to take back.
    pub fn apply(&mut self, change: Change) -> Result<()> {
        match change {
            Change::Transform(object, transform) => {
                let before = self.scene.transform_override(object);
                self.scene.set_transform_override(object, transform)?;
                self.note(object, Change::Transform(object, before));
            }
            Change::Flags(object, flags) => {
                let before = self.scene.flags(object);
                if before != Some(flags) {
                    self.scene.set_flags(object, flags)?;
                    self.note(object, Change::Flags(object, before.unwrap_or_default()));
                }
            }
            Change::Remove(object) => {
                let removed = self.scene.remove(object)?;
                self.note(object, Change::Restore(removed));
            }
            Change::Restore(removed) => {
                let object = self.scene.restore(removed)?;
                self.note(object, Change::Remove(object));
            }
            Change::Sections(planes) => {
                let before = self.scene.sections().to_vec();
                if before != planes {
                    self.scene.set_sections(&planes)?;
                    self.undo.push(Change::Sections(before));
                }
            }
        }
        Ok(())
    }

    pub fn duplicate(&mut self, object: ObjectId) -> Result<ObjectId> {
        let copy = self.scene.duplicate(object)?;
        let mut added = copy;
        // The copy of a model's part came with a holder of its own.
        if self.scene.tree()[copy.key].is_in_model() {
            added = self.scene.parent(copy).unwrap_or(copy);
        }
        self.note(copy, Change::Remove(added));
        Ok(copy)
    }

    fn note(&mut self, touched: ObjectId, undo: Change) {
        self.touched.push(touched);
        self.undo.push(undo);
    }
}
