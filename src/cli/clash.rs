//! `truepick clash`: lists the pairs of objects that overlap, touch or come near each other. It needs no Vulkan.

use serde_json::json;

use super::failure::Failure;
use super::flags::SceneInput;
use super::output::Format;
use super::records::{length_text, object_json, object_text, place_text};
use super::{parse, progress};
use crate::measure::{Assembly, Clash, Contact};

#[derive(clap::Args)]
pub struct Arguments {
    /// Also list the pairs that are at most this far apart
    #[arg(long, value_name = "DISTANCE", default_value = "0", allow_hyphen_values = true, value_parser = parse::distance)]
    within: f64,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let scene = arguments.input.scene()?;
    let assembly = Assembly::of(&scene)?;
    let clashes = progress::to_the_end("comparing", |progress| {
        assembly.clashes_with(arguments.within, progress)
    });
    let record = |clash: &Clash| {
        json!({
            "objects": clash.objects.map(|object| object_json(&scene, object)),
            "contact": clash.contact.to_string(),
            "distance": clash.distance,
            "ends": clash.ends.map(|end| end.to_array()),
            "depth": clash.depth,
            "unit": scene.unit(),
        })
    };
    let text = |clash: &Clash| {
        let amount = match (clash.contact, clash.depth) {
            (Contact::Overlapping, Some(depth)) => format!(" by {}", length_text(&scene, depth)),
            (Contact::Apart, _) => format!(" by {}", length_text(&scene, clash.distance)),
            _ => String::new(),
        };
        let [first, second] = clash.objects.map(|object| object_text(&scene, object));
        format!(
            "{}{amount}: {first} and {second}, at {}",
            clash.contact,
            place_text(&scene, clash.ends[0])
        )
    };
    arguments.format.print_each(&clashes, record, text)
}
