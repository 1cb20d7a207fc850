//! A calibrated camera's lens, in OpenCV's conventions.

use glam::{DMat3, DVec2, DVec3};

use super::Distortion;
use crate::error::{Result, ensure};

/// Focal lengths and the principal point in pixels, as OpenCV has them: the centre of the top left pixel is at (0, 0).
/// There is no skew.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Intrinsics {
    /// The focal length across the image.
    pub fx: f64,
    /// The focal length down the image.
    pub fy: f64,
    /// The column of the principal point.
    pub cx: f64,
    /// The row of the principal point.
    pub cy: f64,
    /// The lens distortion. Only the ray cast follows it: the ID buffer refuses a view that has any.
    pub distortion: Distortion,
}

impl Intrinsics {
    /// Makes intrinsics from the focal lengths and the principal point, in pixels.
    pub fn new(fx: f64, fy: f64, cx: f64, cy: f64) -> Self {
        Self {
            fx,
            fy,
            cx,
            cy,
            distortion: Distortion::default(),
        }
    }

    /// Sets the lens distortion.
    #[must_use]
    pub fn distorted(self, distortion: Distortion) -> Self {
        Self { distortion, ..self }
    }

    /// From OpenCV's camera matrix, whose rows are `fx 0 cx`, `0 fy cy` and `0 0 1`.
    ///
    /// # Errors
    /// If the matrix is transposed, or has skew.
    pub fn from_matrix(matrix: DMat3) -> Result<Self> {
        let [x, y, z] = [0, 1, 2].map(|row| matrix.row(row));
        ensure!(
            z == DVec3::Z,
            "the camera matrix's last row must be 0, 0, 1: it may be transposed"
        );
        ensure!(
            x.y == 0.0 && y.x == 0.0,
            "the camera matrix has skew, which is not drawn"
        );
        Ok(Self::new(x.x, y.y, x.z, y.z))
    }

    pub(super) fn focal(&self) -> DVec2 {
        DVec2::new(self.fx, self.fy)
    }

    /// The principal point as a position in a [`View`](super::View), where the top left pixel's centre is at (0.5,
    /// 0.5).
    pub(super) fn principal(&self) -> DVec2 {
        DVec2::new(self.cx, self.cy) + 0.5
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.focal().min_element() > 0.0 && self.focal().is_finite(),
            "fx and fy must be above 0"
        );
        ensure!(self.principal().is_finite(), "cx and cy must be finite");
        Ok(())
    }

    /// Where in the camera's space a unit sphere just fills an image of this size.
    pub(super) fn framing(&self, size: DVec2) -> DVec3 {
        let low = -self.principal() / self.focal();
        let high = low + size / self.focal();
        let steepest = low.abs().max(high.abs());
        // On each axis, the distance to the nearer side of the frustum from the point at depth 1 on the ray through the
        // image's middle.
        let room = (high - low) / 2.0 / (steepest * steepest + 1.0).map(f64::sqrt);
        low.midpoint(high).extend(1.0) / room.min_element()
    }
}
