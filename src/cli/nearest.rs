//! `truepick nearest`: the nearest place and the signed distance for each point of a table. It needs no Vulkan.

use std::path::PathBuf;

use glam::DVec3;
use serde_json::{Value, json};

use super::failure::Failure;
use super::flags::SceneInput;
use super::output::Format;
use super::progress;
use super::records::{length_text, object_json, object_text, place_text, point_text};
use crate::measure::{Assembly, Proximity};
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Arguments {
    /// A table or a point cloud, in the scene's coordinates
    #[arg(long, value_name = "TABLE")]
    points: PathBuf,
    /// That table's columns in order, such as id,y,x,z [default: as its header says]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    point_columns: Option<Vec<String>>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let scene = arguments.input.scene()?;
    let points = read_points(&arguments, &scene)?;
    let assembly = Assembly::of(&scene)?;
    let answers = progress::to_the_end("measuring", |progress| assembly.nearest_to_each_with(&points, progress));
    let lines: Vec<_> = points.into_iter().zip(answers).collect();
    arguments.format.print_each(
        &lines,
        |(point, answer)| record(&scene, *point, answer.as_ref()),
        |(point, answer)| format!("{}: {}", point_text(*point), text(&scene, answer.as_ref())),
    )
}

/// The file's points in order. If it states a unit and an up axis, they are converted to the scene's.
fn read_points(arguments: &Arguments, scene: &Scene) -> Result<Vec<DVec3>, Failure> {
    let columns = arguments.point_columns.as_deref().or(arguments.input.flags.columns());
    let file = super::flags::open_file(&arguments.points, columns)?;
    let scene_from_file = file.space().transform_to(scene.space())?;
    let mut points = Vec::new();
    for object in file.objects() {
        if let Some((cloud, world_from_local)) = file.cloud_points(object).zip(file.world_from_local(object)) {
            let transform = scene_from_file * world_from_local;
            points.extend(cloud.positions.iter().map(|point| transform.transform_point3(point)));
        }
    }
    if points.is_empty() {
        return Err(Failure::Input(format!(
            "--points: {} holds no points",
            arguments.points.display()
        )));
    }
    Ok(points)
}

fn record(scene: &Scene, point: DVec3, found: Option<&Proximity>) -> Value {
    let hit = found.map(|found| {
        let mut hit = object_json(scene, found.object);
        hit["primitive"] = json!(found.primitive);
        hit["point"] = json!(found.point.to_array());
        hit["normal"] = json!(found.normal.to_array());
        hit
    });
    json!({
        "from": point.to_array(),
        "hit": hit,
        "distance": found.map(|found| found.distance),
        "inside": found.and_then(|found| found.inside),
        "unit": scene.unit(),
    })
}

fn text(scene: &Scene, found: Option<&Proximity>) -> String {
    let Some(found) = found else { return "nothing".into() };
    let side = match found.inside {
        Some(true) => ", inside,",
        Some(false) => ", outside,",
        None => "",
    };
    let distance = length_text(scene, found.distance);
    format!(
        "{distance}{side} to {} at {}",
        object_text(scene, found.object),
        place_text(scene, found.point)
    )
}
