//! The bounding volume hierarchy (BVH) that every set of primitives has. It serves culling and searches, and also rays
//! until a [`RayTree`](super::RayTree) has been built.
//!
//! Primitives are sorted by median splits, and a primitive's position in that order is its *slot*. The tree over the
//! slots is complete and four wide, so it needs no pointers. A *cell* (a node of the tree) covers one range of slots,
//! which is one draw call. Its parent is at `index / 4`, which is how a refit walks to the root. Boxes are stored in
//! f32 relative to the tree's own centre, rounded outwards.
//!
//! | File | Job |
//! | --- | --- |
//! | `boxes` | How boxes are stored: in f32, four siblings together |
//! | `typical` | Where most primitives lie, and how large they are |
//! | `sort` | Ordering primitives into slots |
//! | `tree` | Building, refitting and walking the tree |
//! | `cast`, `nearest` | Ray traversal, and the search for what is nearest to a point |

mod boxes;
mod cast;
mod nearest;
mod sort;
mod tree;
mod typical;

pub(super) use boxes::{Faces, MAXIMA, NO_FACES, narrow};
pub(crate) use cast::Bundle;
pub(crate) use tree::{Bvh, Cell};
pub(super) use typical::Typical;
