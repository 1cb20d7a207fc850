//! Materials: how primitives look, and where cut-outs or back-face culling keep them from being picked.
//!
//! | File | Job |
//! | --- | --- |
//! | `texture` | Textures, and the alpha look-up that the ray cast shares with the GPU |
//! | `daylight` | The sun and the sky |
//! | `srgb` | Conversion between sRGB and linear colour |

mod daylight;
mod srgb;
mod texture;

use glam::Vec4;

use crate::scene::sets::primitives::{Topology, Vertices};

pub(crate) use daylight::Daylight;
pub(crate) use srgb::{linear_from_srgb, srgb_from_linear};
pub(crate) use texture::{AlphaRange, Bitmap, Texture, Wrap};

/// A cool grey, in linear colour.
const DEFAULT_COLOR: Vec4 = Vec4::new(0.5, 0.53, 0.58, 1.0);

/// What a material's alpha means. These are glTF's three modes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    /// An alpha test: the surface is solid where alpha is at least this cutoff, and cut out elsewhere.
    Mask(f32),
    Blend,
}

#[derive(Debug, Clone)]
pub(crate) struct Material {
    /// The base colour, as linear RGB with alpha.
    pub color: Vec4,
    pub texture: Option<Texture>,
    pub alpha: Alpha,
    pub double_sided: bool,
    /// The width of lines and points, in pixels.
    pub width: f32,
}

impl Material {
    /// The default widths, in pixels.
    pub const POINT_WIDTH: f32 = 3.0;
    const LINE_WIDTH: f32 = 1.0;

    /// The default material for vertices that come without one. It is white if they have vertex colours, so that it
    /// does not tint them.
    pub fn under(vertices: &Vertices) -> Self {
        if vertices.colors.is_empty() {
            Self::default()
        } else {
            Self::colored(Vec4::ONE)
        }
    }

    /// The default width in pixels for this kind of primitive.
    pub fn width_of(topology: &Topology) -> f32 {
        if matches!(topology, Topology::Points) {
            Self::POINT_WIDTH
        } else {
            Self::LINE_WIDTH
        }
    }

    /// A plain, double-sided material of one linear colour. It is blended if its alpha is below 1.
    pub fn colored(color: Vec4) -> Self {
        let alpha = if color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        Self {
            color,
            texture: None,
            alpha,
            double_sided: true,
            width: Self::LINE_WIDTH,
        }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::colored(DEFAULT_COLOR)
    }
}
