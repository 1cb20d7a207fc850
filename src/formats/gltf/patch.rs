//! A scene as GLB. Its first glTF is patched, so that it keeps all that wasn't edited; the rest is added to that.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};

use super::document::{Document, decompose, set};
use super::export::Exporter;
use crate::formats::{Parsed, fail};
use crate::scene::{Address, Flags, Key, MAX_DEPTH, Model, ObjectId, Origin, Scene, TransformOverride};

struct Writer<'a> {
    scene: &'a Scene,
    /// The holder whose file is patched, and its model.
    base: Option<(Key, &'a Arc<Model>)>,
    document: Document,
    exporter: Exporter,
    lost: BTreeSet<String>,
}

impl Writer<'_> {
    fn report(&mut self, key: Key, what: &str) {
        self.report_object(self.scene.tree().object_of(key), what);
    }

    fn report_object(&mut self, object: ObjectId, what: &str) {
        self.lost
            .insert(format!("{:?} {what}", self.scene.label(object).unwrap_or_default()));
    }

    fn report_flags(&mut self, key: Key) {
        let Flags {
            visible,
            pickable,
            locked,
        } = self.scene.tree()[key].flags();
        if let Some(edits) = self.scene.tree()[key].atom_edits() {
            for atom in edits.edited().filter(|&atom| edits.is_hidden(atom)) {
                self.report_object(ObjectId { key, atom: Some(atom) }, "is hidden, which GLB can't say");
            }
        }
        for (_, what) in [(!visible, "hidden"), (!pickable, "unpickable"), (locked, "locked")]
            .into_iter()
            .filter(|(holds, _)| *holds)
        {
            self.report(key, &format!("is {what}, which GLB can't say"));
        }
    }

    /// Writes these nodes, and returns the glTF nodes that stand for them.
    fn nodes(&mut self, keys: &[Key], depth: usize) -> Parsed<Vec<usize>> {
        if depth > 2 * MAX_DEPTH {
            fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
        }
        let mut indices = Vec::new();
        for &key in keys {
            self.report_flags(key);
            let entry = &self.scene.tree()[key];
            match (entry.origin(), self.base) {
                (&Origin::Model { holder, address }, Some((base, model))) if holder == base => {
                    indices.extend(
                        address
                            .instance
                            .is_none()
                            .then(|| self.patch(key, address, model, depth))
                            .transpose()?,
                    );
                }
                (Origin::Holder(_), _)
                    if entry.unedited().name.is_none() && entry.parent_from_local() == DAffine3::IDENTITY =>
                {
                    indices.extend(self.children(key, depth)?)
                }
                _ => indices.push(self.add(key, depth)?),
            }
        }
        Ok(indices)
    }

    /// Writes the children of a node that is not the patched file's own.
    fn children(&mut self, key: Key, depth: usize) -> Parsed<Vec<usize>> {
        let mut children = self.nodes(self.scene.tree().children(key), depth + 1)?;
        if let Some((_, model)) = self.base.filter(|&(holder, _)| holder == key) {
            children.extend(self.lost_joints(key, &model.roots, model));
        }
        Ok(children)
    }

    fn patch(&mut self, key: Key, address: Address, model: &Model, depth: usize) -> Parsed<usize> {
        let (entry, index, source) = (
            &self.scene.tree()[key],
            address.node as usize,
            &model.nodes[address.node as usize],
        );
        let mut children = self.nodes(self.scene.tree().children(key), depth + 1)?;
        children.extend(self.lost_joints(key, &source.children, model));
        if !children
            .iter()
            .copied()
            .eq(source.children.iter().map(|&child| child as usize))
        {
            set(
                &mut self.document.json["nodes"][index],
                "children",
                (!children.is_empty()).then(|| json!(children)),
            );
        }
        self.patch_instances(key, address, model);
        if *entry.transform_override() == TransformOverride::None {
            return Ok(index);
        }
        let local = entry.transform_override().over(model.local(address, None));
        let animations = self.document.json["animations"].as_array().into_iter().flatten();
        let mut targets = animations
            .flat_map(|animation| animation["channels"].as_array().into_iter().flatten())
            .map(|channel| &channel["target"]);
        if targets.any(|target| target["node"] == index && target["path"] != "weights") {
            self.report(key, "was moved, but its animation will override that when it plays");
        }
        let is_skinned = |key: &Key| match *self.scene.tree()[*key].origin() {
            Origin::Model { address, .. } => model.nodes[address.node as usize]
                .deformer
                .as_ref()
                .is_some_and(|deformer| !deformer.joints.is_empty()),
            _ => false,
        };
        if !model.skeleton.is_empty()
            && !model.skeleton.contains(&address.node)
            && self.scene.tree().branch(key).iter().any(is_skinned)
        {
            self.report(
                key,
                "was moved, but glTF places a skin by its joints alone: move those, or a node above both",
            );
        }
        let node = &mut self.document.json["nodes"][index];
        if local.matrix3 != source.rest.matrix3 {
            return Ok(self.document.place(index, local));
        }
        match node.get_mut("matrix").and_then(Value::as_array_mut) {
            Some(matrix) => matrix[12..15].clone_from_slice(&local.translation.to_array().map(Value::from)),
            None => set(node, "translation", Some(json!(local.translation.to_array()))),
        }
        Ok(index)
    }

    /// Those of a node's children in the file that were removed, but that a skin needs.
    fn lost_joints(&mut self, key: Key, children: &[u32], model: &Model) -> Vec<usize> {
        let scene = self.scene;
        let is_there = |joint: u32| {
            scene.tree().children(key).iter().any(
                |child| matches!(scene.tree()[*child].origin(), Origin::Model { address, .. } if address.node == joint),
            )
        };
        let lost: Vec<_> = children
            .iter()
            .filter(|&&child| model.skeleton.contains(&child) && !is_there(child))
            .map(|&joint| joint as usize)
            .collect();
        if !lost.is_empty() {
            self.report(key, "has lost a joint that a skin needs, so that stays");
        }
        lost
    }

    /// A scene may list only roots, so the file's other scenes lose those that now have a parent.
    fn prune_other_scenes(&mut self, model: &Model) {
        let children = self
            .document
            .list("nodes")
            .iter()
            .filter_map(|node| node["children"].as_array())
            .flatten();
        let is_new = |child: &u64| {
            model
                .nodes
                .get(*child as usize)
                .is_some_and(|node| node.parent.is_none())
        };
        let adopted: BTreeSet<_> = children.filter_map(Value::as_u64).filter(is_new).collect();
        for (index, scene) in self.document.list("scenes").iter_mut().enumerate() {
            let Some(mut roots) = scene["nodes"].as_array().cloned() else {
                continue;
            };
            if roots
                .extract_if(.., |root| root.as_u64().is_some_and(|root| adopted.contains(&root)))
                .count()
                > 0
            {
                self.lost.insert(format!(
                    "the glTF's scene {index} loses the nodes that it shared with the one that was edited"
                ));
                set(scene, "nodes", (!roots.is_empty()).then(|| roots.into()));
            }
        }
    }

    fn patch_instances(&mut self, key: Key, address: Address, model: &Model) {
        let rests = &model.nodes[address.node as usize].instances;
        // A removed instance keeps its place, with no size, since other attributes may count on that.
        let mut locals = vec![DAffine3::ZERO; rests.len()];
        for child in self
            .scene
            .tree()
            .children(key)
            .iter()
            .map(|child| &self.scene.tree()[*child])
        {
            if let Origin::Model {
                address:
                    Address {
                        instance: Some(instance),
                        ..
                    },
                ..
            } = *child.origin()
            {
                locals[instance as usize] = child.parent_from_local();
            }
        }
        if locals == *rests {
            return;
        }
        let mut parts = |local: &DAffine3| {
            decompose(local.matrix3).unwrap_or_else(|| {
                self.report(key, "has a sheared instance, which GLB can't hold");
                (
                    DVec3::from([0, 1, 2].map(|axis| local.matrix3.col(axis).length())),
                    DQuat::IDENTITY,
                )
            })
        };
        let (scales, rotations): (Vec<_>, Vec<_>) = locals
            .iter()
            .map(&mut parts)
            .map(|(scale, rotation)| (scale.as_vec3().to_array(), rotation.as_quat().to_array()))
            .unzip();
        let translations: Vec<_> = locals
            .iter()
            .map(|local| local.translation.as_vec3().to_array())
            .collect();
        let document = &mut self.document;
        for (name, accessor) in [
            ("TRANSLATION", document.floats(&translations, None)),
            ("ROTATION", document.floats(&rotations, None)),
            ("SCALE", document.floats(&scales, None)),
        ] {
            let attributes = document.json["nodes"][address.node as usize]
                .pointer_mut("/extensions/EXT_mesh_gpu_instancing/attributes");
            attributes
                .into_iter()
                .for_each(|attributes| set(attributes, name, Some(accessor.into())));
        }
    }

    fn add(&mut self, key: Key, depth: usize) -> Parsed<usize> {
        let (entry, model) = (&self.scene.tree()[key], self.scene.tree().model_of(key));
        let atom = self
            .scene
            .label(self.scene.tree().object_of(key))
            .filter(|_| matches!(entry.origin(), Origin::Atom(_)));
        let mut node = json!({});
        set(
            &mut node,
            "name",
            entry.unedited().name.as_deref().or(atom.as_deref()).map(Value::from),
        );
        let mut children = Vec::new();
        let meshes = match (entry.origin(), self.base) {
            // The copy of a part of the patched file shares its mesh.
            (Origin::Model { address, .. }, Some((_, base)))
                if model.is_some_and(|model| std::ptr::eq(model, &**base))
                    && base.nodes[address.node as usize].deformer.is_none() =>
            {
                let mesh = self.document.json["nodes"][address.node as usize]["mesh"]
                    .as_u64()
                    .filter(|_| entry.unedited().shape.is_some());
                mesh.map(|mesh| (None, mesh as usize, DAffine3::IDENTITY))
                    .into_iter()
                    .collect()
            }
            _ => {
                if let Some(model) = model.filter(|model| model.gltf.is_some() && entry.unedited().shape.is_some()) {
                    self.lost.insert(format!("a GLB keeps one glTF whole; of the other parts from {:?} it keeps the shapes as posed, and their base colours", model.path.file_name().unwrap_or_default()));
                }
                self.exporter.meshes(&mut self.document, entry)?
            }
        };
        let mut local = entry.parent_from_local();
        match &meshes[..] {
            [(None, mesh, inner)] if *inner == DAffine3::IDENTITY || self.scene.tree().children(key).is_empty() => {
                (node["mesh"], local) = (json!(mesh), local * *inner)
            }
            _ => {
                for (name, mesh, inner) in meshes {
                    let mut child = json!({"mesh": mesh});
                    set(
                        &mut child,
                        "name",
                        name.as_deref().or(entry.unedited().name.as_deref()).map(Value::from),
                    );
                    let child = self.document.push("nodes", child);
                    children.push(self.document.place(child, inner));
                }
            }
        }
        children.extend(self.children(key, depth)?);
        set(&mut node, "children", (!children.is_empty()).then(|| json!(children)));
        let index = self.document.push("nodes", node);
        Ok(self.document.place(index, local))
    }
}

/// The file, and what it could not hold.
pub(in crate::formats) fn write(scene: &Scene) -> Parsed<(Vec<u8>, Vec<String>)> {
    let base = scene
        .tree()
        .holders()
        .find(|(_, holder)| holder.branch.is_none() && holder.model.gltf.is_some());
    let base = base.map(|(key, holder)| (key, &holder.model));
    let document = base
        .and_then(|(_, model)| model.gltf.as_ref())
        .map_or_else(|| Ok(Document::new()), Document::of)?;
    let mut writer = Writer {
        scene,
        base,
        document,
        exporter: Exporter::default(),
        lost: BTreeSet::new(),
    };
    let roots = writer.nodes(scene.tree().roots(), 0)?;
    let document = &mut writer.document;
    if document.list("scenes").is_empty() {
        document.json["scene"] = document.push("scenes", json!({})).into();
    }
    let shown = document.json.get("scene").and_then(Value::as_u64).unwrap_or(0) as usize;
    set(
        &mut document.json["scenes"][shown],
        "nodes",
        (!roots.is_empty()).then(|| json!(roots)),
    );
    base.into_iter().for_each(|(_, model)| writer.prune_other_scenes(model));
    Ok((writer.document.finish()?, writer.lost.into_iter().collect()))
}
