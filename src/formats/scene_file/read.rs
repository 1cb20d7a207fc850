//! Reading a scene file.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use glam::{DAffine3, DMat4, DVec3, DVec4};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::schema::{Edit, Entry, File, VERSION};
use crate::formats::open::read_model;
use crate::formats::reader::read_file;
use crate::formats::save::with_deep_stack;
use crate::formats::{Fault, Parsed, Reader, fail, text};
use crate::scene::pose::unit_quaternion;
use crate::scene::{Address, Flags, Holder, Key, MAX_DEPTH, Material, Model, Node, ObjectId, Paint, Scene, Shape};

/// How deep the brackets go, which the parser's recursion follows.
fn nesting(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut quoted, mut bytes) = (0usize, 0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

pub(in crate::formats) fn read(reader: &Reader) -> Parsed<Scene> {
    #[derive(Deserialize)]
    struct Head {
        version: Option<u64>,
    }
    let json = text::unmarked(&read_file(reader.path)?)?;
    // A node is an object in a list, and a mesh's positions lie three deeper.
    if nesting(&json) > 2 * MAX_DEPTH + 4 {
        fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
    }
    // The version comes first, since a newer file may have keys that this one doesn't know.
    match serde_json::from_slice::<Head>(&json).map_err(Fault::json)?.version {
        Some(VERSION) => {}
        Some(other) => fail!("it has version {other}, and this program reads version {VERSION}"),
        None => fail!("it has no \"version\", so it is no scene file"),
    }
    with_deep_stack(|| {
        let mut parser = serde_json::Deserializer::from_slice(&json);
        parser.disable_recursion_limit();
        let file = File::deserialize(&mut parser).map_err(Fault::json)?;
        let mut builder = Builder { scene: Scene::new(), reader, models: FxHashMap::default() };
        builder.scene.camera =
            file.camera.map(|camera| camera.camera()).transpose().map_err(|fault| fault.within("camera"))?;
        let mut waiting: Vec<_> =
            needed(file.nodes, "nodes")?.into_iter().rev().map(|entry| (None, 1, entry)).collect();
        while let Some((parent, depth, mut entry)) = waiting.pop() {
            if depth > MAX_DEPTH {
                fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
            }
            let (children, name) = (entry.children.take(), entry.name.clone());
            let key = builder.node(parent, entry).map_err(|fault| {
                fault.within(name.map_or("an unnamed node".into(), |name| format!("node {name:?}")))
            })?;
            waiting.extend(children.into_iter().flatten().rev().map(|child| (Some(key), depth + 1, child)));
        }
        Ok(builder.scene)
    })
}

fn needed<T>(value: Option<T>, key: &str) -> Parsed<T> {
    value.ok_or_else(|| format!("{key:?} is missing").into())
}

fn transform(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    matrix: Option<&[f64; 16]>,
) -> Parsed<Option<DAffine3>> {
    let has_parts = translation.is_some() || rotation.is_some() || scale.is_some();
    match matrix.map(DMat4::from_cols_array) {
        Some(_) if has_parts => fail!("it has a matrix, and so no translation, rotation or scale"),
        Some(matrix) if matrix.row(3) != DVec4::W => {
            fail!("a matrix is column-major, and its last row must be 0, 0, 0, 1")
        }
        Some(matrix) => Ok(Some(DAffine3::from_mat4(matrix))),
        None if rotation == Some([0.0; 4]) => fail!("a rotation is a quaternion, and can't be zero"),
        None => Ok(has_parts.then(|| {
            let rotation = unit_quaternion(&rotation.unwrap_or_default());
            DAffine3::from_scale_rotation_translation(
                scale.map_or(DVec3::ONE, Into::into),
                rotation,
                translation.unwrap_or_default().into(),
            )
        })),
    }
}

fn flags([visible, pickable, locked]: [Option<bool>; 3], old: Flags) -> Flags {
    Flags {
        visible: visible.unwrap_or(old.visible),
        pickable: pickable.unwrap_or(old.pickable),
        locked: locked.unwrap_or(old.locked),
    }
}

struct Builder<'a> {
    scene: Scene,
    reader: &'a Reader<'a>,
    models: FxHashMap<PathBuf, Arc<Model>>,
}

