//! Readers of molecules.
//!
//! | File | Job |
//! | --- | --- |
//! | `pdb`, `mmcif` | The Protein Data Bank's two formats |
//! | `xyz` | XYZ, which may also be a table of points |

pub(super) mod mmcif;
pub(super) mod pdb;
pub(super) mod xyz;
