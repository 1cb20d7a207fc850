//! A scene as a 3MF, with a named mesh in world space for each object.
//!
//! A slicer drops each build item onto its bed separately. So the parts of an assembly are written as the components of
//! one item, which keeps them together.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use glam::DVec3;
use rustc_hash::FxHashMap;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::UNITS;
use crate::formats::writing::solids::{Solid, Solids};
use crate::formats::{Encoded, Parsed};
use crate::scene::{Item, Key, Scene, Space, Unit, Up, srgb_from_linear};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
const CONTENT_TYPES: &str = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>"#;
const RELATIONSHIPS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"#;
const CORE: &str = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02";
/// The id of the one group of colours. The objects' ids follow it.
const COLORS_ID: usize = 1;

pub(in crate::formats) fn write(scene: &Scene) -> Parsed<Encoded> {
    // Write metres as millimetres: every glTF is in metres, and some slicers assume that any 3MF is in millimetres.
    let own_unit = scene
        .space()
        .unit
        .filter(|unit| UNITS.contains(unit) && *unit != Unit::METER);
    let unit = own_unit.unwrap_or(Unit::MILLIMETER);
    let solids = Solids::of(scene, Space::new(Some(unit), Some(Up::Z)))?;
    let mut writer = Writer {
        scene,
        solids: &solids,
        colors: FxHashMap::default(),
        objects: String::new(),
        last_id: COLORS_ID,
        lost: solids.lost.iter().cloned().collect(),
    };
    let mut build = String::new();
    for group in solids
        .list
        .chunk_by(|a, b| assembly(scene, a.key) == assembly(scene, b.key))
    {
        let id = writer.add_assembly(group)?;
        writeln!(build, r#"<item objectid="{id}"/>"#)?;
    }
    let model = writer.model(&build, unit.name)?;

    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("[Content_Types].xml", CONTENT_TYPES),
        ("_rels/.rels", RELATIONSHIPS),
        ("3D/3dmodel.model", &model),
    ] {
        let is_large = xml.len() >= i32::MAX as usize;
        archive.start_file(name, SimpleFileOptions::default().large_file(is_large))?;
        writeln!(archive, "{DECLARATION}\n{xml}")?;
    }
    Ok(Encoded {
        bytes: archive.finish()?.into_inner(),
        lost: writer.lost,
    })
}

/// The root of the model that a node came from, or else the node itself.
fn assembly(scene: &Scene, key: Key) -> Key {
    let tree = scene.tree();
    let in_model = tree.lineage(key).take_while(|&key| tree[key].is_in_model());
    in_model.last().unwrap_or(key)
}

struct Writer<'a> {
    scene: &'a Scene,
    solids: &'a Solids<'a>,
    /// The index of each sRGB colour.
    colors: FxHashMap<[u8; 3], usize>,
    objects: String,
    last_id: usize,
    lost: Vec<String>,
}

impl Writer<'_> {
    /// Writes the solids of one assembly, and returns the id of the object that holds them all.
    fn add_assembly(&mut self, solids: &[Solid]) -> Parsed<usize> {
        let mut components = String::new();
        for solid in solids {
            self.add_mesh(solid)?;
            write!(components, r#"<component objectid="{}"/>"#, self.last_id)?;
        }
        if solids.len() > 1 {
            self.open_object(assembly(self.scene, solids[0].key))?;
            writeln!(self.objects, "><components>{components}</components></object>")?;
        }
        Ok(self.last_id)
    }

    /// Writes an object's tag, and leaves it open for more attributes.
    fn open_object(&mut self, key: Key) -> Parsed<()> {
        self.last_id += 1;
        // XML can't hold control characters, even escaped.
        let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
        let name = self.label(key).replace(is_forbidden, " ");
        let name = quick_xml::escape::escape(name);
        write!(
            self.objects,
            r#"<object id="{}" type="model" name="{name}""#,
            self.last_id
        )?;
        Ok(())
    }

    fn label(&self, key: Key) -> String {
        self.scene.label(self.scene.tree().object_of(key)).unwrap_or_default()
    }

    fn add_mesh(&mut self, solid: &Solid) -> Parsed<()> {
        let colors: Vec<usize> = solid.items.iter().map(|item| self.color_index(item)).collect();
        let own_color = colors[0];
        let mesh = self.solids.mesh(solid);
        let mut triangles = String::new();
        for ([a, b, c], &item) in mesh.triangles.iter().zip(&mesh.tags) {
            write!(triangles, r#"<triangle v1="{a}" v2="{b}" v3="{c}""#)?;
            let color = colors[item as usize];
            if color != own_color {
                write!(triangles, r#" pid="{COLORS_ID}" p1="{color}""#)?;
            }
            triangles += "/>\n";
        }
        let is_painted = |item: &&Item| item.material.texture.is_some() || !item.primitives.vertices.colors.is_empty();
        if solid.items.iter().any(is_painted) {
            let label = self.label(solid.key);
            self.lost
                .push(format!("{label:?} has a texture or vertex colours, which are left out"));
        }

        self.open_object(solid.key)?;
        writeln!(
            self.objects,
            r#" pid="{COLORS_ID}" pindex="{own_color}"><mesh><vertices>"#
        )?;
        for DVec3 { x, y, z } in mesh.points {
            writeln!(self.objects, r#"<vertex x="{x:?}" y="{y:?}" z="{z:?}"/>"#)?;
        }
        writeln!(
            self.objects,
            "</vertices><triangles>\n{triangles}</triangles></mesh></object>"
        )?;
        Ok(())
    }

    fn color_index(&mut self, item: &Item) -> usize {
        let linear = item.material.color.truncate().to_array();
        let color = linear.map(|part| (srgb_from_linear(part) * 255.0).round() as u8);
        let next = self.colors.len();
        *self.colors.entry(color).or_insert(next)
    }

    fn model(&mut self, build: &str, unit: &str) -> Parsed<String> {
        let mut colors: Vec<_> = self.colors.iter().collect();
        colors.sort_unstable_by_key(|&(_, index)| index);

        let mut xml = format!(r#"<model unit="{unit}" xmlns="{CORE}"><resources><basematerials id="{COLORS_ID}">"#);
        for ([red, green, blue], index) in colors {
            writeln!(
                xml,
                r##"<base name="colour {index}" displaycolor="#{red:02X}{green:02X}{blue:02X}"/>"##
            )?;
        }
        let objects = std::mem::take(&mut self.objects);
        write!(
            xml,
            "</basematerials>\n{objects}</resources><build>\n{build}</build></model>"
        )?;
        Ok(xml)
    }
}
