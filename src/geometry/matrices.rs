//! Making a [`View`] from another renderer's matrices and viewport.
//!
//! The projection matrix is taken apart into what a view keeps: the scale across the image, the principal point, and
//! the mapping from view depth to stored depth. The eye's position stays apart from all of them.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, Mat4};

use super::view::ViewFrame;
use super::{DepthRange, PixelRect, View};
use crate::error::{Result, ensure};

/// A viewport, as Vulkan has it. A negative height flips Y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// The pixel coordinates of normalised device (−1, −1).
    pub origin: [f32; 2],
    /// Width and height in pixels.
    pub size: [f32; 2],
    /// What normalised depths 0 and 1 become in the depth buffer; usually `[0.0, 1.0]`.
    pub depths: [f32; 2],
}

/// A projection matrix, taken apart. All is in normalised device coordinates.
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
            "the projection is neither perspective nor orthographic with near and far planes that face the eye"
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
    /// The view of a renderer that has its own column-major matrices. The projection may be perspective or
    /// orthographic, of either handedness, off-centre or jittered, with a finite or infinite far plane.
    ///
    /// # Errors
    /// If a matrix can't be inverted, the near plane is oblique, or `range` contradicts the projection.
    pub fn from_matrices(
        view_from_world: [f32; 16],
        clip_from_view: [f32; 16],
        viewport: impl Into<Viewport>,
        range: DepthRange,
    ) -> Result<Self> {
        let viewport = viewport.into();
        let view_from_world = DAffine3::from_mat4(widen(view_from_world));
        let factors = Factors::of(widen(clip_from_view), range)?;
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
}

fn widen(columns: [f32; 16]) -> DMat4 {
    Mat4::from_cols_array(&columns).as_dmat4()
}
