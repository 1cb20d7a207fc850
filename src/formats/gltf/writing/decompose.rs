//! Decomposes matrices into scale, rotation and translation, which is all that a glTF node can hold. One node can't
//! shear, but two nested nodes can.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::geometry::principal_axes;
use crate::scene::Decomposed;

/// How far a rebuilt axis may be from the original, relative to its length. The source file's numbers are often rounded
/// to six digits.
const TOLERANCE: f64 = 1e-5;

/// Splits a transform into scale, rotation and translation. Returns `None` if it has shear.
pub(crate) fn decompose(transform: DAffine3) -> Option<Decomposed> {
    let matrix = transform.matrix3;
    let scale = DVec3::new(
        matrix.x_axis.length().copysign(matrix.determinant()),
        matrix.y_axis.length(),
        matrix.z_axis.length(),
    );
    let rotation = if scale.abs().min_element() > 0.0 {
        DQuat::from_mat3(&(matrix * DMat3::from_diagonal(scale.recip()))).normalize()
    } else {
        DQuat::IDENTITY
    };
    let reproduces = |axis: usize| {
        let rebuilt = rotation * DVec3::AXES[axis] * scale[axis];
        rebuilt.distance(matrix.col(axis)) <= TOLERANCE * scale[axis].abs()
    };
    (0..3).all(reproduces).then_some(Decomposed {
        scale,
        rotation,
        translation: transform.translation,
    })
}

/// A sheared transform, written as the product `outer` × `inner` of two transforms without shear.
pub(super) struct Shear {
    pub outer: Decomposed,
    /// Only a rotation.
    pub inner: Decomposed,
}

/// Splits a sheared transform by singular value decomposition: any matrix is a rotation, a scale, and another rotation.
pub(super) fn split_shear(transform: DAffine3) -> Shear {
    let principal_from_parent = principal_axes(transform.matrix3);
    // Along the principal axes the rows are orthogonal: each is a row of the inner rotation, times its scale.
    let rows = (principal_from_parent * transform.matrix3).transpose();
    let x = rows.x_axis.normalize_or(DVec3::X);
    let y = rows
        .y_axis
        .reject_from_normalized(x)
        .try_normalize()
        .unwrap_or_else(|| x.any_orthonormal_vector());
    let unit_rows = DMat3::from_cols(x, y, x.cross(y));
    let scale = DVec3::from([0, 1, 2].map(|axis| rows.col(axis).dot(unit_rows.col(axis))));
    Shear {
        outer: Decomposed {
            scale,
            rotation: DQuat::from_mat3(&principal_from_parent.transpose()).normalize(),
            translation: transform.translation,
        },
        inner: Decomposed {
            scale: DVec3::ONE,
            rotation: DQuat::from_mat3(&unit_rows.transpose()).normalize(),
            translation: DVec3::ZERO,
        },
    }
}
