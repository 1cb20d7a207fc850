//! Counting a scene's objects and primitives.

use crate::scene::{Scene, Topology};

/// The counts of a scene's objects and primitives, including hidden ones. A shape counts once for each node or instance
/// that shows it. Primitives that were left out as degenerate are not counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of nodes and instances that have a shape. A molecule counts as one.
    pub objects: u64,
    /// The number of triangles in meshes and boxes.
    pub triangles: u64,
    /// The number of analytic spheres, including atoms.
    pub spheres: u64,
    /// The number of analytic capsules. A molecule's bonds are not counted.
    pub capsules: u64,
    /// The number of line segments.
    pub segments: u64,
    /// The number of points in point clouds.
    pub points: u64,
    /// The number of true faces in STEP solids.
    pub faces: u64,
}

impl Scene {
    /// Counts the scene's objects and their primitives.
    pub fn census(&self) -> Census {
        let mut census = Census::default();
        for key in self.tree.keys() {
            let entry = &self.tree[key];
            let Some(shape) = &entry.node.shape else { continue };
            if self.tree.object_of(key).atom.is_none() {
                census.objects += 1;
            }
            for part in shape.parts.iter() {
                let count = match part.primitives.topology {
                    Topology::Triangles(_) => &mut census.triangles,
                    Topology::Spheres(_) => &mut census.spheres,
                    Topology::Capsules(..) => &mut census.capsules,
                    Topology::Segments(_) => &mut census.segments,
                    Topology::Points => &mut census.points,
                };
                *count += u64::from(part.primitives.slots);
                census.faces += part.primitives.brep.as_ref().map_or(0, |brep| brep.faces.len() as u64);
            }
            // A detached atom is counted at its own node, unless it was removed.
            let detached = entry.atom_edits().map_or(0, |edits| edits.detached_count());
            census.spheres = census.spheres.saturating_sub(detached as u64);
        }
        census
    }
}
