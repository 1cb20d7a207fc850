//! The sticks of a molecule that is shown as balls and sticks. They are one item of capsules, which follows the atoms as they
//! are moved, hidden and removed.

use std::sync::Arc;

use super::tree::Tree;
use crate::scene::{Form, Item, Key, Primitives, Topology, Vertices};

/// In ångströms.
const RADIUS: f64 = 0.14;

/// A molecule's sticks, or `None` if it shows none. `balls` is the item of its atoms, and `old` is the last result.
pub(super) fn item(tree: &Tree, molecule: Key, balls: &Item, old: Option<&Item>) -> Option<Item> {
    let entry = &tree[molecule];
    let own = entry.own_shape().filter(|_| entry.has_sticks())?;
    let Form::Atoms(names) = &own.kind else { return None };
    let mut centers: Vec<_> = balls.primitives.vertices.positions.iter().collect();
    let mut is_shown = vec![true; centers.len()];
    if let Some(edits) = entry.atom_edits() {
        for atom in edits.edited() {
            let detached = edits.node_of(atom).and_then(|key| tree.get(key));
            is_shown[atom as usize] = detached.is_some_and(|atom| atom.flags().visible);
            if let Some(detached) = detached {
                centers[atom as usize] = detached.parent_from_local().translation;
            }
        }
    }
    let all = (0..).zip(names.bonds(&own.parts[0].primitives).iter().copied());
    let (numbers, ends) = all
        .filter(|(_, ends)| ends.iter().all(|&atom| is_shown[atom as usize]))
        .unzip();
    let vertices = Vertices {
        colors: balls.primitives.vertices.colors.clone(),
        ..centers.into()
    };
    let topology = Topology::Capsules(ends, RADIUS);
    let is_current = |old: &&Item| {
        let old = &old.primitives;
        old.topology == topology
            && old.vertices.positions == vertices.positions
            && old.vertices.colors == vertices.colors
    };
    let primitives = match old.filter(is_current) {
        Some(old) => old.primitives.clone(),
        None => {
            let mut primitives = Primitives::unchecked(vertices, topology);
            primitives.numbers = numbers;
            Arc::new(primitives)
        }
    };
    let (origin, extent) = Item::origin_and_extent(&primitives, &balls.placement);
    Some(Item {
        primitives,
        atoms: false,
        mask: None,
        origin,
        extent,
        ..balls.clone()
    })
}
