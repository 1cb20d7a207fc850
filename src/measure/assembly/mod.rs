//! Questions about a set of objects as solids: nearest points, clashes, area and volume.
//!
//! | File | Job |
//! | --- | --- |
//! | `members` | `Assembly` itself: a snapshot of the objects, with a BVH over them |
//! | `member`, `placed` | One object; a mesh under its transform |
//! | `nearest` | The nearest place to a point |
//! | `gap`, `pieces` | The nearest points of two objects; the walk over their BVHs |
//! | `depth`, `soundings` | How far one surface reaches into another solid; the bounds that this rests on |
//! | `true_faces`, `true_gap` | Rays on a STEP solid; refining a gap or an overlap onto true faces |
//! | `clash` | Whether two objects are apart, touch or overlap, and which pairs do |
//! | `size` | Area and volume |
//! | `progress` | Long work on all cores, which reports how far it is and can be stopped |

mod clash;
mod depth;
mod gap;
mod member;
mod members;
mod nearest;
mod pieces;
mod placed;
mod progress;
mod size;
mod soundings;
mod true_faces;
mod true_gap;

pub use clash::{Clash, Contact};
pub(crate) use member::{Form, Member};
pub use members::Assembly;
pub use nearest::Proximity;
pub(crate) use placed::Placed;
pub(crate) use progress::Progress;
pub use size::{NoVolume, Size};
