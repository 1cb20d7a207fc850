//! truepick for Python. It converts arguments and results, and calls the library with the GIL released.
//!
//! | File | Job |
//! | --- | --- |
//! | `scene`, `camera`, `picker` | The classes that Python code creates and calls |
//! | `answers` | The classes that they return |
//! | `arrays`, `errors` | Converting NumPy arrays, and raising Python exceptions and warnings |

#![forbid(unsafe_code)]

mod answers;
mod arrays;
mod camera;
mod errors;
mod picker;
mod scene;

#[pyo3::pymodule]
mod _truepick {
    #[pymodule_export]
    use crate::answers::{Audit, Hit, Maps};
    #[pymodule_export]
    use crate::camera::Camera;
    #[pymodule_export]
    use crate::errors::DeviceError;
    #[pymodule_export]
    use crate::picker::Picker;
    #[pymodule_export]
    use crate::scene::Scene;
}
