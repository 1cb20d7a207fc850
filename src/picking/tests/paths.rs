//! The ways in which a whole frame can be drawn. Left alone, a picker chooses by the scene's size and the device.

use crate::picking::Picker;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Path {
    CulledOnCpu,
    CulledOnDevice,
    /// The same, with the compute rasteriser if the device can run it.
    WithCompute,
}

impl Path {
    pub const ALL: [Self; 3] = [Self::CulledOnCpu, Self::CulledOnDevice, Self::WithCompute];

    pub fn force(self, picker: &mut Picker) {
        let renderer = &mut picker.ids.renderer;
        renderer.heavy = if self == Self::CulledOnCpu { u64::MAX } else { 0 };
        renderer.rasterises_in_compute = self == Self::WithCompute;
    }
}
