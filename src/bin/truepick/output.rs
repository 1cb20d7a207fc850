//! Standard output, standard error and files.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::Value;
use truepick::glam::{DVec3, UVec2};

use crate::failure::{Done, Failure};

/// A line in which no name from a file can act on the terminal.
fn inert(line: &str) -> String {
    let acts = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    line.chars().fold(String::with_capacity(line.len()), |mut text, c| {
        if acts(c) {
            // JSON's own escape, so that a line of JSON stays one.
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
        text
    })
}

/// One line on standard error.
pub fn note(message: &str) {
    // There is nowhere left to report a failure of this.
    _ = writeln!(std::io::stderr(), "truepick: {}", inert(message));
}

/// One line on standard output.
pub fn print(line: &str) -> Done {
    writeln!(std::io::stdout(), "{}", inert(line)).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::Input(format!("standard output: {error}")),
    })
}

#[derive(clap::Args)]
pub struct Format {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Format {
    /// Prints a result as JSON, or as lines for people.
    pub fn print(&self, record: impl FnOnce() -> Value, text: impl FnOnce() -> Vec<String>) -> Done {
        if self.json {
            print(&record().to_string())
        } else {
            text().iter().try_for_each(|line| print(line))
        }
    }
}

/// Six decimals, or six digits where those would show too few.
pub fn point(point: DVec3) -> String {
    let size = point.abs().max_element();
    let decimals = if size > 0.0 {
        (5.0 - size.log10().floor()).clamp(6.0, 24.0) as usize
    } else {
        6
    };
    format!(
        "({:.decimals$}, {:.decimals$}, {:.decimals$})",
        point.x, point.y, point.z
    )
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Done {
    std::fs::write(path, bytes).map_err(|error| Failure::in_file(path, error))
}

pub fn write_png(path: &Path, size: UVec2, rgba: &[u8]) -> Done {
    image::save_buffer_with_format(
        path,
        rgba,
        size.x,
        size.y,
        image::ColorType::Rgba8,
        image::ImageFormat::Png,
    )
    .map_err(|error| Failure::in_file(path, error))
}

/// Says what became of the pixels whose picks were refuted, if there are any.
pub fn warn_of_refuted(pixels: usize, fate: &str) {
    if pixels > 0 {
        note(&format!(
            "warning: the picks of {pixels} pixels were refuted, and they {fate}; `validate` shows where"
        ));
    }
}
