//! Whether writing a mesh with 32-bit coordinates, as GLB and STL do, changes it noticeably.

use glam::DVec3;

/// Rounding is noticeable if it moves a vertex by more than this fraction of the mesh's size.
const SHARE_OF_SIZE: f64 = 1e-4;
/// Rounding is also noticeable if it changes an edge by more than this fraction of its length, as when it flattens a
/// thin wall.
const SHARE_OF_EDGE: f64 = 0.1;
/// An edge shorter than this fraction of its triangle's longest edge is ignored: such a sliver has no shape to lose.
const SLIVER: f64 = 1e-6;

#[derive(Default)]
pub(crate) struct Rounding {
    greatest: f64,
    distorts_an_edge: bool,
}

impl Rounding {
    /// Adds a triangle, given its corners before rounding. For a segment or a point, repeat the last corner.
    pub fn add(&mut self, corners: [DVec3; 3]) {
        let errors = corners.map(|corner| corner.as_vec3().as_dvec3() - corner);
        let lengths = [0, 1, 2].map(|side| corners[side].distance(corners[(side + 1) % 3]));
        let shortest_that_counts = SLIVER * DVec3::from(lengths).max_element();
        for (side, length) in lengths.into_iter().enumerate() {
            let change = errors[side].distance(errors[(side + 1) % 3]);
            self.greatest = self.greatest.max(errors[side].length());
            self.distorts_an_edge |= length > shortest_that_counts && change > SHARE_OF_EDGE * length;
        }
    }

    /// Describes the rounding of a mesh whose size is `size`, or returns `None` if it is not noticeable. The text is
    /// meant to follow the mesh's name in a sentence.
    pub fn loss(&self, format: &str, size: f64) -> Option<String> {
        let is_noticeable = self.distorts_an_edge || (size > 0.0 && self.greatest > SHARE_OF_SIZE * size);
        is_noticeable.then(|| {
            format!(
                "has vertices that {format}'s 32-bit coordinates round by up to {:.1e}",
                self.greatest
            )
        })
    }
}
