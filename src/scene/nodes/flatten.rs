//! Flattening the tree into the [`World`]: each node's transform and flags are combined with its ancestors', and each
//! part of its shape becomes an item. After an edit, only the branch that changed is flattened again.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::{Entry, Placed};
use super::tree::Tree;
use super::{names, sticks};
use crate::error::Error;
use crate::geometry::{MAX_COORDINATE, Placement, Plane, in_range};
use crate::scene::items::caps;
use crate::scene::shapes::flat_shape::{FlatShape, Flattening};
use crate::scene::{Alpha, Item, Key, Part, World};

/// How many nodes beyond the coordinate limit get their own warning. One more warning covers all the rest.
const NAMED_IN_WARNINGS: usize = 20;

#[derive(Debug, Clone, Default)]
pub(crate) struct Flattener {
    world: World,
    skip_transparent: bool,
    has_caps: bool,
    /// The nodes whose caps must be rebuilt at the next commit.
    stale_caps: FxHashSet<Key>,
    /// The molecules whose sticks must be rebuilt at the next commit.
    stale_sticks: FxHashSet<Key>,
    /// Whether any molecule has had sticks.
    has_sticks: bool,
    /// While this is set, commits don't rebuild caps or sticks. The first commit after it is cleared does.
    pub is_in_batch: bool,
    /// The offset by which the exploded view displaces each node's shape.
    pub shifts: FxHashMap<Key, DVec3>,
    /// The nodes that were found beyond the coordinate limit.
    beyond_limit: FxHashSet<Key>,
    /// Warnings about the nodes found beyond the coordinate limit since the last commit.
    warnings: Vec<String>,
    /// Why a cap is missing since the last commit, if one is.
    pub cap_failure: Option<Error>,
}

impl Flattener {
    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn skips_transparent(&self) -> bool {
        self.skip_transparent
    }

    pub fn set_skip_transparent(&mut self, tree: &mut Tree, skip: bool) {
        self.skip_transparent = skip;
        for root in tree.roots().to_vec() {
            self.update_branch(tree, root);
        }
    }

    pub fn has_caps(&self) -> bool {
        self.has_caps
    }

    /// Whether a commit may rebuild caps or sticks, so that edits are worth batching.
    pub fn has_slow_commits(&self) -> bool {
        self.has_caps || self.has_sticks
    }

    /// Notes that a node, which may be a molecule or one of its atoms, is about to change.
    pub fn note_for_sticks(&mut self, tree: &Tree, key: Key) {
        let molecule = tree.object_of(key).key;
        if tree[molecule].has_sticks() || tree[molecule].placed.sticks.is_some() {
            self.stale_sticks.insert(molecule);
            self.has_sticks = true;
        }
    }

    fn update_sticks(&mut self, tree: &mut Tree, molecule: Key) {
        let id = *tree[molecule].placed.sticks.get_or_insert_with(|| self.world.reserve());
        let balls = tree[molecule].placed.items.first().and_then(|&id| self.world.get(id));
        let item = balls.and_then(|balls| sticks::item(tree, molecule, balls, self.world.get(id)));
        self.world.set(id, item);
    }

    pub fn set_sections(&mut self, planes: &[Plane], has_caps: bool) {
        if self.has_caps || has_caps {
            self.stale_caps.extend(self.world.iter().map(|(_, item)| item.node));
        }
        self.has_caps = has_caps;
        self.world.set_sections(planes);
    }

    /// Ends a change: rebuilds stale caps and sticks unless in a batch, starts a new revision, and returns the new warnings.
    pub fn commit(&mut self, tree: &mut Tree) -> Vec<String> {
        if !self.is_in_batch {
            for key in std::mem::take(&mut self.stale_caps) {
                if tree.get(key).is_some() {
                    self.update_caps(&mut tree[key]);
                }
            }
            for key in std::mem::take(&mut self.stale_sticks) {
                if tree.get(key).is_some() {
                    self.update_sticks(tree, key);
                }
            }
        }
        self.world.commit();
        std::mem::take(&mut self.warnings)
    }

    pub fn update_branch(&mut self, tree: &mut Tree, top: Key) {
        for key in tree.branch(top) {
            self.update_node(tree, key);
        }
    }

    /// Updates one node's world transform, flags and items. The node's parent must be up to date already.
    pub fn update_node(&mut self, tree: &mut Tree, key: Key) {
        self.note_for_sticks(tree, key);
        let at_root = Placed::default();
        let above = tree.parent(key).map_or(&at_root, |parent| &tree[parent].placed);
        let entry = &tree[key];
        let world_from_local = above.world_from_local * entry.parent_from_local();
        let flags = entry.flags().under(above.flags);
        let is_singular = entry.parent_from_local().matrix3.determinant() == 0.0;
        let is_files_own = is_singular && entry.address().is_some() && entry.node.local.matrix3.determinant() == 0.0;
        let is_flattened = above.is_flattened || is_files_own;
        let is_collapsed = above.is_collapsed || (is_singular && !is_files_own);

        let entry = &mut tree[key];
        entry.placed.world_from_local = world_from_local;
        entry.placed.flags = flags;
        entry.placed.is_flattened = is_flattened;
        entry.placed.is_collapsed = is_collapsed;
        if let Some(shape) = &entry.node.shape {
            if entry.placed.items.is_empty() {
                entry.placed.items = shape.parts.iter().map(|_| self.world.reserve()).collect();
            }
            if self.has_caps && !self.world.sections().is_empty() {
                self.stale_caps.insert(key);
            }
            let mut placement = place(entry);
            if let (Some(placement), Some(shift)) = (&mut placement, self.shifts.get(&key)) {
                placement.world_from_local.translation += shift;
            }
            self.update_items(tree, key, placement);
        }
    }

