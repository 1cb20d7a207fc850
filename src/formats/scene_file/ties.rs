//! Saves which node wins when two surfaces are at exactly the same depth. This is needed only if the scene's nodes were
//! not added in the order in which the file is read.
//!
//! The nodes that have shapes are numbered in tree order. `tie_order` lists those numbers from the node that loses
//! every tie to the one that wins them all, as runs of `[first, count]`. For example, `[[2, 1], [0, 2]]` is 2, 0, 1.

use crate::scene::{Key, Origin, Tree};

/// Encodes the tie order as runs. Returns `None` if reading the file gives this order anyway.
pub(super) fn write(tree: &Tree) -> Option<Vec<[u32; 2]>> {
    let keys = shaped_nodes(tree);
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    order.sort_by_key(|&number| tree[keys[number as usize]].tie_rank());
    // Nodes attached to a model's part are read after the whole model, so they may not be added in tree order.
    let is_attached =
        |key: Key| !tree[key].is_in_model() && tree.parent(key).is_some_and(|parent| tree[parent].is_in_model());
    if order.is_sorted() && !tree.keys().any(is_attached) {
        return None;
    }
    let runs = order.chunk_by(|&number, &next| next == number + 1);
    Some(runs.map(|run| [run[0], run.len() as u32]).collect())
}

/// Decodes the runs to a list of nodes. Returns `None` if the runs don't match the number of nodes with shapes, which
/// can happen after a model file has changed.
pub(super) fn read(runs: &[[u32; 2]], tree: &Tree) -> Option<Vec<Key>> {
    let keys = shaped_nodes(tree);
    let count: u64 = runs.iter().map(|&[_, count]| u64::from(count)).sum();
    let mut order = Vec::new();
    for &[first, count] in runs.iter().filter(|_| count == keys.len() as u64) {
        order.extend(keys.get(first as usize..)?.get(..count as usize)?);
    }
    (!order.is_empty()).then_some(order)
}

/// The nodes with shapes, parents first. Atoms are left out, since each has the tie rank of its set of spheres.
fn shaped_nodes(tree: &Tree) -> Vec<Key> {
    // A model's nodes keep their order. The order in which atoms were edited is not saved, so sort them by index.
    let rank = |&key: &Key| match *tree[key].origin() {
        Origin::Model { .. } => (0, 0),
        Origin::Atom(atom) => (1, atom),
        Origin::Own | Origin::Holder(_) => (2, 0),
    };
    let mut keys = tree.keys_with_siblings_sorted_by(rank);
    keys.retain(|&key| tree[key].unedited().shape.is_some() && !matches!(tree[key].origin(), Origin::Atom(_)));
    keys
}
