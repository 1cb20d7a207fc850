//! `truepick render`: writes the shaded image, and maps of what the ray hits first at each pixel.
//!
//! The maps are made even if only the picture is wanted, since the summary counts the objects in them.

use std::path::PathBuf;

use crate::formats::Output;
use crate::query::{Layers, Maps};
use crate::render::Style;
use crate::scene::Scene;
use glam::UVec2;
use serde_json::{Map, Value, json};

use super::failure::{Failure, in_flag};
use super::files::{claim, write_npy};
use super::flags::{Method, Opened, SceneInput};
use super::output::Format;
use super::parse;
use super::records::object_json;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("files").required(true).multiple(true))]
pub struct Arguments {
    /// The shaded image
    #[arg(long, value_name = "FILE.png", value_parser = parse::output_path(&["png"]), group = "files")]
    color: Option<PathBuf>,
    /// Each pixel's id as uint32, height x width; 0 is the background
    #[arg(long, value_name = "FILE.npy", group = "files")]
    ids: Option<PathBuf>,
    /// Each pixel's view depth as float32; infinity is the background
    #[arg(long, value_name = "FILE.npy", group = "files")]
    depth: Option<PathBuf>,
    /// Each pixel's triangle index as int32; -1 is the background, or a primitive that is not a triangle
    #[arg(long, value_name = "FILE.npy", group = "files")]
    triangles: Option<PathBuf>,
    /// Each pixel's world point as float64, height x width x 3; NaN is the background
    #[arg(long, value_name = "FILE.npy", group = "files")]
    points: Option<PathBuf>,
    /// Each pixel's normal as float32, height x width x 3; NaN is the background
    #[arg(long, value_name = "FILE.npy", group = "files")]
    normals: Option<PathBuf>,
    /// Each pixel's verdict as uint8: 0 background, 1 confirmed, 2 edge, 3 refuted
    #[arg(long, value_name = "FILE.npy", group = "files")]
    verdicts: Option<PathBuf>,
    /// A legend that maps each id in the image to its object
    #[arg(long, value_name = "FILE.json", group = "files")]
    legend: Option<PathBuf>,
    /// How the maps are made; --color needs Vulkan either way, unless the lens distorts
    #[arg(long, value_enum, default_value = "id")]
    method: Method,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { scene, view } = arguments.input.open()?;
    let mut files = Files::claim(&arguments, &scene)?;
    if arguments.method == Method::Id {
        view.require_pinhole("the ID buffer")?;
    }
    let needs_picker = arguments.method == Method::Id || (files.color.is_some() && view.warp.is_none());
    let mut picker = needs_picker.then(|| arguments.input.flags.picker()).transpose()?;
    if let Some(picker) = &mut picker
        && let Some(output) = files.color.take()
    {
        let picture = picker.render(&scene, &view, &Style::default())?;
        output.write_png(picture.size, &picture.rgba)?;
    }
    let maps = match (arguments.method, &mut picker) {
        (Method::Id, Some(picker)) => picker.maps_with(&scene, &view, files.layers()),
        _ => scene.cast_maps(&view, files.layers()),
    };
    let maps = maps.map_err(in_flag("--size"))?;
    files.write_maps(&scene, &maps)?;

    let device = picker.map(|picker| picker.device().to_string());
    let means = device
        .as_ref()
        .map_or("by the ray cast".into(), |device| format!("on {device}"));
    let objects = maps.legend.len();
    let UVec2 { x: width, y: height } = maps.size;
    let printed = arguments.format.print(
        || json!({"device": device, "size": [width, height], "objects": objects}),
        || vec![format!("drew {width}x{height} pixels with {objects} objects {means}")],
    );
    if maps.refuted > 0 {
        return Err(Failure::Negative(format!(
            "the GPU's drawing was refuted at {} pixels; the maps hold the ray's answer, and `validate` shows where",
            maps.refuted
        )));
    }
    printed
}

/// The output files. Each is `None` if it was not asked for.
struct Files {
    color: Option<Output>,
    ids: Option<Output>,
    depth: Option<Output>,
    triangles: Option<Output>,
    points: Option<Output>,
    normals: Option<Output>,
    verdicts: Option<Output>,
    legend: Option<Output>,
}

impl Files {
    fn claim(arguments: &Arguments, scene: &Scene) -> Result<Self, Failure> {
        let outputs = &mut arguments.input.flags.sparing_camera(scene.outputs());
        Ok(Self {
            color: claim(outputs, &arguments.color)?,
            ids: claim(outputs, &arguments.ids)?,
            depth: claim(outputs, &arguments.depth)?,
            triangles: claim(outputs, &arguments.triangles)?,
            points: claim(outputs, &arguments.points)?,
            normals: claim(outputs, &arguments.normals)?,
            verdicts: claim(outputs, &arguments.verdicts)?,
            legend: claim(outputs, &arguments.legend)?,
        })
    }

    fn layers(&self) -> Layers {
        Layers::default()
            .triangles(self.triangles.is_some())
            .points(self.points.is_some())
            .normals(self.normals.is_some())
            .verdicts(self.verdicts.is_some())
            .colors(self.color.is_some())
    }

    fn write_maps(self, scene: &Scene, maps: &Maps) -> Result<(), Failure> {
        let scalars = [maps.size.y, maps.size.x].map(u64::from);
        let vectors = [maps.size.y, maps.size.x, 3].map(u64::from);
        if let Some(output) = self.color {
            let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, u8::MAX];
            output.write_png(maps.size, &Vec::from_iter(maps.colors.iter().flat_map(opaque)))?;
        }
        write_npy(self.ids, &scalars, &maps.ids)?;
        write_npy(self.depth, &scalars, &maps.depths)?;
        write_npy(self.triangles, &scalars, &maps.triangles)?;
        write_npy::<f64>(self.points, &vectors, bytemuck::cast_slice(&maps.points))?;
        write_npy::<f32>(self.normals, &vectors, bytemuck::cast_slice(&maps.normals))?;
        write_npy(self.verdicts, &scalars, &maps.verdicts)?;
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
