//! Writes a scene file. The scene's own nodes are written in full. For a model, only its path and overrides are
//! written.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DMat4};
use rustc_hash::FxHashMap;

use super::embedded::Embedding;
use super::parts::PartIndex;
use super::schema::{Branch, Edit, File, FileLook, FileNode, FilePart, unless_empty};
use super::{hidden_points, looks, measurements, shapes, space, ties};
use crate::formats::camera_file::CameraFile;
use crate::formats::{Parsed, fail};
use crate::scene::{Address, Entry, Flags, Holder, Key, MAX_DEPTH, Model, ObjectId, Scene, TransformOverride, Tree};

/// Returns the scene file's bytes, with one root node per line. `path` is the absolute path that they will be saved to.
/// Without one, every model is embedded.
pub(in crate::formats) fn write(scene: &Scene, path: Option<&Path>) -> Parsed<Vec<u8>> {
    let writer = Writer {
        scene,
        tree: scene.tree(),
        indices: RefCell::default(),
        embedding: RefCell::default(),
        folder: path.map(|path| path.with_file_name("")),
    };
    let roots = writer.nodes(scene.tree().roots(), 1)?;
    let planes = if scene.saves_sections { scene.sections() } else { &[] };
    let mut head = File {
        camera: scene.camera().map(CameraFile::of).transpose()?,
        unit: scene.notes.unit.clone(),
        space: space::write(scene),
        tie_order: ties::write(scene.tree()),
        sections: unless_empty(
            planes
                .iter()
                .map(|plane| plane.normal.extend(plane.offset).to_array())
                .collect(),
        ),
        caps: (!planes.is_empty()).then_some(scene.has_caps()),
        measurements: unless_empty(measurements::write(scene)),
        embedded: unless_empty(writer.embedding.borrow().write()),
        ..File::default()
    };
    let is_annotated = head.unit.is_some() || head.sections.is_some() || head.measurements.is_some();
    let has_new_marks = head.measurements.iter().flatten().any(measurements::needs_version_5);
    let has_lens = head.camera.as_ref().is_some_and(CameraFile::has_distortion);
    let least =
        if head.space.is_some() || head.embedded.is_some() || has_lens || head.tie_order.is_some() || has_new_marks {
            5
        } else if head.camera.as_ref().is_some_and(CameraFile::is_calibrated) {
            4
        } else if is_annotated {
            3
        } else {
            1
        };
    head.version = Some(roots.iter().map(FileNode::version_needed).fold(least, u64::max).into());
    let head = serde_json::to_string(&head)?;
    let open_head = head.strip_suffix('}').unwrap_or(&head);
    let lines: Vec<String> = roots.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    Ok(format!("{open_head},\n \"nodes\": [\n  {}\n ]}}\n", lines.join(",\n  ")).into())
}

struct Writer<'a> {
    scene: &'a Scene,
    tree: &'a Tree,
    /// The part index of each model, keyed by the model's address in memory. Built on first use.
    indices: RefCell<FxHashMap<usize, PartIndex>>,
    /// The folder that the scene file is saved in. Model paths are written relative to it.
    folder: Option<PathBuf>,
    embedding: RefCell<Embedding>,
}

