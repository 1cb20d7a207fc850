//! Reading a glTF into a model.
//!
//! | File | Job |
//! | --- | --- |
//! | `read`, `extensions` | Parsing and checking the file, and the extensions that are not read |
//! | `model`, `hierarchy`, `transform` | The nodes, their tree and their transforms |
//! | `mesh`, `material`, `animation` | What the nodes show, and how they move |
//! | `accessor`, `compressed` | Buffer views, accessors, meshopt and Draco |

mod accessor;
mod animation;
mod compressed;
mod extensions;
mod hierarchy;
mod material;
mod mesh;
mod model;
pub(super) mod read;
mod transform;
