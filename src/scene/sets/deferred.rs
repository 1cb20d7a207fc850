//! A ray tree that is built only once rays have shown that it will pay for itself.
//!
//! Until then, rays use the median-split BVH and report what that cost them. So the first pick never waits for a build,
//! and a mesh that changes in every frame never gets one. Nothing ever waits for a build in progress either.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::geometry::RayTree;

/// The tree is built once rays have tested one primitive for this many that there are. By then they have taken about
/// half as long as the build will.
const PRIMITIVES_PER_TEST: usize = 2;
/// Even the smallest set waits for this many tests.
const MIN_TESTS: usize = 256;
/// A tree over more primitives than this would take a noticeable time to build, so a lone ray leaves it to a new thread.
const QUICK_TO_BUILD: usize = 10_000;

/// A value that holds a ray tree, or nothing yet.
#[derive(Debug)]
pub(crate) struct Deferred<T = RayTree> {
    tree: OnceLock<T>,
    /// How many primitives rays have tested without the tree.
    tests: AtomicUsize,
}

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Self {
            tree: OnceLock::new(),
            tests: AtomicUsize::new(0),
        }
    }
}

/// A copy starts without a tree.
impl<T> Clone for Deferred<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Deferred<T> {
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.tree.get()
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.tree.get_mut()
    }

    /// Builds the tree unless it is there. `build` may decline. Two threads that call this at once both build.
    pub fn build(&self, build: impl FnOnce() -> Option<T>) {
        if self.get().is_none()
            && let Some(tree) = build()
        {
            _ = self.tree.set(tree);
        }
    }

    /// Counts the primitives that a ray tested without the tree. Returns true once, when it is time to build it.
    #[inline]
    pub fn is_due_after(&self, tests: usize, primitives: usize) -> bool {
        let due = MIN_TESTS + primitives / PRIMITIVES_PER_TEST;
        if tests == 0 || self.tests.load(Ordering::Relaxed) >= due {
            return false;
        }
        let before = self.tests.fetch_add(tests, Ordering::Relaxed);
        before < due && before + tests >= due
    }
}

/// Runs a build at once if it is quick, or if the caller is one of many parallel rays. Otherwise it gets a thread.
#[cold]
pub(super) fn build_soon<T: Send + Sync + 'static>(owner: &Arc<T>, primitives: usize, build: fn(&T)) {
    if primitives <= QUICK_TO_BUILD || rayon::current_thread_index().is_some() {
        build(owner);
    } else {
        let owner = Arc::clone(owner);
        // If the system has no thread to give, rays go on without the tree.
        _ = std::thread::Builder::new().spawn(move || build(&owner));
    }
}
