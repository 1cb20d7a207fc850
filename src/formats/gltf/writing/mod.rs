//! Saving a scene as GLB, by patching its first glTF.
//!
//! | File | Job |
//! | --- | --- |
//! | `patch`, `base` | Applying the scene's edits, and the glTF that they are applied to |
//! | `document` | The JSON and the binary chunk that are being written |
//! | `export`, `export_geometry` | Shapes that the patched glTF doesn't contain |
//! | `decompose`, `instancing`, `recolor` | Transforms, instances and new colours |
//! | `outside` | Files that the glTF names outside its own folder |

mod base;
mod decompose;
mod document;
mod export;
mod export_geometry;
mod instancing;
pub(super) mod outside;
pub(super) mod patch;
mod recolor;
