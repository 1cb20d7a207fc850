//! Reads a scene file. First its nesting depth and version are checked, and it is parsed. Then its models are read and
//! its size is checked. Last, its nodes are added, parents first.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::keys::needed;
use super::models::Models;
use super::parts::{Followed, Numbering};
use super::schema::{Edit, File, FileLook, FileNode, FileShape, NEWEST_VERSION};
use super::{embedded, hidden_points, looks, measurements, shapes, space, ties};
use crate::formats::reading::deep_stack::with_deep_stack;
use crate::formats::reading::text;
use crate::formats::{Fault, Parsed, Reader, fail};
use crate::geometry::Plane;
use crate::scene::{
    Address, Attribute, Key, Look, MAX_DEPTH, Model, Node, ObjectId, Paint, Scene, SceneBuilder, Shape,
    TransformOverride,
};

/// The limit on JSON nesting. Each level of nodes takes two brackets (an object in a list), and the positions of an
/// edit's mesh lie six deeper.
const MAX_NESTING: usize = 2 * MAX_DEPTH + 7;

pub(in crate::formats) fn read(reader: &Reader) -> Parsed<Scene> {
    let json = text::into_unmarked(reader.read_own()?)?;
    if nesting(&json) > MAX_NESTING {
        fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
    }
    // Check the version first, since a newer file may have keys that this program doesn't know.
    let version = version(&json)?;
    with_deep_stack(|| build(parse(&json)?, version, reader))
}

/// The greatest nesting depth of the JSON's brackets, which is how deep the parser will recurse.
fn nesting(json: &[u8]) -> usize {
    let mut depth = 0usize;
    let mut deepest = 0;
    let mut quoted = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                let _escaped = bytes.next();
            }
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn version(json: &[u8]) -> Parsed<u64> {
    #[derive(Deserialize)]
    struct Head {
        // JSON has one kind of number, and some programs write 1 as 1.0.
        version: Option<f64>,
    }
    let head: Head = serde_json::from_slice(json).map_err(Fault::json)?;
    match head.version {
        Some(version) if (1..=NEWEST_VERSION).any(|known| known as f64 == version) => Ok(version as u64),
        Some(other) => fail!("it has version {other}, and this program reads versions 1 to {NEWEST_VERSION}"),
        None => fail!("it has no \"version\", so it is no scene file"),
    }
}

fn parse(json: &[u8]) -> Parsed<File> {
    let mut parser = serde_json::Deserializer::from_slice(json);
    parser.disable_recursion_limit();
    File::deserialize(&mut parser).map_err(Fault::json)
}

fn build(file: File, version: u64, reader: &Reader) -> Parsed<Scene> {
    let mut builder = Builder {
        scene: SceneBuilder::default(),
        reader,
        models: Models::new(reader, embedded::read(file.embedded.unwrap_or_default())?, version < 5),
        numbering: Numbering::new(version),
        waiting: Vec::new(),
    };
    let camera = match file.camera {
        Some(camera) => Some(camera.camera().map_err(|fault| fault.within("camera"))?),
        None => None,
    };
    let nodes = needed(file.nodes, "nodes")?;
    builder.models.check_size(&nodes)?;
    builder.add_trees(nodes)?;
    if let Some(order) = file
        .tie_order
        .and_then(|runs| ties::read(&runs, builder.scene.scene().tree()))
    {
        builder.scene.set_tie_order(order);
    }
    let mut warnings = builder.models.warnings;
    warnings.extend(reader.take_warnings());
    let mut scene = builder.scene.finish(warnings);
    scene.set_camera(camera);
    scene.notes.unit = file.unit;
    scene.space = space::read(file.space.unwrap_or_default(), scene.space)?;
    scene.warn_of_mixed_units();
    scene.notes.list = measurements::read(
        file.measurements.unwrap_or_default(),
        &scene,
        &builder.numbering,
        reader,
    )?;
    scene.add_warnings(reader.take_warnings());
    if let Some(sections) = file.sections {
        let plane = |[a, b, c, offset]: [f64; 4]| Plane {
            normal: [a, b, c].into(),
            offset,
        };
        scene.set_sections(&sections.into_iter().map(plane).collect::<Vec<_>>())?;
        scene.saves_sections = true;
    }
    if file.caps == Some(true) {
        scene.set_caps(true)?;
    }
    Ok(scene)
}

