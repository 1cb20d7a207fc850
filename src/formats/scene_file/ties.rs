//! The order in which nodes win exact ties, for a scene whose nodes were not added in the order of its file.
//!
//! The nodes that have shapes are numbered through the tree. `tie_order` lists those numbers from the node that loses
//! every tie to the one that wins them all, as runs of `[first, count]`.

use crate::scene::{Key, Origin, Tree};

/// `None` if reading the file gives this order anyway.
pub(super) fn write(tree: &Tree) -> Option<Vec<[u32; 2]>> {
    let keys = shaped_nodes(tree);
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    order.sort_by_key(|&number| tree[keys[number as usize]].tie_rank());
    // A reader adds what is attached to a model's part only after the whole model.
    let is_attached =
        |key: Key| !tree[key].is_in_model() && tree.parent(key).is_some_and(|parent| tree[parent].is_in_model());
    if order.is_sorted() && !tree.keys().any(is_attached) {
        return None;
    }
    let runs = order.chunk_by(|&number, &next| next == number + 1);
    Some(runs.map(|run| [run[0], run.len() as u32]).collect())
}

/// The nodes in the order of the runs. `None` if those don't count the nodes that there are, as after a model changed.
pub(super) fn read(runs: &[[u32; 2]], tree: &Tree) -> Option<Vec<Key>> {
    let keys = shaped_nodes(tree);
    let count: u64 = runs.iter().map(|&[_, count]| u64::from(count)).sum();
    let mut order = Vec::new();
    for &[first, count] in runs.iter().filter(|_| count == keys.len() as u64) {
        order.extend(keys.get(first as usize..)?.get(..count as usize)?);
    }
    (!order.is_empty()).then_some(order)
}

/// The nodes with shapes, parents first. An atom has its set's rank, and is left out.
fn shaped_nodes(tree: &Tree) -> Vec<Key> {
    // A model's nodes keep their order. The order in which atoms were edited is not saved, so they go by their numbers.
    let rank = |&key: &Key| match *tree[key].origin() {
        Origin::Model { .. } => (0, 0),
        Origin::Atom(atom) => (1, atom),
        Origin::Own | Origin::Holder(_) => (2, 0),
    };
    let mut keys = tree.keys_with_siblings_sorted_by(rank);
    keys.retain(|&key| tree[key].unedited().shape.is_some() && !matches!(tree[key].origin(), Origin::Atom(_)));
    keys
}
