//! Recording draw calls.
//!
//! | File | Job |
//! | --- | --- |
//! | `draws`, `binder` | The calls, and the state that they bind |
//! | `record`, `exact`, `analytic` | The data for an item, and primitives that are prepared in f64 |

mod analytic;
pub(super) mod binder;
pub(super) mod draws;
mod exact;
pub(super) mod record;
