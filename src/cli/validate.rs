//! `truepick validate`: compares the ID buffer with the ray cast at every pixel.
//!
//! The command always prints the counts, and fails if any pixel disagrees.

use std::path::PathBuf;

use crate::gpu::DeviceInfo;
use crate::query::Audit;
use serde_json::{Value, json};

use super::failure::Failure;
use super::files::claim;
use super::flags::{Opened, SceneInput};
use super::output::Format;
use super::parse;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write a difference image: grey pixels agree, amber ones have the verdict "edge", and red ones disagree
    #[arg(long, value_name = "FILE.png", value_parser = parse::output_path(&["png"]))]
    image: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { scene, view } = arguments.input.open()?;
    let image = claim(
        &mut arguments.input.flags.sparing_camera(scene.outputs()),
        &arguments.image,
    )?;
    let mut picker = arguments.input.flags.picker()?;
    let audit = picker.validate(&scene, &view)?;
    if let Some(output) = image {
        output.write_png(audit.rect.size(), &audit.picture())?;
    }

    let device = picker.device();
    let printed = arguments
        .format
        .print(|| audit_json(&audit, device), || audit_text(&audit, device));
    // A disagreement decides the exit status, even if printing failed because the pipe was closed.
    if audit.disagree > 0 {
        let message = format!("the ID buffer and the ray cast disagree at {} pixels", audit.disagree);
        return Err(Failure::Negative(message));
    }
    printed
}

fn audit_json(audit: &Audit, device: &DeviceInfo) -> Value {
    json!({
        "device": device.to_string(),
        "pixels": audit.pixels,
        "hits": audit.hits,
        "agree": audit.agree,
        "edge": audit.edge,
        "ties": audit.ties,
        "disagree": audit.disagree,
        "depth_error_median": audit.depth_error_median,
        "depth_error_max": audit.depth_error_max,
        "bound_used_median": audit.bound_used_median,
        "bound_used_max": audit.bound_used_max,
    })
}

fn audit_text(audit: &Audit, device: &DeviceInfo) -> Vec<String> {
    vec![
        format!("device       {device}"),
        format!("pixels       {}, of which {} are covered", audit.pixels, audit.hits),
        format!("agree        {}", audit.agree),
        format!("edge         {}, of which {} are ties in depth", audit.edge, audit.ties),
        format!("disagree     {}", audit.disagree),
        format!(
            "depth error  median {:.1e}, largest {:.1e}, of the distance",
            audit.depth_error_median, audit.depth_error_max
        ),
    ]
}