impl Writer<'_> {
    fn nodes(&self, keys: &[Key], depth: usize) -> Parsed<Vec<FileNode>> {
        let own = keys.iter().filter(|&&key| !self.tree[key].is_in_model());
        own.map(|&key| self.node(key, depth)).collect()
    }

    fn node(&self, key: Key, depth: usize) -> Parsed<FileNode> {
        if depth > MAX_DEPTH {
            fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
        }
        let entry = &self.tree[key];
        let node = entry.unedited();
        let mut keys = flag_keys(entry.flags(), Flags::default());
        if entry.parent_from_local() != DAffine3::IDENTITY {
            set_transform(&mut keys, entry.parent_from_local());
        }
        let mut written = FileNode {
            name: node.name.as_deref().map(String::from),
            id: node.map_id,
            translation: keys.translation,
            matrix: keys.matrix,
            visible: keys.visible,
            pickable: keys.pickable,
            locked: keys.locked,
            color: entry.paint().color,
            opacity: (node.paint.opacity != 1.0).then_some(node.paint.opacity),
            double_sided: (!node.paint.double_sided).then_some(false),
            children: unless_empty(self.nodes(self.tree.children(key), depth + 1)?),
            hidden_points: hidden_points::write(entry)?,
            look: self.look(key),
            edits: unless_empty(self.atom_edits(entry, depth)?),
            ..FileNode::of_shape(entry.own_shape().map(shapes::write).unwrap_or_default())
        };
        if let Some(holder) = entry.holder() {
            let model = &holder.model;
            if let Some(folder) = self.folder.as_ref().filter(|_| !model.is_from_memory) {
                written.model = Some(relative_path(&model.path, folder)?);
            } else {
                written.embedded = Some(self.embedding.borrow_mut().add(model)?);
                written.model = model.kept.first().map(|file| file.path.clone());
            }
            written.branch = holder.branch.map(|branch| Branch {
                node: Some(branch.node),
                instance: branch.instance,
            });
            let edits = self.edits(key, holder, depth)?;
            written.columns = holder.model.given_columns.clone();
            written.parts = unless_empty(self.parts(key, holder, &edits));
            written.edits = unless_empty(edits);
        }
        Ok(written)
    }

    fn look(&self, key: Key) -> Option<FileLook> {
        looks::write(&self.tree[key].look(), self.scene.columns(ObjectId::node(key)))
    }

    /// Builds the identifying record of each model part that an edit, the holder's branch or a measurement refers to.
    fn parts(&self, key: Key, holder: &Holder, edits: &[Edit]) -> Vec<FilePart> {
        // For each part, whether single instances, atoms or points of it are named.
        let mut named = BTreeMap::<u32, bool>::new();
        for edit in edits {
            let names_members = edit.instance.or(edit.atom).is_some() || edit.hidden_points.is_some();
            *named.entry(edit.node.unwrap_or(0)).or_default() |= names_members;
        }
        if let Some(branch) = holder.branch {
            *named.entry(branch.node).or_default() |= branch.instance.is_some();
        }
        for mark in self.scene.notes.list.iter().flat_map(|note| &note.marks) {
            let entry = self
                .tree
                .get(mark.object.key)
                .filter(|entry| entry.model_holder() == Some(key));
            if let Some(address) = entry.and_then(Entry::address) {
                *named.entry(address.node).or_default() |= address.instance.or(mark.object.atom).is_some();
            }
        }
        let model = &holder.model;
        let mut indices = self.indices.borrow_mut();
        let describe = |(node, names_members)| {
            let index = indices
                .entry(std::sync::Arc::as_ptr(model).addr())
                .or_insert_with(|| PartIndex::new(model));
            index.describe(model, node, names_members)
        };
        named.into_iter().map(describe).collect()
    }

    /// Lists all the edits inside a model, parents first.
    fn edits(&self, key: Key, holder: &Holder, depth: usize) -> Parsed<Vec<Edit>> {
        let model = &holder.model;
        let present: FxHashMap<Address, Key> = self.tree.model_nodes(key).into_iter().collect();
        let mut edits = Vec::new();
        let mut waiting: VecDeque<Address> = holder.tops().into();
        while let Some(address) = waiting.pop_front() {
            let named = |edit| Edit {
                node: Some(address.node),
                instance: address.instance,
                ..edit
            };
            let Some(&key) = present.get(&address) else {
                edits.push(named(removal()));
                continue;
            };
            let entry = &self.tree[key];
            let mut edit = model_node_edit(entry, model, address);
            if let Some(hidden) = hidden_points::write(entry)? {
                edit.get_or_insert_default().hidden_points = Some(hidden);
            }
            if let Some(look) = self.look(key) {
                edit.get_or_insert_default().look = Some(look);
            }
            let mut edit = self.with_attributes(edit, key, depth)?;
            if let Some(name) = entry.unedited().name.as_deref()
                && model.nodes[address.node as usize].name.as_deref() != Some(name)
            {
                edit.get_or_insert_default().name = Some(name.into());
            }
            edits.extend(edit.map(named));
            // An edit with an atom but no node refers to node 0, the only node of a molecule file.
            let is_first = address == Address::of_node(0);
            for edit in self.atom_edits(entry, depth)? {
                edits.push(if is_first { edit } else { named(edit) });
            }
            waiting.extend(model.below(address));
        }
        Ok(edits)
    }

    /// Adds to `edit` the id, colour, shape and children that a model's node or an atom was given. Returns `None` if
    /// the result is empty.
    fn with_attributes(&self, edit: Option<Edit>, key: Key, depth: usize) -> Parsed<Option<Edit>> {
        let entry = &self.tree[key];
        let had_keys = edit.is_some();
        let shape = entry.own_shape().filter(|_| entry.has_replaced_shape());
        let edit = Edit {
            id: entry.unedited().map_id,
            color: entry.color_override(),
            shape: shape.map(shapes::write).map(Box::new),
            // The edit's JSON object adds one more level of nesting.
            children: unless_empty(self.nodes(self.tree.children(key), depth + 2)?),
            ..edit.unwrap_or_default()
        };
        Ok((had_keys || edit.needs_version_4()).then_some(edit))
    }

    fn atom_edits(&self, molecule: &Entry, depth: usize) -> Parsed<Vec<Edit>> {
        let mut edits = Vec::new();
        let Some(atoms) = molecule.atom_edits() else {
            return Ok(edits);
        };
        for atom in atoms.edited() {
            let edit = match atoms.node_of(atom) {
                None => Some(Edit {
                    visible: Some(false),
                    ..Edit::default()
                }),
                Some(key) => match self.tree.get(key) {
                    None => Some(removal()),
                    Some(detached) => {
                        self.with_attributes(overrides(detached, detached.unedited().local), key, depth)?
                    }
                },
            };
            edits.extend(edit.map(|edit| Edit {
                atom: Some(atom),
                ..edit
            }));
        }
        Ok(edits)
    }
}

