//! Changes to a scene that happen together or not at all. Applying a change records the change that undoes it.

use std::sync::Arc;

use crate::error::Result;
use crate::geometry::Plane;
use crate::scene::{
    AtomMask, Attribute, Classes, Flags, Link, Look, Node, Notes, ObjectId, Removed, Scene, Space, TransformOverride,
};

#[derive(Debug, Clone)]
pub(crate) enum Change {
    Transform(ObjectId, TransformOverride),
    Flags(ObjectId, Flags),
    Attribute(ObjectId, Attribute),
    Link(Link),
    Remove(ObjectId),
    Restore(Removed),
    Sections(Vec<Plane>),
    Space(Space),
    Notes(Notes),
    HiddenPoints(ObjectId, Option<Arc<AtomMask>>),
    HiddenClasses(ObjectId, Classes),
}

impl Change {
    pub fn is_saved_in_files(&self, scene: &Scene) -> bool {
        !matches!(self, Self::Sections(_)) || scene.saves_sections
    }
}

pub(super) struct Transaction<'a> {
    scene: &'a mut Scene,
    /// For each change so far, the change that undoes it.
    undo: Vec<Change>,
    touched: Vec<ObjectId>,
}

/// The outcome of a transaction that succeeded.
pub(super) struct Done<T> {
    pub result: T,
    /// The changes that undo the transaction, in the order in which to apply them.
    pub undo: Vec<Change>,
    pub touched: Vec<ObjectId>,
}

impl<'a> Transaction<'a> {
    /// Runs `edit` as a transaction. If it fails, all its changes are rolled back.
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

    /// Applies a change, and records the change that undoes it. Nothing is recorded for flags, attributes, notes,
    /// hidden points or sections that already had the new value.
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
            Change::Attribute(object, attribute) => {
                let before = self.scene.swap_attribute(object, attribute.clone())?;
                if !before.is_same_as(&attribute) {
                    self.note(object, Change::Attribute(object, before));
                }
            }
            Change::Link(link) => {
                let before = self.scene.relink(link)?;
                self.note(ObjectId::node(link.key), Change::Link(before));
            }
            Change::Remove(object) => {
                let removed = self.scene.remove_for_undo(object)?;
                self.note(object, Change::Restore(removed));
            }
            Change::Restore(removed) => {
                let object = self.scene.restore(removed)?;
                self.note(object, Change::Remove(object));
            }
            Change::Notes(notes) => {
                if notes != self.scene.notes {
                    self.undo
                        .push(Change::Notes(std::mem::replace(&mut self.scene.notes, notes)));
                }
            }
            Change::Space(space) => {
                let before = std::mem::replace(&mut self.scene.space, space);
                self.undo.push(Change::Space(before));
            }
            Change::HiddenPoints(cloud, hidden) => {
                let before = self.scene.look(cloud).unwrap_or_default();
                if before.hidden != hidden {
                    self.scene.set_look(cloud, Look { hidden, ..before })?;
                    self.note(cloud, Change::HiddenPoints(cloud, before.hidden));
                }
            }
            Change::HiddenClasses(cloud, hidden_classes) => {
                let before = self.scene.look(cloud).unwrap_or_default();
                if before.hidden_classes != hidden_classes {
                    self.scene.set_look(
                        cloud,
                        Look {
                            hidden_classes,
                            ..before
                        },
                    )?;
                    self.note(cloud, Change::HiddenClasses(cloud, before.hidden_classes));
                }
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

    pub fn add(&mut self, parent: Option<ObjectId>, node: Node) -> Result<ObjectId> {
        let added = self.scene.add(parent, node)?;
        self.note(added, Change::Remove(added));
        Ok(added)
    }

    pub fn reparent(&mut self, object: ObjectId, parent: Option<ObjectId>) -> Result<()> {
        let done = self.scene.reparent_reversibly(object, parent)?;
        let moved = ObjectId::node(done.old_link.key);
        self.undo.extend(done.added_holder.map(Change::Remove));
        self.undo.push(Change::Transform(moved, done.old_transform));
        self.note(object, Change::Link(done.old_link));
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
