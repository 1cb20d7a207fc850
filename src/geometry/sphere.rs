//! A ray against a sphere.

use glam::DVec3;

use super::Ray;

/// How a ray's line passes a sphere.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Passage {
    /// The ray parameter of the closest approach to the centre.
    pub closest: f64,
    /// From the centre to that point.
    pub offset: DVec3,
    /// The square of half the chord; negative for a miss.
    pub half_chord_squared: f64,
    speed_squared: f64,
}

impl Passage {
    #[inline]
    pub fn new(ray: &Ray, center: DVec3, radius: f64) -> Self {
        // Measured from the closest approach, since b² − 4ac cancels for a small, distant sphere.
        let from_center = ray.origin - center;
        let speed_squared = ray.direction.length_squared();
        let closest = -from_center.dot(ray.direction) / speed_squared;
        let offset = from_center + ray.direction * closest;
        Self { closest, offset, half_chord_squared: radius * radius - offset.length_squared(), speed_squared }
    }

    /// The ray parameters at which the line enters and leaves the sphere.
    #[inline]
    pub fn roots(&self) -> Option<[f64; 2]> {
        (self.half_chord_squared >= 0.0).then(|| {
            let half = (self.half_chord_squared / self.speed_squared).sqrt();
            [self.closest - half, self.closest + half]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_distant_sphere_keeps_its_size() {
        let ray = Ray { origin: DVec3::ZERO, direction: DVec3::Z };
        let [enter, leave] = Passage::new(&ray, DVec3::new(3e-4, 0.0, 1e6), 5e-4).roots().unwrap();
        assert!((leave - enter - 8e-4).abs() < 1e-9);
        assert!(Passage::new(&ray, DVec3::new(5.001e-4, 0.0, 1e6), 5e-4).roots().is_none());
    }

    #[test]
    fn a_ray_aimed_at_a_surface_point_finds_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
        for _ in 0..10_000 {
            let (center, spoke, origin) = (vector() * 10.0, vector(), vector() * 20.0);
            let ray = Ray { origin, direction: center + spoke - origin };
            let roots = Passage::new(&ray, center, spoke.length()).roots().unwrap();
            let side = usize::from(spoke.dot(ray.direction) > 0.0);
            assert!((roots[side] - 1.0).abs() < 1e-9, "{roots:?}");
        }
    }
}
