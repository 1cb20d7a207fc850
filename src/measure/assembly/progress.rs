//! Long work on all cores, which reports how far it is and can be stopped.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Progress is reported about this many times.
const REPORTS: usize = 1024;

/// Gets the fraction that is done, from 0 to 1, on any thread. If it answers `Break`, the work ends with no result.
pub(crate) type Progress<'a> = &'a (dyn Fn(f32) -> ControlFlow<()> + Sync);

/// Runs work that nobody watches, and that therefore always has a result.
pub(super) fn unwatched<T>(work: impl FnOnce(Progress) -> Option<T>) -> T {
    work(&|_| ControlFlow::Continue(())).expect("nothing stops it")
}

/// Maps each input in parallel, and keeps the order. `None` if it was stopped.
pub(super) fn map<I: Sync, O: Send>(inputs: &[I], progress: Progress, work: impl Fn(&I) -> O + Sync) -> Option<Vec<O>> {
    let done = AtomicUsize::new(0);
    let map_chunk = |chunk: &[I]| {
        let before = done.fetch_add(chunk.len(), Ordering::Relaxed);
        progress(before as f32 / inputs.len() as f32).continue_value()?;
        Some(chunk.iter().map(&work).collect::<Vec<O>>())
    };
    let chunks: Option<Vec<_>> = inputs.par_chunks(inputs.len() / REPORTS + 1).map(map_chunk).collect();
    let mut outputs = Vec::with_capacity(inputs.len());
    for chunk in chunks? {
        outputs.extend(chunk);
    }
    Some(outputs)
}
