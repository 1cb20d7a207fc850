//! The principal axes of a linear map.

use glam::{DMat3, DVec3};

/// A rotation after which the matrix's rows are orthogonal, by Jacobi's method.
pub(crate) fn principal_axes(matrix: DMat3) -> DMat3 {
    let (mut rows, mut turn) = ([0, 1, 2].map(|row| matrix.row(row)), DVec3::AXES);
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(12) {
        let (sin, cos) =
            ((2.0 * rows[i].dot(rows[j])).atan2(rows[i].length_squared() - rows[j].length_squared()) / 2.0).sin_cos();
        for set in [&mut rows, &mut turn] {
            (set[i], set[j]) = (set[i] * cos + set[j] * sin, set[j] * cos - set[i] * sin);
        }
    }
    DMat3::from_cols(turn[0], turn[1], turn[2]).transpose()
}
