//! Questions about a view: the ray cast, id images, confirmation, snapping, areas and the audit.

#![forbid(unsafe_code)]

mod area;
pub(crate) mod audit;
mod cast;
pub(crate) mod confirm;
mod contact;
mod cutout;
mod hit;
mod host;
mod ids;
mod measure;
mod precision;
pub(crate) mod radius;
mod snap;

pub use area::{Area, Region};
pub use audit::{Agreement, Audit};
pub use hit::{Hit, Pick, Reason, Verdict};
pub use host::{Lent, Surface};
pub use ids::{IdImage, Texel};
pub use measure::Measurement;
pub use precision::Precision;
pub use snap::Snap;
