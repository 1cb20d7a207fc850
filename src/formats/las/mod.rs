//! LAS and LAZ, versions 1.0 to 1.5. A COPC file is a LAZ with an index, and is read whole.
//!
//! | File | Job |
//! | --- | --- |
//! | `header` | The header, and the records that follow it |
//! | `coordinate_system` | The coordinate system, and its units |
//! | `fields` | The layout of a point's record |
//! | `chunks` | LAZ's compressed chunks |
//! | `read` | From records to a cloud |
//! | `records`, `write` | From a scene's points to records, and from those to a file |

mod chunks;
mod coordinate_system;
mod fields;
mod header;
mod read;
mod records;
mod write;

pub(super) use read::read;
pub(super) use write::{Compression, write};
