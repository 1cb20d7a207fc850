//! Turning an OBJ's objects and groups into nodes. Each `o` begins a new object, even if its name was used before, and
//! holds the groups after it. Within an object, repeating a group's name adds to that group.
//!
//! Scene files refer to nodes by number. The first numbers go to the distinct pairs of object name and group name, in
//! the order of their first elements. If several groups share a pair, its number goes to an alias node that stands for
//! them all.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::formats::reading::text;
use crate::scene::{Model, ModelNode, Shape};

#[derive(Default, Clone)]
struct Group {
    /// How many `o` statements came before this group.
    object: usize,
    object_name: Arc<[u8]>,
    name: Vec<u8>,
}

/// The groups that have elements, numbered in the order of their first elements.
#[derive(Default)]
pub(super) struct Groups {
    list: Vec<Group>,
    /// The index in `list` of each of the current object's groups, by name.
    indices: FxHashMap<Vec<u8>, usize>,
    current: Group,
    /// The index of `current` in `list`, once it has been looked up.
    current_index: Option<usize>,
}

impl Groups {
    pub fn begin_object(&mut self, name: &[u8]) {
        self.indices = FxHashMap::default();
        self.current.object += 1;
        self.current.object_name = name.into();
        self.begin_group(name);
    }

    pub fn begin_group(&mut self, name: &[u8]) {
        self.current.name = name.into();
        self.current_index = None;
    }

    pub fn current_index(&mut self) -> usize {
        *self.current_index.get_or_insert_with(|| {
            *self.indices.entry(self.current.name.clone()).or_insert_with(|| {
                self.list.push(self.current.clone());
                self.list.len() - 1
            })
        })
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Builds the model's nodes. `shapes` has one shape for each group, in order.
    pub fn into_model(self, shapes: Vec<Shape>) -> Model {
        let (mut nodes, numbers) = self.numbered_nodes();
        for ((group, shape), &number) in self.list.iter().zip(shapes).zip(&numbers) {
            nodes[number as usize].name = name(&group.name);
            nodes[number as usize].shape = Some(shape);
        }

        let mut roots = Vec::new();
        let mut first = 0;
        for groups in self.list.chunk_by(|a, b| a.object == b.object) {
            let members = &numbers[first..first + groups.len()];
            first += groups.len();
            let object_name = &groups[0].object_name;
            let is_its_own_group = groups.len() == 1 && groups[0].name[..] == object_name[..];
            if object_name.is_empty() || is_its_own_group {
                roots.extend(members);
                continue;
            }
            let holder = nodes.len() as u32;
            roots.push(holder);
            for &member in members {
                nodes[member as usize].parent = Some(holder);
            }
            nodes.push(ModelNode {
                name: name(object_name),
                children: members.to_vec(),
                ..ModelNode::default()
            });
        }
        Model {
            nodes,
            roots,
            ..Model::default()
        }
    }

    /// Returns the nodes (the aliases, and an empty node for each group), and each group's index among them.
    fn numbered_nodes(&self) -> (Vec<ModelNode>, Vec<u32>) {
        let mut pairs = FxHashMap::default();
        let mut groups_of_pair: Vec<Vec<usize>> = Vec::new();
        let mut object_names = FxHashMap::default();
        let mut object_name = 0;
        for (index, group) in self.list.iter().enumerate() {
            if index == 0 || self.list[index - 1].object != group.object {
                object_name = *object_names.entry(&group.object_name).or_insert(index);
            }
            let pair = *pairs.entry((object_name, &group.name)).or_insert_with(|| {
                groups_of_pair.push(Vec::new());
                groups_of_pair.len() - 1
            });
            groups_of_pair[pair].push(index);
        }
        let mut nodes: Vec<ModelNode> = groups_of_pair.iter().map(|_| ModelNode::default()).collect();
        let mut numbers = vec![0; self.list.len()];
        for (pair, groups) in groups_of_pair.iter().enumerate() {
            if let [only] = groups[..] {
                numbers[only] = pair as u32;
                continue;
            }
            nodes[pair].is_alias = true;
            nodes[pair].name = name(&self.list[groups[0]].name);
            for &group in groups {
                numbers[group] = nodes.len() as u32;
                nodes[pair].children.push(numbers[group]);
                nodes.push(ModelNode::default());
            }
        }
        (nodes, numbers)
    }
}

fn name(bytes: &[u8]) -> Option<Arc<str>> {
    (!bytes.is_empty()).then(|| text::name(bytes).into())
}
