//! The principal axes of a linear map, which are those of the ellipsoid that it makes of a sphere.
//!
//! Jacobi's method turns two rows at a time until they are orthogonal, and sweeps over the three pairs.

use glam::{DMat3, DVec3};

/// The method converges quadratically, so a few sweeps are enough for three rows.
const SWEEPS: usize = 4;

/// A rotation after which the matrix's rows are orthogonal.
pub(crate) fn principal_axes(matrix: DMat3) -> DMat3 {
    let mut rows = [matrix.row(0), matrix.row(1), matrix.row(2)];
    let mut rotation = DVec3::AXES;
    for _ in 0..SWEEPS {
        for (i, j) in [(0, 1), (0, 2), (1, 2)] {
            let angle = orthogonalising_angle(rows[i], rows[j]);
            let (sin, cos) = angle.sin_cos();
            for vectors in [&mut rows, &mut rotation] {
                let first = vectors[i];
                let second = vectors[j];
                vectors[i] = first * cos + second * sin;
                vectors[j] = second * cos - first * sin;
            }
        }
    }
    DMat3::from_cols(rotation[0], rotation[1], rotation[2]).transpose()
}

/// The angle by which to mix two vectors so that they become orthogonal.
fn orthogonalising_angle(a: DVec3, b: DVec3) -> f64 {
    (2.0 * a.dot(b)).atan2(a.length_squared() - b.length_squared()) / 2.0
}
