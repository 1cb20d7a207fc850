//! Undo and redo.
//!
//! Each step stores the list of changes that undo it. Undoing applies those as a new transaction, which in turn yields
//! the list of changes that redo the step.

use glam::DAffine3;

use super::Grip;
use super::grip::outermost;
use super::transaction::{Change, Transaction};
use crate::error::Result;
use crate::geometry::Plane;
use crate::scene::{Attribute, Flags, Node, ObjectId, Scene, Shape, unique};

/// Identifies a state of the scene as it would be saved to a file. Comparing two tells whether there are unsaved edits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Content(u64);

#[derive(Debug, Clone)]
struct Step {
    changes: Vec<Change>,
    /// The scene's content once `changes` have been applied.
    content: Content,
}

#[derive(Debug, Clone, Copy)]
enum Direction {
    Undo,
    Redo,
}

/// The undo and redo history of one scene. An edit that fails changes nothing, and an edit that changes nothing adds no
/// undo step.
#[derive(Debug, Clone, Default)]
pub struct History {
    past: Vec<Step>,
    future: Vec<Step>,
    content: Content,
    saved: Content,
}

impl History {
    /// A history with no edits, whose scene counts as saved.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends a grip's move, and records it as one undo step. A move that changed nothing adds no step.
    pub fn commit(&mut self, scene: &Scene, grip: Grip) {
        let mut undo = Vec::new();
        for start in grip.starts {
            if scene.contains(start.object) && scene.transform_override(start.object) != start.transform_override {
                undo.push(Change::Transform(start.object, start.transform_override));
            }
        }
        self.record(scene, undo);
    }

    /// Groups edits into one undo step. `edit` must make them through the history that it is passed. If `edit` fails,
    /// its edits are rolled back.
    ///
    /// # Errors
    /// Any error that `edit` returns.
    pub fn group<T>(&mut self, scene: &mut Scene, edit: impl FnOnce(&mut Self, &mut Scene) -> Result<T>) -> Result<T> {
        let mut inner = Self::new();
        let result = edit(&mut inner, scene);
        let undo: Vec<Change> = inner.past.into_iter().rev().flat_map(|step| step.changes).collect();
        if result.is_ok() {
            self.record(scene, undo);
        } else {
            Transaction::run(scene, |transaction| transaction.apply_all(undo))?;
        }
        result
    }

    /// Adds a node.
    ///
    /// # Errors
    /// As [`Scene::add`].
    pub fn add(&mut self, scene: &mut Scene, parent: Option<ObjectId>, node: Node) -> Result<ObjectId> {
        self.transact(scene, |transaction| transaction.add(parent, node))
    }

    /// Moves an object to another parent.
    ///
    /// # Errors
    /// As [`Scene::reparent`].
    pub fn reparent(&mut self, scene: &mut Scene, object: ObjectId, parent: Option<ObjectId>) -> Result<()> {
        self.transact(scene, |transaction| transaction.reparent(object, parent))
    }

    /// Replaces an object's own transform.
    ///
    /// # Errors
    /// As [`Scene::set_parent_from_local`].
    pub fn set_parent_from_local(&mut self, scene: &mut Scene, object: ObjectId, transform: DAffine3) -> Result<()> {
        let before = scene.transform_override(object);
        scene.set_parent_from_local(object, transform)?;
        if scene.transform_override(object) != before {
            self.record(scene, vec![Change::Transform(object, before)]);
        }
        Ok(())
    }

    /// Renames a node.
    ///
    /// # Errors
    /// As [`Scene::set_name`].
    pub fn set_name(&mut self, scene: &mut Scene, object: ObjectId, name: &str) -> Result<()> {
        self.set_attribute(scene, object, Attribute::Name(Some(name.into())))
    }

    /// Gives an object a colour.
    ///
    /// # Errors
    /// As [`Scene::set_color`].
    pub fn set_color(&mut self, scene: &mut Scene, object: ObjectId, color: Option<[f32; 3]>) -> Result<()> {
        self.set_attribute(scene, object, Attribute::Color(color))
    }

    /// Replaces a node's shape.
    ///
    /// # Errors
    /// As [`Scene::set_shape`].
    pub fn set_shape(&mut self, scene: &mut Scene, object: ObjectId, shape: Shape) -> Result<()> {
        self.set_attribute(scene, object, Attribute::shape(shape))
    }

    /// Gives an object a fixed id in id maps.
    ///
    /// # Errors
    /// As [`Scene::set_map_id`].
    pub fn set_map_id(&mut self, scene: &mut Scene, object: ObjectId, id: Option<u32>) -> Result<()> {
        self.set_attribute(scene, object, Attribute::MapId(id))
    }

