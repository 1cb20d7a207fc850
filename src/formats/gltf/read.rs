//! A glTF file as a model.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DMat4, DQuat, DVec3};
use rayon::prelude::*;
use serde_json::Value;

use super::accessor::{Data, get};
use super::material::Materials;
use super::schema::{self, Root};
use super::{animation, container, mesh};
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::scene::animation::unit_quaternion;
use crate::scene::model::{GltfSource, ModelNode};
use crate::scene::skin::{Bending, Deformer};
use crate::scene::{Kind, MAX_DEPTH, MAX_NODES, MAX_PRIMITIVES, Model, Shape};

const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];
/// An extension with one of these in its name changes how things look, and not where they are.
const APPEARANCE: &[&str] = &["_materials_", "_texture_", "_lights_", "_techniques_", "_xmp", "_audio"];

/// A node's scale, rotation and translation.
pub(super) fn parts_of(node: &schema::Node) -> (DVec3, DQuat, DVec3) {
    // One that is a unit as far as f32 can tell stays as written, which puts the node where other programs put it.
    let written = DQuat::from_slice(&node.rotation);
    let rotation = if (written.length_squared() - 1.0).abs() < 1e-6 {
        written
    } else {
        unit_quaternion(&node.rotation)
    };
    (
        node.scale.map_or(DVec3::ONE, Into::into),
        rotation,
        node.translation.into(),
    )
}

/// The tree without shapes, once it is known to be one: its nodes, the default scene's roots, and the nodes under those.
fn tree(root: &Root) -> Parsed<(Vec<ModelNode>, Vec<u32>, Vec<u32>)> {
    if root.nodes.len() > MAX_NODES {
        fail!("it has more nodes than the limit of {MAX_NODES}");
    }
    let node = |node: &schema::Node| {
        let (scale, rotation, translation) = parts_of(node);
        let matrix = node
            .matrix
            .as_deref()
            .map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(matrix)));
        let rest = matrix.unwrap_or_else(|| DAffine3::from_scale_rotation_translation(scale, rotation, translation));
        ModelNode {
            name: node.name.as_deref().map(Into::into),
            rest,
            children: node.children.clone(),
            ..ModelNode::default()
        }
    };
    let mut nodes: Vec<_> = root.nodes.iter().map(node).collect();
    for (parent, child) in (0..)
        .zip(&root.nodes)
        .flat_map(|(parent, node)| node.children.iter().map(move |&child| (parent, child as usize)))
    {
        get(&nodes, child, "node")?;
        if nodes[child].parent.replace(parent).is_some() {
            fail!("node {child} has more than one parent");
        }
    }
    let descend = |tops: &[u32]| {
        let (mut all, mut level) = (Vec::new(), tops.to_vec());
        for _ in 0..MAX_DEPTH {
            all.extend_from_slice(&level);
            level = level
                .iter()
                .flat_map(|&node| &nodes[node as usize].children)
                .copied()
                .collect();
        }
        if level.is_empty() {
            Ok(all)
        } else {
            Err(format!("its nodes are nested deeper than the limit of {MAX_DEPTH}"))
        }
    };
    let tops: Vec<u32> = (0..nodes.len() as u32)
        .filter(|&node| nodes[node as usize].parent.is_none())
        .collect();
    if descend(&tops)?.len() != nodes.len() {
        fail!("its nodes form a cycle");
    }
    let mut roots = if root.scenes.is_empty() {
        tops
    } else {
        get(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes.clone()
    };
    roots
        .iter()
        .try_for_each(|&node| get(&nodes, node as usize, "node").map(drop))?;
    // Some writers list a scene's descendants beside its roots, or a root twice.
    let listed: rustc_hash::FxHashSet<u32> = roots.iter().copied().collect();
    let mut seen = rustc_hash::FxHashSet::default();
    roots.retain(|&node| {
        seen.insert(node)
            && !std::iter::successors(nodes[node as usize].parent, |&up| nodes[up as usize].parent)
                .any(|up| listed.contains(&up))
    });
    let shown = descend(&roots)?;
    Ok((nodes, roots, shown))
}

