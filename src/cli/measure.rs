//! `truepick measure`: reports the faces or edges under one to four pixels, and the distances and angles between them.

use crate::geometry::{Feature, FeatureKind};
use crate::measure::{Gauge, Reading};
use crate::query::{Query, Snap};
use crate::scene::{Between, Mark, Scene};
use glam::{DVec3, IVec2};
use serde_json::{Value, json};

use super::failure::Failure;
use super::flags::{Opened, SceneInput};
use super::output::Format;
use super::parse;
use super::pick::{SNAP_RADIUS, SnapTarget};
use super::records::{Found, object_text, place_text};

const MAX_PICKS: usize = 4;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ends {
    /// The picked points; with --snap vertex, a sphere's point is its centre
    Points,
    /// The features' planes or axes if they are parallel, otherwise their centres
    Features,
    /// The closest points of the two objects' surfaces
    Objects,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A pixel to pick; give one to four
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = parse::pixel, required = true)]
    at: Vec<IVec2>,
    /// What to measure the distance between, when there are two picks
    #[arg(long, value_enum, default_value = "points")]
    between: Ends,
    /// Snap each point to a visible vertex or edge within 8 pixels. A point snapped to an edge measures that edge
    #[arg(long, value_enum)]
    snap: Option<SnapTarget>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    if arguments.at.len() > MAX_PICKS {
        return Err(Failure::Input("--at: a measurement takes one to four picks".into()));
    }
    let Opened { scene, view } = arguments.input.open()?;
    let mut picker = arguments.input.flags.picker()?;
    let snap = arguments.snap.map(Snap::from);
    let mut gauge = Gauge::default();
    let mut picks = Vec::new();
    let mut marks = Vec::new();
    for &at in &arguments.at {
        let pixel = parse::require_inside(&view, at).map_err(|cause| Failure::Input(format!("--at: {cause}")))?;
        let no_measurement =
            |cause: &str| Failure::Negative(format!("nothing is measured at {},{}: {cause}", at.x, at.y));
        let mut pick = None;
        if let Some(snap) = snap {
            pick = picker.query(&scene, &view, Query::at(pixel).thin_radius(SNAP_RADIUS).snap(snap))?;
        }
        if pick.is_none_or(|pick| pick.hit.snap.is_none()) {
            pick = picker.pick(&scene, &view, pixel)?;
        }
        let pick = pick.ok_or_else(|| no_measurement("it is a miss"))?;
        let mut mark = gauge
            .mark(&scene, &pick)
            .map_err(|error| no_measurement(&error.to_string()))?;
        if snap == Some(Snap::Vertex) && scene.is_sphere(mark.object) {
            mark.point = scene
                .world_from_local(mark.object)
                .map_or(mark.point, |placed| placed.translation);
        }
        picks.push(pick);
        marks.push(mark);
    }
    let between = match arguments.between {
        Ends::Points => Between::Points,
        Ends::Features => Between::Features,
        Ends::Objects => Between::Objects,
    };
    let reading = Reading::of(&scene, &marks, between)?;

    arguments.format.print(
        || {
            let hits: Vec<Value> = picks.iter().map(|&pick| Found::from(pick).json(&scene)).collect();
            let features: Vec<Value> = marks.iter().map(|mark| feature_json(&mark.feature)).collect();
            let mut record = json!({"hits": hits, "features": features, "ends": ends_json(reading.ends)});
            for (name, figure) in figures(&reading) {
                record[name] = json!(figure);
            }
            record["contact"] = json!(reading.contact.map(|contact| contact.to_string()));
            record["verdict"] = json!(reading.verdict.to_string());
            record["unit"] = json!(scene.unit());
            record
        },
        || {
            let mut lines = Vec::new();
            for (pick, mark) in picks.iter().zip(&marks) {
                lines.push(format!("{}, {}", object_text(&scene, mark.object), pick.verdict));
                lines.extend(mark_text(&scene, mark));
            }
            lines.extend(reading_text(&scene, &reading));
            lines
        },
    )
}

fn figures(reading: &Reading) -> [(&'static str, Option<f64>); 6] {
    [
        ("thickness", reading.thickness),
        ("distance", reading.distance),
        ("depth", reading.depth),
        ("faceting", Some(reading.faceting)),
        ("angle", reading.angle),
        ("dihedral", reading.dihedral),
    ]
}

fn ends_json(ends: Option<[DVec3; 2]>) -> Value {
    json!(ends.map(|ends| ends.map(|end| end.to_array())))
}

fn feature_json(feature: &Feature) -> Value {
    let direction_if = |kinds: &[FeatureKind]| {
        feature
            .direction
            .filter(|_| kinds.contains(&feature.kind))
            .map(|direction| direction.to_array())
    };
    json!({
        "kind": feature.kind.to_string(),
        "residual": feature.residual,
        "centre": feature.center.map(|center| center.to_array()),
        "normal": direction_if(&[FeatureKind::Plane]),
        "axis": direction_if(&[FeatureKind::Cylinder, FeatureKind::Cone, FeatureKind::Torus, FeatureKind::Circle]),
        "radius": feature.radius,
        "major_radius": feature.major_radius,
        "apex": feature.apex.map(|apex| apex.to_array()),
        "angle": feature.angle,
        "length": feature.length,
        "area": feature.area,
        "concave": feature.concave,
        "ends": ends_json(feature.ends().filter(|_| feature.kind == FeatureKind::Line)),
    })
}

fn mark_text(scene: &Scene, mark: &Mark) -> Vec<String> {
    let mut lines = vec![format!("  point      {}", place_text(scene, mark.point))];
    for (name, value) in feature_json(&mark.feature).as_object().into_iter().flatten() {
        let text = match value {
            Value::Null => continue,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let unit = match (name.as_str(), scene.unit()) {
            ("residual" | "centre" | "radius" | "major_radius" | "apex" | "length" | "ends", Some(unit)) => {
                format!(" {unit}")
            }
            ("area", Some(unit)) => format!(" square {unit}"),
            ("angle", _) => " degrees".into(),
            _ => String::new(),
        };
        lines.push(format!("  {name:<10} {text}{unit}"));
    }
    lines
}

fn reading_text(scene: &Scene, reading: &Reading) -> Vec<String> {
    let length_unit = scene.unit().unwrap_or_default();
    let units = [length_unit, length_unit, length_unit, length_unit, "degrees", "degrees"];
    let line = |((name, figure), unit): ((&str, Option<f64>), &str)| Some(format!("{name:<12} {} {unit}", figure?));
    let mut lines: Vec<_> = figures(reading).into_iter().zip(units).filter_map(line).collect();
    lines.extend(reading.contact.map(|contact| format!("contact      {contact}")));
    lines.push(format!("verdict      {}", reading.verdict));
    lines
}
