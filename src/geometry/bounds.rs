//! Axis-aligned boxes.

use glam::{DAffine3, DVec3};

/// A margin for the roundings in transforming a point: three products and their sums with the translation.
const TRANSFORM_ROUNDINGS: f64 = 4.0;

/// An axis-aligned box. It is empty when `min` exceeds `max`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The empty box, which contains no point.
    pub(crate) const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    #[inline]
    pub(crate) fn around(center: DVec3, half: DVec3) -> Self {
        Self {
            min: center - half,
            max: center + half,
        }
    }

    #[inline]
    pub(crate) fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let mut bounds = Self::EMPTY;
        for point in points {
            bounds = bounds.union(Self { min: point, max: point });
        }
        bounds
    }

    /// Whether the box contains no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The smallest box that contains both boxes.
    #[inline]
    #[must_use]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The centre of the box, or the origin if the box is empty.
    #[inline]
    pub fn center(&self) -> DVec3 {
        if self.is_empty() {
            DVec3::ZERO
        } else {
            (self.min + self.max) * 0.5
        }
    }

    /// The side lengths, or zero if the box is empty.
    #[inline]
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// The box with each face moved outwards by `margin`.
    #[inline]
    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// Whether two boxes share a point.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Half the surface area. The chance that a ray meets a box is proportional to it.
    #[inline]
    pub(crate) fn half_area(&self) -> f64 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// An axis-aligned box that contains this box after the transform, with a margin for rounding.
    pub(crate) fn transformed(&self, new_from_old: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let magnitudes = new_from_old.matrix3.abs();
        let largest_before = self.min.abs().max(self.max.abs());
        let largest_after = magnitudes * largest_before + new_from_old.translation.abs();
        let rounding = largest_after * TRANSFORM_ROUNDINGS * f64::EPSILON;
        let center = new_from_old.transform_point3(self.center());
        Self::around(center, magnitudes * self.size() * 0.5 + rounding)
    }
}
