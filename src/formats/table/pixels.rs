//! A table of pixels, such as a list of clicks.

use std::path::Path;

use glam::{DVec2, UVec2};

use super::{layout, rows};
use crate::error::Result;
use crate::formats::reading::{gzip, text};
use crate::formats::{Parsed, Reader, fail};
use crate::geometry::View;

const X: &str = "x px u column col";
const Y: &str = "y py v row";

impl View {
    /// Reads a table with a pixel in each row: `x y`, `x,y`, or any columns under a header that names x and y.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) with the line, also if there is no pixel or one lies outside the image.
    pub(crate) fn read_pixels(&self, path: impl AsRef<Path>) -> Result<Vec<UVec2>> {
        let path = path.as_ref();
        read(&Reader::new(path, &|_| {}), self).map_err(|fault| fault.in_file(path))
    }
}

fn read(reader: &Reader, view: &View) -> Parsed<Vec<UVec2>> {
    // Read the file directly, since `Reader` refuses a pipe.
    let text = text::into_unmarked(gzip::expand(
        reader.path,
        std::fs::read(reader.path).map_err(crate::formats::Fault::io)?,
    )?)?;
    let mut lines = text::lines(&text, reader);
    let Some(layout) = layout::find(&mut lines, [X, Y], reader)? else {
        fail!("it lists no pixel");
    };
    let mut pixels = Vec::new();
    rows::read(lines, &layout, reader, |[x, y], cells| {
        let position = DVec2::new(x, y);
        if position.fract() != DVec2::ZERO || (layout.names.is_empty() && cells.count_numbers() > 2) {
            fail!(r#"expected two whole numbers, "x y" or "x,y", or a header that names x and y"#);
        }
        if position.min_element() < 0.0 || !view.rect().contains(position.as_uvec2()) {
            let size = view.rect().size();
            fail!("pixel {x},{y} is outside the {}x{} image", size.x, size.y);
        }
        pixels.push(position.as_uvec2());
        Ok(())
    })?;
    // The caller can't receive warnings, so any warning becomes an error.
    if let Some(doubt) = reader.take_causes().into_iter().next() {
        fail!("{doubt}");
    }
    Ok(pixels)
}
