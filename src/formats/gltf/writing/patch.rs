//! Saves a scene as GLB. The scene's first glTF is patched, so that everything unedited in it is kept. The rest of the
//! scene is added to that file.
//!
//! The scene's tree is walked once. A node that came from the patched file, the *base*, keeps its index there, and gets
//! its new children and transform. Any other node is added. What GLB can't hold is reported along the way.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use super::base::Base;
use super::decompose::decompose;
use super::document::{Document, set, set_nodes};
use super::export::{Exporter, PlacedMesh};
use super::instancing;
use super::recolor::recolored;
use crate::formats::{Encoded, Parsed, fail};
use crate::scene::{
    Address, Decomposed, Flags, Key, MAX_DEPTH, Model, ModelNode, ObjectId, Origin, Scene, Space, TransformOverride,
    Tree,
};

/// Where the translation lies in a column-major 4 × 4 matrix.
const MATRIX_TRANSLATION: Range<usize> = 12..15;

pub(in crate::formats) fn write(scene: &Scene) -> Parsed<Encoded> {
    let file_from_world = scene.space().transform_to(Space::GLTF)?;
    let tree = scene.tree();
    let base = Base::first_in(tree);
    let base = base.as_ref();
    let source = base.and_then(|base| base.model.gltf.as_ref());
    let document = match source {
        Some(source) => Document::of(source)?,
        None => Document::new(),
    };
    let nodes = document.json["nodes"].as_array().into_iter().flatten();
    let base_meshes = nodes.map(|node| Some(node["mesh"].as_u64()? as usize)).collect();
    let mut writer = Writer {
        base_meshes,
        scene,
        tree,
        base,
        document,
        exporter: Exporter::default(),
        lost: source.iter().flat_map(|source| source.notes.clone()).collect(),
    };
    let mut roots = writer.nodes(tree.roots(), 0)?;
    if file_from_world != DAffine3::IDENTITY && !roots.is_empty() {
        let converter = writer.document.push("nodes", json!({"children": roots}));
        roots = vec![writer.document.place(converter, file_from_world)];
    }
    writer.set_default_scene(&roots);
    if let Some(base) = base {
        writer.release_children_of_removed(base);
        writer.prune_other_scenes(base.model);
    }
    Ok(Encoded {
        bytes: writer.document.finish()?,
        lost: writer.lost.into_iter().collect(),
    })
}

struct Writer<'a> {
    scene: &'a Scene,
    tree: &'a Tree,
    base: Option<&'a Base<'a>>,
    /// For each of the base's nodes, the mesh that the file gave it.
    base_meshes: Vec<Option<usize>>,
    document: Document,
    exporter: Exporter,
    lost: BTreeSet<String>,
}

