//! Room for code that recurses over a tree of nodes, whatever stack the caller has.

use super::fault::Parsed;
use crate::scene::MAX_DEPTH;

/// More than the JSON parser or a writer needs for one level, also without optimisation.
const BYTES_A_LEVEL: usize = 64 * 1024;

/// Runs something that recurses over up to [`MAX_DEPTH`] nodes.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> Parsed<T> + Send) -> Parsed<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(MAX_DEPTH * BYTES_A_LEVEL)
            .spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
