//! Asking for memory before it is needed, since Rust ends the process when an ordinary allocation fails.

use crate::error::{Result, ensure};

/// Less than this is not worth asking for.
const SMALL: usize = 1 << 24;

/// Fails unless so many more things of a size could be allocated now.
pub(crate) fn require_memory(count: usize, bytes_each: usize) -> Result<()> {
    let bytes = count.saturating_mul(bytes_each);
    if bytes < SMALL {
        return Ok(());
    }
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes).is_ok();
    // An allocation that nothing uses would be optimised away, and so never fail.
    std::hint::black_box(&mut trial);
    ensure!(
        is_granted,
        "it is too large for this machine's memory: it needs {} MiB more",
        bytes >> 20
    );
    Ok(())
}
