//! Materials and textures, and the alpha look-up that the ray cast shares with the GPU.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2, Vec4};

use super::{Topology, Vertices};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    /// Solid where alpha reaches the cutoff, and absent elsewhere.
    Mask(f32),
    Blend,
}

#[derive(Debug, Clone)]
pub(crate) struct Material {
    /// Linear, with alpha.
    pub color: Vec4,
    pub texture: Option<Texture>,
    pub alpha: Alpha,
    pub double_sided: bool,
    /// Of lines and points, in pixels.
    pub width: f32,
}

impl Material {
    pub const POINT_WIDTH: f32 = 3.0;

    /// For vertices that come without one: white if they have colours of their own.
    pub fn under(vertices: &Vertices) -> Self {
        if vertices.colors.is_empty() {
            Self::default()
        } else {
            Self::colored(Vec4::ONE)
        }
    }

    pub fn width_of(topology: &Topology) -> f32 {
        if matches!(topology, Topology::Points) {
            Self::POINT_WIDTH
        } else {
            1.0
        }
    }

    pub fn colored(color: Vec4) -> Self {
        let alpha = if color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        Self {
            color,
            texture: None,
            alpha,
            double_sided: true,
            width: 1.0,
        }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::colored(Vec4::new(0.5, 0.53, 0.58, 1.0))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// sRGB texels with linear alpha, row by row from the top.
#[derive(Debug)]
pub(crate) struct Bitmap {
    pub size: UVec2,
    pub texels: Vec<u8>,
}

#[derive(Debug, Clone)]
pub(crate) struct Texture {
    pub bitmap: Arc<Bitmap>,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
    pub transform: DAffine2,
}

impl Texture {
    fn texel_alpha(&self, x: f64, y: f64) -> f64 {
        let fold = |at: f64, axis: usize| {
            let (at, size) = (at as i64, i64::from(self.bitmap.size[axis]));
            match self.wrap[axis] {
                Wrap::Repeat => at.rem_euclid(size),
                Wrap::Clamp => at.clamp(0, size - 1),
                Wrap::Mirror => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
            }
        };
        let index = fold(y, 1) * i64::from(self.bitmap.size.x) + fold(x, 0);
        f64::from(self.bitmap.texels[index as usize * 4 + 3]) / 255.0
    }

    /// A mesh's UV in texels.
    pub fn locate(&self, uv: DVec2) -> DVec2 {
        self.transform.transform_point2(uv) * self.bitmap.size.as_dvec2()
    }

    /// Alpha at a place in texels, from the finest level. The GPU's cut-out reads that level too, at any distance.
    pub fn alpha(&self, at: DVec2) -> f64 {
        if self.nearest {
            return self.texel_alpha(at.x.floor(), at.y.floor());
        }
        let (low, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
        let row = |y| self.texel_alpha(low.x, y) * (1.0 - share.x) + self.texel_alpha(low.x + 1.0, y) * share.x;
        row(low.y) * (1.0 - share.y) + row(low.y + 1.0) * share.y
    }

    /// The least and greatest alpha within `reach` texels of a place.
    pub fn alpha_range(&self, at: DVec2, reach: DVec2) -> (f64, f64) {
        if !reach.cmplt(DVec2::splat(16.0)).all() {
            return (0.0, 1.0);
        }
        let spread = reach + if self.nearest { 0.0 } else { 0.5 };
        let (first, count) = (
            (at - spread).floor(),
            ((at + spread).floor() - (at - spread).floor()).as_uvec2(),
        );
        let texels = (0..=count.y).flat_map(|y| (0..=count.x).map(move |x| first + UVec2::new(x, y).as_dvec2()));
        let alphas = texels.map(|texel| self.texel_alpha(texel.x, texel.y));
        let (low, high) = alphas.fold((1f64, 0f64), |(low, high), alpha| (low.min(alpha), high.max(alpha)));
        if self.nearest {
            return (low, high);
        }
        // Between texel centres alpha changes by at most `high − low` a texel on each axis.
        let (middle, change) = (self.alpha(at), (high - low) * reach.element_sum());
        (low.max(middle - change), high.min(middle + change))
    }
}

pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 {
        value / 12.92
    } else {
        ((value + 0.055) / 1.055).powf(2.4)
    }
}

pub(crate) fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 {
        value * 12.92
    } else {
        1.055 * value.powf(1.0 / 2.4) - 0.055
    }
}
