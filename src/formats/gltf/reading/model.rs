//! Builds a model from a parsed glTF. The meshes that the default scene shows are decoded once each, in parallel, and
//! then attached to their nodes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::accessor::{Data, get};
use super::hierarchy::{self, Hierarchy};
use super::material::Materials;
use super::{animation, extensions, mesh, transform};
use crate::formats::gltf::schema::{self, Root};
use crate::formats::{Parsed, fail};
use crate::scene::{
    Animation, Bending, Deformer, Form, MAX_PLACED_PARTS, MAX_PRIMITIVES, Model, Shape, require_memory,
};

/// For the triangle limit, this many morph targets count as one extra copy of their primitive.
const TARGETS_PER_COPY: usize = 8;
/// Roughly the memory that one triangle corner needs during decoding: its index, the copy of that index in the triangle
/// list, and its share of a vertex.
const BYTES_PER_CORNER: usize = 24;

struct Mesh {
    shape: Shape,
    /// One for each of the shape's parts.
    bendings: Arc<[Bending]>,
}

pub(super) fn build(materials: &Materials) -> Parsed<Model> {
    let data = materials.data;
    let Hierarchy { nodes, roots, shown } = hierarchy::read(data.root)?;
    extensions::warn_of_ignored(data.root, &shown, materials.reader);
    let used = used_meshes(data.root, &shown)?;
    let meshes = decode_meshes(&used, materials)?;
    let animation = animation::first(data, materials.reader).unwrap_or_else(|fault| {
        materials
            .reader
            .warn(format!("the animation is left out: {}", fault.cause));
        Animation::default()
    });
    let mut model = Model {
        nodes,
        roots,
        animation,
        ..Model::default()
    };
    for index in shown {
        attach_mesh(&mut model, index as usize, &meshes, data)
            .map_err(|fault| fault.within(format!("node {index}")))?;
    }
    Ok(model)
}

/// For each mesh, whether a node in `shown` uses it. Fails, before anything is decoded, if those meshes exceed a size
/// limit.
fn used_meshes(root: &Root, shown: &[u32]) -> Parsed<Vec<bool>> {
    let mut used = vec![false; root.meshes.len()];
    let mut corners = 0usize;
    let mut placed = 0usize;
    for &node in shown {
        let node = &root.nodes[node as usize];
        let Some(index) = node.mesh else { continue };
        let primitives = &get(&root.meshes, index, "mesh")?.primitives;
        let copies = instance_count(root, node).max(1);
        placed = placed.saturating_add(copies.saturating_mul(primitives.len()));

        // A small file can refer to one accessor many times, so every use counts. A skinned or morphed mesh is copied
        // for each node, so it counts once per node.
        let is_morphed = || primitives.iter().any(|primitive| !primitive.targets.is_empty());
        if !used[index] || node.skin.is_some() || is_morphed() {
            for primitive in primitives {
                corners = corners.saturating_add(corner_count(root, primitive));
            }
        }
        used[index] = true;
        if corners / 3 > MAX_PRIMITIVES || placed > MAX_PLACED_PARTS {
            fail!(
                "its counts exceed the limit of {MAX_PRIMITIVES} triangles, or of {MAX_PLACED_PARTS} placed primitives"
            );
        }
    }
    require_memory(corners, BYTES_PER_CORNER)?;
    Ok(used)
}

/// The count that an accessor declares, or 0 if there is no such accessor.
fn declared_count(root: &Root, accessor: Option<usize>) -> usize {
    let accessor = accessor.and_then(|accessor| root.accessors.get(accessor));
    accessor.map_or(0, |accessor| accessor.count)
}

fn instance_count(root: &Root, node: &schema::Node) -> usize {
    match &node.extensions.instancing {
        Some(instancing) => declared_count(root, instancing.attributes.values().next().copied()),
        None => 0,
    }
}

/// How many corners (indices) a primitive counts as for the size limit, with extra for its morph targets.
fn corner_count(root: &Root, primitive: &schema::Primitive) -> usize {
    let positions = primitive.attributes.get("POSITION").copied();
    let copies = 1 + primitive.targets.len() / TARGETS_PER_COPY;
    declared_count(root, primitive.indices.or(positions)).saturating_mul(copies)
}

/// Decodes the used meshes in parallel. The result has `None` for a mesh that is unused or empty.
fn decode_meshes(used: &[bool], materials: &Materials) -> Parsed<Vec<Option<Mesh>>> {
    let done = AtomicUsize::new(0);
    let all = used.iter().filter(|&&used| used).count();
    let decode = |(index, mesh): (usize, &schema::Mesh)| {
        let primitives = if used[index] { &mesh.primitives[..] } else { &[] };
        let mesh = decode_mesh(primitives, materials).map_err(|fault| fault.within(format!("mesh {index}")))?;
        let done_before = done.fetch_add(used[index].into(), Ordering::Relaxed);
        materials.reader.parsed(done_before, all);
        Ok(mesh)
    };
    materials.data.root.meshes.par_iter().enumerate().map(decode).collect()
}

fn decode_mesh(primitives: &[schema::Primitive], materials: &Materials) -> Parsed<Option<Mesh>> {
    let decoded: Vec<_> = primitives
        .par_iter()
        .map(|primitive| mesh::part(primitive, materials))
        .collect::<Parsed<_>>()?;
    let mut parts = Vec::new();
    let mut bendings = Vec::new();
    for primitive in decoded.into_iter().flatten() {
        parts.push(primitive.part);
        bendings.push(primitive.bending);
    }
    if parts.is_empty() {
        return Ok(None);
    }
    Ok(Some(Mesh {
        shape: Shape::new(Form::Plain, parts),
        bendings: bendings.into(),
    }))
}

/// Gives a node its shape, its instances, and its skin and morph targets.
fn attach_mesh(model: &mut Model, index: usize, meshes: &[Option<Mesh>], data: &Data) -> Parsed<()> {
    let source = &data.root.nodes[index];
    let Some(mesh_index) = source.mesh else { return Ok(()) };
    let Some(mesh) = &meshes[mesh_index] else { return Ok(()) };
    let source_mesh = &data.root.meshes[mesh_index];

    let joints = match source.skin {
        Some(skin) => animation::joints(get(&data.root.skins, skin, "skin")?, data)?,
        None => Vec::new(),
    };
    for joint in &joints {
        for node in hierarchy::lineage(&model.nodes, joint.node) {
            let is_new = model.skeleton.insert(node);
            if !is_new {
                break;
            }
        }
    }

    let node = &mut model.nodes[index];
    node.shape = Some(mesh.shape.clone());
    node.mesh_name = source_mesh.name.as_deref().map(Into::into);
    if let Some(instancing) = &source.extensions.instancing {
        node.instances = transform::instances(&instancing.attributes, data)?;
    }
    if !joints.is_empty() || mesh.bendings.iter().any(|bending| !bending.targets.is_empty()) {
        model.bends = true;
        node.deformer = Some(Box::new(Deformer {
            parts: mesh.bendings.clone(),
            weights: source.weights.as_ref().unwrap_or(&source_mesh.weights).clone(),
            joints,
        }));
    }
    Ok(())
}
