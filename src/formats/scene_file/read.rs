//! Reading a scene file.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, DVec4};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::schema::{Edit, File, FileNode, NEWEST_VERSION};
use crate::formats::deep_stack::with_deep_stack;
use crate::formats::model_file::read_model;
use crate::formats::reader::read_file;
use crate::formats::{Fault, Parsed, Reader, fail, text};
use crate::scene::animation::unit_quaternion;
use crate::scene::{
    Address, Flags, Holder, Key, MAX_DEPTH, Material, Model, Node, ObjectId, Paint, Scene, SceneBuilder, Shape,
    TransformOverride,
};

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
        Some(1..=NEWEST_VERSION) => {}
        Some(other) => fail!("it has version {other}, and this program reads versions 1 to {NEWEST_VERSION}"),
        None => fail!("it has no \"version\", so it is no scene file"),
    }
    with_deep_stack(|| {
        let mut parser = serde_json::Deserializer::from_slice(&json);
        parser.disable_recursion_limit();
        let file = File::deserialize(&mut parser).map_err(Fault::json)?;
        let mut builder = Builder {
            scene: SceneBuilder::default(),
            reader,
            models: FxHashMap::default(),
            model_warnings: Vec::new(),
        };
        let camera = file
            .camera
            .map(|camera| camera.camera())
            .transpose()
            .map_err(|fault| fault.within("camera"))?;
        let mut waiting: Vec<_> = needed(file.nodes, "nodes")?
            .into_iter()
            .rev()
            .map(|entry| (None, 1, entry))
            .collect();
        while let Some((parent, depth, mut entry)) = waiting.pop() {
            if depth > MAX_DEPTH {
                fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
            }
            let (children, name) = (entry.children.take(), entry.name.clone());
            let key = builder.node(parent, entry).map_err(|fault| {
                fault.within(name.map_or("an unnamed node".into(), |name| format!("node {name:?}")))
            })?;
            waiting.extend(
                children
                    .into_iter()
                    .flatten()
                    .rev()
                    .map(|child| (Some(key), depth + 1, child)),
            );
        }
        let mut scene = builder
            .scene
            .finish([builder.model_warnings, reader.take_warnings()].concat());
        scene.set_camera(camera);
        Ok(scene)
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
    scene: SceneBuilder,
    reader: &'a Reader<'a>,
    models: FxHashMap<PathBuf, Arc<Model>>,
    model_warnings: Vec<String>,
}

impl Builder<'_> {
    fn node(&mut self, parent: Option<Key>, it: FileNode) -> Parsed<Key> {
        let shapes = [
            it.sphere
                .map(|sphere| Ok(Shape::sphere(needed(sphere.radius, "radius")?)?)),
            it.cuboid.map(|cuboid| Ok(Shape::cuboid(needed(cuboid.size, "size")?)?)),
            it.mesh.map(|mesh| {
                Ok(Shape::smooth_mesh(
                    needed(mesh.positions, "positions")?,
                    mesh.normals.unwrap_or_default(),
                    needed(mesh.triangles, "triangles")?,
                )?)
            }),
            it.polyline.map(|line| {
                Ok(Shape::polyline(
                    needed(line.points, "points")?,
                    line.width.unwrap_or(1.0),
                )?)
            }),
            it.points.map(|dots| {
                Ok(Shape::points(
                    needed(dots.positions, "positions")?,
                    dots.width.unwrap_or(Material::POINT_WIDTH),
                )?)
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
        let Some(name) = it.model else {
            if it.edits.is_some() || it.branch.is_some() {
                fail!("only a node with a model has edits or a branch");
            }
            return Ok(self.scene.add(parent, node)?);
        };
        let model = self.model(&name)?;
        let branch = it
            .branch
            .map(|branch| {
                needed(branch.node, "node").map(|node| Address {
                    node,
                    instance: branch.instance,
                })
            })
            .transpose()?;
        if branch.is_some_and(|branch| !model.has(branch)) {
            fail!("its branch is not in {name:?}");
        }
        let holder = self.scene.add_model(
            parent,
            node,
            Holder {
                model,
                branch,
                implicit: false,
            },
        )?;
        if let Some(edits) = it.edits {
            let nodes = self.scene.model_nodes(holder);
            for edit in &edits {
                let named = [("node", edit.node), ("instance", edit.instance), ("atom", edit.atom)];
                let named: Vec<_> = named
                    .iter()
                    .filter_map(|(key, value)| Some(format!("{key} {}", (*value)?)))
                    .collect();
                self.edit(&nodes, edit)
                    .map_err(|fault| fault.within(format!("the edit of {} in {name:?}", named.join(", "))))?;
            }
        }
        Ok(holder)
    }

    fn model(&mut self, name: &str) -> Parsed<Arc<Model>> {
        let path = self.reader.beside(name);
        if !self.models.contains_key(&path) {
            let reader = Reader::new(&path, self.reader.progress);
            let model = read_model(&reader).map_err(|fault| fault.in_file(&path))?;
            self.model_warnings.extend(reader.take_warnings());
            self.models.insert(path.clone(), model);
        }
        Ok(self.models[&path].clone())
    }

    fn edit(&mut self, nodes: &FxHashMap<Address, Key>, edit: &Edit) -> Parsed<()> {
        let node = edit
            .node
            .or(edit.atom.map(|_| 0))
            .ok_or("an edit names a node or an atom")?;
        let object = nodes
            .get(&Address {
                node,
                instance: edit.instance,
            })
            .map(|&key| ObjectId { key, atom: edit.atom });
        let old_flags = object.and_then(|object| self.scene.flags(object));
        let (Some(object), Some(old_flags)) = (object, old_flags) else {
            fail!("the model has no such part")
        };
        let whole = transform(edit.translation, edit.rotation, edit.scale, edit.matrix.as_deref())?;
        match (whole, edit.position) {
            (Some(_), Some(_)) => fail!("it has a position, and so no other transform"),
            (Some(whole), None) => self.scene.set_transform(object, TransformOverride::whole(whole))?,
            (None, Some(position)) => self
                .scene
                .set_transform(object, TransformOverride::Translation(position.into()))?,
            (None, None) => {}
        }
        self.scene
            .set_flags(object, flags([edit.visible, edit.pickable, edit.locked], old_flags))?;
        if edit.removed == Some(true) {
            self.scene.remove(object)?;
        }
        Ok(())
    }
}
