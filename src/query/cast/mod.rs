//! Casting rays through a world, in f64.
//!
//! | File | Job |
//! | --- | --- |
//! | `crossing` | Following one ray, and the rule for ties |
//! | `tile` | Casting the rays of many neighbouring pixels together |
//! | `thin` | Where a free ray meets lines and points |
//! | `cutout` | Where an alpha-masked triangle is solid |
//! | `rect_search` | Finding the primitives that may touch a rectangle of the image |

pub(super) mod crossing;
pub(super) mod cutout;
pub(super) mod rect_search;
mod thin;
pub(super) mod tile;
