//! Shapes that come from no glTF, as glTF meshes.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::document::{Document, set};
use crate::formats::Parsed;
use crate::geometry::{Primitive, Sphere};
use crate::scene::material::{Wrap, linear_from_srgb};
use crate::scene::{Alpha, Entry, Kind, Material, Primitives, Topology};

const VERTICES: Option<u32> = Some(34962);

/// What has been written already, so that it is written once.
#[derive(Default)]
pub(super) struct Exporter {
    geometry: FxHashMap<u64, Value>,
    sphere: Option<Value>,
    images: FxHashMap<usize, usize>,
    /// The index of each entry of a list, by the list's name and the entry's JSON.
    entries: FxHashMap<(&'static str, String), usize>,
}

fn indices(document: &mut Document, indices: &[u32]) -> usize {
    let view = document.view(bytemuck::cast_slice(indices), Some(34963));
    document.push(
        "accessors",
        json!({"bufferView": view, "componentType": 5125, "count": indices.len(), "type": "SCALAR"}),
    )
}

fn unit_sphere(document: &mut Document) -> Value {
    const RINGS: u32 = 24;
    let at = |ring: u32, step: u32| ring * 2 * RINGS + step % (2 * RINGS);
    let grid = |rings| (0..rings).flat_map(|ring| (0..2 * RINGS).map(move |step| (ring, step)));
    let point = |(ring, step)| {
        let ((across, y), (z, x)) = (
            (ring as f32 * PI / RINGS as f32).sin_cos(),
            (step as f32 * PI / RINGS as f32).sin_cos(),
        );
        [across * x, y, across * z]
    };
    let quad = |(ring, step)| {
        let [a, b, c, d] = [
            at(ring, step),
            at(ring, step + 1),
            at(ring + 1, step + 1),
            at(ring + 1, step),
        ];
        [(ring > 0).then_some([a, b, c]), (ring + 1 < RINGS).then_some([a, c, d])]
    };
    let points = document.floats(&grid(RINGS + 1).map(point).collect::<Vec<_>>(), VERTICES);
    json!({"attributes": {"POSITION": points, "NORMAL": points}, "indices": indices(document, &grid(RINGS).flat_map(quad).flatten().flatten().collect::<Vec<_>>())})
}

/// A primitive without its material, with its positions measured from `origin`.
fn geometry(document: &mut Document, set: &Primitives, origin: DVec3) -> Value {
    let vertices = &set.vertices;
    let finite = |point: DVec3| {
        Some((point - origin).as_vec3())
            .filter(|point| point.is_finite())
            .unwrap_or_default()
            .to_array()
    };
    let mut attributes =
        json!({"POSITION": document.floats(&vertices.positions.iter().map(finite).collect::<Vec<_>>(), VERTICES)});
    if let Some(normals) = vertices
        .normals
        .iter()
        .map(|normal| normal.try_normalize().map(Into::into))
        .collect::<Option<Vec<[f32; 3]>>>()
        .filter(|all| !all.is_empty())
    {
        attributes["NORMAL"] = document.floats(&normals, VERTICES).into();
    }
    if !vertices.uvs.is_empty() && vertices.uvs.iter().all(|uv| uv.is_finite()) {
        attributes["TEXCOORD_0"] = document
            .floats::<2>(bytemuck::cast_slice(&vertices.uvs), VERTICES)
            .into();
    }
    if !vertices.colors.is_empty() {
        attributes["COLOR_0"] = document
            .floats(
                &vertices
                    .colors
                    .iter()
                    .map(|&color| linear(color).to_array())
                    .collect::<Vec<_>>(),
                VERTICES,
            )
            .into();
    }
    let (mode, corners) = match set.topology {
        Topology::Triangles(_) => (4, 3),
        Topology::Segments(_) => (1, 2),
        Topology::Points | Topology::Spheres(_) => (0, 1),
    };
    let mut slots: Vec<_> = set.all_slots().collect();
    slots.sort_unstable_by_key(|&slot| set.index(slot));
    let list: Vec<_> = slots
        .into_iter()
        .flat_map(|slot| set.corners(slot).into_iter().take(corners))
        .collect();
    json!({"attributes": attributes, "indices": indices(document, &list), "mode": mode})
}

fn linear(color: [u8; 4]) -> Vec4 {
    let color = Vec4::from(color.map(f32::from)) / 255.0;
    Vec3::map(color.truncate(), linear_from_srgb).extend(color.w)
}

impl Exporter {
    fn once(&mut self, document: &mut Document, list: &'static str, value: Value) -> usize {
        *self
            .entries
            .entry((list, value.to_string()))
            .or_insert_with(|| document.push(list, value))
    }

