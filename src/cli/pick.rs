//! `truepick pick`: reports what is at each of the given pixels.
//!
//! The answer comes from the ID buffer, or from the ray cast for `--method ray` and `--all`. The ray cast opens no
//! Vulkan device.

use std::path::PathBuf;

use crate::geometry::View;
use crate::picking::Picker;
use crate::query::{Hit, Query, Snap};
use crate::scene::Scene;
use glam::{IVec2, UVec2};
use serde_json::{Value, json};

use super::failure::{Failure, in_flag};
use super::flags::{Method, Opened, SceneInput};
use super::output::Format;
use super::parse;
use super::records::{Found, nearer_json};

/// With at least this many pixels, capturing one whole id image is cheaper than drawing each pixel separately.
const CAPTURE_THRESHOLD: usize = 2000;
/// How far `--snap` reaches without `--radius`, in pixels.
pub const SNAP_RADIUS: f64 = 8.0;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum SnapTarget {
    Vertex,
    Edge,
}

impl From<SnapTarget> for Snap {
    fn from(target: SnapTarget) -> Self {
        match target {
            SnapTarget::Vertex => Self::Vertex,
            SnapTarget::Edge => Self::Edge,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A pixel; may be given many times
    #[arg(
        long,
        value_name = "X,Y",
        allow_hyphen_values = true,
        value_parser = parse::pixel,
        required_unless_present = "pixels",
        conflicts_with = "pixels"
    )]
    at: Vec<IVec2>,
    /// A table with one pixel per row: "x y", "x,y", or any columns if a header names x and y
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
    snap: Option<SnapTarget>,
    /// Confirm what was drawn, and skip the proof that nothing is nearer
    #[arg(long)]
    quick: bool,
    /// List every surface that the ray crosses, near to far; always uses the ray cast
    #[arg(long, conflicts_with_all = ["radius", "snap"])]
    all: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { scene, view } = arguments.input.open()?;
    let pixels = arguments.pixels(&view)?;

    if arguments.all {
        for pixel in pixels {
            let hits = scene.cast_all(&view, pixel)?;
            print_crossings(&arguments.format, &scene, pixel, &hits)?;
        }
        return Ok(());
    }

    let mut picker = match arguments.method {
        Method::Id => Some(arguments.input.flags.picker()?),
        Method::Ray => None,
    };
    if let Some(picker) = &mut picker
        && pixels.len() >= CAPTURE_THRESHOLD
    {
        picker.capture(&scene, &view)?;
    }
    for pixel in pixels {
        let found = arguments
            .find(picker.as_mut(), &scene, &view, pixel)
            .map_err(in_flag("--radius"))?;
        print_found(&arguments.format, &scene, pixel, found)?;
    }
    Ok(())
}

impl Arguments {
    /// The pixels of `--pixels` or of `--at`.
    fn pixels(&self, view: &View) -> Result<Vec<UVec2>, Failure> {
        if let Some(path) = &self.pixels {
            return Ok(view.read_pixels(path)?);
        }
        let mut pixels = Vec::new();
        for &pixel in &self.at {
            let pixel = parse::require_inside(view, pixel).map_err(|cause| Failure::Input(format!("--at: {cause}")))?;
            pixels.push(pixel);
        }
        Ok(pixels)
    }

    /// The answer for one pixel.
    fn find(
        &self,
        mut picker: Option<&mut Picker>,
        scene: &Scene,
        view: &View,
        pixel: UVec2,
    ) -> crate::error::Result<Option<Found>> {
        let Some(found) = ask(picker.as_deref_mut(), scene, view, self.query(pixel))? else {
            return Ok(None);
        };
        // The default radius is only for snapping. If it found a hit at another pixel and that hit did not snap, pick
        // again at the exact pixel.
        let used_default_radius = self.radius.is_none() && found.hit.pixel != Some(pixel);
        if used_default_radius && found.hit.snap.is_none() {
            return ask(picker, scene, view, self.with_quick(Query::at(pixel)));
        }
        Ok(Some(found))
    }

    /// The query that the flags describe.
    fn query(&self, pixel: UVec2) -> Query {
        let mut query = Query::at(pixel);
        if let Some(target) = self.snap {
            query = query.thin_radius(SNAP_RADIUS).snap(target.into());
        }
        if let Some(radius) = self.radius {
            query = query.radius(radius);
        }
        self.with_quick(query)
    }

    /// Applies `--quick`, if it was given.
    fn with_quick(&self, query: Query) -> Query {
        if self.quick { query.quick() } else { query }
    }
}

/// Runs a query on the picker, or by the ray cast if there is no picker.
fn ask(picker: Option<&mut Picker>, scene: &Scene, view: &View, query: Query) -> crate::error::Result<Option<Found>> {
    match picker {
        Some(picker) => Ok(picker.query(scene, view, query)?.map(Found::from)),
        None => Ok(scene.cast_query(view, query)?.map(Found::from)),
    }
}

fn print_found(format: &Format, scene: &Scene, pixel: UVec2, found: Option<Found>) -> Result<(), Failure> {
    format.print(
        || json!({"pixel": pixel.to_array(), "hit": found.map(|found| found.json(scene))}),
        || text(scene, pixel, found),
    )
}

fn print_crossings(format: &Format, scene: &Scene, pixel: UVec2, hits: &[Hit]) -> Result<(), Failure> {
    format.print(
        || crossings_json(scene, pixel, hits),
        || text(scene, pixel, hits.iter().copied().map(Found::from)),
    )
}

/// Builds the JSON record for `--all`. `hits` must be sorted from near to far.
fn crossings_json(scene: &Scene, pixel: UVec2, hits: &[Hit]) -> Value {
    let mut records = Vec::new();
    for (index, &hit) in hits.iter().enumerate() {
        let mut record = Found::from(hit).json(scene);
        if index > 0 {
            record["nearest"] = json!(false);
            record["nearer"] = nearer_json(scene, hits[0]);
        }
        records.push(record);
    }
    json!({"pixel": pixel.to_array(), "hits": records})
}

fn text(scene: &Scene, pixel: UVec2, all_found: impl IntoIterator<Item = Found>) -> Vec<String> {
    let prefix = format!("{},{}: ", pixel.x, pixel.y);
    let mut lines = Vec::new();
    for found in all_found {
        lines.extend(found.text(scene, &prefix));
    }
    if lines.is_empty() {
        lines.push(format!("{prefix}nothing"));
    }
    lines
}
