//! Whether writing a mesh with 32-bit coordinates, as GLB and STL do, changes it noticeably.

use glam::DVec3;

/// Rounding is noticeable if it moves a vertex by this share of the mesh's size.
const SHARE_OF_SIZE: f64 = 1e-4;
/// It is also noticeable if it changes an edge by this share of its length, as when it flattens a thin wall.
const SHARE_OF_EDGE: f64 = 0.1;
/// An edge below this share of its triangle's longest is a sliver's, and has no shape to lose.
const SLIVER: f64 = 1e-6;

#[derive(Default)]
pub(crate) struct Rounding {
    greatest: f64,
    distorts_an_edge: bool,
}

impl Rounding {
    /// Takes a triangle's corners as they are before rounding. A segment or a point repeats its last.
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

    /// What a mesh of this size loses, as the end of a sentence about it.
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
