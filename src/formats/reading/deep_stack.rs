//! A thread with a large stack, for code that recurses over a node tree. The caller's own stack may be too small.

use super::fault::Parsed;
use crate::scene::MAX_DEPTH;

/// The stack size per tree level. This is more than the JSON parser or any writer needs, even in a debug build.
const BYTES_A_LEVEL: usize = 64 * 1024;

/// Runs `work` on a thread whose stack is large enough to recurse [`MAX_DEPTH`] levels deep.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> Parsed<T> + Send) -> Parsed<T> {
    let stack_size = MAX_DEPTH * BYTES_A_LEVEL;
    if rayon::current_thread_index().is_some() {
        // The caller has a thread pool of its own, as a forked process must. A plain thread would use the global pool.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        return pool.stack_size(stack_size).build()?.install(work);
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(stack_size)
            .spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
