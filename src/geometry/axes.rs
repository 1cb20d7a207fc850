//! The principal axes of a linear map: the axes of the ellipsoid into which the map turns a sphere.
//!
//! They are found by Jacobi's method, which rotates two rows of the matrix at a time until they are orthogonal. One
//! sweep does this for each of the three pairs of rows.

use glam::{DMat3, DVec3};

/// The method converges quadratically, so a few sweeps are enough for three rows.
const SWEEPS: usize = 4;

/// Returns a rotation `R` such that the rows of `R * matrix` are orthogonal.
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

/// The angle of the Jacobi rotation that makes the two vectors orthogonal.
fn orthogonalising_angle(a: DVec3, b: DVec3) -> f64 {
    (2.0 * a.dot(b)).atan2(a.length_squared() - b.length_squared()) / 2.0
}
