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
    /// Those that were last [selected](crate::render::resident::Resident::select) on the device.
    Selected,
}

impl Wanted {
    /// Those that the device can cull for, beside the selection.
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

    /// Its bit in the flags of an object on the device.
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}