impl Writer<'_> {
    /// Writes these nodes, and returns the glTF nodes that stand for them.
    fn nodes(&mut self, keys: &[Key], depth: usize) -> Parsed<Vec<usize>> {
        if depth > 2 * MAX_DEPTH {
            fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
        }
        let mut indices = Vec::new();
        for &key in keys {
            self.report_flags(key);
            let entry = &self.tree[key];
            let adds_nothing = || entry.unedited().name.is_none() && entry.parent_from_local() == DAffine3::IDENTITY;
            match (entry.origin(), self.base) {
                (&Origin::Model { address, .. }, Some(base)) if base.owns(self.tree, key) => {
                    if address.instance.is_none() {
                        indices.push(self.patch(key, address, base.model, depth)?);
                    } else if !self.is_plain_instance(key, base.model) {
                        indices.push(self.add(key, depth)?);
                    }
                }
                (Origin::Holder(_), _) if adds_nothing() => indices.extend(self.children(key, depth)?),
                _ => indices.push(self.add(key, depth)?),
            }
        }
        Ok(indices)
    }

    /// Writes the children of a node that did not come from the base.
    fn children(&mut self, key: Key, depth: usize) -> Parsed<Vec<usize>> {
        let mut children = self.nodes(self.tree.children(key), depth + 1)?;
        if let Some(base) = self.base
            && base.holder == key
        {
            children.extend(self.lost_joints(key, &base.model.roots));
        }
        Ok(children)
    }

    /// Applies the edits of one of the base's nodes, and returns the glTF node that its parent should list as a child.
    fn patch(&mut self, key: Key, address: Address, model: &Model, depth: usize) -> Parsed<usize> {
        let index = address.node as usize;
        let source = &model.nodes[index];

        let mut children = self.nodes(self.tree.children(key), depth + 1)?;
        children.extend(self.lost_joints(key, &source.children));
        children.extend(self.patch_attributes(key, index, source)?);
        let old_children = source.children.iter().map(|&child| child as usize);
        if !old_children.eq(children.iter().copied()) {
            set_nodes(&mut self.document.json["nodes"][index], "children", &children);
        }
        self.patch_instances(key, index, model);
        if source.is_hidden && self.tree[key].flags().visible && !self.tree[key].unedited().flags.visible {
            self.document.json["nodes"][index]["extensions"]["KHR_node_visibility"]["visible"] = json!(true);
        }

        let transform = self.tree[key].transform_override();
        if *transform == TransformOverride::None {
            return Ok(index);
        }
        self.report_overridden_move(key, address.node, model);
        let local = transform.over(model.local(address, None));
        if local.matrix3 != source.rest.matrix3 {
            let was_flat = source.rest.matrix3.determinant() == 0.0;
            let local = if was_flat { local } else { collapsed_if_flat(local) };
            return Ok(self.document.place(index, local));
        }
        set_translation(&mut self.document.json["nodes"][index], local.translation);
        Ok(index)
    }

    /// Rewrites a node's name, colour and shape where they were changed, and returns the nodes that show a new shape.
    fn patch_attributes(&mut self, key: Key, index: usize, source: &ModelNode) -> Parsed<Vec<usize>> {
        let entry = &self.tree[key];
        let name = &entry.unedited().name;
        if *name != source.name {
            set(
                &mut self.document.json["nodes"][index],
                "name",
                name.as_deref().map(Value::from),
            );
        }
        // If the node has instances, the mesh belongs to them and not to the node.
        let mesh = self.base_meshes[index].filter(|_| source.instances.is_empty());
        if entry.has_replaced_shape() {
            for unused in ["mesh", "skin", "weights"].into_iter().filter(|_| mesh.is_some()) {
                set(&mut self.document.json["nodes"][index], unused, None);
            }
            drop_morph_channels(&mut self.document.json, index);
            let meshes = self.meshes(key)?;
            return Ok(self.mesh_nodes(meshes, name.as_deref()));
        }
        if let (Some(mesh), Some(color)) = (mesh, entry.color_override()) {
            self.document.json["nodes"][index]["mesh"] = recolored(&mut self.document, mesh, color).into();
        }
        Ok(Vec::new())
    }

    /// Whether an instance can stay in its node's `EXT_mesh_gpu_instancing` data. It can if it has no name, colour,
    /// shape or children of its own.
    fn is_plain_instance(&self, key: Key, model: &Model) -> bool {
        let entry = &self.tree[key];
        let has_files_name = |address: Address| entry.unedited().name == model.nodes[address.node as usize].name;
        entry.address().is_some_and(has_files_name)
            && entry.color_override().is_none()
            && !entry.has_replaced_shape()
            && self.tree.children(key).is_empty()
    }

    /// Returns the `children` that were removed from the scene but must stay in the file, because a skin needs them.
    fn lost_joints(&mut self, key: Key, children: &[u32]) -> Vec<usize> {
        let mut lost = Vec::new();
        for &child in children {
            if self
                .base
                .is_some_and(|base| base.model.skeleton.contains(&child) && !base.has_node(child))
            {
                lost.push(child as usize);
            }
        }
        if !lost.is_empty() {
            self.report(key, "has lost a joint that a skin needs, so that stays");
        }
        lost
    }

    /// Rewrites a node's instances if they differ from the file's own.
    fn patch_instances(&mut self, key: Key, index: usize, model: &Model) {
        let rests = &model.nodes[index].instances[..];
        // A removed instance keeps its index and gets zero scale, since other instance attributes may rely on the
        // order.
        let mut locals = vec![DAffine3::ZERO; rests.len()];
        for &child in self.tree.children(key) {
            if let Some(address) = self.address_of(child)
                && let Some(instance) = address.instance
                && self.is_plain_instance(child, model)
            {
                locals[instance as usize] = self.tree[child].parent_from_local();
            }
        }
        if locals == rests {
            return;
        }
        let mut translations = Vec::with_capacity(locals.len());
        let mut rotations = Vec::with_capacity(locals.len());
        let mut scales = Vec::with_capacity(locals.len());
        for local in locals {
            let parts = decompose(local).unwrap_or_else(|| {
                self.report(key, "has a sheared instance, which GLB can't hold");
                without_rotation(local)
            });
            translations.push(parts.translation.as_vec3().to_array());
            rotations.push(parts.rotation.as_quat().to_array());
            scales.push(parts.scale.as_vec3().to_array());
        }
        instancing::set_attribute(&mut self.document, index, "TRANSLATION", &translations);
        instancing::set_attribute(&mut self.document, index, "ROTATION", &rotations);
        instancing::set_attribute(&mut self.document, index, "SCALE", &scales);
    }

    /// Adds a node that the base does not have, and returns the glTF node that its parent should list as a child.
    fn add(&mut self, key: Key, depth: usize) -> Parsed<usize> {
        let entry = &self.tree[key];
        let name = entry.unedited().name.as_deref();
        let atom_label = match entry.origin() {
            Origin::Atom(_) => self.scene.label(self.tree.object_of(key)),
            _ => None,
        };
        let mut node = json!({});
        set(&mut node, "name", name.or(atom_label.as_deref()).map(Value::from));

        if let (Some(address), Some(model)) = (entry.address(), self.tree.model_of(key))
            && address.instance.is_none()
            && model.animation.tracks.contains_key(&address.node)
        {
            self.report(key, "is saved as it is posed, without its animation");
        }
        let meshes = self.meshes(key)?;
        let mut local = entry.parent_from_local();
        if entry.address().is_none() {
            local = collapsed_if_flat(local);
        }
        let mut children = Vec::new();
        // A lone mesh needs no node of its own, unless its transform would move the children too.
        if let [mesh] = &meshes[..]
            && mesh.name.is_none()
            && (mesh.node_from_mesh == DAffine3::IDENTITY || self.tree.children(key).is_empty())
        {
            node["mesh"] = json!(mesh.index);
            local *= mesh.node_from_mesh;
        } else {
            children = self.mesh_nodes(meshes, name);
        }
        children.extend(self.children(key, depth)?);
        set_nodes(&mut node, "children", &children);
        let index = self.document.push("nodes", node);
        Ok(self.document.place(index, local))
    }

    /// Adds a node for each mesh. The node gets the mesh's name, or `name` if the mesh has none.
    fn mesh_nodes(&mut self, meshes: Vec<PlacedMesh>, name: Option<&str>) -> Vec<usize> {
        let mut nodes = Vec::new();
        for mesh in meshes {
            let mut node = json!({"mesh": mesh.index});
            set(&mut node, "name", mesh.name.as_deref().or(name).map(Value::from));
            let node = self.document.push("nodes", node);
            nodes.push(self.document.place(node, mesh.node_from_mesh));
        }
        nodes
    }

    /// Returns the meshes for an added node or a replaced shape, and reports what they can't store.
    fn meshes(&mut self, key: Key) -> Parsed<Vec<PlacedMesh>> {
        let entry = &self.tree[key];
        let has_shape = entry.unedited().shape.is_some();
        if has_shape && self.tree.role_of(key).is_some() {
            self.report(key, "is no material, and is left out");
            return Ok(Vec::new());
        }
        if !self.scene.columns(ObjectId::node(key)).is_empty() {
            self.report(
                key,
                "has values for its points, which are left out: LAS, PLY and CSV keep them",
            );
        }
        if has_shape
            && self
                .tree
                .model_of(key)
                .is_some_and(|model| model.scan.has_coordinate_system())
        {
            self.report(key, "has a coordinate system, which is left out: LAS keeps it");
        }
        let model = self.tree.model_of(key).filter(|_| !entry.has_replaced_shape());

        // A copy of one of the base's nodes reuses that node's mesh.
        if let Some(address) = self.address_of(key)
            && let Some(base) = self.base
            && model.is_some_and(|model| std::ptr::eq(model, base.model))
            && base.model.nodes[address.node as usize].deformer.is_none()
        {
            let Some(mut index) = self.base_meshes[address.node as usize].filter(|_| has_shape) else {
                return Ok(Vec::new());
            };
            if let Some(color) = entry.color_override() {
                index = recolored(&mut self.document, index, color);
            }
            return Ok(vec![PlacedMesh {
                name: None,
                index,
                node_from_mesh: DAffine3::IDENTITY,
            }]);
        }
        if let Some(model) = model
            && model.gltf.is_some()
            && has_shape
        {
            let file = model.path.file_name().unwrap_or_default();
            self.lost.insert(format!(
                "a GLB keeps one glTF whole; of the other parts from {file:?} it keeps the shapes as posed, \
                 and their base colours"
            ));
        }
        if let Some(shape) = &entry.unedited().shape {
            for loss in self.exporter.losses(shape) {
                self.report(key, &loss);
            }
        }
        self.exporter.meshes(&mut self.document, entry)
    }

    fn set_default_scene(&mut self, roots: &[usize]) {
        let document = &mut self.document;
        if document.list("scenes").is_empty() {
            document.json["scene"] = document.push("scenes", json!({})).into();
        }
        let shown = document.json.get("scene").and_then(Value::as_u64).unwrap_or(0) as usize;
        set_nodes(&mut document.json["scenes"][shown], "nodes", roots);
    }

    /// Removes reparented children from removed nodes. A removed node stays in the file, unused, so those children
    /// would otherwise have two parents.
    fn release_children_of_removed(&mut self, base: &Base) {
        for (index, node) in (0..).zip(&base.model.nodes) {
            if !base.has_node(index) && node.children.iter().any(|&child| base.has_node(child)) {
                let kept = node.children.iter().filter(|&&child| !base.has_node(child));
                let kept: Vec<usize> = kept.map(|&child| child as usize).collect();
                set_nodes(&mut self.document.json["nodes"][index as usize], "children", &kept);
            }
        }
    }

    /// Removes nodes that now have a parent from the file's other scenes, since a glTF scene may list only root nodes.
    fn prune_other_scenes(&mut self, model: &Model) {
        let was_root = |&node: &u64| model.nodes.get(node as usize).is_some_and(|node| node.parent.is_none());
        let mut adopted = BTreeSet::new();
        for node in self.document.list("nodes").iter() {
            if let Some(children) = node["children"].as_array() {
                adopted.extend(children.iter().filter_map(Value::as_u64).filter(was_root));
            }
        }
        for (index, scene) in self.document.list("scenes").iter_mut().enumerate() {
            let Some(mut roots) = scene["nodes"].as_array().cloned() else {
                continue;
            };
            let count_before = roots.len();
            roots.retain(|root| !root.as_u64().is_some_and(|root| adopted.contains(&root)));
            if roots.len() < count_before {
                self.lost.insert(format!(
                    "the glTF's scene {index} loses the nodes that it shared with the one that was edited"
                ));
                set(scene, "nodes", (!roots.is_empty()).then(|| roots.into()));
            }
        }
    }

    /// A node's place in the model that it came from, if any.
    fn address_of(&self, key: Key) -> Option<Address> {
        match *self.tree[key].origin() {
            Origin::Model { address, .. } => Some(address),
            _ => None,
        }
    }

    fn report(&mut self, key: Key, what: &str) {
        self.report_object(self.tree.object_of(key), what);
    }

    fn report_object(&mut self, object: ObjectId, what: &str) {
        let label = self.scene.label(object).unwrap_or_default();
        self.lost.insert(format!("{label:?} {what}"));
    }

    fn report_flags(&mut self, key: Key) {
        let entry = &self.tree[key];
        if let Some(edits) = entry.atom_edits() {
            for atom in edits.edited().filter(|&atom| edits.is_hidden(atom)) {
                self.report_object(ObjectId { key, atom: Some(atom) }, "is hidden, which GLB can't say");
            }
        }
        let Flags {
            visible,
            pickable,
            locked,
        } = entry.flags();
        let is_in_base = |base: &Base| base.owns(self.tree, key);
        let file_hides_it = !entry.unedited().flags.visible && self.base.is_some_and(is_in_base);
        if !visible && !file_hides_it {
            self.report(key, "is hidden, which GLB can't say");
        }
        if !pickable {
            self.report(key, "is unpickable, which GLB can't say");
        }
        if entry.unedited().map_id.is_some() {
            self.report(key, "has an id for maps, which GLB can't say");
        }
        if locked {
            self.report(key, "is locked, which GLB can't say");
        }
    }

    /// Warns if one of the base's nodes was moved in a way that other programs won't show: an animation overrides the
    /// move, or a skinned mesh was moved without its joints.
    fn report_overridden_move(&mut self, key: Key, node: u32, model: &Model) {
        if is_animated(&self.document.json, node) {
            self.report(key, "was moved, but its animation will override that when it plays");
        }
        let has_skin = |&key: &Key| {
            self.address_of(key)
                .is_some_and(|address| model.is_skinned(address.node))
        };
        if !model.skeleton.is_empty() && !model.skeleton.contains(&node) && self.tree.branch(key).iter().any(has_skin) {
            self.report(
                key,
                "was moved, but glTF places a skin by its joints alone: move those, or a node above both",
            );
        }
    }
}

