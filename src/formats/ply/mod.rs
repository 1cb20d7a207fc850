//! PLY meshes and point clouds, as text or binary of either byte order.
//!
//! A PLY is a list of tables, which it calls elements. Their columns are called properties.
//!
//! | File | Job |
//! | --- | --- |
//! | `header` | Which elements there are, and how they are encoded |
//! | `body` | Their rows, as numbers |
//! | `read`, `vertices` | From those rows to vertices and faces |
//! | `write` | From a scene's points to a file |

mod body;
mod header;
mod read;
mod vertices;
mod write;

pub(super) use read::read;
pub(super) use write::write;
