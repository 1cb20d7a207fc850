//! `truepick info`: says what a file holds. It opens no Vulkan device.

use serde_json::json;

use super::failure::Failure;
use super::flags::SceneInput;
use super::output::Format;
use super::records::{place_text, point_text};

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
        ("segments", census.segments),
        ("points", census.points),
    ];
    arguments.format.print(
        || {
            let mut record = json!({});
            for (name, count) in counts {
                record[name] = json!(count);
            }
            record["bounds"] = json!(corners.map(|corners| corners.map(|corner| corner.to_array())));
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
            lines.push(format!("unit       {}", scene.unit().unwrap_or("not given")));
            lines
        },
    )
}
