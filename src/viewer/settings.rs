//! The settings that start the viewer, and the events that it reports.
//!
//! These two types and `run` are the viewer's whole public API.

use std::path::PathBuf;

use glam::UVec2;

use crate::geometry::Camera;
use crate::gpu::Options;
use crate::query::Pick;
use crate::scene::ObjectId;

/// How the viewer starts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The window's size in physical pixels. The default is 1280×720.
    pub size: UVec2,
    /// Whether `size` is multiplied by the display's scale factor, so that the panels fit on any display. The default
    /// is false.
    pub(crate) size_is_logical: bool,
    /// The initial camera. If it is `None`, the viewer starts from the scene's [default
    /// camera](crate::Scene::default_camera).
    pub camera: Option<Camera>,
    /// Whether the panels are hidden, so that the scene fills the window.
    pub bare: bool,
    /// The files that the scene came from, for the window's title. If there is just one and it is a scene file, Save
    /// writes to it.
    pub(crate) files: Vec<PathBuf>,
    /// Files to load once the window is open, which then replace the scene. If a table's columns are ambiguous, the
    /// viewer asks the user about them.
    pub(crate) files_to_open: Vec<PathBuf>,
    /// The options for the Vulkan device.
    pub options: Options,
}

impl Settings {
    /// Sets the window's size.
    #[must_use]
    pub fn size(self, size: impl Into<UVec2>) -> Self {
        Self {
            size: size.into(),
            ..self
        }
    }

    /// Sets the camera.
    #[must_use]
    pub fn camera(self, camera: Camera) -> Self {
        Self {
            camera: Some(camera),
            ..self
        }
    }

    /// Sets whether the panels are hidden.
    #[must_use]
    pub fn bare(self, bare: bool) -> Self {
        Self { bare, ..self }
    }

    /// Sets the Vulkan device.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: UVec2::new(1280, 720),
            size_is_logical: false,
            camera: None,
            bare: false,
            files: Vec::new(),
            files_to_open: Vec::new(),
            options: Options::default(),
        }
    }
}

/// Something that happened in the viewer. Pixels are physical, from the top left of the scene's image.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The viewer presented its first frame, or its first frame since the scene's image changed size.
    #[non_exhaustive]
    Ready {
        /// The image's size.
        size: UVec2,
    },
    /// A press and release with no drag.
    #[non_exhaustive]
    Click {
        /// Where the button went down.
        pixel: UVec2,
        /// The pick at that pixel, or `None` for the background.
        pick: Option<Pick>,
    },
    /// A drag began.
    #[non_exhaustive]
    DragStart {
        /// Where the button went down.
        pixel: UVec2,
        /// What was grabbed.
        pick: Pick,
    },
    /// A drag was let go.
    #[non_exhaustive]
    DragEnd {
        /// What was dragged.
        object: ObjectId,
    },
    /// A drag was cancelled.
    #[non_exhaustive]
    DragCancel {
        /// The dragged object, which is back where it started.
        object: ObjectId,
    },
    /// An edit was undone.
    #[non_exhaustive]
    Undo {
        /// One of the objects that the edit affected, if any.
        object: Option<ObjectId>,
    },
    /// An edit was redone.
    #[non_exhaustive]
    Redo {
        /// One of the objects that the edit affected, if any.
        object: Option<ObjectId>,
    },
}