    fn material(&mut self, document: &mut Document, it: &Material, has_uvs: bool) -> Parsed<usize> {
        let mut base = json!({"baseColorFactor": it.color.to_array(), "metallicFactor": 0, "roughnessFactor": 0.6});
        if let Some(texture) = it.texture.as_ref().filter(|_| has_uvs) {
            let (bitmap, key) = (&texture.bitmap, Arc::as_ptr(&texture.bitmap) as usize);
            if let std::collections::hash_map::Entry::Vacant(entry) = self.images.entry(key) {
                let mut png = std::io::Cursor::new(Vec::new());
                image::write_buffer_with_format(
                    &mut png,
                    &bitmap.texels,
                    bitmap.size.x,
                    bitmap.size.y,
                    image::ColorType::Rgba8,
                    image::ImageFormat::Png,
                )?;
                let view = document.view(png.get_ref(), None);
                entry.insert(document.push("images", json!({"bufferView": view, "mimeType": "image/png"})));
            }
            let [s, t] = texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 10497,
                Wrap::Clamp => 33071,
                Wrap::Mirror => 33648,
            });
            let sampler = self.once(
                document,
                "samplers",
                json!({"wrapS": s, "wrapT": t, "magFilter": if texture.nearest { 9728 } else { 9729 }}),
            );
            base["baseColorTexture"] = json!({"index": self.once(document, "textures", json!({"source": self.images[&key], "sampler": sampler}))});
            if texture.transform != glam::DAffine2::IDENTITY && texture.transform.matrix2.determinant() != 0.0 {
                let (scale, angle, offset) = texture.transform.to_scale_angle_translation();
                base["baseColorTexture"]["extensions"] = json!({"KHR_texture_transform": {"offset": offset.to_array(), "rotation": -angle, "scale": scale.to_array()}});
                document.declare("extensionsUsed", "KHR_texture_transform");
            }
        }
        let mut material = json!({"pbrMetallicRoughness": base, "doubleSided": it.double_sided});
        match it.alpha {
            Alpha::Opaque => {}
            Alpha::Blend => material["alphaMode"] = json!("BLEND"),
            Alpha::Mask(cutoff) => (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(cutoff)),
        }
        Ok(self.once(document, "materials", material))
    }

    /// The meshes that show a node's shape, each with a name and its transform under that node.
    pub fn meshes(&mut self, document: &mut Document, entry: &Entry) -> Parsed<Vec<(Option<String>, usize, DAffine3)>> {
        let Some(shape) = &entry.unedited().shape else {
            return Ok(Vec::new());
        };
        let (mut meshes, mut primitives, mut balls) = (Vec::new(), Vec::new(), FxHashMap::default());
        // f32 would round survey coordinates, so a mesh far from its origin is moved there, under a node that moves it back.
        let bounds = shape.parts[0].primitives.bvh.bounds();
        let origin = if bounds.center().length() > 16.0 * bounds.size().length() {
            bounds.center().round()
        } else {
            DVec3::ZERO
        };
        for (part, set_of) in shape
            .parts
            .iter()
            .map(|part| (part, &part.primitives))
            .filter(|(_, set)| set.slots > 0)
        {
            let material = entry.unedited().paint.over(&part.material);
            if !matches!(set_of.topology, Topology::Spheres(_)) {
                let mut primitive = self
                    .geometry
                    .entry(set_of.id)
                    .or_insert_with(|| geometry(document, set_of, origin))
                    .clone();
                primitive["material"] = self
                    .material(document, &material, !primitive["attributes"]["TEXCOORD_0"].is_null())?
                    .into();
                primitives.push(primitive);
                continue;
            }
            let mut slots: Vec<_> = set_of.all_slots().map(|slot| (set_of.index(slot), slot)).collect();
            slots.sort_unstable_by_key(|&(atom, _)| atom);
            for (atom, slot) in slots
                .into_iter()
                .filter(|(atom, _)| entry.atom_edits().is_none_or(|edits| edits.node_of(*atom).is_none()))
            {
                let Primitive::Sphere(Sphere { center, radius }) = set_of.get(slot) else {
                    continue;
                };
                let tint = set_of.vertices.colors.get(atom as usize).copied().unwrap_or([255; 4]);
                if let std::collections::hash_map::Entry::Vacant(ball) = balls.entry(tint) {
                    let mut primitive = self.sphere.get_or_insert_with(|| unit_sphere(document)).clone();
                    let material = Material {
                        color: material.color * linear(tint),
                        ..(*material).clone()
                    };
                    set(
                        &mut primitive,
                        "material",
                        Some(self.material(document, &material, false)?.into()),
                    );
                    ball.insert(self.once(document, "meshes", json!({"primitives": [primitive]})));
                }
                let name = if let Kind::Atoms(names) = &shape.kind {
                    Some(names.label(atom))
                } else {
                    None
                };
                meshes.push((
                    name,
                    balls[&tint],
                    DAffine3::from_translation(center) * DAffine3::from_scale(DVec3::splat(radius)),
                ));
            }
        }
        if !primitives.is_empty() {
            meshes.push((
                None,
                self.once(document, "meshes", json!({"primitives": primitives})),
                DAffine3::from_translation(origin),
            ));
        }
        Ok(meshes)
    }
}
