//! Reading an OBJ's material libraries (MTL files). A problem in one is a warning, never an error.
//!
//! `newmtl` begins a material, and the statements after it give its colour, opacity and texture.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::reading::text::{self, Statement};
use crate::formats::{Parsed, Reader};
use crate::scene::{Alpha, Bitmap, Material, Texture, Wrap, linear_from_srgb};

/// Materials by name.
pub(super) type Materials = FxHashMap<Vec<u8>, Material>;

/// Reads the files that these `mtllib` statements name, each once.
pub(super) fn read(statements: &[String], reader: &Reader) -> Materials {
    let mut libraries = Libraries {
        reader,
        materials: Materials::default(),
        bitmaps: FxHashMap::default(),
    };
    let mut seen_statements = FxHashSet::default();
    let mut seen_files = FxHashSet::default();
    for statement in statements.iter().filter(|&statement| seen_statements.insert(statement)) {
        // A statement holds one file name that may contain spaces or, if there is no such file, several names.
        let whole = statement.trim_matches('"');
        let names = if reader.exists(&reader.beside(whole)) {
            vec![whole]
        } else {
            statement.split_whitespace().collect()
        };
        for name in names {
            let path = reader.beside(name);
            if seen_files.insert(identity(&path))
                && let Err(fault) = libraries.read(&path)
            {
                reader.warn(format!("materials {name:?} are left out: {}", fault.cause));
            }
        }
    }
    libraries.materials
}

/// The canonical path, so that different paths to one file compare equal.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

struct Libraries<'a> {
    reader: &'a Reader<'a>,
    materials: Materials,
    bitmaps: FxHashMap<PathBuf, Option<Arc<Bitmap>>>,
}

/// A material's statements so far.
struct Entry<'a> {
    name: &'a [u8],
    /// The diffuse colour, in linear RGB.
    color: Option<Vec3>,
    opacity: f32,
    texture: Option<Texture>,
}

impl Libraries<'_> {
    fn read(&mut self, path: &Path) -> Parsed<()> {
        let folder = path.with_file_name("");
        let text = text::into_unmarked(self.reader.read(path)?)?;
        let mut entries = Vec::new();
        for (_, line) in text::lines(&text, self.reader) {
            let Statement { keyword, arguments } = text::statement(line);
            if &keyword[..] == b"newmtl" {
                entries.push(Entry {
                    name: arguments,
                    color: None,
                    opacity: 1.0,
                    texture: None,
                });
            }
            let Some(entry) = entries.last_mut() else { continue };
            match (&keyword[..], first_fraction(arguments)) {
                (b"kd", Some(first)) => {
                    let srgb = match text::point(&mut text::words(arguments)) {
                        Ok(color) => color.as_vec3().saturate(),
                        Err(_) => Vec3::splat(first),
                    };
                    entry.color = Some(srgb.map(linear_from_srgb));
                }
                (b"d", Some(opacity)) => entry.opacity = opacity,
                // Programs disagree on whether `Tr 1` is clear or opaque, so only values between 0 and 1 are used.
                (b"tr", Some(clearness)) if clearness > 0.0 && clearness < 1.0 => entry.opacity = 1.0 - clearness,
                (b"map_kd", _) => entry.texture = self.texture(&Map::parse(arguments), &folder),
                _ => {}
            }
        }
        for entry in entries {
            self.materials.insert(entry.name.into(), entry.into_material());
        }
        Ok(())
    }

    fn texture(&mut self, map: &Map, folder: &Path) -> Option<Texture> {
        let path = folder.join(&map.file);
        let decode = || self.reader.bitmap(&map.file, self.reader.read(&path));
        let bitmap = self.bitmaps.entry(identity(&path)).or_insert_with(decode).clone()?;
        // OBJ's V runs upwards, and a bitmap's rows downwards.
        let flip = DAffine2::from_scale_angle_translation(DVec2::new(1.0, -1.0), 0.0, DVec2::Y);
        Some(Texture {
            bitmap,
            wrap: [map.wrap; 2],
            nearest: false,
            transform: flip * DAffine2::from_scale_angle_translation(map.scale, 0.0, map.offset),
        })
    }
}

impl Entry<'_> {
    fn into_material(self) -> Material {
        let unsaid = match self.texture {
            Some(_) => Vec3::ONE,
            None => Material::default().color.truncate(),
        };
        Material {
            color: self.color.unwrap_or(unsaid).extend(self.opacity),
            texture: self.texture,
            alpha: if self.opacity < 1.0 {
                Alpha::Blend
            } else {
                Alpha::Opaque
            },
            ..Material::default()
        }
    }
}

/// The first argument clamped to 0..=1, or `None` if it is not a number.
fn first_fraction(arguments: &[u8]) -> Option<f32> {
    let number = text::try_number(text::words(arguments).next()?)?;
    (!number.is_nan()).then_some((number as f32).clamp(0.0, 1.0))
}

/// A `map_Kd` statement: options, and then a file's name, which may have spaces.
struct Map {
    file: String,
    scale: DVec2,
    offset: DVec2,
    wrap: Wrap,
}

impl Map {
    fn parse(mut arguments: &[u8]) -> Self {
        let mut scale = DVec2::ONE;
        let mut offset = DVec2::ZERO;
        let mut wrap = Wrap::Repeat;
        loop {
            let Statement {
                keyword,
                arguments: mut rest,
            } = text::statement(arguments);
            match &keyword[..] {
                b"-s" => scale = take_uv(&mut rest, 3, 1.0),
                b"-o" => offset = take_uv(&mut rest, 3, 0.0),
                b"-t" => _ = take_uv(&mut rest, 3, 0.0),
                b"-mm" => _ = take_uv(&mut rest, 2, 0.0),
                b"-clamp" | b"-blendu" | b"-blendv" | b"-bm" | b"-boost" | b"-cc" | b"-colorspace" | b"-imfchan"
                | b"-texres" | b"-type" => {
                    let value = text::statement(rest);
                    if &keyword[..] == b"-clamp" && &value.keyword[..] == b"on" {
                        wrap = Wrap::Clamp;
                    }
                    rest = value.arguments;
                }
                _ => break,
            }
            arguments = rest;
        }
        Self {
            file: text::name(arguments).trim_matches('"').replace('\\', "/"),
            scale,
            offset,
            wrap,
        }
    }
}

/// Consumes up to `most` numbers from the front of `arguments`, and returns the first two. The last word is never
/// consumed, since it is the file's name.
fn take_uv(arguments: &mut &[u8], most: usize, default: f64) -> DVec2 {
    let mut numbers = [default; 3];
    for number in &mut numbers[..most] {
        let rest = text::statement(arguments).arguments;
        match text::words(arguments).next().and_then(text::try_number) {
            Some(value) if value.is_finite() && !rest.is_empty() => *number = value,
            _ => break,
        }
        *arguments = rest;
    }
    DVec2::from_slice(&numbers)
}
