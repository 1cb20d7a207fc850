//! The selected objects.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::Bounds;
use crate::scene::{AtomMask, Item, ItemId, ObjectId, Scene, unique};

#[derive(Default)]
pub(super) struct Selection {
    /// In the order of choosing.
    objects: Vec<ObjectId>,
    members: FxHashSet<ObjectId>,
    /// Changes whenever the objects do.
    pub version: u64,
    /// With the version and the scene's revision that it holds for.
    bounds: Option<((u64, u64), Bounds)>,
}

impl Selection {
    pub fn objects(&self) -> &[ObjectId] {
        &self.objects
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.members.contains(&object)
    }

    /// The selected object that this one is, or lies under.
    pub fn holder_of(&self, scene: &Scene, object: ObjectId) -> Option<ObjectId> {
        [object]
            .into_iter()
            .chain(scene.ancestors(object))
            .filter(|&above| self.contains(above))
            .last()
    }

    pub fn set(&mut self, objects: impl IntoIterator<Item = ObjectId>) {
        *self = Self::default();
        self.add(objects);
    }

    fn add(&mut self, objects: impl IntoIterator<Item = ObjectId>) {
        self.objects
            .extend(objects.into_iter().filter(|&object| self.members.insert(object)));
        self.version = unique().get();
    }

    pub fn retain(&mut self, keep: impl Fn(ObjectId) -> bool) {
        let kept: Vec<_> = self.objects.iter().copied().filter(|&object| keep(object)).collect();
        self.set(kept);
    }

    /// Replaces the selection with what an area held; Shift adds that, and Ctrl takes it away.
    pub fn combine(&mut self, objects: Vec<ObjectId>, keys: egui::Modifiers) {
        if keys.command {
            let gone: FxHashSet<_> = objects.into_iter().collect();
            self.retain(|object| !gone.contains(&object));
        } else if keys.shift {
            self.add(objects);
        } else {
            self.set(objects);
        }
    }

    /// Replaces the selection with what was clicked; Shift or Ctrl toggles that.
    pub fn click(&mut self, object: Option<ObjectId>, keys: egui::Modifiers) {
        match object {
            _ if !keys.shift && !keys.command => self.set(object),
            Some(object) if self.contains(object) => self.retain(|other| other != object),
            _ => self.add(object),
        }
    }

    /// The smallest box around it. That reads every primitive, so while `in_motion` the last one is given.
    pub fn bounds(&mut self, scene: &Scene, in_motion: bool) -> Bounds {
        let now = (self.version, scene.revision());
        self.bounds.take_if(|(made_for, _)| *made_for != now && !in_motion);
        self.bounds
            .get_or_insert_with(|| (now, scene.bounds_of(self.objects.iter().copied())))
            .1
    }

    /// What to outline. Atoms that are still in their set are that set with all the others left out.
    pub fn items(&self, scene: &Scene) -> Vec<(ItemId, Item)> {
        let (mut items, mut sets) = (Vec::new(), FxHashMap::<_, Vec<u32>>::default());
        for &object in &self.objects {
            match object.atom.filter(|_| scene.attached_atom(object).is_some()) {
                Some(_) if scene.flags(object).is_some_and(|flags| !flags.visible) => {}
                Some(atom) => sets.entry(object.key).or_default().push(atom),
                None => items.extend(scene.items_under(object).map(|(id, item)| (id, item.clone()))),
            }
        }
        for (key, atoms) in sets {
            let Some((id, set)) = scene.set_item(ObjectId::node(key)) else {
                continue;
            };
            let mask = AtomMask::all_but(&atoms, set.primitives.len());
            items.push((
                id,
                Item {
                    mask: Some(Arc::new(mask)),
                    ..set.clone()
                },
            ));
        }
        items
    }
}