fn instances(attributes: &schema::Attributes, data: &Data) -> Parsed<Vec<DAffine3>> {
    let column = |name, width| {
        attributes
            .get(name)
            .map(|&accessor| data.accessor(accessor, width))
            .transpose()
    };
    let (scales, rotations, translations) = (column("SCALE", 3)?, column("ROTATION", 4)?, column("TRANSLATION", 3)?);
    let count = attributes
        .values()
        .next()
        .map_or(Ok(0), |&accessor| data.accessor(accessor, 1).map(|values| values.len()))?;
    if count > MAX_NODES
        || [scales, rotations, translations]
            .iter()
            .flatten()
            .any(|values| values.len() != count)
    {
        fail!("its instance attributes differ in length, or exceed the limit of {MAX_NODES}");
    }
    let instance = |index| {
        let rotation = rotations.map_or(DQuat::IDENTITY, |values| unit_quaternion(&values.row::<4>(index)));
        let [scale, translation] = [(scales, DVec3::ONE), (translations, DVec3::ZERO)]
            .map(|(values, plain)| values.map_or(plain, |values| values.row(index).into()));
        DAffine3::from_scale_rotation_translation(scale, rotation, translation)
    };
    Ok((0..count).map(instance).collect())
}

type Mesh = (Shape, Arc<[Bending]>);

fn meshes(shown: &[u32], materials: &Materials) -> Parsed<Vec<Option<Mesh>>> {
    let root = materials.data.root;
    let (mut used, mut elements, mut copies) = (vec![false; root.meshes.len()], 0usize, 0usize);
    let count = |accessor: Option<usize>| {
        accessor
            .and_then(|accessor| root.accessors.get(accessor))
            .map_or(0, |accessor| accessor.count)
    };
    for node in shown.iter().map(|&node| &root.nodes[node as usize]) {
        let Some(index) = node.mesh else { continue };
        let primitives = &get(&root.meshes, index, "mesh")?.primitives;
        let instances = count(
            node.extensions
                .instancing
                .as_ref()
                .and_then(|instancing| instancing.attributes.values().next().copied()),
        );
        copies = copies.saturating_add(instances.max(1).saturating_mul(primitives.len()));
        // A small file can name one accessor again and again. A bent mesh is copied for each node.
        if !std::mem::replace(&mut used[index], true)
            || node.skin.is_some()
            || primitives.iter().any(|it| !it.targets.is_empty())
        {
            let size = |it: &schema::Primitive| {
                count(it.indices.or(it.attributes.get("POSITION").copied())).saturating_mul(1 + it.targets.len() / 8)
            };
            elements = primitives.iter().map(size).fold(elements, usize::saturating_add);
        }
        if elements / 3 > MAX_PRIMITIVES || copies > 4 * MAX_NODES {
            fail!(
                "its counts exceed the limit of {MAX_PRIMITIVES} triangles, or of {} placed primitives",
                4 * MAX_NODES
            );
        }
    }
    let (done, all) = (AtomicUsize::new(0), used.iter().filter(|&&used| used).count());
    let mesh = |(index, mesh): (usize, &schema::Mesh)| {
        let parts = mesh
            .primitives
            .par_iter()
            .filter(|_| used[index])
            .map(|it| mesh::part(it, materials))
            .collect::<Parsed<Vec<_>>>();
        let (parts, bendings): (Vec<_>, Vec<_>) = parts
            .map_err(|fault| fault.within(format!("mesh {index}")))?
            .into_iter()
            .flatten()
            .unzip();
        materials
            .reader
            .parsed(done.fetch_add(used[index].into(), Ordering::Relaxed), all);
        Ok((!parts.is_empty()).then(|| {
            (
                Shape {
                    kind: Kind::Mesh,
                    parts: parts.into(),
                },
                bendings.into(),
            )
        }))
    };
    root.meshes.par_iter().enumerate().map(mesh).collect()
}

