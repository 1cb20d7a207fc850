//! The flags that the commands share, and the scene, view and picker that they make.
//!
//! Every command that draws takes [`ViewFlags`]. Commands without a window take them inside a [`SceneInput`].

use std::path::{Path, PathBuf};

use crate::formats::{OpenOptions, Outputs};
use crate::geometry::{Camera, Plane, View};
use crate::gpu::Options;
use crate::picking::Picker;
use crate::scene::Scene;
use glam::UVec2;

use super::failure::{Failure, in_flag};
use super::output::note;
use super::{parse, progress};

/// The word that stands for the built-in scene where a file is expected.
pub const DEMO: &str = "demo";
const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Method {
    /// Read the Vulkan ID buffer, then confirm the hit with a ray and prove that nothing is nearer
    Id,
    /// Use only the analytic ray cast; needs no Vulkan
    Ray,
}

#[derive(clap::Args)]
#[command(next_help_heading = "View")]
pub struct ViewFlags {
    /// The image's size in physical pixels [default: 1280x720, times the display's scale for a window with panels]
    #[arg(long = "size", value_name = "WxH", value_parser = parse::size)]
    pub given_size: Option<UVec2>,
    /// A camera file [default: the scene's own camera, else one that frames it]
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// A table's columns in order, such as id,y,x,z,code [default: as its header says]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The unit of the coordinates, such as mm or inch; moves nothing, but exports and joined files are converted by it
    /// [default: as the files say]
    #[arg(long)]
    unit: Option<String>,
    /// Pose the first animation at this time
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    time: Option<f64>,
    /// A section plane that keeps Ax+By+Cz+D >= 0; up to six [default: a scene file's own]
    #[arg(long, value_name = "A,B,C,D", allow_hyphen_values = true, value_parser = parse::plane)]
    clip: Vec<Plane>,
    /// Cap the solids that a section plane cuts, so that each cut is closed by a face
    #[arg(long)]
    cap: bool,
    /// Let picks pass through anything transparent
    #[arg(long)]
    skip_transparent: bool,
    /// A Vulkan device from `truepick devices` [default: the best]
    #[arg(long, value_name = "NAME|INDEX")]
    device: Option<String>,
    /// Turn on the Vulkan validation layer, and print its messages
    #[arg(long)]
    debug_vulkan: bool,
}

impl ViewFlags {
    pub fn size(&self) -> UVec2 {
        self.given_size.unwrap_or(DEFAULT_SIZE)
    }

    /// Opens and merges the files, or the demo if there are none, and applies the flags to the scene.
    pub fn scene(&self, paths: &[PathBuf]) -> Result<Scene, Failure> {
        let mut scene = self.open_merged(paths)?;
        if self.time.is_some() {
            scene.set_time(self.time).map_err(in_flag("--time"))?;
        }
        if !self.clip.is_empty() {
            scene.set_sections(&self.clip).map_err(in_flag("--clip"))?;
        }
        if self.cap {
            scene.set_caps(true).map_err(in_flag("--cap"))?;
        }
        if self.skip_transparent {
            scene.set_skip_transparent(true);
        }
        Ok(scene)
    }

    /// The camera of `--camera`, if that was given.
    pub fn camera(&self) -> Result<Option<Camera>, Failure> {
        match &self.camera {
            Some(path) => Ok(Some(Camera::open(path)?)),
            None => Ok(None),
        }
    }

    /// Adds the camera file, if there is one, to the inputs that `outputs` refuses to overwrite.
    pub fn sparing_camera(&self, mut outputs: Outputs) -> Outputs {
        if let Some(camera) = &self.camera {
            outputs.spare(camera);
        }
        outputs
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default().warnings(|message| note(&format!("warning: {message}")));
        if let Some(device) = &self.device {
            options = options.device(device);
        }
        if self.debug_vulkan {
            options = options.validation(|message| note(&format!("Vulkan: {message}")));
        }
        options
    }

    /// Creates a picker. Fails if the device can't draw an image as large as `--size`.
    pub fn picker(&self) -> Result<Picker, Failure> {
        let picker = Picker::new(self.options()).map_err(in_flag("--device"))?;
        let device = picker.device();
        let limit = device.max_image_size;
        if self.size().max_element() > limit {
            return Err(Failure::Input(format!(
                "--size: {}x{} is larger than {device} allows, {limit} pixels a side",
                self.size().x,
                self.size().y
            )));
        }
        Ok(picker)
    }
}

/// One scene, seen through one camera.
#[derive(clap::Args)]
pub struct SceneInput {
    /// A scene file, a model file, or the word demo
    scene: PathBuf,
    #[command(flatten)]
    pub flags: ViewFlags,
}

pub struct Opened {
    pub scene: Scene,
    pub view: View,
}

impl SceneInput {
    pub fn scene(&self) -> Result<Scene, Failure> {
        self.flags.scene(std::slice::from_ref(&self.scene))
    }

    pub fn open(&self) -> Result<Opened, Failure> {
        let size = self.flags.size();
        let given_camera = self.flags.camera()?;
        let mut scene = self.scene()?;
        let camera = given_camera.unwrap_or_else(|| scene.default_camera(size));
        // Store the camera in the scene. Otherwise a saved scene would be reframed around the moved objects.
        let camera_to_save = scene.camera().unwrap_or(camera);
        scene.set_camera(Some(camera_to_save));
        let view = camera.view(size)?;
        Ok(Opened { scene, view })
    }
}

impl ViewFlags {
    fn open_merged(&self, paths: &[PathBuf]) -> Result<Scene, Failure> {
        let mut scene = self.open_one(paths.first().map_or(DEMO.as_ref(), PathBuf::as_path))?;
        if let Some(unit) = &self.unit {
            scene.set_unit(Some(unit)).map_err(in_flag("--unit"))?;
        }
        for path in paths.iter().skip(1) {
            let other = self.open_one(path)?;
            scene.try_merge(other).map_err(|error| Failure::in_file(path, error))?;
            // The first file's camera may not show the other files.
            scene.set_camera(None);
        }
        Ok(scene)
    }

    fn open_one(&self, path: &Path) -> Result<Scene, Failure> {
        if path == DEMO {
            Ok(Scene::demo())
        } else {
            open_file(path, self.columns())
        }
    }

    pub fn columns(&self) -> Option<&[String]> {
        self.columns.as_deref()
    }
}

/// Opens a file, with its progress and warnings on standard error. `columns` names a table's columns.
pub fn open_file(path: &Path, columns: Option<&[String]>) -> Result<Scene, Failure> {
    let scene = progress::shown("loading", |show| {
        let mut options = OpenOptions::default().progress(show);
        if let Some(columns) = columns {
            options = options.columns(columns);
        }
        Scene::open_with(path, &options)
    })?;
    for warning in scene.warnings() {
        note(&format!("warning: {warning}"));
    }
    Ok(scene)
}
