//! Objects and hits as JSON, and as text for people.
//!
//! docs/cli.md lists the JSON fields. They are printed in the order in which they are set here.

use crate::query::{Hit, Pick, Snap, Verdict};
use crate::scene::{ObjectId, PointValue, Scene};
use glam::{DAffine3, DMat4, DVec3};
use serde_json::{Value, json};

/// A hit, from either the ID buffer or the ray cast.
#[derive(Clone, Copy)]
pub struct Found {
    pub hit: Hit,
    /// The pick, if the hit came from the ID buffer; `None` if it came from the ray cast.
    pick: Option<Pick>,
}

impl From<Pick> for Found {
    fn from(pick: Pick) -> Self {
        Self {
            hit: pick.hit,
            pick: Some(pick),
        }
    }
}

impl From<Hit> for Found {
    fn from(hit: Hit) -> Self {
        Self { hit, pick: None }
    }
}

impl Found {
    pub fn json(&self, scene: &Scene) -> Value {
        let Self { hit, pick } = self;
        let nearest = match pick {
            Some(pick) => pick.nearest,
            // A ray cast always finds the nearest hit.
            None => Some(true),
        };
        let nearer = pick.and_then(|pick| pick.nearer);
        let drawn = pick.filter(|pick| pick.is_drawn);

        let mut record = object_json(scene, hit.object);
        record["triangle"] = json!(triangle(hit));
        record["primitive"] = json!(hit.primitive);
        let face = scene.step_face(hit);
        record["face"] = json!(face.map(|face| face.number));
        record["surface"] = json!(face.map(|face| face.surface.to_string()));
        record["values"] = values_json(&values(scene, hit));
        let bond = hit.primitive.and_then(|number| scene.bond(hit.object, number));
        record["bond"] = json!(
            bond.map(|bond| json!({"atoms": bond.atoms.map(|atom| object_json(scene, atom)), "length": bond.length}))
        );
        record["cap"] = json!(hit.cap);
        record["barycentric"] = json!(hit.barycentric.map(|weights| weights.to_array()));
        record["uv"] = json!(hit.uv.map(|uv| uv.to_array()));
        record["pixel"] = json!(hit.pixel.map(|pixel| pixel.to_array()));
        record["point"] = json!(hit.point.to_array());
        record["distance"] = json!(hit.distance);
        record["normal"] = json!(hit.normal.to_array());
        record["depth_point"] = json!(drawn.map(|pick| pick.depth_point.to_array()));
        record["depth_bound"] = json!(drawn.map(|pick| pick.depth_bound));
        record["verdict"] = json!(pick.map(|pick| pick.verdict.to_string()));
        record["reason"] = json!(pick.as_ref().and_then(why_refuted));
        record["snap"] = json!(hit.snap.map(snap_name));
        record["nearest"] = json!(nearest);
        record["nearer"] = json!(nearer.map(|nearer| nearer_json(scene, nearer)));
        record
    }

    /// Formats the hit as a heading that begins with `prefix`, and indented lines under it.
    pub fn text(&self, scene: &Scene, prefix: &str) -> Vec<String> {
        let hit = &self.hit;
        let mut heading = format!("{prefix}{}", object_text(scene, hit.object));
        if let Some(face) = scene.step_face(hit) {
            heading += &format!(", face #{} ({})", face.number, face.surface);
        } else if let Some(bond) = hit.primitive.and_then(|number| scene.bond(hit.object, number)) {
            let [first, second] = bond.atoms.map(|atom| object_text(scene, atom));
            heading += &format!(", the bond of {first} and {second}, {} long", bond.length as f32);
        } else if let Some(triangle) = triangle(hit) {
            heading += &format!(", triangle {triangle}");
        } else if let Some(primitive) = hit.primitive {
            heading += &format!(", primitive {primitive}");
        } else if hit.cap {
            heading += ", cap";
        }
        let mut point = format!("  point        {}", place_text(scene, hit.point));
        if let Some(snap) = hit.snap {
            point += &format!(", snapped to the {}", snap_name(snap));
        }
        let normal = format!("  normal       {}", point_text(hit.normal));

        let mut lines = vec![heading, point, normal];
        for (name, value) in values(scene, hit) {
            lines.push(format!("  {name:<12} {value}"));
        }
        if let Some(pick) = &self.pick {
            if pick.is_drawn {
                lines.push(format!("  depth point  {}", place_text(scene, pick.depth_point)));
            }
            lines.push(format!("  {:<12} {}", pick.verdict, explain_verdict(pick)));
            lines.push(format!("  nearer       {}", nearer_text(scene, pick)));
        }
        lines
    }
}

/// The hit's primitive index, if it hit a triangle. Only triangle hits have barycentric coordinates.
fn triangle(hit: &Hit) -> Option<u32> {
    if hit.barycentric.is_some() { hit.primitive } else { None }
}

