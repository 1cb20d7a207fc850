//! An OBJ's material libraries. Whatever is wrong with them is a warning.

use glam::{DAffine2, DVec2, Vec3};
use rustc_hash::FxHashMap;

use super::reader::read_file;
use super::{Parsed, Reader, text};
use crate::scene::material::{Texture, Wrap, linear_from_srgb};
use crate::scene::{Alpha, Material};

pub(super) type Materials = FxHashMap<Vec<u8>, Material>;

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
            if let Err(fault) = library(name, reader, &mut materials) {
                reader.warn(format!("materials {name:?} are left out: {}", fault.cause));
            }
        }
    }
    materials
}

fn library(name: &str, reader: &Reader, materials: &mut Materials) -> Parsed<()> {
    let path = reader.beside(name);
    let (text, mut current, mut bitmaps) = (text::unmarked(&read_file(&path)?)?, None, FxHashMap::default());
    for (_, line) in text::lines(&text, reader) {
        let (keyword, rest) = text::keyword(line);
        if &keyword[..] == b"newmtl" {
            current = Some(materials.entry(rest.into()).or_default());
        }
        let (Some(material), mut words) = (&mut current, text::words(rest)) else {
            continue;
        };
        match (
            &keyword[..],
            text::number(words.clone().next()).map(|number| (number as f32).clamp(0.0, 1.0)),
        ) {
            (b"kd", Ok(first)) => {
                let color = text::point(&mut words).map_or(Vec3::splat(first), |color| color.as_vec3().saturate());
                material.color = color.map(linear_from_srgb).extend(material.color.w);
            }
            (b"d", Ok(opacity)) => material.color.w = opacity,
            // Programs disagree on which way this runs, so only values between its ends are believed.
            (b"tr", Ok(clearness)) if clearness > 0.0 && clearness < 1.0 => material.color.w = 1.0 - clearness,
            (b"map_kd", _) => {
                let file = text::name(if rest.starts_with(b"-") {
                    words.last().unwrap_or_default()
                } else {
                    rest
                })
                .replace('\\', "/");
                let bitmap = bitmaps
                    .entry(file)
                    .or_insert_with_key(|file| reader.bitmap(file, read_file(&path.with_file_name("").join(file))));
                let transform = DAffine2::from_scale_angle_translation(DVec2::new(1.0, -1.0), 0.0, DVec2::Y);
                material.texture = bitmap.clone().map(|bitmap| Texture {
                    bitmap,
                    wrap: [Wrap::Repeat; 2],
                    nearest: false,
                    transform,
                });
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
