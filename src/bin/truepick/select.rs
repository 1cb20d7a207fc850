//! `truepick select`

use truepick::Region;
use truepick::glam::DVec2;

use crate::failure::Done;
use crate::flags::{Shot, numbers};
use crate::output::{Format, warn_of_refuted};
use crate::records::{object, object_text};

fn rect(text: &str) -> Result<Region, String> {
    numbers::<i32, 4>(text).map(|[x0, y0, x1, y1]| Region::rect([x0, y0], [x1, y1]))
}

fn lasso(text: &str) -> Result<Region, String> {
    let centers = text
        .split_whitespace()
        .map(|corner| numbers(corner).map(|pixel: [f64; 2]| DVec2::from(pixel) + 0.5));
    Region::lasso(centers.collect::<Result<Vec<_>, _>>()?).map_err(|error| error.to_string())
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("region").required(true))]
pub struct Arguments {
    /// A rectangle of pixels, with both corners
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = rect, group = "region")]
    rect: Option<Region>,
    /// A polygon through pixels
    #[arg(long, value_name = "\"X,Y X,Y X,Y ...\"", allow_hyphen_values = true, value_parser = lasso, group = "region")]
    lasso: Option<Region>,
    /// Also list hidden objects whose true surface reaches into the region; needs no Vulkan
    #[arg(long)]
    through: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    shot: Shot,
}

pub fn run(arguments: Arguments) -> Done {
    let (scene, view) = arguments.shot.open()?;
    let region = arguments
        .rect
        .or(arguments.lasso)
        .expect("clap requires one of the two");
    let area = match arguments.through {
        true => scene.select_through(&view, &region, |_| true),
        false => arguments
            .shot
            .setting
            .picker()?
            .select(&scene, &view, &region, |_| true)?,
    };
    warn_of_refuted(area.refuted(), "were left out");
    area.objects().into_iter().try_for_each(|found| {
        arguments
            .format
            .print(|| object(&scene, found), || vec![object_text(&scene, found)])
    })
}
