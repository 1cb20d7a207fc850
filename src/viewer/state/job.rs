//! Long work on other threads, so that the window stays responsive.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::measure::Progress;

/// A frame waits this long for a job that it has started, so that a quick result is shown without a flicker.
const FIRST_WAIT: Duration = Duration::from_millis(8);

/// What is shown of a job while it runs.
#[derive(Clone, Copy)]
pub(crate) struct Status {
    pub name: &'static str,
    pub since: Instant,
    /// The fraction that is done, from 0 to 1.
    pub done: f32,
}

#[derive(Default)]
struct Signals {
    /// The fraction that is done, as the bits of an `f32`.
    done: AtomicU32,
    should_stop: AtomicBool,
}

/// Work in progress. Dropping it asks the work to stop.
pub(super) struct Job<T> {
    name: &'static str,
    since: Instant,
    signals: Arc<Signals>,
    result: Receiver<Option<T>>,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, which returns `None` if it was stopped.
    pub fn start(name: &'static str, work: impl FnOnce(Progress) -> Option<T> + Send + 'static) -> Self {
        let signals = Arc::<Signals>::default();
        let (sender, result) = mpsc::channel();
        let shared = signals.clone();
        let report = move |done: f32| {
            // The bits of positive floats have the same order as the floats.
            shared.done.fetch_max(done.to_bits(), Ordering::Relaxed);
            match shared.should_stop.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        std::thread::spawn(move || {
            // A pool of its own, since drawing and picking must not wait for the global one.
            if let Ok(pool) = rayon::ThreadPoolBuilder::new().build() {
                _ = sender.send(pool.install(|| work(&report)));
            }
        });
        Self {
            name,
            since: Instant::now(),
            signals,
            result,
        }
    }

    /// `Break` once the work has ended, with its result unless it was stopped or failed.
    pub fn poll(&self) -> ControlFlow<Option<T>> {
        match self
            .result
            .recv_timeout(FIRST_WAIT.saturating_sub(self.since.elapsed()))
        {
            Ok(result) => ControlFlow::Break(result),
            Err(RecvTimeoutError::Disconnected) => ControlFlow::Break(None),
            Err(RecvTimeoutError::Timeout) => ControlFlow::Continue(()),
        }
    }
}

impl<T> Job<T> {
    pub fn status(&self) -> Status {
        Status {
            name: self.name,
            since: self.since,
            done: f32::from_bits(self.signals.done.load(Ordering::Relaxed)),
        }
    }

    fn stop(&self) {
        self.signals.should_stop.store(true, Ordering::Relaxed);
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A result that a job computes from a basis, and computes again when the basis changes. One job runs at a time.
pub(super) struct Derived<Basis, T> {
    running: Option<(Basis, Job<T>)>,
    /// The basis of the last job that was neither stopped nor replaced.
    finished: Option<Basis>,
    latest: Option<T>,
    is_current: bool,
}

impl<Basis, T> Default for Derived<Basis, T> {
    fn default() -> Self {
        Self {
            running: None,
            finished: None,
            latest: None,
            is_current: false,
        }
    }
}

impl<Basis: PartialEq + Clone, T: Send + 'static> Derived<Basis, T> {
    /// Collects a finished job's result. If that is not for `basis`, calls `start`, which may decline to start a job.
    pub fn refresh(&mut self, basis: &Basis, start: impl FnOnce() -> Option<Job<T>>) {
        self.collect(basis);
        if self.running.is_none() && self.finished.as_ref() != Some(basis) {
            self.running = start().map(|job| (basis.clone(), job));
            if self.running.is_none() {
                self.finished = Some(basis.clone());
                self.latest = None;
            }
            self.collect(basis);
        }
        self.is_current = self.finished.as_ref() == Some(basis);
    }

    fn collect(&mut self, wanted: &Basis) {
        let Some((basis, job)) = &self.running else { return };
        if basis != wanted {
            job.stop();
        }
        if let ControlFlow::Break(result) = job.poll() {
            let was_stopped = result.is_none() && job.signals.should_stop.load(Ordering::Relaxed);
            if !was_stopped {
                self.finished = Some(basis.clone());
                self.latest = result;
            }
            self.running = None;
        }
    }

    /// Drops the last result, so that it is computed again even for the same basis.
    pub fn forget(&mut self) {
        self.finished = None;
        self.latest = None;
    }

    /// The result for the basis of the last refresh, once it is there.
    pub fn current(&self) -> Option<&T> {
        self.latest.as_ref().filter(|_| self.is_current)
    }

    /// Takes the [current](Self::current) result. It is not computed again until the basis changes.
    pub fn take(&mut self) -> Option<T> {
        self.latest.take_if(|_| self.is_current)
    }

    /// The last result, which may be for an earlier basis.
    pub fn latest(&self) -> Option<&T> {
        self.latest.as_ref()
    }

    pub fn status(&self) -> Option<Status> {
        self.running.as_ref().map(|(_, job)| job.status())
    }
}
