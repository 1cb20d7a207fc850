//! The passes of a whole frame.
//!
//! | File | Job |
//! | --- | --- |
//! | `canvas` | The frame's images |
//! | `shadow`, `relief` | The shadow map; ambient occlusion, edge lines and eye-dome lighting |
//! | `composite`, `flat` | The final picture, and the panels over it |

pub(super) mod canvas;
pub(super) mod composite;
pub(super) mod flat;
mod relief;
mod shadow;
