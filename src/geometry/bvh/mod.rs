//! The one bounding volume hierarchy that serves culling and the ray cast.
//!
//! Primitives are sorted into *slots* by median splits, and the tree over them is complete and four wide. It therefore
//! has no pointers: a cell's slots are one range, which is one draw, and a refit walks `index / 4` to the root.
//! Boxes are f32 about the tree's own centre, rounded outwards.
//!
//! | File | Job |
//! | --- | --- |
//! | `boxes` | How boxes are stored: in f32, four siblings together |
//! | `sort` | Ordering primitives into slots |
//! | `tree` | Building, refitting and walking the tree |
//! | `cast` | Following a ray through it |

mod boxes;
mod cast;
mod sort;
mod tree;

pub(crate) use cast::Bundle;
pub(crate) use tree::{Bvh, Cell};
