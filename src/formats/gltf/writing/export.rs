//! Converts shapes that the patched glTF doesn't contain to glTF meshes, with their materials and textures.
//!
//! A shape's triangles, lines and points make one mesh. Each of its spheres is a placed copy of one unit sphere.

use std::sync::Arc;

use glam::{DAffine2, DAffine3, DVec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::document::{Document, set};
use super::export_geometry::{self, linear_color};
use crate::formats::Parsed;
use crate::formats::gltf::codes::{filter, wrap};
use crate::formats::writing::output::png;
use crate::formats::writing::rounding::Rounding;
use crate::geometry::{Primitive, Sphere};
use crate::scene::{
    Alpha, Bitmap, Entry, Form, Material, Part, Positions, Primitives, Shape, Slot, Texture, Topology, Wrap,
};

/// A mesh counts as far from its origin if the distance is more than this many times its size.
const FAR: f64 = 16.0;

/// A glTF mesh that shows a node's shape, or some of it.
pub(super) struct PlacedMesh {
    /// The atom's label, if the mesh shows an atom.
    pub name: Option<String>,
    pub index: usize,
    pub node_from_mesh: DAffine3,
}

/// Writes shapes, and remembers what it has written so that shared data is written only once.
#[derive(Default)]
pub(super) struct Exporter {
    /// The glTF primitives written so far, without materials, keyed by `Primitives::id`.
    geometry: FxHashMap<u64, Value>,
    sphere: Option<Value>,
    /// The cached results of `find_losses`, keyed by the address of a shape's parts, which many nodes may share.
    losses: FxHashMap<usize, Vec<String>>,
    /// The index of each image, by the address of its bitmap.
    images: FxHashMap<usize, usize>,
    /// The index of each entry of a list, by the list's name and the entry's JSON.
    entries: FxHashMap<(&'static str, String), usize>,
}

impl Exporter {
    /// Lists what a GLB can't store about a shape. Each entry is a sentence without its subject, such as "has a width
    /// of 5 pixels, which GLB can't say".
    pub fn losses(&mut self, shape: &Shape) -> Vec<String> {
        let address = Arc::as_ptr(&shape.parts).addr();
        self.losses.entry(address).or_insert_with(|| find_losses(shape)).clone()
    }

    /// The meshes that show a node's shape.
    pub fn meshes(&mut self, document: &mut Document, entry: &Entry) -> Parsed<Vec<PlacedMesh>> {
        let Some(shape) = &entry.unedited().shape else {
            return Ok(Vec::new());
        };
        let origin = mesh_origin(shape);
        let mut meshes = Vec::new();
        let mut primitives = Vec::new();
        let mut sphere_of_tint = FxHashMap::default();
        for part in shape.parts.iter() {
            let set = &part.primitives;
            if set.slots == 0 {
                continue;
            }
            let material = entry.paint().over(&part.material);
            match set.topology {
                Topology::Triangles(_) | Topology::Segments(_) | Topology::Points => {
                    primitives.push(self.primitive(document, set, origin, &material)?);
                    continue;
                }
                Topology::Capsules(..) => {
                    for mesh in export_geometry::capsule_meshes(set)? {
                        primitives.push(self.primitive(document, &mesh, origin, &material)?);
                    }
                    continue;
                }
                // glTF has no spheres, so each becomes a mesh on a node of its own.
                Topology::Spheres(_) => {}
            }
            for slot in attached_spheres(entry, set) {
                let Primitive::Sphere(Sphere { center, radius }) = set.get(slot) else {
                    continue;
                };
                let atom = set.index(slot);
                let tint = set.vertices.colors.get(atom as usize).copied().unwrap_or([255; 4]);
                let index = match sphere_of_tint.get(&tint) {
                    Some(&index) => index,
                    None => self.sphere_mesh(document, &material, tint)?,
                };
                sphere_of_tint.insert(tint, index);
                let name = match &shape.kind {
                    Form::Atoms(names) => Some(names.label(atom)),
                    _ => None,
                };
                let node_from_mesh = DAffine3::from_translation(center) * DAffine3::from_scale(DVec3::splat(radius));
                meshes.push(PlacedMesh {
                    name,
                    index,
                    node_from_mesh,
                });
            }
        }
        if !primitives.is_empty() {
            let index = self.push_once(document, "meshes", json!({"primitives": primitives}));
            meshes.push(PlacedMesh {
                name: None,
                index,
                node_from_mesh: DAffine3::from_translation(origin),
            });
        }
        Ok(meshes)
    }

    fn primitive(
        &mut self,
        document: &mut Document,
        set: &Primitives,
        origin: DVec3,
        material: &Material,
    ) -> Parsed<Value> {
        let geometry = self
            .geometry
            .entry(set.id)
            .or_insert_with(|| export_geometry::primitive(document, set, origin));
        let mut primitive = geometry.clone();
        let has_uvs = !primitive["attributes"]["TEXCOORD_0"].is_null();
        let texture = if has_uvs { material.texture.as_ref() } else { None };
        primitive["material"] = self.material(document, material, texture)?.into();
        Ok(primitive)
    }

    fn sphere_mesh(&mut self, document: &mut Document, material: &Material, tint: [u8; 4]) -> Parsed<usize> {
        let mut primitive = self
            .sphere
            .get_or_insert_with(|| export_geometry::unit_sphere(document))
            .clone();
        let tinted = Material {
            color: material.color * linear_color(tint),
            ..material.clone()
        };
        let material = self.material(document, &tinted, None)?;
        set(&mut primitive, "material", Some(material.into()));
        Ok(self.push_once(document, "meshes", json!({"primitives": [primitive]})))
    }

    /// Adds a material, and returns its index. The texture is a separate argument, since a primitive without UVs can't
    /// have one.
    fn material(&mut self, document: &mut Document, material: &Material, texture: Option<&Texture>) -> Parsed<usize> {
        let mut base = json!({
            "baseColorFactor": material.color.to_array(),
            "metallicFactor": 0,
            "roughnessFactor": 0.6,
        });
        if let Some(texture) = texture {
            base["baseColorTexture"] = self.texture_info(document, texture)?;
        }
        let mut written = json!({"pbrMetallicRoughness": base, "doubleSided": material.double_sided});
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Blend => written["alphaMode"] = json!("BLEND"),
            Alpha::Mask(cutoff) => {
                written["alphaMode"] = json!("MASK");
                written["alphaCutoff"] = json!(cutoff);
            }
        }
        Ok(self.push_once(document, "materials", written))
    }

    /// Adds a texture, and returns how a material refers to it.
    fn texture_info(&mut self, document: &mut Document, texture: &Texture) -> Parsed<Value> {
        let image = self.image(document, &texture.bitmap)?;
        let [wrap_s, wrap_t] = texture.wrap.map(wrap_code);
        let mag_filter = if texture.nearest {
            filter::NEAREST
        } else {
            filter::LINEAR
        };
        let sampler = json!({"wrapS": wrap_s, "wrapT": wrap_t, "magFilter": mag_filter});
        let sampler = self.push_once(document, "samplers", sampler);
        let index = self.push_once(document, "textures", json!({"source": image, "sampler": sampler}));

        let mut info = json!({"index": index});
        if texture.transform != DAffine2::IDENTITY && texture.transform.matrix2.determinant() != 0.0 {
            let (scale, angle, offset) = texture.transform.to_scale_angle_translation();
            let transform = json!({"offset": offset.to_array(), "rotation": -angle, "scale": scale.to_array()});
            info["extensions"] = json!({"KHR_texture_transform": transform});
            document.declare("extensionsUsed", "KHR_texture_transform");
        }
        Ok(info)
    }

    fn image(&mut self, document: &mut Document, bitmap: &Arc<Bitmap>) -> Parsed<usize> {
        let address = Arc::as_ptr(bitmap) as usize;
        if let Some(&index) = self.images.get(&address) {
            return Ok(index);
        }
        let view = document.view(&png(bitmap.size, &bitmap.texels)?, None);
        let index = document.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.images.insert(address, index);
        Ok(index)
    }

    /// Adds to one of glTF's lists unless an equal entry was added before, and returns the index.
    fn push_once(&mut self, document: &mut Document, list: &'static str, value: Value) -> usize {
        let key = (list, value.to_string());
        *self.entries.entry(key).or_insert_with(|| document.push(list, value))
    }
}

/// The centre and size of the bulk of a shape's vertices. A few outliers, such as a scan's points at (0, 0, 0), don't
/// affect them.
struct Bulk {
    center: DVec3,
    size: f64,
}

impl Bulk {
    fn of(shape: &Shape) -> Self {
        const SAMPLES: usize = 256;
        /// The approximate ratio of a shape's size to the median distance of its vertices from its centre.
        const SIZE_PER_DISTANCE: f64 = 4.0;
        let set = &shape.parts[0].primitives;
        let slots = set.all_slots().step_by(set.slots as usize / SAMPLES + 1);
        let points: Vec<_> = slots
            .flat_map(|slot| set.corners(slot))
            .map(|vertex| set.vertices.positions.get(vertex))
            .collect();
        let center = DVec3::from([0, 1, 2].map(|axis| median(points.iter().map(|point| point[axis]))));
        Self {
            center,
            size: SIZE_PER_DISTANCE * median(points.iter().map(|point| point.distance(center))),
        }
    }
}

/// The median, or 0 if there are no values.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}

/// Chooses the point that a mesh's vertices are written relative to. f32 would round large survey coordinates, so a
/// mesh far from the origin is recentred, and its node's translation moves it back.
fn mesh_origin(shape: &Shape) -> DVec3 {
    let bulk = Bulk::of(shape);
    let is_exact_as_it_is = matches!(shape.parts[0].primitives.vertices.positions, Positions::Single(_));
    if !is_exact_as_it_is && bulk.center.length() > FAR * bulk.size {
        bulk.center.round()
    } else {
        DVec3::ZERO
    }
}

/// Finds what a GLB can't store about a shape. This is slow, since it reads every primitive.
fn find_losses(shape: &Shape) -> Vec<String> {
    let origin = mesh_origin(shape);
    let mut losses = Vec::new();
    let mut rounding = Rounding::default();
    for Part { primitives, material } in shape.parts.iter() {
        if primitives.is_wide() && material.width != Material::width_of(&primitives.topology) {
            losses.push(format!("has a width of {} pixels, which GLB can't say", material.width));
        }
        if !primitives.are_curved() {
            for slot in primitives.all_slots() {
                rounding.add(
                    primitives
                        .corners(slot)
                        .map(|vertex| primitives.vertices.positions.get(vertex) - origin),
                );
            }
        }
    }
    losses.extend(rounding.loss("GLB", Bulk::of(shape).size));
    losses
}

/// The spheres that have no node of their own, in file order.
fn attached_spheres(entry: &Entry, set: &Primitives) -> Vec<Slot> {
    let mut slots: Vec<_> = set.all_slots().collect();
    slots.sort_unstable_by_key(|&slot| set.index(slot));
    if let Some(edits) = entry.atom_edits() {
        slots.retain(|&slot| edits.node_of(set.index(slot)).is_none());
    }
    slots
}

fn wrap_code(mode: Wrap) -> u32 {
    match mode {
        Wrap::Repeat => wrap::REPEAT,
        Wrap::Clamp => wrap::CLAMP_TO_EDGE,
        Wrap::Mirror => wrap::MIRRORED_REPEAT,
    }
}
