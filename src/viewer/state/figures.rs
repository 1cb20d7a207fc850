//! The figures (distances, angles and so on) that the viewer lists for each measurement, and their export as a table
//! for a spreadsheet.

use glam::DVec3;

use crate::geometry::FeatureKind;
use crate::measure::{Certainty, Contact, Question, Reading};
use crate::scene::{Between, Mark, Note, Scene, Unit};
use crate::viewer::names::{caption, printable};

/// A new measurement is called this, with a number after it.
pub(super) const DEFAULT_NAME: &str = "Measure ";

/// Every name that a figure may have, in the table's order.
const COLUMNS: [&str; 17] = [
    "Distance",
    "Clearance",
    "Angle",
    "Dihedral",
    "Diameter",
    "Diameter 1",
    "Diameter 2",
    "Length",
    "Area",
    "Thickness",
    "Horizontal",
    "Height",
    "Slope",
    "Residual",
    "Overlap",
    "Faceting",
    "Grade",
];

pub(crate) fn symbol(unit: &str) -> String {
    let known = Unit::LENGTHS
        .into_iter()
        .chain([Unit::DEGREE])
        .find(|known| known.name == unit);
    printable(known.map_or(unit, |known| known.symbol))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Quantity {
    Length,
    Area,
    Volume,
    Angle,
    PerCent,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Figure {
    pub name: &'static str,
    pub quantity: Quantity,
    pub value: f64,
}

/// A measurement, evaluated at its objects' current positions.
#[derive(Debug, Clone)]
pub(crate) struct Measured {
    pub name: String,
    pub marks: Vec<Mark>,
    between: Between,
    /// `None` until the measurement has been answered.
    pub verdict: Option<Certainty>,
    /// For a clearance: whether the objects are apart, touch or overlap.
    pub contact: Option<Contact>,
    /// For two marks: the ends of the line along which the distance is measured.
    pub ends: Option<[DVec3; 2]>,
    /// The measured values, with the main one first.
    pub figures: Vec<Figure>,
    /// The greatest fit residual among the marks' features.
    pub residual: Option<f64>,
    /// The reason why there are no figures, if measuring failed.
    pub trouble: Option<String>,
}

impl Measured {
    /// A stored measurement with no figures yet. `None` if one of its objects is no longer in the scene.
    pub fn of(scene: &Scene, note: &Note) -> Option<Self> {
        let marks = note.followed(scene)?;
        let residuals = marks.iter().filter_map(|mark| mark.feature.residual);
        Some(Self {
            name: printable(&note.name),
            between: note.between,
            verdict: None,
            contact: None,
            ends: None,
            figures: Vec::new(),
            residual: residuals.reduce(f64::max).filter(|_| note.between != Between::Objects),
            trouble: None,
            marks,
        })
    }

    /// Adds the figures if that is quick. Otherwise returns the question, to be answered on another thread.
    pub fn answer_if_quick(&mut self, scene: &Scene, up: DVec3) -> Option<Question> {
        match Question::new(scene, &self.marks, self.between) {
            Ok(question) if question.is_quick() => self.add_figures(scene, &question.answer(), up),
            Ok(question) => return Some(question),
            Err(error) => self.trouble = Some(error.to_string()),
        }
        None
    }

    /// `up` is the direction of heights in a point cloud.
    pub fn add_figures(&mut self, scene: &Scene, reading: &Reading, up: DVec3) {
        use Quantity::{Angle, Area, Length, PerCent};
        self.ends = reading.ends;
        self.verdict = Some(reading.verdict);
        self.contact = reading.contact;
        let mut add = |name, quantity, value: Option<f64>| {
            self.figures.extend(value.map(|value| Figure { name, quantity, value }));
        };
        let diameter = |mark: &Mark| mark.feature.radius.map(|radius| 2.0 * radius);
        match &self.marks[..] {
            [only] => {
                add("Diameter", Length, diameter(only));
                add("Angle", Angle, only.feature.angle);
                add("Length", Length, only.feature.length);
                add("Thickness", Length, reading.thickness);
                add("Area", Area, only.feature.area);
            }
            [_, _] if reading.contact == Some(Contact::Overlapping) => add("Overlap", Length, reading.depth),
            [_, _] if self.between == Between::Objects => add("Clearance", Length, reading.distance),
            [first, second] => {
                add("Distance", Length, reading.distance);
                add("Angle", Angle, reading.angle);
                add("Diameter 1", Length, diameter(first));
                add("Diameter 2", Length, diameter(second));
                if let Some([from, to]) = reading.ends
                    && (scene.is_cloud(first.object) || scene.is_cloud(second.object))
                {
                    let offset = (to - from) * scene.space().length_factors().unwrap_or(DVec3::ONE);
                    let height = up.dot(offset);
                    let horizontal = offset.reject_from_normalized(up).length();
                    add("Horizontal", Length, Some(horizontal));
                    add("Height", Length, Some(height));
                    add("Slope", Angle, Some(height.atan2(horizontal).to_degrees()));
                    add(
                        "Grade",
                        PerCent,
                        (horizontal > 0.0).then(|| 100.0 * height / horizontal),
                    );
                }
            }
            _ => {
                add("Angle", Angle, reading.angle);
                add("Dihedral", Angle, reading.dihedral);
            }
        }
        let faceting = (reading.faceting > 0.0 && !self.figures.is_empty()).then_some(reading.faceting);
        self.figures.extend(faceting.map(|value| Figure {
            name: "Faceting",
            quantity: Length,
            value,
        }));
    }

    /// Whether the user has given it a name.
    pub fn is_named(&self) -> bool {
        let number = self.name.strip_prefix(DEFAULT_NAME);
        !self.name.is_empty() && number.is_none_or(|number| number.parse::<usize>().is_err())
    }

    /// The points that are measured: the ends of the distance if there is one, and otherwise the marks' points.
    pub fn points(&self) -> Vec<DVec3> {
        match self.ends {
            Some(ends) => ends.into(),
            None => self.marks.iter().map(|mark| mark.point).collect(),
        }
    }
}

/// Formats measurements as a table: a header, then a row for each measurement at full precision.
pub(crate) fn table<'a>(scene: &Scene, list: impl Iterator<Item = &'a Measured>, separator: &str) -> String {
    let mut header: Vec<String> = ["Name", "Unit", "Verdict"]
        .into_iter()
        .chain(COLUMNS)
        .chain(["Contact"])
        .map(String::from)
        .collect();
    for end in 1..=Note::MAX_MARKS {
        header.extend(["Object", "Feature", "X", "Y", "Z"].map(|name| format!("{name} {end}")));
    }
    let mut text = header.join(separator) + "\r\n";
    for measured in list {
        let mut row = vec![
            text_cell(&measured.name),
            scene.unit().map(text_cell).unwrap_or_default(),
            measured.verdict.map(|verdict| verdict.to_string()).unwrap_or_default(),
        ];
        for column in COLUMNS {
            let figure = measured.figures.iter().find(|figure| figure.name == column);
            let value = match column {
                "Residual" => measured.residual,
                _ => figure.map(|figure| figure.value),
            };
            row.push(value.map(|value| value.to_string()).unwrap_or_default());
        }
        row.push(measured.contact.map(|contact| contact.to_string()).unwrap_or_default());
        for (mark, point) in measured.marks.iter().zip(measured.points()) {
            row.push(text_cell(&caption(scene, mark.object)));
            row.push(feature_name(mark).into());
            row.extend(point.to_array().map(|part| part.to_string()));
        }
        row.resize(header.len(), String::new());
        text += &(row.join(separator) + "\r\n");
    }
    text
}

pub(crate) fn feature_name(mark: &Mark) -> &'static str {
    match mark.feature.kind {
        FeatureKind::Plane => "plane",
        FeatureKind::Cylinder if mark.feature.concave == Some(true) => "bore",
        FeatureKind::Cylinder => "cylinder",
        FeatureKind::Sphere => "sphere",
        FeatureKind::Cone => "cone",
        FeatureKind::Torus => "torus",
        FeatureKind::Circle => "circle",
        FeatureKind::Line => "line",
        FeatureKind::Other => "point",
    }
}

fn text_cell(text: &str) -> String {
    crate::formats::writing::csv::text_cell(&printable(text))
}
