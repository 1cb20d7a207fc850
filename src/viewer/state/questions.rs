//! Questions about a scene that only the viewer asks.

use crate::geometry::{Bounds, Geometry};
use crate::scene::{AtomNames, Form, Item, ItemId, LazySolid, ObjectId, Scene};

impl Scene {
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
                    bounds = bounds.union(set.world_bounds(&entry.placed.world_from_local, |_| true));
                }
            }
        }
        bounds
    }

    /// Whether an object is a cloud, a molecule or an atom.
    pub(crate) fn is_of_cloud_or_molecule(&self, object: ObjectId) -> bool {
        self.look(ObjectId::node(object.key)).is_some()
    }

    /// Whether there is any shape that is not a cloud.
    pub(crate) fn has_model(&self) -> bool {
        let mut shaped = self.tree().keys().filter(|&key| self.tree()[key].node.shape.is_some());
        shaped.any(|key| !self.is_cloud(ObjectId::node(key)))
    }

    /// The solids that are not built yet, and have so many triangles that building one would hold up a frame.
    pub(crate) fn large_unbuilt_solids(&self) -> Vec<LazySolid> {
        const LARGE: u32 = 20_000;
        let shapes = self
            .tree()
            .keys()
            .filter_map(|key| self.tree()[key].node.shape.as_ref());
        let triangles = |solid: &LazySolid| -> u32 {
            let sets = solid.sets().iter().filter(|set| set.are_triangles());
            sets.map(|set| set.len()).sum()
        };
        let solids = shapes.map(|shape| &shape.solid);
        solids
            .filter(|solid| !solid.is_built() && triangles(solid) > LARGE)
            .cloned()
            .collect()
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
