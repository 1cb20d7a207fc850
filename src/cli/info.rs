//! `truepick info`: says what a file holds. It opens no Vulkan device.

use serde_json::json;

use super::failure::Failure;
use super::flags::SceneInput;
use super::output::Format;
use super::records::{object_text, place_text, point_text};
use crate::measure::Assembly;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let scene = arguments.input.scene()?;
    let census = scene.census();
    let bounds = scene.bounds_of(scene.children(None));
    let corners = (!bounds.is_empty()).then_some([bounds.min, bounds.max]);
    let counts = [
        ("objects", census.objects),
        ("triangles", census.triangles),
        ("spheres", census.spheres),
        ("capsules", census.capsules),
        ("segments", census.segments),
        ("points", census.points),
        ("faces", census.faces),
    ];
    let (area, volume) = size(&scene);
    arguments.format.print(
        || {
            let mut record = json!({});
            for (name, count) in counts {
                record[name] = json!(count);
            }
            record["bounds"] = json!(corners.map(|corners| corners.map(|corner| corner.to_array())));
            record["area"] = json!(area);
            record["volume"] = json!(volume.as_ref().ok());
            record["no_volume"] = json!(volume.as_ref().err());
            record["unit"] = json!(scene.unit());
            record["height_unit"] = json!(scene.height_unit());
            record
        },
        || {
            let mut lines = Vec::from(counts.map(|(name, count)| format!("{name:<10} {count}")));
            if let Some([min, max]) = corners {
                lines.push(format!("bounds     {} to {}", point_text(min), place_text(&scene, max)));
                lines.push(format!("size       {}", place_text(&scene, max - min)));
            }
            let unit = |power: &str| scene.unit().map(|unit| format!(" {power} {unit}")).unwrap_or_default();
            lines.extend(area.map(|area| format!("area       {}{}", area as f32, unit("square"))));
            lines.push(match &volume {
                Ok(volume) => format!("volume     {}{}", *volume as f32, unit("cubic")),
                Err(reason) => format!("volume     none, as {reason}"),
            });
            lines.push(format!("unit       {}", scene.unit().unwrap_or("not given")));
            lines
        },
    )
}

/// The area of what is visible, and its volume or the reason why there is none.
fn size(scene: &Scene) -> (Option<f64>, Result<f64, String>) {
    let size = match Assembly::of(scene) {
        Ok(assembly) => assembly.size(),
        Err(error) => return (None, Err(error.to_string())),
    };
    let volume = size.volume.map_err(|reason| {
        let names: Vec<_> = reason
            .objects()
            .iter()
            .map(|&object| object_text(scene, object))
            .collect();
        if names.is_empty() {
            reason.to_string()
        } else {
            format!("{reason}: {}", names.join(" and "))
        }
    });
    (Some(size.area), volume)
}
