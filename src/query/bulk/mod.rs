//! Questions about many pixels at once.
//!
//! | File | Job |
//! | --- | --- |
//! | `area` | Box and lasso selection |
//! | `maps` | Id, depth and other maps |
//! | `colors` | The colour map |
//! | `rays` | Batches of free rays, and occlusion tests |

pub(super) mod area;
mod colors;
pub(super) mod maps;
pub(super) mod rays;
