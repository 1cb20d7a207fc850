//! Making a [`View`] from another renderer's matrices and viewport, and such matrices from a view.
//!
//! The projection matrix is decomposed into what a view stores: the scale across the image, the principal point, and
//! the mapping from view depth to stored depth. The eye's position is kept separate from all three.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, UVec2};

use super::view::ViewFrame;
use super::{DepthRange, PixelRect, View};
use crate::error::{Result, ensure};

/// How far an affine matrix's last row may be from 0, 0, 0, 1. A general matrix inverse in f32 leaves such errors.
const LAST_ROW_ROUNDING: f64 = 1e-4;

/// The graphics API that a renderer draws with, which decides how clip space maps to the image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Clip space has +Y down, and depth from 0 to 1.
    Vulkan,
    /// Clip space has +Y up, and depth from 0 to 1, on every backend. Metal and Direct3D have the same.
    Wgpu,
}

impl Api {
    fn vulkan_from_clip(self) -> DMat4 {
        match self {
            Self::Vulkan => DMat4::IDENTITY,
            Self::Wgpu => DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0)),
        }
    }
}

/// A viewport, as the renderer set it. In Vulkan a negative height flips Y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// The pixel coordinates of the viewport's corner, which is the top left unless the height is negative.
    pub origin: [f32; 2],
    /// Width and height in pixels.
    pub size: [f32; 2],
    /// What normalised depths 0 and 1 become in the depth buffer; usually `[0.0, 1.0]`.
    pub depths: [f32; 2],
}

impl Viewport {
    /// The viewport that covers a whole image of this size, with depths from 0 to 1.
    pub fn of_size(size: impl Into<UVec2>) -> Self {
        Self {
            origin: [0.0; 2],
            size: size.into().as_vec2().into(),
            depths: [0.0, 1.0],
        }
    }
}

/// A decomposed projection matrix. All values are in normalised device coordinates.
struct Factors {
    perspective: bool,
    /// The rows that take a point of the renderer's view space to x and y before the divide, and to the view depth.
    x_row: DVec3,
    y_row: DVec3,
    depth_row: DVec3,
    /// Where the view axis meets the image.
    principal: DVec2,
    /// The normalised depth is `depth_offset + depth_scale · q`.
    depth_offset: f64,
    depth_scale: f64,
}

impl Factors {
    fn of(clip_from_view: DMat4, range: DepthRange) -> Result<Self> {
        let rows = [0, 1, 2, 3].map(|row| clip_from_view.row(row));
        let [x, y, z, w] = rows;
        let perspective = w.z != 0.0;
        let planes_face_the_eye = [z.x, z.y, w.x, w.y] == [0.0; 4];
        let rays_meet_at_the_eye = [x.w, y.w, w.w] == [0.0; 3];
        ensure!(
            planes_face_the_eye && (!perspective || rays_meet_at_the_eye),
            "the projection is neither perspective nor orthographic with near and far planes that face the eye, \
             or it is row-major"
        );

        // The sign of the stored depth's change from near to far.
        let depth_sign = match range {
            DepthRange::Standard => 1.0,
            DepthRange::Reversed => -1.0,
        };
        if !perspective {
            return Ok(Self::of_orthographic(rows, depth_sign));
        }
        let factors = Self::of_perspective(rows);
        ensure!(
            factors.depth_scale * depth_sign < 0.0,
            "the projection's depth does not run the {range:?} way"
        );
        Ok(factors)
    }

    fn of_perspective([x, y, z, w]: [DVec4; 4]) -> Self {
        Self {
            perspective: true,
            x_row: DVec3::new(x.x, x.y, 0.0) / w.z.abs(),
            y_row: DVec3::new(y.x, y.y, 0.0) / w.z.abs(),
            depth_row: DVec3::Z * w.z.signum(),
            principal: DVec2::new(x.z, y.z) / w.z,
            depth_offset: z.z / w.z,
            depth_scale: z.w / w.z.abs(),
        }
    }

    fn of_orthographic([x, y, z, w]: [DVec4; 4], depth_sign: f64) -> Self {
        // With no divide, only the depth convention tells whether the camera looks along +Z or −Z.
        let forward = (z.z / w.w).signum() * depth_sign;
        Self {
            perspective: false,
            x_row: x.truncate() / w.w,
            y_row: y.truncate() / w.w,
            depth_row: DVec3::Z * forward,
            principal: DVec2::new(x.w, y.w) / w.w,
            depth_offset: z.w / w.w,
            depth_scale: z.z / w.w * forward,
        }
    }

    /// The view's frame, with the image scaled from normalised device coordinates to the viewport's pixels.
    fn frame(&self, view_from_world: DAffine3, viewport: &Viewport) -> ViewFrame {
        let origin = DVec2::from(viewport.origin.map(f64::from));
        let size = DVec2::from(viewport.size.map(f64::from));
        let half = size * 0.5;
        let opposite = origin + size;
        let scaled_from_view = DMat3::from_cols(self.x_row * half.x, self.y_row * half.y, self.depth_row).transpose();
        ViewFrame {
            eye: view_from_world.inverse().translation,
            offset_from_view: (scaled_from_view * view_from_world.matrix3).inverse(),
            principal: origin + half + self.principal * half,
            perspective: self.perspective,
            rect: PixelRect {
                min: origin.min(opposite).round().as_uvec2(),
                max: origin.max(opposite).round().as_uvec2(),
            },
        }
    }
}

