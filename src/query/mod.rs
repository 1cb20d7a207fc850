//! Questions about a view, answered on the CPU.
//!
//! | File | Job |
//! | --- | --- |
//! | `hit`, `ids` | The answers, and the id image that they are read from |
//! | `crossing`, `cast`, `tile` | The ray cast, its rule for ties, and many pixels' rays at once |
//! | `resolve` | From a texel to a verdict and its proof |
//! | `world_surfaces`, `host` | The surfaces behind the texels of a scene, and of another renderer |
//! | `lookup`, `snap` | From the answers around a pixel to one answer |
//! | `filter` | Picking through what a filter rejects |
//! | `area`, `audit`, `maps` | The same over many pixels |
//! | `lent`, `buffers`, `loan` | The shapes that another renderer lends, and testing a ray against one |
//! | `rect_search` | The primitives that may touch a rectangle of the image |
//! | `cutout` | Where an alpha-masked triangle is solid |
//! | `measure` | What lies between two hits |

#![forbid(unsafe_code)]

mod area;
mod audit;
mod buffers;
mod cast;
mod crossing;
mod cutout;
mod filter;
mod hit;
mod host;
mod ids;
mod lent;
mod loan;
mod lookup;
mod maps;
mod measure;
mod rect_search;
mod resolve;
mod snap;
mod tile;
mod world_surfaces;

pub use area::Area;
pub(crate) use audit::audit;
#[cfg(test)]
pub(crate) use audit::audit_observed;
pub use audit::{Agreement, Audit};
pub use buffers::{LentIndices, LentVertices, Scratch};
pub use hit::{Hit, Pick, Reason, Snap, Verdict};
pub use host::Nearest;
pub use ids::{IdImage, Texel};
pub use lent::{Lent, Surface};
pub use lookup::Query;
pub use maps::{Layers, Maps};
pub use measure::Measurement;
pub(crate) use measure::{PARALLEL_DEGREES, degrees_between};
pub(crate) use resolve::{Proof, resolve};
