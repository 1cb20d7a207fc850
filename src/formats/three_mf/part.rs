//! One model part of a 3MF: its unit, its objects and its build.

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::mesh::{self, ColorGroups, Mesh};
use super::package::{Element, Package, Tag, part_name};
use super::{UNITS, slicer};
use crate::formats::reading::text;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{Role, Shape, Unit};

/// Names an object in a package.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ObjectKey {
    pub part: Arc<str>,
    pub id: u32,
}

/// A placement of an object: either a component of another object, or an item of the build.
#[derive(Clone)]
pub(super) struct Placed {
    pub object: ObjectKey,
    pub transform: DAffine3,
    /// False for an item that a slicer keeps off the print bed.
    pub is_printable: bool,
}

#[derive(Clone, Default)]
pub(super) struct Object {
    pub name: Option<Arc<str>>,
    pub shape: Option<Shape>,
    pub components: Vec<Placed>,
    /// The object's role in a slicer, such as support. Its components inherit the role.
    pub role: Option<Role>,
}

pub(super) struct Part {
    pub unit: Unit,
    pub has_slicer_settings: bool,
    pub objects: FxHashMap<u32, Object>,
    pub build: Vec<Placed>,
}

impl Part {
    pub fn read(package: &mut Package, name: &Arc<str>) -> Parsed<Self> {
        let mut parser = Parser {
            name,
            reader: package.reader,
            part: Self {
                unit: Unit::MILLIMETER,
                has_slicer_settings: false,
                objects: FxHashMap::default(),
                build: Vec::new(),
            },
            groups: ColorGroups::default(),
            group: None,
            object: None,
            is_in_mesh: false,
            setting: None,
        };
        package.parse(name, |tag| match tag {
            Tag::Start(element) => parser.start(&element),
            Tag::Text(text) => {
                parser.text(text);
                Ok(())
            }
            Tag::End(name) => parser.end(name),
        })?;
        Ok(parser.part)
    }
}

struct Parser<'a> {
    name: &'a Arc<str>,
    reader: &'a Reader<'a>,
    part: Part,
    groups: ColorGroups,
    /// The id of the colour group that is being read.
    group: Option<u32>,
    object: Option<OpenObject>,
    /// Whether a mesh element is open. Slices have `vertex` elements too, which must be ignored.
    is_in_mesh: bool,
    /// The role that the open Cura setting gives its object, if the setting's text is `true`.
    setting: Option<Role>,
}

struct OpenObject {
    id: u32,
    object: Object,
    mesh: Mesh,
}

