//! `truepick render`

use std::path::{Path, PathBuf};

use npyz::WriterBuilder;
use serde_json::{Value, json};
use truepick::Style;
use truepick::glam::UVec2;

use crate::failure::{Done, Failure};
use crate::flags::{Shot, output};
use crate::output::{Format, warn_of_refuted, write_file, write_png};
use crate::records::object;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("files").required(true).multiple(true))]
pub struct Arguments {
    /// The lit picture
    #[arg(long, value_name = "FILE.png", value_parser = output(&["png"]), group = "files")]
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
    shot: Shot,
}

fn write_npy<T: npyz::AutoSerialize>(path: &Path, size: UVec2, values: &[T]) -> Done {
    let write = |file| {
        let options = npyz::WriteOptions::<T>::new().default_dtype().shape(&[size.y.into(), size.x.into()]);
        let mut writer = options.writer(std::io::BufWriter::new(file)).begin_nd()?;
        values.iter().try_for_each(|value| writer.push(value))?;
        writer.finish()
    };
    std::fs::File::create(path).and_then(write).map_err(|error| Failure::in_file(path, error))
}

pub fn run(Arguments { color, ids, depth, legend, format, shot }: Arguments) -> Done {
    let (scene, view) = shot.open()?;
    let mut picker = shot.setting.picker()?;
    if let Some(path) = &color {
        let picture = picker.render(&scene, &view, &Style::default())?;
        write_png(path, picture.size, &picture.rgba)?;
    }
    let maps = picker.maps(&scene, &view)?;
    warn_of_refuted(maps.refuted, "hold what the GPU wrote");
    ids.map_or(Ok(()), |path| write_npy(&path, maps.size, &maps.ids))?;
    depth.map_or(Ok(()), |path| write_npy(&path, maps.size, &maps.depths))?;
    if let Some(path) = &legend {
        let entries: Value = maps.legend.iter().map(|(id, &found)| (id.to_string(), object(&scene, found))).collect();
        write_file(path, format!("{entries:#}\n").as_bytes())?;
    }
    let (size, objects) = (maps.size, maps.legend.len());
    format.print(
        || json!({"device": picker.device().to_string(), "size": size.to_array(), "objects": objects}),
        || vec![format!("drew {}x{} pixels with {objects} objects on {}", size.x, size.y, picker.device())],
    )
}
