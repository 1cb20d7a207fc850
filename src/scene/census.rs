//! How much a scene holds.

use super::{Scene, Topology};

/// What a scene holds, hidden or not. A shape counts once for each node or instance that shows it, and without what
/// was left out as degenerate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The nodes and instances that have a shape. A molecule is one.
    pub objects: u64,
    /// Of meshes and boxes.
    pub triangles: u64,
    /// Exact spheres and atoms.
    pub spheres: u64,
    /// Of lines.
    pub segments: u64,
    /// Of clouds.
    pub points: u64,
}

impl Scene {
    /// Counts its objects and their primitives.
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
                    Topology::Segments(_) => &mut census.segments,
                    Topology::Points => &mut census.points,
                };
                *count += u64::from(part.primitives.slots);
            }
            // A detached atom is counted at its own node, unless it was removed.
            let detached = entry.atom_edits().map_or(0, |edits| edits.detached_count());
            census.spheres = census.spheres.saturating_sub(detached as u64);
        }
        census
    }

    /// The unit of length that its model files state, such as `millimeter`. `None` if none does, or they differ.
    /// A unit that was chosen in the viewer comes first. Coordinates are never converted.
    pub fn unit(&self) -> Option<&str> {
        if let Some(chosen) = &self.notes.unit {
            return Some(chosen);
        }
        let mut units = self.tree.holders().filter_map(|(_, holder)| holder.model.unit);
        let first = units.next()?;
        units.all(|unit| unit == first).then_some(first)
    }

    /// Warns if its models state different units.
    pub(super) fn check_units(&mut self) {
        let mut units: Vec<_> = self
            .tree
            .holders()
            .filter_map(|(_, holder)| holder.model.unit)
            .collect();
        units.sort_unstable();
        units.dedup();
        let warning = format!(
            "its models have different units ({}), and none is converted",
            units.join(", ")
        );
        if units.len() > 1 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
