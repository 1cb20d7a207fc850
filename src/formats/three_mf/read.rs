//! A 3MF's build as a tree, with a node for each item and component. Objects that are placed again share their mesh.
//!
//! A few objects that each place the next twice make billions of nodes, so they are counted before any is made.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::package::Package;
use super::part::{Object, ObjectKey, Part, Placed};
use super::slicer::{Named, Settings};
use crate::formats::{Parsed, Reader, fail};
use crate::scene::model::ModelNode;
use crate::scene::{MAX_NODES, Model, require_memory};

/// How deep components may be nested.
const MAX_NESTING: usize = 100;

pub(in crate::formats) fn read(bytes: Vec<u8>, reader: &Reader) -> Parsed<Model> {
    let mut package = Package::open(&bytes, reader)?;
    let root: Arc<str> = package.root()?.into();
    let mut objects = Objects {
        settings: Settings::read(&mut package),
        package,
        parts: FxHashMap::default(),
        extents: FxHashMap::default(),
    };
    let Part { unit, build, .. } = objects.part(&root)?;
    let unit = *unit;
    let build = build.clone();
    if build.is_empty() {
        fail!("its build has no items");
    }
    let extent = objects.extent_of_all(&build, 1)?;
    require_memory(extent.nodes, size_of::<ModelNode>())?;

    let mut model = Model {
        unit: Some(unit),
        ..Model::default()
    };
    for item in &build {
        let named = Named {
            object: item.object.id,
            component: None,
        };
        let node = objects.add_node(&mut model.nodes, item, &root, Some(named));
        model.roots.push(node);
    }
    Ok(model)
}

/// What placing an object makes.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    depth: usize,
}

struct Objects<'a> {
    package: Package<'a>,
    settings: Settings,
    parts: FxHashMap<Arc<str>, Part>,
    /// `None` while an object is being counted.
    extents: FxHashMap<ObjectKey, Option<Extent>>,
}

impl Objects<'_> {
    fn part(&mut self, name: &Arc<str>) -> Parsed<&Part> {
        if !self.parts.contains_key(name) {
            self.parts.insert(name.clone(), Part::read(&mut self.package, name)?);
        }
        Ok(&self.parts[name])
    }

    /// Of objects that are placed at a depth. It reads the parts that they need, and checks the limits.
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

    /// Adds the nodes of an object that was counted, and returns the top one. `named` is how a slicer knows it.
    fn add_node(&self, nodes: &mut Vec<ModelNode>, placed: &Placed, in_part: &str, named: Option<Named>) -> u32 {
        let part = &self.parts[&placed.object.part];
        let Object {
            name,
            shape,
            components,
        } = &part.objects[&placed.object.id];
        let scale = part.millimeters / self.parts[in_part].millimeters;
        let slicers_name = named.and_then(|named| self.settings.names.get(&named));
        let index = nodes.len();
        nodes.push(ModelNode {
            name: name.as_ref().or(slicers_name).cloned(),
            rest: placed.transform * DAffine3::from_scale(DVec3::splat(scale)),
            shape: shape.clone(),
            ..ModelNode::default()
        });
        for component in components {
            let named = named.filter(|named| named.component.is_none()).map(|named| Named {
                component: Some(component.object.id),
                ..named
            });
            let child = self.add_node(nodes, component, &placed.object.part, named);
            nodes[child as usize].parent = Some(index as u32);
            // An unnamed mesh is labelled as the object that it is a piece of.
            nodes[child as usize].mesh_name = nodes[index].name.clone();
            nodes[index].children.push(child);
        }
        index as u32
    }
}
