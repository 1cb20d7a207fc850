//! Parsers for the values of flags. clap puts the flag's name in front of an error from here.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::geometry::{Plane, Region, View};
use glam::{DVec2, DVec3, IVec2, UVec2};

/// The offset from a pixel's integer coordinates to its centre, on each axis.
pub const TO_PIXEL_CENTER: f64 = 0.5;

/// Exactly `N` numbers, with commas or spaces between them.
pub fn numbers<T: FromStr, const N: usize>(text: &str) -> Result<[T; N], String> {
    let mut numbers: Vec<T> = Vec::new();
    for word in text.split(|character: char| character == ',' || character.is_whitespace()) {
        if word.is_empty() {
            continue;
        }
        let number = word.parse().map_err(|_| expected_numbers::<T>(N))?;
        numbers.push(number);
    }
    numbers.try_into().map_err(|_| expected_numbers::<T>(N))
}

fn expected_numbers<T: FromStr>(count: usize) -> String {
    let takes_fractions = "0.5".parse::<T>().is_ok();
    let kind = if takes_fractions { "numbers" } else { "whole numbers" };
    format!("expected {count} {kind} with commas between them")
}

/// Parses a pixel, `X,Y`, which may lie outside the image.
pub fn pixel(text: &str) -> Result<IVec2, String> {
    numbers(text).map(IVec2::from)
}

/// Checks that a pixel lies in the image.
pub fn require_inside(view: &View, pixel: IVec2) -> Result<UVec2, String> {
    if let Ok(pixel) = UVec2::try_from(pixel)
        && view.rect().contains(pixel)
    {
        return Ok(pixel);
    }
    let size = view.rect().size();
    Err(format!(
        "pixel {},{} is outside the {}x{} image",
        pixel.x, pixel.y, size.x, size.y
    ))
}

/// Parses an image size, `WxH`.
pub fn size(text: &str) -> Result<UVec2, String> {
    match numbers::<u32, 2>(&text.replace(['x', 'X'], ",")) {
        Ok([width, height]) if width > 0 && height > 0 => Ok(UVec2::new(width, height)),
        _ => Err("expected a width and a height above 0, such as 1280x720".into()),
    }
}

/// Parses a plane's coefficients, `A,B,C,D`.
pub fn plane(text: &str) -> Result<Plane, String> {
    let [a, b, c, offset] = numbers(text)?;
    Ok(Plane {
        normal: DVec3::new(a, b, c),
        offset,
    })
}

/// Parses a rectangle's opposite corners, `X0,Y0,X1,Y1`.
pub fn rect(text: &str) -> Result<Region, String> {
    let [x0, y0, x1, y1] = numbers::<i32, 4>(text)?;
    Ok(Region::rect([x0, y0], [x1, y1]))
}

/// `X,Y X,Y X,Y ...`: a polygon through the centres of these pixels.
pub fn lasso(text: &str) -> Result<Region, String> {
    let mut corners = Vec::new();
    for corner in text.split_whitespace() {
        let pixel: [f64; 2] = numbers(corner)?;
        corners.push(DVec2::from(pixel) + TO_PIXEL_CENTER);
    }
    Region::lasso(corners).map_err(|error| error.to_string())
}

/// A parser for a path to write, which must have one of these extensions.
pub fn output_path(extensions: &'static [&str]) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        if has_extension(Path::new(text), extensions) {
            Ok(text.into())
        } else {
            Err(format!("expected a file that ends in .{}", extensions.join(" or .")))
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let Some(extension) = path.extension() else {
        return false;
    };
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn distance(text: &str) -> Result<f64, String> {
    let distance = text
        .parse()
        .ok()
        .filter(|distance| (0.0..=crate::geometry::MAX_COORDINATE).contains(distance));
    distance.ok_or_else(|| "expected a distance from 0 to 1e18".into())
}
