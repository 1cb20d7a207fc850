//! LAS and LAZ, versions 1.0 to 1.4. A COPC file is a LAZ with an index, and is read whole.
//!
//! | File | Job |
//! | --- | --- |
//! | `header` | The header, and the records that follow it |
//! | `fields` | What lies where in a point's record |
//! | `chunks` | LAZ's compressed chunks |
//! | `read` | From records to a cloud |

mod chunks;
mod fields;
mod header;
mod read;

pub(super) use read::read;
