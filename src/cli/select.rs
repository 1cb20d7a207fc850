//! `truepick select`: lists the objects in a rectangle or lasso.
//!
//! Visible objects come from the ID buffer. With `--through` the true surfaces are tested instead, on the CPU.

use crate::geometry::Region;

use super::failure::Failure;
use super::flags::{Opened, SceneInput};
use super::output::{Format, note};
use super::parse;
use super::records::{object_json, object_text};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("region").required(true))]
pub struct Arguments {
    /// A rectangle of pixels, including both corners
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = parse::rect, group = "region")]
    rect: Option<Region>,
    /// A polygon whose corners are these pixels
    #[arg(
        long,
        value_name = "\"X,Y X,Y X,Y ...\"",
        allow_hyphen_values = true,
        value_parser = parse::lasso,
        group = "region"
    )]
    lasso: Option<Region>,
    /// Also list occluded objects whose surface reaches into the region; needs no Vulkan
    #[arg(long)]
    through: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { scene, view } = arguments.input.open()?;
    let region = arguments
        .rect
        .or(arguments.lasso)
        .expect("clap requires one of the two");
    let area = if arguments.through {
        scene.select_through(&view, &region, |_| true)
    } else {
        let mut picker = arguments.input.flags.picker()?;
        picker.select(&scene, &view, &region, |_| true)?
    };
    if area.refuted() > 0 {
        note(&format!(
            "warning: the picks of {} pixels were refuted, and were left out; `validate` shows where",
            area.refuted()
        ));
    }
    for object in area.objects() {
        arguments
            .format
            .print(|| object_json(&scene, object), || vec![object_text(&scene, object)])?;
    }
    Ok(())
}
