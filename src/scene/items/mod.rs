//! The scene as it is drawn and picked: a flat list of items.
//!
//! | File | Job |
//! | --- | --- |
//! | `item` | One part of one node's shape, placed in the world |
//! | `world` | All items, with the BVH over them and the section planes |
//! | `item_tree` | The ray tree over the items |
//! | `changes` | Which items changed in the last revisions |
//! | `caps` | The faces that close a section's cut |

pub(super) mod caps;
mod changes;
pub(super) mod item;
mod item_tree;
pub(super) mod world;
