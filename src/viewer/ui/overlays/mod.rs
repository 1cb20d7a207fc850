//! What is painted over the scene's image.
//!
//! | File | Job |
//! | --- | --- |
//! | `marks`, `dimensions` | The picked point, handles and gestures; measurements |
//! | `difference` | The picture that compares the ID buffer with the ray cast |
//! | `banners`, `compass`, `legend` | Progress and messages; the axes in the corner; the values of a colour ramp |
//! | `floor` | The grid at height 0 |
//! | `picture` | A screenshot, with the overlays that belong in one |
//! | `projector` | Projecting places in the scene to egui's shapes |

pub(super) mod banners;
pub(super) mod compass;
pub(super) mod difference;
pub(super) mod dimensions;
pub(super) mod floor;
pub(super) mod legend;
pub(super) mod marks;
pub(super) mod picture;
pub(super) mod projector;