impl View {
    /// Makes a view from another renderer's column-major matrices, in f32 or f64. Far from the origin, use f64: f32
    /// loses the eye's position. The projection may be perspective or orthographic, of either handedness, off-centre or
    /// jittered, with a finite or infinite far plane.
    ///
    /// # Errors
    /// If a matrix is row-major or can't be inverted, the near plane is oblique, or `range` contradicts the projection.
    pub fn from_host<Float: Into<f64>>(
        api: Api,
        view_from_world: [Float; 16],
        clip_from_view: [Float; 16],
        viewport: impl Into<Viewport>,
        range: DepthRange,
    ) -> Result<Self> {
        let projection = api.vulkan_from_clip() * widen(clip_from_view);
        // Transposed, a perspective matrix has its ±1 in the last column, and not in the last row.
        let [in_row, in_column] = [projection.z_axis.w, projection.w_axis.z].map(f64::abs);
        ensure!(
            in_row == 0.0 || in_row == 1.0 || in_column != 1.0,
            "clip_from_view is row-major: transpose it, so that it is column-major"
        );
        let view_from_world = affine(widen(view_from_world), "view_from_world")?;
        let factors = Factors::of(projection, range)?;
        let viewport = viewport.into();
        let mut view = Self::new(factors.frame(view_from_world, &viewport))?;

        // The near and far planes lie where the normalised depth is 0 and 1.
        view.depth_offset = factors.depth_offset;
        view.depth_scale = factors.depth_scale;
        let [at_near, at_far] = match range {
            DepthRange::Standard => [0.0, 1.0],
            DepthRange::Reversed => [1.0, 0.0],
        };
        view.near = view.depth_from_stored(at_near);
        view.far = view.depth_from_stored(at_far);

        // The viewport then maps that depth to what the buffer holds.
        let [min_depth, max_depth] = viewport.depths.map(f64::from);
        let depth_span = max_depth - min_depth;
        view.depth_offset = min_depth + factors.depth_offset * depth_span;
        view.depth_scale = factors.depth_scale * depth_span;
        ensure!(
            view.near < view.far && view.depth_scale.is_normal(),
            "the projection and viewport leave no depth range"
        );
        Ok(view)
    }

    /// A view matrix for drawing this view in another renderer. It is rigid and right-handed, and looks along −Z.
    pub fn view_from_world(&self) -> DMat4 {
        DAffine3::from_mat3_translation(self.rigid_axes(), self.eye)
            .inverse()
            .into()
    }

    /// The projection that goes with [`view_from_world`](Self::view_from_world), for a viewport that covers
    /// [`rect`](Self::rect).
    ///
    /// # Errors
    /// If the view is orthographic and has no far plane.
    pub fn clip_from_view(&self, api: Api, range: DepthRange) -> Result<DMat4> {
        ensure!(
            self.perspective || self.far.is_finite(),
            "an orthographic view needs a far plane to have a projection matrix"
        );
        let scaled = self.view_from_offset * self.rigid_axes();
        let depth = DVec4::new(0.0, 0.0, scaled.z_axis.z, 0.0);
        let Self {
            depth_offset,
            depth_scale,
            ..
        } = self.with_depth(range, self.near, self.far);
        let (z, w) = if self.perspective {
            (depth * depth_offset + DVec4::W * depth_scale, depth)
        } else {
            (DVec4::W * depth_offset + depth * depth_scale, DVec4::W)
        };
        let half = self.rect.size().as_dvec2() * 0.5;
        let off_center = self.principal - self.rect.min.as_dvec2() - half;
        let [x, y] = [0, 1].map(|axis| (scaled.row(axis).extend(0.0) + w * off_center[axis]) / half[axis]);
        Ok(api.vulkan_from_clip().inverse() * DMat4::from_cols(x, y, z, w).transpose())
    }

    /// The camera's orthonormal axes in world space, as columns: right, up and backwards.
    fn rigid_axes(&self) -> DMat3 {
        let forward = self.view_from_offset.row(2).normalize();
        let right = self.view_from_offset.row(0).reject_from_normalized(forward).normalize();
        DMat3::from_cols(right, right.cross(forward), -forward)
    }
}

fn widen(columns: [impl Into<f64>; 16]) -> DMat4 {
    DMat4::from_cols_array(&columns.map(Into::into))
}

/// Checks that a pose from the user is a finite, column-major, affine matrix. Error messages call it `name`.
pub(super) fn affine(matrix: DMat4, name: &str) -> Result<DAffine3> {
    ensure!(matrix.is_finite(), "{name} is not finite");
    ensure!(
        matrix.row(3) == DVec4::W || matrix.w_axis != DVec4::W,
        "{name} is row-major, with its translation in the last row: transpose it, so that it is column-major"
    );
    ensure!(
        matrix.row(3).abs_diff_eq(DVec4::W, LAST_ROW_ROUNDING),
        "the last row of {name} must be 0, 0, 0, 1"
    );
    Ok(DAffine3::from_mat4(matrix))
}
