//! The methods that read a [`Scene`](super::Scene).
//!
//! | File | Job |
//! | --- | --- |
//! | `inspect` | An object's relatives, names, transforms, flags and bounds |
//! | `census`, `shape_data` | How much the scene holds, and a copy of an object's geometry |
//! | `bond` | A molecule's bonds |
//! | `subset` | A world of only some objects |
//! | `map_ids` | The number of each object in an id map |
//! | `true_shapes` | Objects as measurements see them |
//! | `follow` | Updating a measurement after its objects have moved |

pub(super) mod bond;
pub(super) mod census;
mod follow;
mod inspect;
pub(super) mod map_ids;
pub(super) mod shape_data;
mod subset;
pub(super) mod true_shapes;
