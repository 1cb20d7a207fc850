//! Checking what the GPU drew against the ray.
//!
//! | File | Job |
//! | --- | --- |
//! | `resolve` | From one texel to a verdict and its proof |
//! | `world_surfaces` | The surfaces that a scene's texels name |
//! | `audit` | Confirming and proving every pixel of an image |

pub(super) mod audit;
pub(super) mod resolve;
pub(super) mod world_surfaces;