impl Builder<'_> {
    fn node(&mut self, parent: Option<Key>, it: Entry) -> Parsed<Key> {
        let shapes = [
            it.sphere.map(|sphere| Ok(Shape::sphere(needed(sphere.radius, "radius")?)?)),
            it.cuboid.map(|cuboid| Ok(Shape::cuboid(needed(cuboid.size, "size")?)?)),
            it.mesh.map(|mesh| {
                Ok(Shape::smooth_mesh(
                    needed(mesh.positions, "positions")?,
                    mesh.normals.unwrap_or_default(),
                    needed(mesh.triangles, "triangles")?,
                )?)
            }),
            it.polyline.map(|line| Ok(Shape::polyline(needed(line.points, "points")?, line.width.unwrap_or(1.0))?)),
            it.points.map(|dots| {
                Ok(Shape::points(needed(dots.positions, "positions")?, dots.width.unwrap_or(Material::POINT_WIDTH))?)
            }),
        ];
        let mut shapes = shapes.into_iter().flatten().collect::<Parsed<Vec<Shape>>>()?;
        if shapes.len() + usize::from(it.model.is_some()) > 1 {
            fail!("a node has at most one of sphere, box, mesh, polyline, points and model");
        }
        if shapes.iter().any(|shape| shape.skipped() > 0) {
            self.reader.warn("skipped degenerate or non-finite triangles or points");
        }
        let node = Node {
            name: it.name.map(Into::into),
            local: transform(it.translation, it.rotation, it.scale, it.matrix.as_deref())?.unwrap_or_default(),
            flags: flags([it.visible, it.pickable, it.locked], Flags::default()),
            shape: shapes.pop(),
            paint: Paint {
                color: it.color,
                opacity: it.opacity.unwrap_or(1.0),
                double_sided: it.double_sided.unwrap_or(true),
            },
        };
        self.scene.admit(&node)?;
        let Some(name) = it.model else {
            if it.edits.is_some() || it.branch.is_some() {
                fail!("only a node with a model has edits or a branch");
            }
            return Ok(self.scene.link(parent, node, crate::scene::Origin::Own));
        };
        let model = self.model(&name)?;
        let branch = it
            .branch
            .map(|branch| needed(branch.node, "node").map(|node| Address { node, instance: branch.instance }))
            .transpose()?;
        if branch.is_some_and(|branch| !model.has(branch)) {
            fail!("its branch is not in {name:?}");
        }
        let holder = self.scene.link_model(parent, node, Holder { model, branch, implicit: false })?;
        if let Some(edits) = it.edits {
            let nodes = self.scene.model_nodes(holder).into_iter().collect();
            for edit in &edits {
                let named = [("node", edit.node), ("instance", edit.instance), ("atom", edit.atom)];
                let named: Vec<_> =
                    named.iter().filter_map(|(key, value)| Some(format!("{key} {}", (*value)?))).collect();
                self.edit(&nodes, edit)
                    .map_err(|fault| fault.within(format!("the edit of {} in {name:?}", named.join(", "))))?;
            }
        }
        Ok(holder)
    }

    fn model(&mut self, name: &str) -> Parsed<Arc<Model>> {
        let path = self.reader.beside(name);
        if !self.models.contains_key(&path) {
            let reader = Reader { path: &path, progress: self.reader.progress, warnings: Default::default() };
            let model = read_model(&reader).map_err(|fault| fault.in_file(&path))?;
            let warnings = reader.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.reader.warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(warnings);
            self.models.insert(path.clone(), model);
        }
        Ok(self.models[&path].clone())
    }

    fn edit(&mut self, nodes: &FxHashMap<Address, Key>, edit: &Edit) -> Parsed<()> {
        let node = edit.node.or(edit.atom.map(|_| 0)).ok_or("an edit names a node or an atom")?;
        let object =
            nodes.get(&Address { node, instance: edit.instance }).map(|&key| ObjectId { key, atom: edit.atom });
        let (key, node) =
            object.and_then(|object| self.scene.node_mut(object).ok()).ok_or("the model has no such part")?;
        node.local =
            transform(edit.translation, edit.rotation, edit.scale, edit.matrix.as_deref())?.unwrap_or(node.local);
        node.flags = flags([edit.visible, edit.pickable, edit.locked], node.flags);
        if edit.removed == Some(true) {
            self.scene.unlink(key);
        }
        Ok(())
    }
}