impl Parser<'_> {
    #[inline]
    fn start(&mut self, element: &Element) -> Parsed<()> {
        match (element.name(), &mut self.object) {
            (b"vertex", Some(open)) if self.is_in_mesh => open.mesh.add_vertex(element)?,
            (b"triangle", Some(open)) if self.is_in_mesh => open.mesh.add_triangle(element, &self.groups)?,
            (b"mesh" | b"displacementmesh", _) => self.is_in_mesh = true,
            (b"component", Some(open)) => open.object.components.push(placed(element, self.name)?),
            (b"item", None) => self.part.build.push(placed(element, self.name)?),
            (b"object", None) => {
                self.object = Some(OpenObject {
                    id: element.integer("id")?.ok_or("an object has no id")?,
                    object: Object {
                        name: element.text("name").filter(|name| !name.is_empty()).map(Into::into),
                        role: match element.text("type").as_deref() {
                            Some("support" | "solidsupport") => Some(Role::Support),
                            Some("other") => Some(Role::NotPrinted),
                            _ => None,
                        },
                        ..Object::default()
                    },
                    mesh: Mesh::of_object(element, &self.groups),
                });
            }
            (b"metadata" | b"setting", Some(_)) => {
                let name = element.text("name").or_else(|| element.text("key")).unwrap_or_default();
                self.part.has_slicer_settings |= name.starts_with("cura:");
                self.setting = slicer::role_of_cura_setting(&name);
            }
            (b"model", _) => {
                check_required_extensions(element)?;
                self.set_unit(element)?;
            }
            (b"basematerials" | b"colorgroup", _) => self.group = element.integer("id")?,
            (b"base" | b"color", _) => self.add_color(element),
            (b"texture2dgroup" | b"compositematerials" | b"multiproperties", _) => {
                self.reader.warn("its textures and mixed materials are not shown");
            }
            (b"beamlattice", _) => self.reader.warn("its beam lattices are left out"),
            (b"disp2dgroup", _) => self.reader.warn("its displacements are left out"),
            (b"booleanshape" | b"levelset", _) => self.reader.warn("its boolean and implicit shapes are left out"),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, text: &[u8]) {
        if let (Some(role), Some(open)) = (self.setting, &mut self.object)
            && text.trim_ascii().eq_ignore_ascii_case(b"true")
        {
            open.object.role = Some(role);
        }
    }

    #[inline]
    fn end(&mut self, name: &[u8]) -> Parsed<()> {
        match name {
            b"metadata" | b"setting" => self.setting = None,
            b"mesh" | b"displacementmesh" => self.is_in_mesh = false,
            b"basematerials" | b"colorgroup" => self.group = None,
            b"object" => {
                if let Some(OpenObject { id, mut object, mesh }) = self.object.take() {
                    object.shape = mesh
                        .into_shape()
                        .map_err(|fault| fault.within(format!("object {id}")))?;
                    if self.part.objects.insert(id, object).is_some() {
                        fail!("two objects have the id {id}");
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_unit(&mut self, model: &Element) -> Parsed<()> {
        let Some(written) = model.text("unit") else {
            return Ok(());
        };
        match UNITS.iter().find(|unit| unit.name.eq_ignore_ascii_case(&written)) {
            Some(&unit) => self.part.unit = unit,
            None => fail!("its unit {written:?} is unknown"),
        }
        Ok(())
    }

    fn add_color(&mut self, element: &Element) {
        let Some(group) = self.group else { return };
        let written = element.text("displaycolor").or_else(|| element.text("color"));
        let color = written.and_then(|written| mesh::color(&written));
        self.groups
            .entry(group)
            .or_default()
            .push(color.unwrap_or(mesh::UNPAINTED));
    }
}

/// Fails if the file requires an extension that is not supported. `requiredextensions` lists them by namespace prefix.
fn check_required_extensions(model: &Element) -> Parsed<()> {
    /// The endings of the namespaces that are read, or that affect only how a mesh is coloured or sliced.
    const KNOWN: [&str; 5] = [
        "core/2015/02",
        "production/2015/06",
        "material/2015/02",
        "trianglesets/2021/07",
        "slice/2015/07",
    ];
    for prefix in model.text("requiredextensions").unwrap_or_default().split_whitespace() {
        let namespace = model.namespace_of(prefix).unwrap_or_else(|| prefix.into());
        let name = namespace.strip_prefix("http://schemas.microsoft.com/3dmanufacturing/");
        if !name.is_some_and(|name| KNOWN.contains(&name)) {
            fail!("it requires the extension {namespace:?}, which is not read");
        }
    }
    Ok(())
}

fn placed(element: &Element, own_part: &Arc<str>) -> Parsed<Placed> {
    let object = ObjectKey {
        part: match element.production_text("path") {
            Some(path) if !path.is_empty() => part_name(&path).into(),
            _ => own_part.clone(),
        },
        id: element
            .integer("objectid")?
            .ok_or("an item or component names no object")?,
    };
    let transform = match element.text("transform") {
        Some(text) if !text.trim().is_empty() => transform(text.as_bytes())?,
        _ => DAffine3::IDENTITY,
    };
    Ok(Placed {
        object,
        transform,
        is_printable: !matches!(element.text("printable").as_deref(), Some("0" | "false")),
    })
}

/// Parses a 3MF transform. Its twelve numbers are the transformed x, y and z axes, and then the translation.
fn transform(text: &[u8]) -> Parsed<DAffine3> {
    let numbers: Vec<f64> = text::words(text)
        .map(|word| text::number(Some(word)))
        .collect::<Parsed<_>>()?;
    if numbers.len() != 12 || !numbers.iter().all(|number| number.is_finite()) {
        fail!("a transform must have twelve finite numbers");
    }
    Ok(DAffine3::from_cols_slice(&numbers))
}
