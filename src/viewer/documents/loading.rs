//! Reads one file on a background thread, so that the window stays responsive.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

use super::file_dialog::has_extension;
use crate::error::{Error, Result};
use crate::formats::OpenOptions;
use crate::scene::Scene;
use crate::viewer::names::file_name;

/// Whether a loaded file replaces the open scene or is added to it.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Replace,
    Add,
}

#[derive(Clone)]
pub(crate) struct Request {
    pub path: PathBuf,
    pub purpose: Purpose,
    /// The names that the user gave a table's columns.
    pub columns: Option<Vec<String>>,
}

impl Request {
    pub fn is_scene_file(&self) -> bool {
        has_extension(&self.path, &["json"])
    }
}

pub(crate) struct Progress {
    pub file_name: String,
    /// The fraction that has been read, from 0 to 1.
    pub done: f32,
}

pub(crate) struct Load {
    pub request: Request,
    /// The fraction that has been read, as the bits of an `f32`.
    done: Arc<AtomicU32>,
    thread: JoinHandle<Result<Scene>>,
}

impl Load {
    pub fn start(request: Request) -> Self {
        let done = Arc::<AtomicU32>::default();
        let Request { path, columns, .. } = request.clone();
        let shared = done.clone();
        let thread = std::thread::spawn(move || {
            let report = |done: f32| shared.store(done.to_bits(), Ordering::Relaxed);
            let mut options = OpenOptions::default().progress(&report);
            if let Some(columns) = columns {
                options = options.columns(columns);
            }
            Scene::open_with(path, &options)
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
