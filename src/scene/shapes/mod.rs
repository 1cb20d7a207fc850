//! Geometry and materials, shared between nodes.
//!
//! | File | Job |
//! | --- | --- |
//! | `shape` | `Shape`, and the constructors that users call |
//! | `material` | Colours, alpha and textures |
//! | `atom_names`, `bonds` | A molecule's residues and chains, and which atoms are bonded |
//! | `mask` | Which atoms or points of a set are left out |
//! | `flat_shape`, `role` | Shapes that a model scales to zero on one axis, and a slicer's helper meshes |

pub(super) mod atom_names;
mod bonds;
pub(super) mod flat_shape;
pub(super) mod mask;
pub(super) mod material;
pub(super) mod role;
pub(super) mod shape;
