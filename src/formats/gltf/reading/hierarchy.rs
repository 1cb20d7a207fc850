//! Builds the tree of a glTF's nodes. A file can list any node as a child of any other, so the links are checked for
//! cycles and multiple parents before the tree is used.

use rustc_hash::FxHashSet;

use super::accessor::get;
use super::transform;
use crate::formats::gltf::schema::{Node, Root};
use crate::formats::{Parsed, fail};
use crate::scene::{MAX_DEPTH, MAX_NODES, ModelNode};

pub(super) struct Hierarchy {
    /// All the file's nodes, as yet without shapes.
    pub nodes: Vec<ModelNode>,
    /// The root nodes of the default scene.
    pub roots: Vec<u32>,
    /// The default scene's roots and all their descendants, parents first.
    pub shown: Vec<u32>,
}

pub(crate) fn read(root: &Root) -> Parsed<Hierarchy> {
    if root.nodes.len() > MAX_NODES {
        fail!("it has more nodes than the limit of {MAX_NODES}");
    }
    let mut nodes: Vec<_> = root.nodes.iter().map(bare_node).collect();
    link_parents(root, &mut nodes)?;

    let parentless: Vec<u32> = (0..nodes.len() as u32)
        .filter(|&node| nodes[node as usize].parent.is_none())
        .collect();
    // No node has two parents, so only a cycle can keep one from being reached.
    if with_descendants(&nodes, &parentless)?.len() != nodes.len() {
        fail!("its nodes form a cycle");
    }

    let mut roots = if root.scenes.is_empty() {
        parentless
    } else {
        get(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes.clone()
    };
    for &node in &roots {
        get(&nodes, node as usize, "node")?;
    }
    remove_redundant_roots(&nodes, &mut roots);
    let shown = with_descendants(&nodes, &roots)?;
    Ok(Hierarchy { nodes, roots, shown })
}

/// A node and its ancestors, upwards.
pub(super) fn lineage(nodes: &[ModelNode], node: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(node), |&node| nodes[node as usize].parent)
}

fn bare_node(node: &Node) -> ModelNode {
    ModelNode {
        name: node.name.as_deref().map(Into::into),
        rest: transform::parent_from_local(node),
        children: node.children.clone(),
        is_hidden: node.extensions.visibility.visible == Some(false),
        ..ModelNode::default()
    }
}

fn link_parents(root: &Root, nodes: &mut [ModelNode]) -> Parsed<()> {
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in &node.children {
            if get(nodes, child as usize, "node")?.parent.is_some() {
                fail!("node {child} has more than one parent");
            }
            nodes[child as usize].parent = Some(parent as u32);
        }
    }
    Ok(())
}

/// Lists `tops` and all their descendants, breadth first.
fn with_descendants(nodes: &[ModelNode], tops: &[u32]) -> Parsed<Vec<u32>> {
    let mut all = Vec::new();
    let mut level = tops.to_vec();
    for _ in 0..MAX_DEPTH {
        all.extend_from_slice(&level);
        level = level
            .iter()
            .flat_map(|&node| &nodes[node as usize].children)
            .copied()
            .collect();
    }
    if !level.is_empty() {
        fail!("its nodes are nested deeper than the limit of {MAX_DEPTH}");
    }
    Ok(all)
}

/// Removes roots that are duplicates or descendants of another root. Some exporters list those in a scene.
fn remove_redundant_roots(nodes: &[ModelNode], roots: &mut Vec<u32>) {
    let listed: FxHashSet<u32> = roots.iter().copied().collect();
    let has_listed_ancestor = |node| lineage(nodes, node).skip(1).any(|ancestor| listed.contains(&ancestor));
    let mut seen = FxHashSet::default();
    roots.retain(|&node| seen.insert(node) && !has_listed_ancestor(node));
}
