//! `truepick pick`

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::json;
use truepick::glam::{IVec2, UVec2};
use truepick::{Picker, Query, Scene, Snap, View};

use crate::failure::{Done, Failure, in_flag};
use crate::flags::{Shot, inside, numbers, pixel};
use crate::output::Format;
use crate::records::{Found, nearer_json};

/// From this many pixels on, one whole id image costs less than redrawing each.
const MANY: usize = 2000;
/// How far `--snap` reaches without `--radius`, in pixels.
const SNAP_RADIUS: f64 = 8.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// Through the Vulkan ID buffer, then confirmed and proved nearest
    Id,
    /// By the analytic ray cast alone; needs no Vulkan
    Ray,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Vertex,
    Edge,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A pixel; may be given many times
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel, required_unless_present = "pixels", conflicts_with = "pixels")]
    at: Vec<IVec2>,
    /// A file with one "x y" or "x,y" a line
    #[arg(long, value_name = "FILE")]
    pixels: Option<PathBuf>,
    /// How to pick
    #[arg(long, value_enum, default_value = "id")]
    method: Method,
    /// Take the nearest covered pixel within this radius [default: 0, or 8 with --snap]
    #[arg(long, value_name = "PX", allow_hyphen_values = true)]
    radius: Option<f64>,
    /// Move the point to the nearest visible vertex or edge within the radius
    #[arg(long, value_enum)]
    snap: Option<Target>,
    /// Confirm what was drawn, and skip the proof that nothing is nearer
    #[arg(long)]
    quick: bool,
    /// List every surface that the ray crosses, near to far; always analytic
    #[arg(long, conflicts_with_all = ["radius", "snap"])]
    all: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    shot: Shot,
}

fn read_pixels(path: &Path, view: &View) -> Done<Vec<UVec2>> {
    let mut text = String::new();
    let read = |file| {
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(file)
            .read_to_string(&mut text)
    };
    std::fs::File::open(path)
        .and_then(read)
        .map_err(|error| Failure::in_file(path, error))?;
    let text = text.replace("\r\n", "\n");
    let (mut pixels, whole) = (Vec::new(), |pair: [f64; 2]| pair.iter().all(|part| part.fract() == 0.0));
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        // Spreadsheets add quotes, semicolons and a header, and numpy writes 640 as 6.4e+02.
        let line = line.replace(['"', ';', ','], " ").to_lowercase();
        if matches!(
            line.split_whitespace().collect::<Vec<_>>()[..],
            [] | ["#", ..] | ["x", "y"]
        ) {
            continue;
        }
        let pair = numbers(&line)
            .ok()
            .filter(|&pair| whole(pair))
            .ok_or_else(|| r#"expected two whole numbers, "x y" or "x,y""#.into());
        let pixel = pair.and_then(|pair| inside(view, pair.map(|part| part as i32).into()));
        pixels.push(pixel.map_err(|cause| Failure::Input(format!("{}, line {number}: {cause}", path.display())))?);
    }
    if pixels.is_empty() {
        Err(Failure::in_file(path, "it lists no pixel"))
    } else {
        Ok(pixels)
    }
}

impl Arguments {
    fn query(&self, pixel: UVec2) -> Query {
        let mut query = Query::at(pixel);
        if let Some(target) = self.snap {
            query = query.thin_radius(SNAP_RADIUS).snap(match target {
                Target::Vertex => Snap::Vertex,
                Target::Edge => Snap::Edge,
            });
        }
        if let Some(radius) = self.radius {
            query = query.radius(radius);
        }
        if self.quick { query.quick() } else { query }
    }

    /// The answer through the picker, or without one by the ray cast.
    fn find(
        &self,
        mut picker: Option<&mut Picker>,
        scene: &Scene,
        view: &View,
        pixel: UVec2,
    ) -> truepick::Result<Option<Found>> {
        let mut ask = |query| match picker.as_deref_mut() {
            Some(picker) => picker.query(scene, view, query).map(|pick| pick.map(Found::from)),
            None => scene.cast_query(view, query).map(|hit| hit.map(Found::from)),
        };
        match ask(self.query(pixel))? {
            // The default radius is for snapping alone.
            Some(Found(hit, _)) if hit.snap.is_none() && hit.pixel != pixel && self.radius.is_none() => {
                ask(if self.quick {
                    Query::at(pixel).quick()
                } else {
                    Query::at(pixel)
                })
            }
            found => Ok(found),
        }
    }
}

pub fn run(arguments: Arguments) -> Done {
    let (scene, view) = arguments.shot.open()?;
    let given = || {
        arguments
            .at
            .iter()
            .map(|&pixel| inside(&view, pixel).map_err(|cause| Failure::Input(format!("--at: {cause}"))))
            .collect()
    };
    let pixels = arguments
        .pixels
        .as_ref()
        .map_or_else(given, |path| read_pixels(path, &view))?;
    let mut picker = (arguments.method == Method::Id && !arguments.all)
        .then(|| arguments.shot.setting.picker())
        .transpose()?;
    if let Some(picker) = picker.as_mut().filter(|_| pixels.len() >= MANY) {
        picker.capture(&scene, &view)?;
    }
    for pixel in pixels {
        let found: Vec<_> = match arguments.all {
            true => scene.cast_all(&view, pixel)?.into_iter().map(Found::from).collect(),
            false => arguments
                .find(picker.as_mut(), &scene, &view, pixel)
                .map_err(in_flag("--radius"))?
                .into_iter()
                .collect(),
        };
        let mut records = found.iter().enumerate().map(|(place, hit)| {
            let mut record = hit.json(&scene);
            if place > 0 {
                record["nearest"] = false.into();
                record["nearer"] = nearer_json(&scene, found[0].0);
            }
            record
        });
        let record = || match arguments.all {
            true => json!({"pixel": pixel.to_array(), "hits": records.collect::<Vec<_>>()}),
            false => json!({"pixel": pixel.to_array(), "hit": records.next()}),
        };
        let lead = format!("{},{}: ", pixel.x, pixel.y);
        let miss = found.is_empty().then(|| format!("{lead}nothing"));
        arguments.format.print(record, || {
            found
                .iter()
                .flat_map(|found| found.text(&scene, &lead))
                .chain(miss)
                .collect()
        })?;
    }
    Ok(())
}
