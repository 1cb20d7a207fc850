//! An OBJ's material libraries. Whatever is wrong with them is a warning.
//!
//! `newmtl` begins a material, and the statements after it give its colour, opacity and texture.

use std::path::Path;

use glam::{DAffine2, DVec2, Vec3};
use rustc_hash::FxHashMap;

use super::text::{self, Statement};
use super::{Parsed, Reader};
use crate::scene::material::{Texture, Wrap, linear_from_srgb};
use crate::scene::{Alpha, Material};

/// By name.
pub(super) type Materials = FxHashMap<Vec<u8>, Material>;

/// Reads the files that these `mtllib` statements name.
pub(super) fn read(libraries: &[String], reader: &Reader) -> Materials {
    let mut materials = Materials::default();
    for statement in libraries {
        // One name with spaces, or else several names.
        let names = if reader.beside(statement).exists() {
            vec![statement.as_str()]
        } else {
            statement.split_whitespace().collect()
        };
        for name in names {
            if let Err(fault) = read_library(name, reader, &mut materials) {
                reader.warn(format!("materials {name:?} are left out: {}", fault.cause));
            }
        }
    }
    materials
}

fn read_library(name: &str, reader: &Reader, materials: &mut Materials) -> Parsed<()> {
    let path = reader.beside(name);
    let folder = path.with_file_name("");
    let text = text::into_unmarked(reader.read(&path)?)?;
    let mut current = None;
    let mut textures = FxHashMap::default();
    for (_, line) in text::lines(&text, reader) {
        let Statement { keyword, arguments } = text::statement(line);
        if &keyword[..] == b"newmtl" {
            current = Some(materials.entry(arguments.into()).or_default());
        }
        let Some(material) = &mut current else { continue };
        match (&keyword[..], first_fraction(arguments)) {
            (b"kd", Some(first)) => {
                let srgb = match text::point(&mut text::words(arguments)) {
                    Ok(color) => color.as_vec3().saturate(),
                    Err(_) => Vec3::splat(first),
                };
                material.color = srgb.map(linear_from_srgb).extend(material.color.w);
            }
            (b"d", Some(opacity)) => material.color.w = opacity,
            // Programs disagree on which way this runs, so only values between its ends are believed.
            (b"tr", Some(clearness)) if clearness > 0.0 && clearness < 1.0 => material.color.w = 1.0 - clearness,
            (b"map_kd", _) => {
                let texture = textures
                    .entry(texture_file(arguments))
                    .or_insert_with_key(|file| read_texture(file, &folder, reader));
                material.texture = texture.clone();
            }
            _ => {}
        }
        material.alpha = if material.color.w < 1.0 {
            Alpha::Blend
        } else {
            Alpha::Opaque
        };
    }
    Ok(())
}

/// The first argument, if it is a number, kept between 0 and 1.
fn first_fraction(arguments: &[u8]) -> Option<f32> {
    let number = text::number(text::words(arguments).next()).ok()?;
    Some((number as f32).clamp(0.0, 1.0))
}

/// The name may have spaces, unless options such as `-s 1 1 1` come before it.
fn texture_file(arguments: &[u8]) -> String {
    let name = if arguments.starts_with(b"-") {
        text::words(arguments).last().unwrap_or_default()
    } else {
        arguments
    };
    text::name(name).replace('\\', "/")
}

fn read_texture(file: &str, folder: &Path, reader: &Reader) -> Option<Texture> {
    Some(Texture {
        bitmap: reader.bitmap(file, reader.read(&folder.join(file)))?,
        wrap: [Wrap::Repeat; 2],
        nearest: false,
        // OBJ's V runs upwards, and a bitmap's rows downwards.
        transform: DAffine2::from_scale_angle_translation(DVec2::new(1.0, -1.0), 0.0, DVec2::Y),
    })
}
