//! A world of only some of a scene's objects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::scene::{Item, ItemId, ObjectId, Scene, World};

impl Scene {
    /// What is visible of these objects and their descendants, with all else left out.
    pub(crate) fn world_of(&self, objects: &[ObjectId]) -> Result<World> {
        let mut items = BTreeMap::<ItemId, Item>::new();
        let mut atoms = BTreeSet::new();
        for &object in objects {
            if !self.contains(object) {
                return Err(Error::gone());
            }
            items.extend(self.items_under(object).map(|(id, item)| (id, item.clone())));
            if self.attached_atom(object).is_some() {
                atoms.insert(object);
            }
        }
        let molecules: BTreeSet<_> = atoms.iter().map(|atom| ObjectId::node(atom.key)).collect();
        for molecule in molecules {
            for (id, item) in self.items_under(molecule).filter(|(_, item)| item.atoms) {
                items.entry(id).or_insert_with(|| with_only_atoms(item, &atoms));
            }
        }
        Ok(self.world().with_only(items.into_values()))
    }
}

fn with_only_atoms(item: &Item, atoms: &BTreeSet<ObjectId>) -> Item {
    let mut kept = item.clone();
    let mask = Arc::make_mut(kept.mask.get_or_insert_default());
    for slot in item.primitives.all_slots() {
        if !atoms.contains(&item.object_at(slot)) {
            mask.insert(item.primitives.index(slot));
        }
    }
    kept
}
