//! `truepick render`: writes the lit picture, and maps of what a pick gives at each pixel.
//!
//! The maps are made even if only the picture is wanted, since the summary counts the objects in them.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use truepick::glam::UVec2;
use truepick::{Maps, Output, Scene, Style};

use crate::failure::Failure;
use crate::files::{claim, write_npy};
use crate::flags::{Opened, SceneInput};
use crate::output::{Format, warn_of_refuted};
use crate::parse;
use crate::records::object_json;

/// NumPy's names for little-endian uint32 and float32.
const NUMPY_U32: &str = "<u4";
const NUMPY_F32: &str = "<f4";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("files").required(true).multiple(true))]
pub struct Arguments {
    /// The lit picture
    #[arg(long, value_name = "FILE.png", value_parser = parse::output_path(&["png"]), group = "files")]
    color: Option<PathBuf>,
    /// Each pixel's id as uint32, height x width; 0 is the background
    #[arg(long, value_name = "FILE.npy", group = "files")]
    ids: Option<PathBuf>,
    /// Each pixel's view depth as float32; infinity is the background
    #[arg(long, value_name = "FILE.npy", group = "files")]
    depth: Option<PathBuf>,
    /// The object of each id in the image
    #[arg(long, value_name = "FILE.json", group = "files")]
    legend: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { scene, view } = arguments.input.open()?;
    let mut files = Files::claim(&arguments, &scene)?;
    let mut picker = arguments.input.flags.picker()?;
    if let Some(output) = files.color.take() {
        let picture = picker.render(&scene, &view, &Style::default())?;
        output.write_png(picture.size, &picture.rgba)?;
    }
    let maps = picker.maps(&scene, &view)?;
    warn_of_refuted(maps.refuted, "hold what the GPU wrote");
    files.write_maps(&scene, &maps)?;

    let device = picker.device();
    let objects = maps.legend.len();
    let UVec2 { x: width, y: height } = maps.size;
    arguments.format.print(
        || json!({"device": device.to_string(), "size": [width, height], "objects": objects}),
        || {
            vec![format!(
                "drew {width}x{height} pixels with {objects} objects on {device}"
            )]
        },
    )
}

/// Those of the outputs that were asked for.
struct Files {
    color: Option<Output>,
    ids: Option<Output>,
    depth: Option<Output>,
    legend: Option<Output>,
}

impl Files {
    fn claim(arguments: &Arguments, scene: &Scene) -> Result<Self, Failure> {
        let outputs = &mut arguments.input.flags.sparing_camera(scene.outputs());
        Ok(Self {
            color: claim(outputs, &arguments.color)?,
            ids: claim(outputs, &arguments.ids)?,
            depth: claim(outputs, &arguments.depth)?,
            legend: claim(outputs, &arguments.legend)?,
        })
    }

    fn write_maps(self, scene: &Scene, maps: &Maps) -> Result<(), Failure> {
        if let Some(output) = self.ids {
            let ids = maps.ids.iter().map(|id| id.to_le_bytes());
            write_npy(output, maps.size, NUMPY_U32, ids)?;
        }
        if let Some(output) = self.depth {
            let depths = maps.depths.iter().map(|depth| depth.to_le_bytes());
            write_npy(output, maps.size, NUMPY_F32, depths)?;
        }
        if let Some(output) = self.legend {
            let legend = legend_json(scene, maps);
            output.write(format!("{legend:#}\n").as_bytes())?;
        }
        Ok(())
    }
}

fn legend_json(scene: &Scene, maps: &Maps) -> Value {
    let mut legend = Map::new();
    for (id, &object) in &maps.legend {
        legend.insert(id.to_string(), object_json(scene, object));
    }
    Value::Object(legend)
}
