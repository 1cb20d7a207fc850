//! The ray tree: a bounding volume hierarchy (BVH) that is built for fast ray casts.
//!
//! Every set of primitives gets a median-split [`Bvh`](super::Bvh) at once, which is quick to build and also serves
//! culling. The ray tree takes longer to build, and replaces that one for rays once enough of them have been cast. Both
//! only propose candidates. The same f64 test then decides, so a ray's answer does not depend on the tree.
//!
//! The tree is eight wide, and is built top-down with the surface area heuristic (SAH). A long, thin triangle is
//! referred to from several leaves, each with the box of one piece of it. A leaf holds a *packet* of up to eight
//! triangles or spheres, which are tested at once in f32.
//!
//! | File | Job |
//! | --- | --- |
//! | `layout` | How nodes and leaves are stored |
//! | `pieces` | Cutting long triangles into pieces with tighter boxes |
//! | `sah` | Dividing boxes into a hierarchy by the surface area heuristic |
//! | `island` | One hierarchy, with the centre that its f32 coordinates are relative to |
//! | `tree` | `RayTree`: one island, or several for parts that lie very far apart |
//! | `filters` | The conservative f32 tests of eight boxes, triangles or spheres |
//! | `walk` | Following a ray through an island |
//! | `nearest` | Searching an island for the triangles that are nearest to a point |
//! | `lanes`, `avx2` | Eight floats at once: portably (SSE2 or NEON), and with AVX2 where the CPU has it |

#[cfg(target_arch = "x86_64")]
mod avx2;
mod filters;
mod island;
mod lanes;
mod layout;
mod nearest;
mod pieces;
mod sah;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

pub(crate) use nearest::Metric;
pub(crate) use tree::RayTree;
pub(crate) use walk::{Order, Span};
