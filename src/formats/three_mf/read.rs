//! Reading a 3MF's build as a tree, with a node for each item and component. Instances of one object share its mesh.
//!
//! A chain of objects that each place the next one twice can make billions of nodes, so the nodes are counted before
//! any is made.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::package::Package;
use super::part::{Object, ObjectKey, Part, Placed};
use super::slicer::{ObjectSettings, Piece, Settings};
use super::volumes::split_volumes;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{MAX_NODES, Model, ModelNode, Role, Space, Up, require_memory};

/// How deep components may be nested.
const MAX_NESTING: usize = 100;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let mut package = Package::open(&bytes, reader)?;
    let root: Arc<str> = package.root()?.into();
    let mut objects = Objects {
        settings: Settings::read(&mut package)?,
        package,
        parts: FxHashMap::default(),
        extents: FxHashMap::default(),
    };
    let part = objects.part(&root)?;
    let unit = part.unit;
    let build = part.build.clone();
    if build.is_empty() {
        fail!("its build has no items");
    }
    let extent = objects.extent_of_all(&build, 1)?;
    require_memory(extent.nodes, size_of::<ModelNode>())?;

    let mut model = Model {
        space: Space::new(Some(unit), Some(Up::Z)),
        has_slicer_settings: !objects.settings.objects.is_empty() || objects.parts[&root].has_slicer_settings,
        ..Model::default()
    };
    for item in &build {
        let settings = objects.settings.objects.get(&item.object.id);
        let known = Known {
            name: settings.and_then(|settings| settings.name.as_ref()),
            role: (!item.is_printable).then_some(Role::NotPrinted),
            settings,
        };
        let node = objects.add_node(&mut model.nodes, item, &root, known);
        model.roots.push(node);
    }
    // Split the volumes last, so that their nodes don't change the node numbers that scene files refer to.
    for (item, &node) in build.iter().zip(&model.roots) {
        if let Some(settings) = objects.settings.objects.get(&item.object.id) {
            split_volumes(&mut model.nodes, node, &settings.pieces)?;
        }
    }
    for node in &mut model.nodes {
        if let (Some(role), Some(shape)) = (node.role, &mut node.shape) {
            *shape = role.paint(shape);
        }
    }
    Ok(model)
}

/// What a placed object gets from the slicer's settings or from its parent object.
#[derive(Clone, Copy)]
struct Known<'a> {
    name: Option<&'a Arc<str>>,
    role: Option<Role>,
    /// The slicer's settings that describe the object's components.
    settings: Option<&'a ObjectSettings>,
}

/// The size of the subtree that placing an object makes.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    depth: usize,
}

struct Objects<'a> {
    package: Package<'a>,
    settings: Settings,
    parts: FxHashMap<Arc<str>, Part>,
    /// The extent of each object that was visited. It is `None` while the object is being counted, which detects
    /// cycles.
    extents: FxHashMap<ObjectKey, Option<Extent>>,
}

impl Objects<'_> {
    fn part(&mut self, name: &Arc<str>) -> Parsed<&Part> {
        if !self.parts.contains_key(name) {
            self.parts.insert(name.clone(), Part::read(&mut self.package, name)?);
        }
        Ok(&self.parts[name])
    }

    /// The combined extent of objects that are placed at `depth`. Reads the parts that they need, and checks the limits
    /// on nesting and nodes.
    fn extent_of_all(&mut self, list: &[Placed], depth: usize) -> Parsed<Extent> {
        let too_deep = || format!("its components are nested deeper than the limit of {MAX_NESTING}");
        let mut all = Extent::default();
        for placed in list {
            if depth > MAX_NESTING {
                return Err(too_deep().into());
            }
            let extent = self.extent(&placed.object, depth)?;
            all.nodes += extent.nodes;
            all.depth = all.depth.max(extent.depth);
            if all.depth > MAX_NESTING {
                return Err(too_deep().into());
            }
            if all.nodes > MAX_NODES {
                fail!("its components make more nodes than the limit of {MAX_NODES}");
            }
        }
        Ok(all)
    }

    fn extent(&mut self, key: &ObjectKey, depth: usize) -> Parsed<Extent> {
        match self.extents.get(key) {
            Some(Some(extent)) => return Ok(*extent),
            Some(None) => fail!("object {} is a component of itself", key.id),
            None => self.extents.insert(key.clone(), None),
        };
        let Some(object) = self.part(&key.part)?.objects.get(&key.id) else {
            fail!("{:?} has no object {}", key.part, key.id);
        };
        let components = object.components.clone();
        let below = self.extent_of_all(&components, depth + 1)?;
        let extent = Extent {
            nodes: below.nodes + 1,
            depth: below.depth + 1,
        };
        self.extents.insert(key.clone(), Some(extent));
        Ok(extent)
    }

    /// Adds the nodes of a placed object, and returns the index of the top one. The object must have been counted by
    /// `extent` first, which reads its parts.
    fn add_node(&self, nodes: &mut Vec<ModelNode>, placed: &Placed, in_part: &str, known: Known) -> u32 {
        let part = &self.parts[&placed.object.part];
        let object: &Object = &part.objects[&placed.object.id];
        let scale = part.unit.in_terms_of(self.parts[in_part].unit);
        let role = known.role.or(object.role);
        let index = nodes.len();
        nodes.push(ModelNode {
            name: object.name.as_ref().or(known.name).cloned(),
            rest: placed.transform * DAffine3::from_scale(DVec3::splat(scale)),
            shape: object.shape.clone(),
            role,
            ..ModelNode::default()
        });
        let mut times_placed = FxHashMap::<u32, usize>::default();
        for component in &object.components {
            let nth = times_placed.entry(component.object.id).or_default();
            let piece: Option<&Piece> = known
                .settings
                .and_then(|settings| settings.part(component.object.id, *nth));
            *nth += 1;
            let known = Known {
                name: piece.and_then(|piece| piece.name.as_ref()),
                role: piece.and_then(|piece| piece.role).or(role),
                settings: None,
            };
            let child = self.add_node(nodes, component, &placed.object.part, known);
            nodes[child as usize].parent = Some(index as u32);
            // An unnamed component is labelled with its parent object's name.
            nodes[child as usize].mesh_name = nodes[index].name.clone();
            nodes[index].children.push(child);
        }
        index as u32
    }
}
