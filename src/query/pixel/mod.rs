//! Questions about one pixel and its neighbours.
//!
//! | File | Job |
//! | --- | --- |
//! | `lookup` | `Query`, and choosing one answer among those within its radius |
//! | `snap` | Moving a hit to a visible vertex or edge |
//! | `true_face` | Which face of a STEP file a hit is on |
//! | `filter` | Picking through the objects that a filter rejects |
//! | `ray_method` | `Scene::cast` and its relatives, which answer without a GPU |

mod filter;
pub(super) mod lookup;
mod ray_method;
mod snap;
pub(super) mod true_face;
