//! `truepick save`: joins one or more files, and saves them in any format. It opens no Vulkan device.

use std::path::PathBuf;

use crate::formats::Outputs;
use crate::scene::Scene;
use serde_json::json;

use super::failure::Failure;
use super::files::save_scene;
use super::flags::ViewFlags;
use super::output::Format;
use super::parse;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scene files, model files, or the word demo
    #[arg(value_name = "SCENE", required = true)]
    scenes: Vec<PathBuf>,
    /// The file to write: a scene file (.json), .glb, .stl or .3mf for a slicer, or .las, .laz, .ply or .csv for points
    #[arg(long, value_name = "FILE", value_parser = parse::output_path(Scene::SAVED_EXTENSIONS))]
    output: PathBuf,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    flags: ViewFlags,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Arguments { output, flags, .. } = &arguments;
    // Only the camera file needs protecting from overwriting here. `Scene::save` protects the scene's own files.
    flags.sparing_camera(Outputs::default()).claim(output)?;
    let mut scene = flags.scene(&arguments.scenes)?;
    if let Some(camera) = flags.camera()? {
        scene.set_camera(Some(camera));
    }
    let lost = save_scene(&scene, output)?;
    arguments.format.print(
        || json!({"output": output.to_string_lossy(), "lost": lost}),
        || vec![format!("saved {}", output.display())],
    )
}
