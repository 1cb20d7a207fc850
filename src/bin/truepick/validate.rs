//! `truepick validate`

use std::path::PathBuf;

use serde_json::json;

use crate::failure::{Done, Failure};
use crate::flags::{Shot, output};
use crate::output::{Format, write_png};

#[derive(clap::Args)]
pub struct Arguments {
    /// Write the difference image: grey agrees, amber is edge, red disagrees
    #[arg(long, value_name = "FILE.png", value_parser = output(&["png"]))]
    image: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    shot: Shot,
}

pub fn run(arguments: Arguments) -> Done {
    let (scene, view) = arguments.shot.open()?;
    let mut picker = arguments.shot.setting.picker()?;
    let audit = picker.validate(&scene, &view)?;
    if let Some(path) = &arguments.image {
        write_png(path, audit.rect.size(), &audit.picture())?;
    }
    let record = || {
        json!({
            "device": picker.device().to_string(),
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
    };
    let text = || {
        vec![
            format!("device       {}", picker.device()),
            format!("pixels       {}, of which {} are covered", audit.pixels, audit.hits),
            format!("agree        {}", audit.agree),
            format!("edge         {}, of which {} are ties in depth", audit.edge, audit.ties),
            format!("disagree     {}", audit.disagree),
            format!(
                "depth error  median {:.1e}, largest {:.1e}, of the distance",
                audit.depth_error_median, audit.depth_error_max
            ),
        ]
    };
    let printed = arguments.format.print(record, text);
    match audit.disagree {
        0 => printed,
        count => Err(Failure::Negative(format!(
            "the ID buffer and the ray cast disagree at {count} pixels"
        ))),
    }
}
