//! Converts the library's errors to Python exceptions, and its warnings to Python warnings.

use pyo3::exceptions::{
    PyFileNotFoundError, PyIndexError, PyKeyError, PyMemoryError, PyOSError, PyRuntimeError, PyValueError,
};
use pyo3::prelude::*;
use truepick::{Error, ErrorKind};

pyo3::create_exception!(
    truepick,
    DeviceError,
    PyRuntimeError,
    "There is no usable Vulkan device, or it failed."
);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for truepick::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::FileNotFound => PyFileNotFoundError::new_err(message),
        ErrorKind::FileAccess => PyOSError::new_err(message),
        ErrorKind::NoSuchObject => PyKeyError::new_err(message),
        ErrorKind::OutsideImage => PyIndexError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::Unavailable | ErrorKind::DeviceLost | ErrorKind::Vulkan => DeviceError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn no_such_object(handle: i64) -> PyErr {
    PyKeyError::new_err(match u32::try_from(handle) {
        Ok(id) => format!("{id} is not an object: if it is an id from a map, maps.legend[{id}] is its object"),
        Err(_) => "the object is not in this scene".into(),
    })
}

pub fn warn(py: Python, messages: &[String]) -> PyResult<()> {
    for message in messages {
        py.import("warnings")?.call_method1("warn", (message,))?;
    }
    Ok(())
}
