//! The methods that change a [`Scene`](super::Scene).
//!
//! | File | Job |
//! | --- | --- |
//! | `edit`, `reparent`, `attributes` | Adding, moving, removing and reparenting; names, colours and shapes |
//! | `restyle` | Showing a cloud or a molecule in another size or colouring |
//! | `units` | The scene's unit and up axis |
//! | `builder` | Making a scene from files |

pub(super) mod attributes;
pub(super) mod builder;
pub(super) mod edit;
pub(super) mod reparent;
mod restyle;
mod units;
