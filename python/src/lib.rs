//! truepick for Python. It converts arguments and results, and calls the library with the GIL released.
//!
//! | File | Job |
//! | --- | --- |
//! | `scene`, `camera`, `picker` | The classes that Python code creates and calls |
//! | `batches` | A scene's rays, occlusion tests and nearest points, in pieces that Ctrl-C can end |
//! | `handles` | The integers that stand for objects |
//! | `answers` | Filling the classes of `truepick/_answers.py` |
//! | `pool` | Running the library on threads that belong to this process |
//! | `arrays`, `errors` | Converting NumPy arrays, and raising Python exceptions and warnings |

#![forbid(unsafe_code)]

mod answers;
mod arrays;
mod batches;
mod camera;
mod errors;
mod handles;
mod picker;
mod pool;
mod scene;

#[pyo3::pymodule]
mod _truepick {
    #[pymodule_export]
    use crate::camera::Camera;
    #[pymodule_export]
    use crate::errors::DeviceError;
    #[pymodule_export]
    use crate::picker::Picker;
    #[pymodule_export]
    use crate::scene::Scene;
}
