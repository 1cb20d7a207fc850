//! A scene's points as a binary PLY, in f64. Comments in its header give the unit and the coordinate system.

use std::io::Write;

use crate::formats::writing::cloud::{Clouds, Value};
use crate::formats::{Encoded, Parsed};
use crate::scene::Scene;

/// The PLY types in which a per-point value can be written.
#[derive(Clone, Copy)]
enum Width {
    Byte,
    Float,
    Double,
}

impl Width {
    /// The narrowest type that holds a value exactly for every point. A missing number is written as NaN.
    fn of(clouds: &Clouds, value: &Value) -> Self {
        let numbers = || clouds.points().map(|point| point.number(value));
        if numbers().all(|number| f64::from(number as u8) == number) {
            Self::Byte
        } else if numbers().all(|number| number.is_nan() || f64::from(number as f32) == number) {
            Self::Float
        } else {
            Self::Double
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Byte => "uchar",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    fn append(self, number: f64, bytes: &mut Vec<u8>) {
        match self {
            Self::Byte => bytes.push(number as u8),
            Self::Float => bytes.extend((number as f32).to_le_bytes()),
            Self::Double => bytes.extend(number.to_le_bytes()),
        }
    }
}

pub(in crate::formats) fn write(scene: &Scene) -> Parsed<Encoded> {
    let mut clouds = Clouds::of(scene, scene.space().with_z_up())?;
    let mut values = clouds.values();
    clouds.drop_texts(&mut values, "PLY");
    let wkt = clouds.wkt();
    clouds.report_other_systems(|model| wkt.is_some() && model.scan.wkt.as_deref() == wkt);
    let widths: Vec<Width> = values.iter().map(|value| Width::of(&clouds, value)).collect();
    let has_colors = clouds.has_colors();

    let mut bytes = b"ply\nformat binary_little_endian 1.0\n".to_vec();
    for (key, unit) in [("unit", clouds.space.unit), ("height_unit", clouds.space.height_unit)] {
        if let Some(unit) = unit {
            writeln!(bytes, "comment {key} {}", unit.name)?;
        }
    }
    if let Some(wkt) = wkt {
        writeln!(bytes, "comment crs {}", wkt.replace(char::is_control, " "))?;
    }
    writeln!(bytes, "element vertex {}", clouds.len())?;
    writeln!(bytes, "property double x\nproperty double y\nproperty double z")?;
    if has_colors {
        writeln!(bytes, "property uchar red\nproperty uchar green\nproperty uchar blue")?;
    }
    for (value, width) in values.iter().zip(&widths) {
        // A PLY property's name must be one word.
        let name = value
            .name_beside_coordinates()
            .replace(|letter: char| letter.is_whitespace() || letter.is_control(), "_");
        writeln!(
            bytes,
            "property {} {}",
            width.name(),
            if name.is_empty() { "_" } else { &name }
        )?;
    }
    writeln!(bytes, "end_header")?;

    for point in clouds.points() {
        bytes.extend(point.position().to_array().map(f64::to_le_bytes).as_flattened());
        if has_colors {
            bytes.extend(point.color());
        }
        for (value, width) in values.iter().zip(&widths) {
            width.append(point.number(value), &mut bytes);
        }
    }
    Ok(Encoded {
        bytes,
        lost: clouds.lost.into_iter().collect(),
    })
}
