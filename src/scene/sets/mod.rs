//! Sets of primitives, with the hierarchies that rays and culling search.
//!
//! | File | Job |
//! | --- | --- |
//! | `primitives`, `slot_copy` | A set of triangles, spheres, capsules, segments or points, with its BVH |
//! | `candidates`, `deferred` | Which of them a ray may meet, and when their ray tree is built |
//! | `extent` | Their tight bounding box |

mod candidates;
pub(super) mod deferred;
mod extent;
pub(super) mod primitives;
mod slot_copy;
