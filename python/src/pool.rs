//! The thread pool that all work runs on.
//!
//! A forked process inherits a pool but not its threads, and would wait for them for ever. So each process makes a pool of
//! its own, and nothing here uses rayon's global one.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// This process's pool. The caller holds the GIL, so no other thread can fork while the lock is held.
pub fn current(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let process = std::process::id();
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((owner, pool)) = *known
        && owner == process
    {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool = Box::leak(Box::new(
        pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?,
    ));
    *known = Some((process, pool));
    Ok(pool)
}

/// Runs `work` on the pool, with the GIL released.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = current(py)?;
    Ok(py.detach(|| pool.install(work)))
}
