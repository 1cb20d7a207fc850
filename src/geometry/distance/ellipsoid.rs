//! A sphere under any affine transform, in world space.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec3};

use super::OrientedBox;
use crate::geometry::{Bounds, Sphere, principal_axes, uniform_scale};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ellipsoid {
    pub center: DVec3,
    /// A rotation whose columns are the axes.
    pub axes: DMat3,
    pub radii: DVec3,
}

impl Ellipsoid {
    pub fn new(sphere: Sphere, world_from_local: &DAffine3) -> Self {
        let center = world_from_local.transform_point3(sphere.center);
        let (axes, scales) = match uniform_scale(world_from_local) {
            Some(scale) => (DMat3::IDENTITY, DVec3::splat(scale)),
            None => {
                let rotation = principal_axes(world_from_local.matrix3);
                let aligned = rotation * world_from_local.matrix3;
                (
                    rotation.transpose(),
                    [0, 1, 2].map(|row| aligned.row(row).length()).into(),
                )
            }
        };
        Self {
            center,
            axes,
            radii: scales * sphere.radius,
        }
    }

    /// Its radius, if it is a sphere.
    pub fn radius(&self) -> Option<f64> {
        (self.radii.min_element() == self.radii.max_element()).then_some(self.radii.x)
    }

    /// Maps a point from the space in which the ellipsoid is the unit sphere.
    pub fn point(&self, on_unit_sphere: DVec3) -> DVec3 {
        self.center + self.axes * (on_unit_sphere * self.radii)
    }

    /// Maps a point to the space in which the ellipsoid is the unit sphere.
    pub fn in_unit_space(&self, point: DVec3) -> DVec3 {
        self.axes.transpose() * (point - self.center) / self.radii
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.in_unit_space(point).length_squared() < 1.0
    }

    /// The outward unit normal at a point of its surface.
    pub fn normal(&self, point: DVec3) -> DVec3 {
        (self.axes * (self.in_unit_space(point) / self.radii)).normalize_or(DVec3::X)
    }

    /// Its farthest point in a direction.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        self.point((self.axes.transpose() * direction * self.radii).normalize_or(DVec3::X))
    }

    pub fn bounds(&self) -> Bounds {
        let reach = [0, 1, 2].map(|axis| (self.axes.row(axis) * self.radii).length());
        Bounds::around(self.center, reach.into())
    }

    pub fn oriented_box(&self) -> OrientedBox {
        OrientedBox::new(self.center, self.axes * DMat3::from_diagonal(self.radii))
    }

    /// The point of its surface that is nearest to `point`, which may be inside.
    ///
    /// This follows Eberly's "Distance from a Point to an Ellipse, an Ellipsoid, or a Hyperellipsoid". On each axis the
    /// nearest point is r² y / (r² + t), for the one t above −(least radius)² that puts it on the surface.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        if let Some(radius) = self.radius() {
            return self.center + (point - self.center).normalize_or(DVec3::X) * radius;
        }
        let local = self.axes.transpose() * (point - self.center);
        // With s = t + (least radius)², the search keeps its precision near the pole at s = 0.
        let shortest = self.radii.min_position();
        let excess = self.radii * self.radii - self.radii[shortest].powi(2);
        let on_unit_sphere = |s: f64| self.radii * local / (excess + s);
        // Positive floats are ordered as their bits are, so 64 halvings find the very float.
        let mut low = f64::MIN_POSITIVE.to_bits();
        let mut high = (self.radii * local).length().max(f64::MIN_POSITIVE).to_bits();
        while high - low > 1 {
            let middle = low.midpoint(high);
            if on_unit_sphere(f64::from_bits(middle)).length_squared() > 1.0 {
                low = middle;
            } else {
                high = middle;
            }
        }
        // If the point is in the plane across the shortest axis, the nearest point may leave that plane.
        let mut unit = on_unit_sphere(f64::from_bits(high));
        if low == f64::MIN_POSITIVE.to_bits() {
            unit[shortest] = 0.0;
            unit[shortest] = (1.0 - unit.length_squared()).max(0.0).sqrt();
        }
        self.point(unit)
    }

    pub fn volume(&self) -> f64 {
        4.0 / 3.0 * PI * self.radii.element_product()
    }

    /// The area is 4π R(a²b², b²c², c²a²), where R is Carlson's symmetric integral of the second kind. The trapezoid
    /// rule over the logarithm of its variable gives that to twelve digits.
    pub fn area(&self) -> f64 {
        const STEP: f64 = 0.4;
        const STEPS_EACH_WAY: i32 = 200;
        if let Some(radius) = self.radius() {
            return 4.0 * PI * radius * radius;
        }
        let products = self.radii.element_product() / self.radii;
        let largest = products.max_element();
        let squares = (products / largest).powf(2.0);
        let term = |step: i32| {
            let t = (STEP * f64::from(step)).exp();
            t * t * (squares / (squares + t)).element_sum() / (squares + t).element_product().sqrt()
        };
        PI * largest * STEP * (-STEPS_EACH_WAY..=STEPS_EACH_WAY).map(term).sum::<f64>()
    }
}
