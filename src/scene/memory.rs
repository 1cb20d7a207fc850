//! Checking that memory is available before a large allocation, since Rust aborts when an ordinary allocation fails.

use crate::error::{Result, ensure};

/// Allocations of fewer bytes than this are not checked.
const SMALL: usize = 1 << 24;

/// Fails unless `count` values of `bytes_each` bytes could be allocated now.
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
