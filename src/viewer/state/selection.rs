//! The selected objects, and how a click or an area changes them.
//!
//! Data derived from a selection, such as its bounds or its outline, is cached until the selection's version changes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::Bounds;
use crate::scene::{AtomMask, Item, ItemId, ObjectId, Scene, unique};

struct CachedBounds {
    version: u64,
    scene_revision: u64,
    bounds: Bounds,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// The selected objects, in the order in which they were selected.
    objects: Vec<ObjectId>,
    members: FxHashSet<ObjectId>,
    /// Changes whenever the objects do.
    pub version: u64,
    cached: Option<CachedBounds>,
}

impl Selection {
    pub fn objects(&self) -> &[ObjectId] {
        &self.objects
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.members.contains(&object)
    }

    /// The outermost selected object among `object` and its ancestors.
    pub fn outermost_over(&self, scene: &Scene, object: ObjectId) -> Option<ObjectId> {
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
        for object in objects {
            if self.members.insert(object) {
                self.objects.push(object);
            }
        }
        self.version = unique().get();
    }

    pub fn retain(&mut self, keep: impl Fn(ObjectId) -> bool) {
        let kept: Vec<_> = self.objects.iter().copied().filter(|&object| keep(object)).collect();
        self.set(kept);
    }

    /// Applies a box or lasso selection. `objects` replace the selection, unless Shift adds them or Ctrl removes them.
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

    /// Applies a click. `objects` replace the selection, unless Shift or Ctrl toggles them.
    pub fn click(&mut self, objects: impl IntoIterator<Item = ObjectId>, keys: egui::Modifiers) {
        let objects: Vec<_> = objects.into_iter().collect();
        if !keys.shift && !keys.command {
            self.set(objects);
        } else if objects.iter().all(|&object| self.contains(object)) {
            self.combine(objects, egui::Modifiers::COMMAND);
        } else {
            self.add(objects);
        }
    }

    /// The selection's tight bounding box, including hidden objects. It is cached, but after a change of the scene or
    /// the selection it reads every selected primitive.
    pub fn bounds(&mut self, scene: &Scene) -> Bounds {
        if let Some(cached) = &self.cached
            && cached.version == self.version
            && cached.scene_revision == scene.revision()
        {
            return cached.bounds;
        }
        let bounds = scene.full_bounds_of(&self.objects);
        self.cached = Some(CachedBounds {
            version: self.version,
            scene_revision: scene.revision(),
            bounds,
        });
        bounds
    }

    /// What [`bounds`](Self::bounds) last gave, which may be out of date.
    pub fn last_bounds(&self) -> Option<Bounds> {
        self.cached.as_ref().map(|cached| cached.bounds)
    }

    /// The items that get the selection outline. Point clouds get none. Selected atoms that are still in their
    /// molecule's set of spheres are returned as that set, with all other atoms masked out.
    pub fn items(&self, scene: &Scene) -> Vec<(ItemId, Item)> {
        let mut items = Vec::new();
        let mut atoms_by_set = FxHashMap::<_, Vec<u32>>::default();
        for &object in &self.objects {
            match object.atom.filter(|_| scene.attached_atom(object).is_some()) {
                Some(_) if scene.flags(object).is_some_and(|flags| !flags.visible) => {}
                Some(atom) => atoms_by_set.entry(object.key).or_default().push(atom),
                None => items.extend(scene.items_under(object).map(|(id, item)| (id, item.clone()))),
            }
        }
        items.retain(|(_, item)| !scene.is_cloud(item.object));
        for (key, atoms) in atoms_by_set {
            let Some((id, set)) = scene.set_item(ObjectId::node(key)) else {
                continue;
            };
            let mut mask: AtomMask = (0..set.primitives.len()).collect();
            for &atom in &atoms {
                mask.remove(atom);
            }
            let masked = Item {
                mask: Some(Arc::new(mask)),
                ..set.clone()
            };
            items.push((id, masked));
        }
        items
    }
}
