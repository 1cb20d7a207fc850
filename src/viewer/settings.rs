//! What goes into the viewer, and what comes out.
//!
//! With `run`, these two types are its whole public API.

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
    /// The window's size in physical pixels; at first 1280×720.
    pub size: UVec2,
    /// Whether that size is multiplied by the display's scale, so that the panels fit on any display. At first it is not.
    pub(crate) size_is_logical: bool,
    /// The camera; at first the scene's [default](crate::Scene::default_camera).
    pub camera: Option<Camera>,
    /// Whether the panels are hidden, so that the scene fills the window.
    pub bare: bool,
    /// The files that the scene came from. They name the window, and a lone scene file is what Save writes.
    pub(crate) files: Vec<PathBuf>,
    /// Files to open once the window is there, in place of the scene. The viewer asks for a table's columns if they are
    /// in doubt.
    pub(crate) files_to_open: Vec<PathBuf>,
    /// The Vulkan device.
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
    /// The first frame, or the first with an image of this size, was presented.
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
        /// What was there.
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
        /// What went back.
        object: ObjectId,
    },
    /// An edit was undone.
    #[non_exhaustive]
    Undo {
        /// One of the objects that it touched.
        object: Option<ObjectId>,
    },
    /// An edit was redone.
    #[non_exhaustive]
    Redo {
        /// One of the objects that it touched.
        object: Option<ObjectId>,
    },
}
