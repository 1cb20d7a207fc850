//! Questions about a scene that only the viewer asks.

use crate::geometry::{Bounds, Geometry};
use crate::scene::{AtomNames, Form, Item, ItemId, ObjectId, Scene};

impl Scene {
    /// Whether an object is an exact sphere or an atom, so that its origin is its centre.
    pub(crate) fn is_sphere(&self, object: ObjectId) -> bool {
        let shape = self.tree().get(object.key).and_then(|entry| entry.node.shape.as_ref());
        object.atom.is_some() || shape.is_some_and(|shape| matches!(shape.kind, Form::Sphere(_)))
    }

    /// The box around these objects and their descendants, hidden or not. It reads every primitive.
    pub(crate) fn full_bounds_of(&self, objects: &[ObjectId]) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for &object in objects {
            if let Some(atom) = self.attached_atom(object) {
                bounds = bounds.union(atom.world_bounds(&self.world_from_parent(object)));
            }
            for key in self
                .tree()
                .key_of(object)
                .into_iter()
                .flat_map(|key| self.tree().branch(key))
            {
                let entry = &self.tree()[key];
                for set in entry
                    .node
                    .shape
                    .iter()
                    .flat_map(|shape| shape.parts.iter())
                    .map(|part| &part.primitives)
                {
                    let boxes = set
                        .all_slots()
                        .map(|slot| set.get(slot).world_bounds(&entry.placed.world_from_local));
                    bounds = boxes.fold(bounds, Bounds::union);
                }
            }
        }
        bounds
    }

    /// What a molecule's atoms, residues and chains are called.
    pub(crate) fn atom_names(&self, molecule: ObjectId) -> Option<&AtomNames> {
        match &self.tree().get(molecule.key)?.node.shape.as_ref()?.kind {
            Form::Atoms(names) => Some(names),
            _ => None,
        }
    }

    /// The objects whose own flags hide them, atoms included.
    pub(crate) fn hidden_objects(&self) -> Vec<ObjectId> {
        let mut hidden = Vec::new();
        for key in self.tree().keys() {
            let entry = &self.tree()[key];
            if !entry.flags().visible {
                hidden.push(self.tree().object_of(key));
            }
            if let Some(edits) = entry.atom_edits() {
                let atoms = edits.edited().filter(|&atom| edits.is_hidden(atom));
                hidden.extend(atoms.map(|atom| ObjectId { key, atom: Some(atom) }));
            }
        }
        hidden
    }

    /// The item that holds a molecule's spheres, or `None` if it is not visible.
    pub(crate) fn set_item(&self, molecule: ObjectId) -> Option<(ItemId, &Item)> {
        let id = *self.tree().get(molecule.key)?.placed.items.first()?;
        Some((id, self.world().get(id)?))
    }
}
