//! One connected part of a mesh.

use crate::geometry::Bounds;

#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub triangles: Vec<u32>,
    pub bounds: Bounds,
    /// False for a sheet.
    pub is_closed: bool,
    /// The volume of a closed body, which is negative for a cavity.
    pub volume: f64,
    /// How far its cracks and holes could change that volume. It is 0 for a watertight body.
    pub leak: f64,
    /// The width of its widest crack.
    pub crack: f64,
}

impl Body {
    /// Whether it has no hole and no crack, however fine.
    pub fn is_watertight(&self) -> bool {
        self.leak == 0.0 && self.crack == 0.0
    }
}
