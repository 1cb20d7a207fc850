//! `truepick devices`

use serde_json::json;

use crate::failure::Done;
use crate::output::Format;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: Arguments) -> Done {
    for (index, it) in truepick::devices()?.iter().enumerate() {
        let record = || {
            json!({
                "index": index,
                "name": it.name,
                "driver": it.driver,
                "software": it.software,
                "sub_pixel_bits": it.sub_pixel_bits,
                "max_image_size": it.max_image_size,
            })
        };
        let limits = format!(
            "   {}; {} sub-pixel bits; images up to {} pixels a side",
            it.driver, it.sub_pixel_bits, it.max_image_size
        );
        arguments.format.print(record, || {
            vec![
                format!("{index}  {it}{}", if index == 0 { ", the default" } else { "" }),
                limits,
            ]
        })?;
    }
    Ok(())
}