fn values<'a>(scene: &'a Scene, hit: &Hit) -> Vec<(&'a str, PointValue<'a>)> {
    hit.primitive
        .map_or(Vec::new(), |point| scene.point_values(hit.object, point))
}

/// A point's values as a JSON object, or null if it has none.
fn values_json(values: &[(&str, PointValue)]) -> Value {
    let mut record = Value::Null;
    for &(name, value) in values {
        record[name] = match value {
            PointValue::Number(number) if number as i64 as f64 == number => json!(number as i64),
            PointValue::Number(number) => json!(number),
            other => json!(other.to_string()),
        };
    }
    record
}

fn snap_name(snap: Snap) -> &'static str {
    if snap == Snap::Vertex { "vertex" } else { "edge" }
}

fn why_refuted(pick: &Pick) -> Option<String> {
    match pick.verdict {
        Verdict::Refuted(reason) => Some(reason.to_string()),
        _ => None,
    }
}

fn explain_verdict(pick: &Pick) -> String {
    if let Some(reason) = why_refuted(pick) {
        return reason;
    }
    if !pick.is_drawn {
        return "the ray meets it, and it is too fine for the rasteriser to draw here".into();
    }
    let gap = pick.depth_point.distance(pick.hit.point);
    format!("the points are {gap:.1e} apart, and may be {:.1e}", pick.depth_bound)
}

fn nearer_text(scene: &Scene, pick: &Pick) -> String {
    if let Some(nearer) = pick.nearer {
        format!(
            "{} at {}",
            object_text(scene, nearer.object),
            place_text(scene, nearer.point)
        )
    } else if pick.nearest.is_some() {
        "nothing".into()
    } else {
        "not looked at".into()
    }
}

/// The short record of a hit that lies in front of another.
pub fn nearer_json(scene: &Scene, hit: Hit) -> Value {
    let mut record = object_json(scene, hit.object);
    record["triangle"] = json!(triangle(&hit));
    record["point"] = json!(hit.point.to_array());
    record["distance"] = json!(hit.distance);
    record
}

pub fn object_json(scene: &Scene, object: ObjectId) -> Value {
    let Some(description) = scene.describe(object) else {
        return json!({"name": null, "path": [], "label": "unknown", "node": null, "instance": null, "atom": null});
    };
    json!({
        "name": description.name,
        "path": description.path,
        "label": description.label,
        "node": description.node,
        "instance": description.instance,
        "atom": description.atom,
    })
}

/// Formats an object as its named ancestors and its label, followed by the node, instance and atom indices that
/// distinguish objects with the same name.
pub fn object_text(scene: &Scene, object: ObjectId) -> String {
    let Some(description) = scene.describe(object) else {
        return "unknown".into();
    };
    let mut ancestors = description.path;
    // The path ends with the object itself, which the label replaces. An atom's path ends with its molecule instead.
    if description.atom.is_none() {
        ancestors.pop();
    }

    let mut text = String::new();
    for name in ancestors.iter().flatten() {
        text += &format!("{name} / ");
    }
    text += &description.label;
    if let Some(node) = description.node {
        text += &format!(", node {node}");
    }
    if let Some(instance) = description.instance {
        text += &format!(", instance {instance}");
    }
    if let Some(atom) = description.atom {
        text += &format!(", atom {atom}");
    }
    text
}

/// A transform as 16 numbers in column-major order, or null for `None`.
pub fn matrix_json(transform: Option<DAffine3>) -> Value {
    json!(transform.map(|transform| DMat4::from(transform).to_cols_array()))
}

/// A length with the scene's unit, if that is known.
pub fn length_text(scene: &Scene, length: f64) -> String {
    // An f32 prints with as many digits as most files have.
    let number = length as f32;
    scene
        .unit()
        .map_or_else(|| number.to_string(), |unit| format!("{number} {unit}"))
}

/// A point or an offset in the scene, with its unit if that is known.
pub fn place_text(scene: &Scene, point: DVec3) -> String {
    let numbers = point_text(point);
    match (scene.unit(), scene.height_unit()) {
        (Some(unit), Some(height_unit)) => format!("{numbers} {unit}, z in {height_unit}"),
        (Some(unit), None) => format!("{numbers} {unit}"),
        (None, _) => numbers,
    }
}

/// Formats a point with six decimals, or with more if its largest coordinate needs them for six significant digits.
pub fn point_text(point: DVec3) -> String {
    /// Roughly the number of significant digits in a file's f32 coordinates.
    const DIGITS: f64 = 6.0;
    /// Keeps the line readable for a point that is almost zero.
    const MAX_DECIMALS: f64 = 24.0;

    let largest = point.abs().max_element();
    let decimals = if largest > 0.0 {
        let exponent = largest.log10().floor();
        (DIGITS - 1.0 - exponent).clamp(DIGITS, MAX_DECIMALS) as usize
    } else {
        DIGITS as usize
    };
    let DVec3 { x, y, z } = point;
    format!("({x:.decimals$}, {y:.decimals$}, {z:.decimals$})")
}
