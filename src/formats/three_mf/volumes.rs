//! PrusaSlicer keeps all volumes of an object in one mesh. Those that are not printed, such as modifiers, become nodes
//! of their own.

use std::sync::Arc;

use super::slicer::Piece;
use crate::formats::{Parsed, fail};
use crate::scene::{ModelNode, Part, Primitives, Shape, Topology};

/// Leaves the printed triangles in an object's node, and moves each other volume to a new child node.
pub(super) fn split_volumes(nodes: &mut Vec<ModelNode>, object: u32, pieces: &[Piece]) -> Parsed<()> {
    let Some(whole) = nodes[object as usize].shape.clone() else {
        return Ok(());
    };
    let mut is_material = vec![true; whole.parts[0].primitives.len() as usize];
    for piece in pieces {
        let (Some(role), Some(range)) = (piece.role, &piece.triangles) else {
            continue;
        };
        let flags = is_material.get_mut(*range.start() as usize..=*range.end() as usize);
        let Some(flags) = flags.filter(|flags| !flags.contains(&false)) else {
            fail!(
                "the triangles of a slicer's {} are not in its mesh, or are another volume's",
                role.name()
            );
        };
        flags.fill(false);
        let child = nodes.len() as u32;
        nodes.push(ModelNode {
            name: piece.name.clone(),
            mesh_name: nodes[object as usize].name.clone(),
            parent: Some(object),
            shape: subset(&whole, range.clone().collect())?,
            role: Some(role),
            ..ModelNode::default()
        });
        nodes[object as usize].children.push(child);
    }
    if is_material.contains(&false) {
        let material = (0..)
            .zip(is_material)
            .filter_map(|(number, is_material)| is_material.then_some(number));
        nodes[object as usize].shape = subset(&whole, material.collect())?;
    }
    Ok(())
}

/// A shape with only the listed triangles of a mesh, which keep their original numbers. `None` if the list is empty.
fn subset(whole: &Shape, numbers: Vec<u32>) -> Parsed<Option<Shape>> {
    let part = &whole.parts[0];
    let Topology::Triangles(all) = part.primitives.source_topology() else {
        return Ok(None);
    };
    let mut used: Vec<u32> = numbers.iter().flat_map(|&number| all[number as usize]).collect();
    used.sort_unstable();
    used.dedup();
    if used.is_empty() {
        return Ok(None);
    }
    let renumber = |vertex: u32| used.partition_point(|&other| other < vertex) as u32;
    let triangles = numbers
        .iter()
        .map(|&number| all[number as usize].map(renumber))
        .collect();
    let mut primitives = Primitives::new(part.primitives.vertices.subset(&used), Topology::Triangles(triangles))?;
    primitives.numbers = numbers;
    let part = Part {
        primitives: Arc::new(primitives),
        material: part.material.clone(),
    };
    Ok(Some(Shape::new(whole.kind.clone(), [part])))
}
