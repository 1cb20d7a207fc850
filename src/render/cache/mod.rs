//! GPU resources that are cached between passes.
//!
//! | File | Job |
//! | --- | --- |
//! | `sizes` | How large a chunk's triangles are |
//! | `store`, `chunk` | Geometry |
//! | `textures` | Textures |
//! | `pipelines`, `shaders` | Pipelines and their SPIR-V |

pub(super) mod chunk;
pub(super) mod pipelines;
pub(super) mod shaders;
pub(super) mod sizes;
pub(super) mod store;
pub(super) mod textures;