fn relative_path(model: &Path, folder: &Path) -> Parsed<String> {
    let path = pathdiff::diff_paths(model, folder).unwrap_or_else(|| model.into());
    let Some(text) = path.to_str() else {
        fail!("JSON can't hold the path {path:?}, which is not Unicode")
    };
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn model_node_edit(entry: &Entry, model: &Model, address: Address) -> Option<Edit> {
    if let TransformOverride::Translation(position) = entry.transform_override()
        && model.turns_or_scales(address)
    {
        return Some(Edit {
            position: Some(position.to_array()),
            ..flag_keys(entry.flags(), entry.unedited().flags)
        });
    }
    overrides(entry, model.local(address, None))
}

/// Converts a node's overrides to an edit with a full transform and flags. Returns `None` if it has no overrides.
fn overrides(entry: &Entry, rest: DAffine3) -> Option<Edit> {
    let mut edit = flag_keys(entry.flags(), entry.unedited().flags);
    match entry.transform_override() {
        TransformOverride::None if entry.flags() == entry.unedited().flags => return None,
        TransformOverride::None => {}
        transform => set_transform(&mut edit, transform.over(rest)),
    }
    Some(edit)
}

fn removal() -> Edit {
    Edit {
        removed: Some(true),
        ..Edit::default()
    }
}

/// Builds an edit with only the flags that differ from `unsaid`, the flags that the node gets if the file sets none.
fn flag_keys(flags: Flags, unsaid: Flags) -> Edit {
    Edit {
        visible: (flags.visible != unsaid.visible).then_some(flags.visible),
        pickable: (flags.pickable != unsaid.pickable).then_some(flags.pickable),
        locked: (flags.locked != unsaid.locked).then_some(flags.locked),
        ..Edit::default()
    }
}

/// Stores a transform in an edit: as `translation` if it only translates, and otherwise as the exact `matrix`.
fn set_transform(edit: &mut Edit, transform: DAffine3) {
    if transform.matrix3 == DMat3::IDENTITY {
        edit.translation = Some(transform.translation.to_array());
    } else {
        edit.matrix = Some(Box::new(DMat4::from(transform).to_cols_array()));
    }
}
