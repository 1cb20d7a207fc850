//! Which items a pass draws.

use crate::scene::Item;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    All,
    Pickable,
    Solids,
    ShadowCasters,
    Glass,
    Meshes,
    /// The items that were last marked as [selected](crate::render::resident::Resident::select) on the device.
    Selected,
}

impl Wanted {
    /// The variants that the GPU's culling supports, apart from `Selected`.
    pub const ON_DEVICE: [Self; 4] = [Self::All, Self::Pickable, Self::Solids, Self::ShadowCasters];

    #[inline]
    pub fn accepts(self, item: &Item) -> bool {
        match self {
            Self::All | Self::Selected => true,
            Self::Pickable => item.pickable,
            Self::Solids => !item.is_glass(),
            Self::ShadowCasters => !item.is_glass() && !item.primitives.is_wide(),
            Self::Glass => item.is_glass(),
            Self::Meshes => item.primitives.are_triangles(),
        }
    }

    /// This variant's bit in the flags of an `Object` in the GPU's tables.
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}