fn model(materials: &Materials) -> Parsed<Model> {
    let (data, root) = (materials.data, materials.data.root);
    let (nodes, roots, shown) = tree(root)?;
    let meshes = meshes(&shown, materials)?;
    let animation = animation::first(data).inspect_err(|fault| {
        materials
            .reader
            .warn(format!("the animation is left out: {}", fault.cause))
    });
    let mut model = Model {
        nodes,
        roots,
        animation: animation.unwrap_or_default(),
        ..Model::default()
    };
    let mut dress = |index: usize| -> Parsed<()> {
        let it = &root.nodes[index];
        let Some((mesh, (shape, bendings))) = it
            .mesh
            .and_then(|mesh| Some((&root.meshes[mesh], meshes[mesh].as_ref()?)))
        else {
            return Ok(());
        };
        let joints = it
            .skin
            .map(|skin| animation::joints(get(&root.skins, skin, "skin")?, data))
            .transpose()?
            .unwrap_or_default();
        for joint in &joints {
            let lineage = std::iter::successors(Some(joint.node), |&node| model.nodes[node as usize].parent);
            lineage.take_while(|&node| model.skeleton.insert(node)).for_each(drop);
        }
        let node = &mut model.nodes[index];
        (node.shape, node.mesh_name) = (Some(shape.clone()), mesh.name.as_deref().map(Into::into));
        node.instances = it
            .extensions
            .instancing
            .as_ref()
            .map_or(Ok(Vec::new()), |instancing| instances(&instancing.attributes, data))?;
        if !joints.is_empty() || bendings.iter().any(|bending| !bending.targets.is_empty()) {
            node.deformer = Some(Box::new(Deformer {
                parts: bendings.clone(),
                weights: it.weights.as_ref().unwrap_or(&mesh.weights).clone(),
                joints,
            }));
        }
        Ok(())
    };
    shown
        .iter()
        .try_for_each(|&index| dress(index as usize).map_err(|fault| fault.within(format!("node {index}"))))?;
    Ok(model)
}

/// glTF allows an integer to be written as 100.0 or 1e2. A file that does is rewritten with plain ones.
fn parse(json: &mut Vec<u8>) -> Parsed<Root> {
    fn mend(value: &mut Value) {
        match value {
            Value::Array(list) => list.iter_mut().for_each(mend),
            Value::Object(object) => object.values_mut().for_each(mend),
            _ => value
                .as_f64()
                .filter(|&number| f64::from(number as u32) == number)
                .into_iter()
                .for_each(|whole| *value = (whole as u32).into()),
        }
    }
    serde_json::from_slice(json).or_else(|error| {
        let mended = serde_json::from_slice(json).and_then(|mut value| {
            mend(&mut value);
            *json = serde_json::to_vec(&value)?;
            serde_json::from_value(value)
        });
        mended.map_err(|_| Fault::json(error))
    })
}

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let (mut json, mut binary) = container::unpack(&{ bytes })?;
    let root = parse(&mut json)?;
    if let Some(least) = root.asset.min_version.as_ref().filter(|least| *least != "2.0") {
        fail!("it needs glTF {least:?} at least, and only 2.0 is read");
    }
    if !root.asset.version.starts_with('2') {
        fail!("its asset version is {:?}, and only glTF 2 is read", root.asset.version);
    }
    for name in root
        .extensions_required
        .iter()
        .filter(|name| !READ.contains(&name.as_str()))
    {
        if !APPEARANCE.iter().any(|part| name.contains(part)) {
            fail!("it requires the extension {name:?}, which is not read");
        }
        reader.warn(format!(
            "the extension {name:?} changes only the appearance, and is not shown"
        ));
    }
    let buffer = |(index, buffer): (usize, &schema::Buffer)| {
        let bytes = match &buffer.uri {
            _ if buffer.extensions.meshopt.fallback => None,
            Some(uri) => Some(container::fetch(uri, reader).map_err(|fault| fault.within(format!("buffer {index}")))?),
            None => binary.take(),
        };
        match bytes {
            Some(bytes) if bytes.len() < buffer.byte_length => {
                fail!(
                    "buffer {index} is cut short: it has {} of {} bytes",
                    bytes.len(),
                    buffer.byte_length
                )
            }
            bytes => Ok(bytes),
        }
    };
    let buffers = root
        .buffers
        .iter()
        .enumerate()
        .map(buffer)
        .collect::<Parsed<Vec<_>>>()?;
    let file = |image: &schema::Image| {
        image
            .uri
            .as_ref()
            .filter(|uri| !uri.starts_with("data:"))
            .map(|uri| container::fetch(uri, reader))
    };
    let files: Vec<_> = root.images.iter().map(file).collect();
    let bitmaps = files.iter().map(|_| OnceLock::new()).collect();
    let model = model(&Materials {
        data: &Data::new(&root, &buffers),
        reader,
        files: &files,
        bitmaps,
    })?;
    let images = files.into_iter().map(|file| file?.ok()).collect();
    Ok(Model {
        gltf: Some(GltfSource { json, buffers, images }),
        ..model
    })
}
