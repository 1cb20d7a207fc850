//! Questions about many pixels at once.
//!
//! | File | Job |
//! | --- | --- |
//! | `area` | Box and lasso selection |
//! | `maps` | Id, depth and other maps |

pub(super) mod area;
pub(super) mod maps;
