//! The file behind `pick --pixels`, which has one `x y` or `x,y` a line.
//!
//! It is read as people's programs write it. Spreadsheets add quotes, semicolons and a header, and numpy writes 640 as
//! 6.4e+02.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use truepick::View;
use truepick::glam::{IVec2, UVec2};

use crate::failure::Failure;
use crate::parse;

/// The file's pixels, in order. There is at least one, and all lie in the image.
pub fn read(path: &Path, view: &View) -> Result<Vec<UVec2>, Failure> {
    let text = read_text(path).map_err(|error| Failure::in_file(path, error))?;
    let text = text.replace("\r\n", "\n");

    let mut pixels = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let line = line.replace(['"', ';', ','], " ").to_lowercase();
        if is_blank_comment_or_header(&line) {
            continue;
        }
        match parse_line(&line, view) {
            Ok(pixel) => pixels.push(pixel),
            Err(cause) => {
                return Err(Failure::Input(format!(
                    "{}, line {}: {cause}",
                    path.display(),
                    index + 1
                )));
            }
        }
    }
    if pixels.is_empty() {
        return Err(Failure::in_file(path, "it lists no pixel"));
    }
    Ok(pixels)
}

/// Reads UTF-8, or the encoding that a byte order mark names.
fn read_text(path: &Path) -> std::io::Result<String> {
    let file = File::open(path)?;
    let mut decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(file);
    let mut text = String::new();
    decoder.read_to_string(&mut text)?;
    Ok(text)
}

fn is_blank_comment_or_header(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    matches!(words[..], [] | ["#", ..] | ["x", "y"])
}

fn parse_line(line: &str, view: &View) -> Result<UVec2, String> {
    match parse::numbers::<f64, 2>(line) {
        Ok([x, y]) if x.fract() == 0.0 && y.fract() == 0.0 => {
            parse::require_inside(view, IVec2::new(x as i32, y as i32))
        }
        _ => Err(r#"expected two whole numbers, "x y" or "x,y""#.into()),
    }
}
