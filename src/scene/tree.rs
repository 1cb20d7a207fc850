//! The scene's state, and how a change to the tree reaches the items.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Alpha, Entry, Flags, Item, Key, Kind, Node, ObjectId, Origin, Topology, World, unique};
use crate::error::{Result, ensure};
use crate::geometry::{Bounds, Camera, MAX_COORDINATE, MAX_SECTIONS, Placement, Plane, in_range};

/// The deepest nesting of nodes in a model.
pub(crate) const MAX_DEPTH: usize = 1000;
/// The most nodes and instances in a scene.
pub(crate) const MAX_NODES: usize = 5_000_000;

/// A tree of transforms and shapes, in f64.
///
/// It also holds the one rule of what is visible, which the picture, the ID path and the ray cast all obey: flags,
/// [section planes](Self::set_sections), [transparency](Self::set_skip_transparent) and [pose](Self::set_time).
#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub(crate) entries: FxHashMap<Key, Box<Entry>>,
    pub(crate) roots: Vec<Key>,
    pub(crate) world: World,
    pub(crate) skip_transparent: bool,
    pub(crate) time: Option<f64>,
    pub(crate) camera: Option<Camera>,
    pub(crate) warnings: Vec<String>,
    /// The nodes that were reported as beyond the coordinate limit.
    beyond_limit: FxHashSet<Key>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// A number that changes with every edit, and that no other state of any scene in this process has.
    pub fn revision(&self) -> u64 {
        self.world.revision()
    }

    /// The camera that is saved with the scene, if any.
    pub fn camera(&self) -> Option<Camera> {
        self.camera
    }

    /// Sets the camera that is saved with the scene.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// The scene's own camera, or else one that frames it in an image of this size.
    pub fn default_camera(&self, size: impl Into<glam::UVec2>) -> Camera {
        self.camera.unwrap_or_else(|| Camera::new([0.45, 0.4, 0.8], DVec3::ZERO).framing(&self.bounds(), size))
    }

    /// What was skipped or replaced while its files were read, and what has been placed beyond the coordinate limit.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// A world box that holds everything visible. It may be a little larger than it need be.
    pub fn bounds(&self) -> Bounds {
        self.world.bvh().bounds()
    }

    /// The section planes.
    pub fn sections(&self) -> &[Plane] {
        self.world.sections()
    }

    /// Cuts away whatever any of these planes does not keep.
    ///
    /// # Errors
    /// With more than six planes, or one that has no direction.
    pub fn set_sections(&mut self, planes: &[Plane]) -> Result<()> {
        ensure!(planes.len() <= MAX_SECTIONS, "there may be at most {MAX_SECTIONS} section planes");
        let sound = |plane: &Plane| plane.normal.length().is_normal() && plane.offset.is_finite();
        ensure!(planes.iter().all(sound), "a section plane must be finite, and its normal not zero");
        self.world.set_sections(planes);
        self.world.commit();
        Ok(())
    }

    /// Whether picks pass through transparent things.
    pub fn skips_transparent(&self) -> bool {
        self.skip_transparent
    }

    /// Lets picks pass through anything with an opacity below 1 or glTF's `BLEND` mode. At first they don't.
    pub fn set_skip_transparent(&mut self, skip: bool) {
        self.skip_transparent = skip;
        self.refresh_all();
    }

    /// The node that stands for an object. An atom has one only once it was edited.
    pub(crate) fn key_of(&self, object: ObjectId) -> Option<Key> {
        let entry = self.entries.get(&object.key)?;
        let Some(atom) = object.atom else { return Some(object.key) };
        entry.detached.as_ref()?.nodes.get(&atom).copied().filter(|key| self.entries.contains_key(key))
    }

    pub(crate) fn object_of(&self, key: Key) -> ObjectId {
        let entry = &self.entries[&key];
        match (&entry.origin, entry.parent) {
            (&Origin::Atom(atom), Some(set)) => ObjectId { key: set, atom: Some(atom) },
            _ => ObjectId::node(key),
        }
    }

    /// The centre and radius of an atom that is still in its set.
    pub(crate) fn attached_atom(&self, object: ObjectId) -> Option<(DVec3, f64)> {
        let (entry, atom) = (self.entries.get(&object.key)?, object.atom?);
        let set = &entry.node.shape.as_ref().filter(|shape| matches!(shape.kind, Kind::Atoms(_)))?.parts[0].primitives;
        let Topology::Spheres(radii) = &set.topology else { return None };
        let radius = *radii.get(atom as usize)?;
        let left = entry.detached.as_ref().is_some_and(|detached| detached.nodes.contains_key(&atom));
        (!left).then(|| (set.vertices.positions.get(atom), radius))
    }

    pub(crate) fn siblings_mut(&mut self, parent: Option<Key>) -> &mut Vec<Key> {
        match parent.and_then(|parent| self.entries.get_mut(&parent)) {
            Some(parent) => &mut parent.children,
            None => &mut self.roots,
        }
    }

    /// Links a new node into the tree. It shows after a [`refresh`](Self::refresh).
    pub(crate) fn link(&mut self, parent: Option<Key>, node: Node, origin: Origin) -> Key {
        let key = unique();
        let (world, effective) = (DAffine3::IDENTITY, Flags::default());
        let entry =
            Entry { node, origin, parent, children: Vec::new(), world, effective, items: Vec::new(), detached: None };
        self.entries.insert(key, Box::new(entry));
        self.siblings_mut(parent).push(key);
        key
    }

    /// A node and its descendants, parents first.
    pub(crate) fn branch(&self, key: Key) -> Vec<Key> {
        let (mut keys, mut waiting) = (Vec::new(), vec![key]);
        while let Some(key) = waiting.pop() {
            keys.push(key);
            waiting.extend(self.entries[&key].children.iter().rev());
        }
        keys
    }

    /// A node and its ancestors, upwards.
    pub(crate) fn lineage(&self, key: Key) -> impl Iterator<Item = Key> + '_ {
        std::iter::successors(Some(key), |key| self.entries[key].parent)
    }

    pub(crate) fn refresh_all(&mut self) {
        for root in self.roots.clone() {
            self.refresh(root);
        }
        self.world.commit();
    }

    /// Brings the world transforms, flags and items of a branch up to date. The caller commits the index.
    pub(crate) fn refresh(&mut self, top: Key) {
        for key in self.branch(top) {
            self.refresh_node(key);
        }
    }

    pub(crate) fn refresh_node(&mut self, key: Key) {
        let object = self.object_of(key);
        let parent = self.entries[&key].parent.map(|parent| &self.entries[&parent]);
        let (above, inherited) =
            parent.map_or((DAffine3::IDENTITY, Flags::default()), |parent| (parent.world, parent.effective));
        let Some(entry) = self.entries.get_mut(&key) else { return };
        entry.world = above * entry.node.local;
        entry.effective = entry.node.flags.under(inherited);
        let Some(shape) = &entry.node.shape else { return };
        if entry.items.is_empty() {
            entry.items = shape.parts.iter().map(|_| self.world.reserve()).collect();
        }
        let placement = Placement::new(entry.world).filter(|_| entry.effective.visible);
        // Triangles are numbered through the parts, and so, apart from them, are lines and points.
        let mut counts = [0u32; 2];
        let mut exceeds_limit = false;
        for (part, &number) in shape.parts.iter().zip(&entry.items) {
            let count = &mut counts[usize::from(part.primitives.is_wide())];
            let material = entry.node.paint.over(&part.material);
            let bvh = &part.primitives.bvh;
            let extent = (bvh.bounds().max - bvh.center()).max(bvh.center() - bvh.bounds().min);
            let item = placement.map(|placement| Item {
                placement,
                primitives: Arc::clone(&part.primitives),
                pickable: entry.effective.pickable && !(self.skip_transparent && material.alpha == Alpha::Blend),
                material,
                object,
                node: key,
                atoms: matches!(shape.kind, Kind::Atoms(_)),
                mask: entry.detached.as_ref().map(|detached| detached.mask.clone()),
                first_primitive: *count,
                locked: entry.effective.locked,
                origin: entry.world.transform_point3(bvh.center()),
                extent: (entry.world.matrix3.abs() * extent).length(),
            });
            self.world.set(number, item);
            *count = count.saturating_add(part.primitives.len());
            if entry.effective.visible {
                exceeds_limit |= part.primitives.exceeds_limit;
                if self.world.get(number).is_none() && part.primitives.slots > 0 {
                    let bounds = bvh.bounds().transformed(&entry.world);
                    exceeds_limit |= !in_range(bounds.min) || !in_range(bounds.max);
                }
            }
        }
        if exceeds_limit {
            self.warn_of_limit(key);
        }
    }

    /// Says once for a node that some or all of its shape is left out.
    fn warn_of_limit(&mut self, key: Key) {
        /// After so many nodes, one more warning stands for all the rest.
        const NAMED: usize = 20;
        if self.beyond_limit.len() > NAMED || !self.beyond_limit.insert(key) {
            return;
        }
        let what = if self.beyond_limit.len() > NAMED {
            "more shapes are".to_owned()
        } else {
            format!("{:?} is", self.label(self.object_of(key)).unwrap_or_default())
        };
        self.warnings.push(format!(
            "{what} left out, in whole or in part: a coordinate is beyond the limit of {MAX_COORDINATE:e}"
        ));
    }
}