    /// Gives objects new flags.
    ///
    /// # Errors
    /// If an object is missing.
    pub fn set_flags(&mut self, scene: &mut Scene, flags: impl IntoIterator<Item = (ObjectId, Flags)>) -> Result<()> {
        let changes = flags.into_iter().map(|(object, flags)| Change::Flags(object, flags));
        self.transact(scene, |transaction| transaction.apply_all(changes))
    }

    /// Replaces the section planes.
    ///
    /// # Errors
    /// As [`Scene::set_sections`].
    pub fn set_sections(&mut self, scene: &mut Scene, planes: &[Plane]) -> Result<()> {
        self.transact(scene, |transaction| {
            transaction.apply(Change::Sections(planes.to_vec()))
        })
    }

    /// Applies a list of changes as one undo step.
    pub(crate) fn change(&mut self, scene: &mut Scene, changes: impl IntoIterator<Item = Change>) -> Result<()> {
        self.transact(scene, |transaction| transaction.apply_all(changes))
    }

    /// Removes objects.
    ///
    /// # Errors
    /// If an object is missing.
    pub fn remove(&mut self, scene: &mut Scene, objects: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let changes = outermost(scene, objects).into_iter().map(Change::Remove);
        self.transact(scene, |transaction| transaction.apply_all(changes))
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
        let originals = outermost(scene, objects);
        self.transact(scene, |transaction| {
            originals
                .into_iter()
                .map(|object| transaction.duplicate(object))
                .collect()
        })
    }

    /// [Merges](Scene::try_merge) another scene in, and returns its roots.
    ///
    /// # Errors
    /// As [`Scene::try_merge`].
    pub fn try_merge(&mut self, scene: &mut Scene, other: Scene) -> Result<Vec<ObjectId>> {
        let space = scene.space;
        let notes = scene.notes.clone();
        let roots = scene.try_merge(other)?;
        let mut undo: Vec<Change> = roots.iter().rev().copied().map(Change::Remove).collect();
        if scene.space != space {
            undo.push(Change::Space(space));
        }
        if scene.notes != notes {
            undo.push(Change::Notes(notes));
        }
        self.record(scene, undo);
        Ok(roots)
    }

    /// Undoes the last step, and returns the objects that it touched. Returns `None` if there is nothing to undo.
    ///
    /// # Errors
    /// If the step no longer applies, because the scene was changed outside this history. The step is then dropped.
    pub fn undo(&mut self, scene: &mut Scene) -> Result<Option<Vec<ObjectId>>> {
        self.travel(scene, Direction::Undo)
    }

    /// Redoes the last undone step, and returns the objects that it touched. Returns `None` if there is nothing to
    /// redo.
    ///
    /// # Errors
    /// As [`undo`](Self::undo).
    pub fn redo(&mut self, scene: &mut Scene) -> Result<Option<Vec<ObjectId>>> {
        self.travel(scene, Direction::Redo)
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
        self.saved = self.content;
    }

    /// Whether the scene is as it was when last saved.
    pub fn is_saved(&self) -> bool {
        self.saved == self.content
    }

    /// Runs `edit` as a transaction, and records it as one undo step.
    fn transact<T>(&mut self, scene: &mut Scene, edit: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let done = scene.in_batch(|scene| Transaction::run(scene, |transaction| edit(transaction)))?;
        self.record(scene, done.undo);
        Ok(done.result)
    }

    fn set_attribute(&mut self, scene: &mut Scene, object: ObjectId, attribute: Attribute) -> Result<()> {
        self.transact(scene, |transaction| {
            transaction.apply(Change::Attribute(object, attribute))
        })
    }

    /// Records a step, given the changes that undo it.
    fn record(&mut self, scene: &Scene, undo: Vec<Change>) {
        if undo.is_empty() {
            return;
        }
        let before = self.content;
        if undo.iter().any(|change| change.is_saved_in_files(scene)) {
            self.content = Content(unique().get());
        }
        self.past.push(Step {
            changes: undo,
            content: before,
        });
        self.future.clear();
    }

    fn travel(&mut self, scene: &mut Scene, direction: Direction) -> Result<Option<Vec<ObjectId>>> {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.past, &mut self.future),
            Direction::Redo => (&mut self.future, &mut self.past),
        };
        let Some(step) = from.pop() else { return Ok(None) };
        let done =
            scene.in_batch(|scene| Transaction::run(scene, |transaction| transaction.apply_all(step.changes)))?;
        to.push(Step {
            changes: done.undo,
            content: self.content,
        });
        self.content = step.content;
        Ok(Some(done.touched))
    }
}
