//! `truepick render`

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use truepick::Style;
use truepick::glam::UVec2;

use crate::failure::Done;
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

/// Writes an image of little-endian four-byte values in NumPy's format, version 1.0.
fn write_npy(path: &Path, size: UVec2, dtype: &str, values: impl Iterator<Item = [u8; 4]>) -> Done {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    /// With the magic and this length itself, it puts the values at a multiple of 64 bytes.
    const HEADER_LENGTH: u16 = 118;
    let header = format!(
        "{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({}, {}), }}",
        size.y, size.x
    );
    let padded = format!("{header:<width$}\n", width = usize::from(HEADER_LENGTH) - 1);
    let mut bytes = [MAGIC, &HEADER_LENGTH.to_le_bytes(), padded.as_bytes()].concat();
    bytes.extend(values.flatten());
    write_file(path, &bytes)
}

pub fn run(
    Arguments {
        color,
        ids,
        depth,
        legend,
        format,
        shot,
    }: Arguments,
) -> Done {
    let (scene, view) = shot.open()?;
    let mut picker = shot.setting.picker()?;
    if let Some(path) = &color {
        let picture = picker.render(&scene, &view, &Style::default())?;
        write_png(path, picture.size, &picture.rgba)?;
    }
    let maps = picker.maps(&scene, &view)?;
    warn_of_refuted(maps.refuted, "hold what the GPU wrote");
    if let Some(path) = &ids {
        write_npy(path, maps.size, "<u4", maps.ids.iter().map(|id| id.to_le_bytes()))?;
    }
    if let Some(path) = &depth {
        write_npy(
            path,
            maps.size,
            "<f4",
            maps.depths.iter().map(|depth| depth.to_le_bytes()),
        )?;
    }
    if let Some(path) = &legend {
        let entries: Value = maps
            .legend
            .iter()
            .map(|(id, &found)| (id.to_string(), object(&scene, found)))
            .collect();
        write_file(path, format!("{entries:#}\n").as_bytes())?;
    }
    let (size, objects) = (maps.size, maps.legend.len());
    format.print(
        || json!({"device": picker.device().to_string(), "size": size.to_array(), "objects": objects}),
        || {
            vec![format!(
                "drew {}x{} pixels with {objects} objects on {}",
                size.x,
                size.y,
                picker.device()
            )]
        },
    )
}