/// Whether any of the file's animations changes a node's transform.
fn is_animated(root: &Value, node: u32) -> bool {
    let animations = root["animations"].as_array().into_iter().flatten();
    let channels = animations
        .filter_map(|animation| animation["channels"].as_array())
        .flatten();
    let mut targets = channels.map(|channel| &channel["target"]);
    targets.any(|target| {
        ["translation", "rotation", "scale"]
            .iter()
            .any(|path| aims_at(target, node as usize, path))
    })
}

/// Whether a channel's target is this property of this node, directly or by a JSON pointer.
fn aims_at(target: &Value, node: usize, path: &str) -> bool {
    let pointer = &target["extensions"]["KHR_animation_pointer"]["pointer"];
    (target["node"] == node && target["path"] == path) || *pointer == format!("/nodes/{node}/{path}")
}

/// Removes the channels that animate a node's morph weights, and any animation that this leaves empty. glTF forbids
/// such channels on a node without morph targets, and forbids animations without channels.
fn drop_morph_channels(root: &mut Value, node: usize) {
    let Some(animations) = root.get_mut("animations").and_then(Value::as_array_mut) else {
        return;
    };
    animations.retain_mut(|animation| {
        let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else {
            return true;
        };
        channels.retain(|channel| !aims_at(&channel["target"], node, "weights"));
        !channels.is_empty()
    });
}

/// Sets the scale to zero on all axes if the transform is singular. In truepick, a user hides a node with a zero scale
/// on any one axis. In glTF, all three must be zero.
fn collapsed_if_flat(mut local: DAffine3) -> DAffine3 {
    if local.matrix3.determinant() == 0.0 {
        local.matrix3 = DMat3::ZERO;
    }
    local
}

/// Moves a node, and leaves the rest of its transform as the file wrote it.
fn set_translation(node: &mut Value, translation: DVec3) {
    let translation = translation.to_array();
    match node.get_mut("matrix").and_then(Value::as_array_mut) {
        Some(matrix) => matrix[MATRIX_TRANSLATION].clone_from_slice(&translation.map(Value::from)),
        None => set(node, "translation", Some(json!(translation))),
    }
}

/// Approximates a sheared instance: keeps its translation and the lengths of its axes, and drops its rotation.
fn without_rotation(local: DAffine3) -> Decomposed {
    Decomposed {
        scale: DVec3::from([0, 1, 2].map(|axis| local.matrix3.col(axis).length())),
        rotation: DQuat::IDENTITY,
        translation: local.translation,
    }
}
