//! Reading one file on a thread of its own, so that the window stays alive.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

use super::names::file_name;
use crate::error::{Error, Result};
use crate::scene::Scene;

/// What a file does to the open scene.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Replace,
    Add,
}

#[derive(Clone)]
pub(super) struct Request {
    pub path: PathBuf,
    pub purpose: Purpose,
}

pub(super) struct Progress {
    pub file_name: String,
    /// From 0 to 1.
    pub done: f32,
}

pub(super) struct Load {
    pub request: Request,
    /// The bits of the share that is done.
    done: Arc<AtomicU32>,
    thread: JoinHandle<Result<Scene>>,
}

impl Load {
    pub fn start(request: Request) -> Self {
        let done = Arc::<AtomicU32>::default();
        let path = request.path.clone();
        let shared = done.clone();
        let thread = std::thread::spawn(move || {
            Scene::open_with_progress(path, |done| shared.store(done.to_bits(), Ordering::Relaxed))
        });
        Self { request, done, thread }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            file_name: file_name(&self.request.path),
            done: f32::from_bits(self.done.load(Ordering::Relaxed)),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn into_scene(self) -> Result<Scene> {
        self.thread
            .join()
            .unwrap_or_else(|_| Err(Error::invalid("reading it ended unexpectedly")))
    }
}
