//! Questions about a view, answered on the CPU.
//!
//! | File or folder | Job |
//! | --- | --- |
//! | `hit`, `ids` | The answers, and the id image that they are read from |
//! | `cast/` | Casting rays |
//! | `verify/` | From a texel to a verdict and its proof |
//! | `pixel/` | Questions about one pixel, answered from an id image or by the ray cast |
//! | `bulk/` | Areas and maps |
//! | `host/` | The picks of another renderer |

#![forbid(unsafe_code)]

mod bulk;
mod cast;
mod hit;
mod host;
mod ids;
mod pixel;
mod verify;

pub use bulk::area::Area;
pub use bulk::maps::{Layers, Maps};
pub use bulk::rays::RaySpan;
pub use hit::{Hit, Pick, Reason, Snap, Verdict};
pub use host::buffers::{LentIndices, LentVertices, Scratch};
pub use host::lent::{Lent, Surface};
pub use host::surfaces::Nearest;
pub use ids::{IdImage, Texel};
pub use pixel::lookup::Query;
pub use pixel::true_face::StepFace;
pub(crate) use verify::audit::audit;
#[cfg(test)]
pub(crate) use verify::audit::audit_observed;
pub use verify::audit::{Agreement, Audit};
pub(crate) use verify::resolve::{Proof, resolve};