    /// Empties a node's items until it is next updated.
    pub fn clear_items(&mut self, entry: &Entry) {
        for &id in &entry.placed.items {
            self.world.set(id, None);
        }
    }

    /// Frees the items and caps of a node that has left the tree.
    pub fn release_items(&mut self, entry: &mut Entry) {
        for id in entry
            .placed
            .items
            .drain(..)
            .chain(entry.placed.caps.drain(..))
            .chain(entry.placed.sticks.take())
        {
            self.world.release(id);
        }
    }

    fn update_caps(&mut self, entry: &mut Entry) {
        let planes = if self.has_caps { self.world.sections() } else { &[] };
        let placed = &mut entry.placed;
        let items: Vec<&Item> = placed.items.iter().filter_map(|&id| self.world.get(id)).collect();
        let shape = placed
            .flat_shape
            .as_ref()
            .map(|flat| &flat.shape)
            .or(entry.node.shape.as_ref());
        let mut caps = Vec::new();
        for (index, shape) in (0..planes.len()).zip(shape.into_iter().cycle()) {
            match caps::cap(&items, &shape.solid, planes, index) {
                Ok(cap) => caps.extend(cap),
                Err(error) => self.cap_failure = Some(Error::invalid(format!("a section can't be capped: {error}"))),
            }
        }
        for id in placed.caps.drain(caps.len().min(placed.caps.len())..) {
            self.world.release(id);
        }
        placed.caps.resize_with(caps.len(), || self.world.reserve());
        for (&id, cap) in placed.caps.iter().zip(caps) {
            self.world.set(id, Some(cap));
        }
    }

    fn update_items(&mut self, tree: &Tree, key: Key, placement: Option<Placement>) {
        let entry = &tree[key];
        let Some(shape) = &entry.node.shape else { return };
        let Placed {
            world_from_local,
            flags,
            items,
            flat_shape,
            ..
        } = &entry.placed;
        if !flags.visible {
            self.clear_items(entry);
            return;
        }
        let parts = flat_shape.as_ref().map_or(&shape.parts, |flat| &flat.shape.parts);
        // Primitive numbers run on from one part to the next. Triangles have one sequence, and lines and points
        // another.
        let mut surfaces = 0u32;
        let mut lines_and_points = 0u32;
        let mut exceeds_limit = false;
        for (part, &id) in parts.iter().zip(items) {
            let set = &part.primitives;
            let count = if set.is_wide() {
                &mut lines_and_points
            } else {
                &mut surfaces
            };
            self.world.set(
                id,
                placement.map(|placement| self.item(tree, key, part, placement, *count)),
            );
            *count = count.saturating_add(set.len());

            exceeds_limit |= set.exceeds_limit;
            if self.world.get(id).is_none() && set.slots > 0 {
                let bounds = set.bvh.bounds().transformed(world_from_local);
                exceeds_limit |= !in_range(bounds.min) || !in_range(bounds.max);
            }
        }
        if exceeds_limit {
            self.warn_of_limit(tree, key);
        }
    }

    fn item(&self, tree: &Tree, key: Key, part: &Part, placement: Placement, first_primitive: u32) -> Item {
        let entry = &tree[key];
        let object = tree.object_of(key);
        let flags = entry.placed.flags;
        let material = entry.paint().over(&part.material);
        let is_skipped = self.skip_transparent && material.alpha == Alpha::Blend;
        let (origin, extent) = Item::origin_and_extent(&part.primitives, &placement);
        Item {
            placement,
            primitives: Arc::clone(&part.primitives),
            material,
            object,
            node: key,
            tie_rank: tree[object.key].tie_rank,
            atoms: entry.atom_set().is_some(),
            mask: entry.atom_edits().map(|edits| edits.mask()),
            first_primitive,
            cap_normal: None,
            is_round_cap: false,
            pickable: flags.pickable && !is_skipped,
            locked: flags.locked,
            origin,
            extent,
        }
    }

    /// Warns, once per node, that some or all of its shape is left out for being beyond the coordinate limit.
    fn warn_of_limit(&mut self, tree: &Tree, key: Key) {
        if self.beyond_limit.len() > NAMED_IN_WARNINGS || !self.beyond_limit.insert(key) {
            return;
        }
        let what = if self.beyond_limit.len() > NAMED_IN_WARNINGS {
            "more shapes are".to_owned()
        } else {
            format!("{:?} is", names::label(tree, tree.object_of(key)).unwrap_or_default())
        };
        self.warnings.push(format!(
            "{what} left out, in whole or in part: a coordinate is beyond the limit of {MAX_COORDINATE:e}"
        ));
    }
}

/// The placement of a node's shape in the world, or `None` if its transform leaves nothing to draw. If a model file
/// flattens the shape on one axis, this also stores the projected shape in `entry`.
fn place(entry: &mut Entry) -> Option<Placement> {
    let placed = &mut entry.placed;
    let kept = placed.flat_shape.take();
    if placed.is_collapsed {
        return None;
    }
    if !placed.is_flattened {
        return Placement::new(placed.world_from_local);
    }
    let shape = entry.node.shape.as_ref()?;
    let flattening = Flattening::of(placed.world_from_local)?;
    placed.flat_shape = Some(match kept {
        Some(kept) if kept.is_of(shape, &flattening) => kept,
        _ => Box::new(FlatShape::new(shape, &flattening)?),
    });
    Placement::new(flattening.world_from_flat)
}
