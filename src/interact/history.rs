//! Undo and redo. Applying a change gives the change that takes it back.

use glam::DAffine3;

use super::Grip;
use super::grip::outermost;
use crate::error::Result;
use crate::geometry::Plane;
use crate::scene::{Flags, ObjectId, Origin, Removed, Scene, unique};

#[derive(Debug, Clone)]
enum Change {
    Transform(ObjectId, DAffine3),
    Flags(ObjectId, Flags),
    Remove(ObjectId),
    Restore(Removed),
    Sections(Vec<Plane>),
}

impl Change {
    fn apply(self, scene: &mut Scene) -> Result<(Self, Option<ObjectId>)> {
        Ok(match self {
            Self::Transform(object, transform) => {
                let before = scene.parent_from_local(object).unwrap_or_default();
                scene.set_parent_from_local(object, transform)?;
                (Self::Transform(object, before), Some(object))
            }
            Self::Flags(object, flags) => {
                let before = scene.flags(object).unwrap_or_default();
                scene.set_flags(object, flags)?;
                (Self::Flags(object, before), Some(object))
            }
            Self::Remove(object) => (Self::Restore(scene.remove(object)?), Some(object)),
            Self::Restore(removed) => scene.restore(removed).map(|object| (Self::Remove(object), Some(object)))?,
            Self::Sections(planes) => {
                let before = scene.sections().to_vec();
                scene.set_sections(&planes)?;
                (Self::Sections(before), None)
            }
        })
    }
}

/// Applies all the changes or none. Returns what takes them back, and the objects that they touched.
fn apply(scene: &mut Scene, changes: impl IntoIterator<Item = Change>) -> Result<(Vec<Change>, Vec<ObjectId>)> {
    let (mut back, mut objects) = (Vec::new(), Vec::new());
    for change in changes {
        match change.apply(scene) {
            Ok((inverse, object)) => {
                back.push(inverse);
                objects.extend(object);
            }
            Err(error) => {
                return back.into_iter().rev().try_for_each(|change| change.apply(scene).map(drop)).and(Err(error));
            }
        }
    }
    back.reverse();
    Ok((back, objects))
}

#[derive(Debug, Clone)]
struct Step {
    changes: Vec<Change>,
    /// What a saved file would hold after these changes.
    state: u64,
}

/// The edits of one scene, each of which can be undone and redone. An edit that fails changes nothing.
#[derive(Debug, Clone, Default)]
pub struct History {
    past: Vec<Step>,
    future: Vec<Step>,
    state: u64,
    saved: u64,
}

impl History {
    /// A history with no edits, whose scene counts as saved.
    pub fn new() -> Self {
        Self::default()
    }

    fn push(&mut self, back: Vec<Change>) {
        if !back.is_empty() {
            // Section planes are a way of looking, and no file holds them.
            let after = if matches!(back[..], [Change::Sections(_)]) { self.state } else { unique().get() };
            self.past.push(Step { changes: back, state: std::mem::replace(&mut self.state, after) });
            self.future.clear();
        }
    }

    fn edit(&mut self, scene: &mut Scene, changes: Vec<Change>) -> Result<()> {
        apply(scene, changes).map(|(back, _)| self.push(back))
    }

    /// Ends a move, and makes it one step. A move that changed nothing is none.
    pub fn commit(&mut self, scene: &Scene, grip: Grip) {
        let moved = grip
            .starts
            .into_iter()
            .filter(|&(object, start)| scene.parent_from_local(object).is_some_and(|now| now != start));
        self.push(moved.map(|(object, start)| Change::Transform(object, start)).collect());
    }

    /// Gives objects new flags.
    ///
    /// # Errors
    /// If an object is missing.
    pub fn set_flags(&mut self, scene: &mut Scene, flags: impl IntoIterator<Item = (ObjectId, Flags)>) -> Result<()> {
        let changed = flags.into_iter().filter(|&(object, flags)| scene.flags(object) != Some(flags));
        let changes = changed.map(|(object, flags)| Change::Flags(object, flags)).collect();
        self.edit(scene, changes)
    }

    /// Replaces the section planes.
    ///
    /// # Errors
    /// As [`Scene::set_sections`].
    pub fn set_sections(&mut self, scene: &mut Scene, planes: &[Plane]) -> Result<()> {
        self.edit(scene, vec![Change::Sections(planes.to_vec())])
    }

    /// Removes objects.
    ///
    /// # Errors
    /// If an object is missing.
    pub fn remove(&mut self, scene: &mut Scene, objects: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let changes = outermost(scene, objects).into_iter().map(Change::Remove).collect();
        self.edit(scene, changes)
    }

    /// [Duplicates](Scene::duplicate) objects, and returns the copies.
    ///
    /// # Errors
    /// If an object is missing, or the scene is full.
    pub fn duplicate(
        &mut self,
        scene: &mut Scene,
        objects: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let (mut copies, mut back) = (Vec::new(), Vec::new());
        for object in outermost(scene, objects) {
            let copy = scene.duplicate(object).or_else(|error| apply(scene, back.drain(..)).and(Err(error)))?;
            // The copy of a model's part came with a holder of its own.
            let holder = scene.parent(copy).filter(|_| matches!(scene.entries[&copy.key].origin, Origin::Model { .. }));
            back.push(Change::Remove(holder.unwrap_or(copy)));
            copies.push(copy);
        }
        back.reverse();
        self.push(back);
        Ok(copies)
    }

    /// [Merges](Scene::merge) another scene in, and returns its roots.
    pub fn merge(&mut self, scene: &mut Scene, other: Scene) -> Vec<ObjectId> {
        let roots = scene.merge(other);
        self.push(roots.iter().rev().copied().map(Change::Remove).collect());
        roots
    }

    /// Takes back the last step, and returns the objects that it touched; `None` if there is no step.
    ///
    /// # Errors
    /// If the scene was changed by other means, so that the step no longer fits. The step is then dropped.
    pub fn undo(&mut self, scene: &mut Scene) -> Result<Option<Vec<ObjectId>>> {
        travel(scene, &mut self.state, &mut self.past, &mut self.future)
    }

    /// Does the last undone step again. Otherwise like [`undo`](Self::undo).
    ///
    /// # Errors
    /// As [`undo`](Self::undo).
    pub fn redo(&mut self, scene: &mut Scene) -> Result<Option<Vec<ObjectId>>> {
        travel(scene, &mut self.state, &mut self.future, &mut self.past)
    }

    /// Whether there is a step to undo.
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Whether there is a step to redo.
    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Notes that the scene was saved as it is now.
    pub fn mark_saved(&mut self) {
        self.saved = self.state;
    }

    /// Whether the scene is as it was when last saved.
    pub fn is_saved(&self) -> bool {
        self.saved == self.state
    }
}

fn travel(
    scene: &mut Scene,
    state: &mut u64,
    from: &mut Vec<Step>,
    to: &mut Vec<Step>,
) -> Result<Option<Vec<ObjectId>>> {
    let Some(step) = from.pop() else { return Ok(None) };
    let (changes, objects) = apply(scene, step.changes)?;
    to.push(Step { changes, state: std::mem::replace(state, step.state) });
    Ok(Some(objects))
}
