//! Objects as measurements see them: at their true size and place. Hiding, sections, the exploded view and the size in
//! which atoms are drawn make no difference here.

use crate::error::{Result, ensure};
use crate::geometry::distance::Ellipsoid;
use crate::geometry::{Capsule, Placement, Primitive};
use crate::scene::shapes::flat_shape::Flattening;
use crate::scene::{Form, Key, LazySolid, ObjectId, Scene, Slot, Topology};

/// An object's own shape in the world.
#[derive(Debug, Clone)]
pub(crate) enum TrueShape {
    /// Triangles, lines or points.
    Flat(LazySolid, Placement),
    Round(Ellipsoid),
    Capsule(Capsule),
}

/// Whether hidden objects and hidden points count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Visible,
    All,
}

impl Scene {
    /// Whether an object is an exact sphere or an atom, so that its origin is its centre.
    pub(crate) fn is_sphere(&self, object: ObjectId) -> bool {
        let shape = self.tree.get(object.key).and_then(|entry| entry.node.shape.as_ref());
        object.atom.is_some() || shape.is_some_and(|shape| matches!(shape.kind, Form::Sphere(_)))
    }

    /// Whether an object is an atom of a chemical element, and not a plain sphere of a set.
    pub(crate) fn is_chemical_atom(&self, object: ObjectId) -> bool {
        let shape = self.tree.get(object.key).and_then(|entry| entry.node.shape.as_ref());
        object.atom.is_some()
            && shape.is_some_and(|shape| matches!(&shape.kind, Form::Atoms(names) if !names.names.is_empty()))
    }

    /// Fails for a capsule that is scaled unevenly, for whose distances and area there is no formula.
    pub(crate) fn require_measurable(&self, object: ObjectId) -> Result<()> {
        let shape = self.tree.get(object.key).and_then(|entry| entry.own_shape());
        let first_part = shape.and_then(|shape| shape.parts.first());
        let is_capsule = first_part.is_some_and(|part| matches!(part.primitives.topology, Topology::Capsules(..)));
        ensure!(
            !is_capsule || self.true_shape(object, Scope::All).is_some(),
            "{:?} is a stretched capsule, which can't be measured as a solid",
            self.label(object).unwrap_or_default()
        );
        Ok(())
    }

    /// An object's own shape, without its children's. `None` if it has none, or is a whole molecule or a stretched capsule.
    pub(crate) fn true_shape(&self, object: ObjectId, scope: Scope) -> Option<TrueShape> {
        let entry = self.tree.get(object.key)?;
        let own = entry.own_shape()?;
        let world_from_local = self.world_from_local(object)?;
        let first_set = &own.parts.first()?.primitives;
        if matches!(first_set.topology, Topology::Capsules(..)) {
            Placement::new(world_from_local)?;
            let Primitive::Capsule(capsule) = first_set.get(Slot(0)).transformed(&world_from_local)? else {
                return None;
            };
            return Some(TrueShape::Capsule(capsule));
        }
        if first_set.are_curved() {
            let index = if entry.atom_set().is_some() { object.atom? } else { 0 };
            let mut sphere = first_set.sphere(index).filter(|sphere| sphere.radius > 0.0)?;
            // An atom's transform already holds its centre.
            sphere.center = glam::DVec3::ZERO;
            Placement::new(world_from_local)?;
            return Some(TrueShape::Round(Ellipsoid::new(sphere, &world_from_local)));
        }
        if let Some(flat) = &entry.placed.flat_shape {
            let placement = Placement::new(Flattening::of(world_from_local)?.world_from_flat)?;
            return Some(TrueShape::Flat(flat.shape.solid.clone(), placement));
        }
        let shape = match scope {
            Scope::Visible => entry.node.shape.as_ref()?,
            Scope::All => own,
        };
        Some(TrueShape::Flat(shape.solid.clone(), Placement::new(world_from_local)?))
    }

    /// These objects and their descendants, atoms included, each once. A slicer's helper meshes are left out, since they
    /// are not material.
    pub(crate) fn material_objects(&self, tops: impl IntoIterator<Item = ObjectId>, scope: Scope) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        for top in tops {
            let Some(key) = self.tree.key_of(top) else {
                objects.push(top);
                continue;
            };
            for key in self.tree.branch(key) {
                self.add_objects_of(key, &mut objects);
            }
        }
        objects.sort_unstable();
        objects.dedup();
        let counts = |flags: crate::scene::Flags| flags.visible || scope == Scope::All;
        objects.retain(|&object| self.effective_flags(object).is_some_and(counts));
        objects
    }

    fn add_objects_of(&self, key: Key, objects: &mut Vec<ObjectId>) {
        let entry = &self.tree[key];
        if let Some(set) = entry.atom_set() {
            let atoms = set.primitives.all_slots().map(|slot| set.primitives.index(slot));
            objects.extend(atoms.map(|atom| ObjectId { key, atom: Some(atom) }));
        } else if entry.node.shape.is_some() && self.tree.role_of(key).is_none() {
            objects.push(self.tree.object_of(key));
        }
    }
}
