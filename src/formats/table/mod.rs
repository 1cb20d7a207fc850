//! Tables of numbers as people save them: point clouds, spheres and lists of pixels.
//!
//! | File | Job |
//! | --- | --- |
//! | `cells` | From a line to its cells |
//! | `names` | Which column a header's cell names |
//! | `lines`, `layout` | Finding the first row, and which columns are wanted |
//! | `decimals` | Decimal commas |
//! | `rows`, `doubts` | Reading the rows by that layout, and refusing ambiguous tables |
//! | `cloud`, `spheres`, `pixels` | From rows to a point cloud, spheres or pixels |

pub(crate) mod cells;
mod cloud;
mod decimals;
mod doubts;
mod layout;
mod lines;
mod names;
mod pixels;
mod rows;
mod spheres;

pub(super) use cloud::{cloud, read_cloud};
pub(super) use layout::names_coordinates;
pub(super) use spheres::read_spheres;