struct Builder<'a> {
    scene: SceneBuilder,
    reader: &'a Reader<'a>,
    models: Models<'a>,
    numbering: Numbering,
    waiting: Vec<Waiting>,
}

/// A node that is yet to be added.
struct Waiting {
    node: FileNode,
    parent: Option<Key>,
    depth: usize,
}

impl Builder<'_> {
    fn add_trees(&mut self, roots: Vec<FileNode>) -> Parsed<()> {
        self.queue(roots, None, 1);
        while let Some(Waiting { node, parent, depth }) = self.waiting.pop() {
            if depth > MAX_DEPTH {
                fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
            }
            let label = node.label();
            self.add_node(node, parent, depth)
                .map_err(|fault| fault.within(label))?;
        }
        Ok(())
    }

    fn queue(&mut self, nodes: Vec<FileNode>, parent: Option<Key>, depth: usize) {
        // `waiting` is a stack, so push siblings in reverse.
        let waiting = nodes.into_iter().rev().map(|node| Waiting { node, parent, depth });
        self.waiting.extend(waiting);
    }

    /// Adds a node, and queues its children.
    fn add_node(&mut self, mut source: FileNode, parent: Option<Key>, depth: usize) -> Parsed<()> {
        if parent.is_some_and(|parent| self.scene.flags(ObjectId::node(parent)).is_none()) {
            fail!("the part that it is attached to is removed");
        }
        let node = Node {
            name: source.name.as_deref().map(Into::into),
            local: source.transform()?.unwrap_or_default(),
            flags: source.flags(),
            shape: self.shape(source.take_shape())?,
            paint: Paint {
                color: source.color,
                opacity: source.opacity.unwrap_or(1.0),
                double_sided: source.double_sided.unwrap_or(true),
            },
            map_id: source.id,
        };
        let children = source.children.take().unwrap_or_default();
        let key = match source.model.take() {
            Some(model_name) => self.add_holder(source, &model_name, node, parent, depth)?,
            None => self.add_own(source, node, parent, depth)?,
        };
        self.queue(children, Some(key), depth + 1);
        Ok(())
    }

    fn shape(&self, keys: FileShape) -> Parsed<Option<Shape>> {
        let shape = shapes::read(keys)?;
        if shape.as_ref().is_some_and(|shape| shape.skipped() > 0) {
            self.reader.warn("skipped degenerate or non-finite triangles or points");
        }
        Ok(shape)
    }

    fn add_own(&mut self, source: FileNode, node: Node, parent: Option<Key>, depth: usize) -> Parsed<Key> {
        let key = self.scene.add(parent, node)?;
        let has_spheres = self.scene.entry(ObjectId::node(key)).atom_set().is_some();
        if (source.edits.is_some() && !has_spheres) || source.branch.is_some() {
            fail!("only a node with a model has edits or a branch, and one with spheres edits");
        }
        if source.columns.is_some() || source.parts.is_some() || source.embedded.is_some() {
            fail!("only a node with a model has columns or parts, or is embedded");
        }
        self.set_look(ObjectId::node(key), &source.look, &source.hidden_points)?;
        for mut edit in source.edits.unwrap_or_default() {
            if edit.atom.is_none() || edit.node.or(edit.instance).is_some() {
                fail!("an edit of spheres names an atom, and no node");
            }
            self.apply_to(ObjectId { key, atom: edit.atom }, &mut edit, depth)
                .map_err(|fault| fault.within(format!("the edit of {}", edit.target_label())))?;
        }
        Ok(key)
    }

    fn add_holder(
        &mut self,
        source: FileNode,
        model_name: &str,
        node: Node,
        parent: Option<Key>,
        depth: usize,
    ) -> Parsed<Key> {
        if node.shape.is_some() {
            fail!("{}", shapes::ONE_SHAPE);
        }
        if source.hidden_points.is_some() || source.look.is_some() {
            fail!("a model's look and hidden points belong in an edit");
        }
        let (holder, followed) = self.models.holder(model_name, &source)?;
        let model = holder.model.clone();
        let key = self.scene.add_model(parent, node, holder)?;
        if let Some(edits) = source.edits {
            let nodes = self.scene.model_nodes(key);
            for mut edit in edits {
                self.apply(&mut edit, &model, &followed, &nodes, depth)
                    .map_err(|fault| fault.within(format!("the edit of {} in {model_name:?}", edit.target_label())))?;
            }
        }
        self.numbering.followed.insert(key, followed);
        Ok(key)
    }

    /// Applies an edit to what it names in a model.
    fn apply(
        &mut self,
        edit: &mut Edit,
        model: &Model,
        followed: &Followed,
        nodes: &FxHashMap<Address, Key>,
        depth: usize,
    ) -> Parsed<()> {
        let node = match (edit.node, edit.atom) {
            (Some(node), _) => node,
            // A whole molecule is one node.
            (None, Some(_)) => 0,
            (None, None) => fail!("an edit names a node or an atom"),
        };
        let node = followed.number(node);
        let atom = match edit.atom.map(|atom| self.numbering.atom(model, atom)) {
            // The edited atom was a table's row of totals, which is no longer read as an atom.
            Some(None) => return Ok(()),
            atom => atom.flatten(),
        };
        let address = Address {
            node,
            instance: edit.instance,
        };
        let is_alias = model.has(address) && model.nodes[node as usize].is_alias;
        let addresses = if is_alias && !nodes.contains_key(&address) {
            model.below(address)
        } else {
            vec![address]
        };
        for address in addresses {
            let Some(&key) = nodes.get(&address) else {
                fail!("the model has no such part");
            };
            self.apply_to(ObjectId { key, atom }, edit, depth)?;
        }
        Ok(())
    }

    fn set_look(&mut self, object: ObjectId, written: &Option<FileLook>, hidden: &Option<String>) -> Parsed<()> {
        let scene = self.scene.scene();
        let mut look = match written {
            Some(written) => looks::read(written, scene.columns(object))?,
            None => Look::default(),
        };
        if let Some(text) = hidden {
            let model = scene.tree().model_of(object.key);
            let renumbering = model.and_then(|model| self.numbering.renumbering(model));
            let hidden = hidden_points::read(text, self.scene.entry(object), renumbering);
            look.hidden = Some(hidden.map_err(|fault| fault.within("hidden_points"))?.into());
        }
        if look != Look::default() {
            self.scene.set_look(object, look)?;
        }
        Ok(())
    }

    fn apply_to(&mut self, object: ObjectId, edit: &mut Edit, depth: usize) -> Parsed<()> {
        let Some(old_flags) = self.scene.flags(object) else {
            fail!("the model has no such part");
        };
        let transform = match (edit.transform()?, edit.position) {
            (Some(_), Some(_)) => fail!("it has a position, and so no other transform"),
            (Some(whole), None) => Some(TransformOverride::whole(whole)),
            (None, Some(position)) => Some(TransformOverride::Translation(position.into())),
            (None, None) => None,
        };
        if let Some(transform) = transform {
            self.scene.set_transform(object, transform)?;
        }
        self.scene.set_flags(object, edit.flags_over(old_flags))?;
        for attribute in self.attributes(edit)? {
            self.scene.set_attribute(object, attribute)?;
        }
        self.set_look(object, &edit.look, &edit.hidden_points)?;
        if edit.removed == Some(true) {
            self.scene.remove(object)?;
        } else if let Some(children) = edit.children.take() {
            let key = self.scene.node_for(object)?;
            self.queue(children, Some(key), depth + 2);
        }
        Ok(())
    }

    fn attributes(&self, edit: &mut Edit) -> Parsed<Vec<Attribute>> {
        let shape = self.shape(edit.shape.take().map(|keys| *keys).unwrap_or_default())?;
        let attributes = [
            edit.name.as_deref().map(|name| Attribute::Name(Some(name.into()))),
            edit.id.map(|id| Attribute::MapId(Some(id))),
            edit.color.map(|color| Attribute::Color(Some(color))),
            shape.map(Attribute::shape),
        ];
        Ok(attributes.into_iter().flatten().collect())
    }
}
