//! The contents of a model file. A model never changes once it is read.
//!
//! | File | Job |
//! | --- | --- |
//! | `model` | The file's nodes and shapes, as every reader returns them |
//! | `animation`, `skin` | Keyframes, morph targets and skins |
//! | `point_values`, `classes` | A point cloud's columns of values, and the names and colours of its classes |

pub(super) mod animation;
pub(crate) mod classes;
pub(super) mod model;
pub(super) mod point_values;
pub(super) mod skin;
