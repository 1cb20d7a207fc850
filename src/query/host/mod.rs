//! Confirming the picks of a *host*: another renderer that uses this library.
//!
//! | File | Job |
//! | --- | --- |
//! | `lent`, `buffers` | The shapes that a host lends, and their vertex and index buffers |
//! | `loan` | Testing a ray against one lent shape |
//! | `surfaces` | Confirming and proving a host's texel |

pub(super) mod buffers;
pub(super) mod lent;
mod loan;
pub(super) mod surfaces;
