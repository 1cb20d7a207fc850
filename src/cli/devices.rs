//! `truepick devices`: lists the Vulkan devices, best first. `--device` takes an index or a name from this list.

use crate::gpu::DeviceInfo;
use serde_json::{Value, json};

use super::failure::Failure;
use super::output::Format;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    for (index, device) in crate::gpu::devices()?.iter().enumerate() {
        arguments
            .format
            .print(|| device_json(index, device), || device_text(index, device))?;
    }
    Ok(())
}

fn device_json(index: usize, device: &DeviceInfo) -> Value {
    json!({
        "index": index,
        "name": device.name,
        "driver": device.driver,
        "software": device.software,
        "sub_pixel_bits": device.sub_pixel_bits,
        "max_image_size": device.max_image_size,
    })
}

fn device_text(index: usize, device: &DeviceInfo) -> Vec<String> {
    let mut heading = format!("{index}  {device}");
    if index == 0 {
        heading += ", the default";
    }
    let limits = format!(
        "   {}; {} sub-pixel bits; images up to {} pixels a side",
        device.driver, device.sub_pixel_bits, device.max_image_size
    );
    vec![heading, limits]
}
