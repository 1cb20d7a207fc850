//! Objects and hits as JSON, and as text for people.

use serde_json::{Value, json};
use truepick::glam::{DAffine3, DMat4};
use truepick::{Hit, ObjectId, Pick, Scene, Snap, Verdict};

use crate::output::point;

/// A hit, with its pick if it came through the ID buffer.
#[derive(Clone, Copy)]
pub struct Found(pub Hit, pub Option<Pick>);

impl From<Pick> for Found {
    fn from(pick: Pick) -> Self {
        Self(pick.hit, Some(pick))
    }
}

impl From<Hit> for Found {
    fn from(hit: Hit) -> Self {
        Self(hit, None)
    }
}

pub fn matrix(transform: Option<DAffine3>) -> Value {
    json!(transform.map(|transform| DMat4::from(transform).to_cols_array()))
}

pub fn object(scene: &Scene, object: ObjectId) -> Value {
    let it = scene.describe(object);
    let it = it.as_ref();
    json!({
        "name": it.map(|it| &it.name),
        "path": it.map_or(&[][..], |it| &it.path),
        "label": it.map_or("unknown", |it| &it.label),
        "node": it.map(|it| it.node),
        "instance": it.map(|it| it.instance),
        "atom": it.map(|it| it.atom),
    })
}

/// The named ancestors and the label, with the numbers that tell namesakes apart.
pub fn object_text(scene: &Scene, object: ObjectId) -> String {
    let Some(it) = scene.describe(object) else {
        return "unknown".into();
    };
    let above = &it.path[..it.path.len().saturating_sub(it.atom.is_none().into())];
    let mut text = above
        .iter()
        .flatten()
        .chain([&it.label])
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(" / ");
    for (what, number) in [("node", it.node), ("instance", it.instance), ("atom", it.atom)] {
        text.extend(number.map(|number| format!(", {what} {number}")));
    }
    text
}

pub fn nearer_json(scene: &Scene, hit: Hit) -> Value {
    let mut record = object(scene, hit.object);
    record["triangle"] = json!(Found::from(hit).triangle());
    record["point"] = json!(hit.point.to_array());
    record["distance"] = json!(hit.distance);
    record
}

impl Found {
    fn triangle(&self) -> Option<u32> {
        self.0.barycentric.and(self.0.primitive)
    }

    fn snap(&self) -> Option<&str> {
        self.0
            .snap
            .map(|snap| if snap == Snap::Vertex { "vertex" } else { "edge" })
    }

    fn reason(&self) -> Option<String> {
        if let Verdict::Refuted(reason) = self.1?.verdict {
            Some(reason.to_string())
        } else {
            None
        }
    }

    pub fn json(&self, scene: &Scene) -> Value {
        let Self(hit, pick) = self;
        let mut record = object(scene, hit.object);
        for (key, value) in [
            ("triangle", json!(self.triangle())),
            ("barycentric", json!(hit.barycentric.map(|weights| weights.to_array()))),
            ("uv", json!(hit.uv.map(|uv| uv.to_array()))),
            ("pixel", json!(hit.pixel.to_array())),
            ("point", json!(hit.point.to_array())),
            ("distance", json!(hit.distance)),
            ("normal", json!(hit.normal.to_array())),
            ("depth_point", json!(pick.map(|pick| pick.depth_point.to_array()))),
            ("depth_bound", json!(pick.map(|pick| pick.depth_bound))),
            ("verdict", json!(pick.map(|pick| pick.verdict.to_string()))),
            ("reason", json!(self.reason())),
            ("snap", json!(self.snap())),
            ("nearest", json!(self.1.map_or(Some(true), |pick| pick.nearest))),
            (
                "nearer",
                json!(
                    pick.and_then(|pick| pick.nearer)
                        .map(|nearer| nearer_json(scene, nearer))
                ),
            ),
        ] {
            record[key] = value;
        }
        record
    }

    /// A line that begins with `lead`, and indented lines under it.
    pub fn text(&self, scene: &Scene, lead: &str) -> Vec<String> {
        let Self(hit, pick) = self;
        let triangle = self
            .triangle()
            .map(|triangle| format!(", triangle {triangle}"))
            .unwrap_or_default();
        let snap = self
            .snap()
            .map(|snap| format!(", snapped to the {snap}"))
            .unwrap_or_default();
        let mut lines = vec![
            format!("{lead}{}{triangle}", object_text(scene, hit.object)),
            format!("  point        {}{snap}", point(hit.point)),
            format!("  normal       {}", point(hit.normal)),
        ];
        if let Some(pick) = pick {
            let gap = pick.depth_point.distance(hit.point);
            let why = self
                .reason()
                .unwrap_or_else(|| format!("the points are {gap:.1e} apart, and may be {:.1e}", pick.depth_bound));
            lines.extend([
                format!("  depth point  {}", point(pick.depth_point)),
                format!("  {:<12} {why}", pick.verdict),
            ]);
            let nearer = match (pick.nearest, pick.nearer) {
                (_, Some(nearer)) => format!("{} at {}", object_text(scene, nearer.object), point(nearer.point)),
                (Some(_), None) => "nothing".into(),
                (None, None) => "not looked at".into(),
            };
            lines.push(format!("  nearer       {nearer}"));
        }
        lines
    }
}
