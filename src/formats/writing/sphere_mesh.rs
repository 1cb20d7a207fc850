//! A sphere or a capsule as triangles, for the formats that have neither.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use crate::geometry::Capsule;

/// The number of latitude bands from pole to pole. `STEPS` is the number of segments around each band.
const RINGS: u32 = 24;
const STEPS: u32 = 2 * RINGS;

pub(crate) struct SphereMesh {
    pub points: Vec<DVec3>,
    /// The triangles, wound counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl SphereMesh {
    pub const TRIANGLES: usize = (2 * STEPS * (RINGS - 1)) as usize;

    /// A sphere of radius 1 about the origin. The mesh is closed: each pole is a single vertex.
    pub fn unit() -> Self {
        Self::turned(&Vec::from_iter((0..=RINGS).map(sin_cos_of)))
    }

    /// A closed mesh of a capsule. It has one band more than a sphere.
    pub fn of_capsule(capsule: &Capsule) -> Self {
        let half_length = capsule.axis().length() / 2.0 / capsule.radius;
        let ring = |ring: u32, lift: f64| (sin_cos_of(ring).0, sin_cos_of(ring).1 + lift);
        let upper = (0..=RINGS / 2).map(|number| ring(number, half_length));
        let lower = (RINGS / 2..=RINGS).map(|number| ring(number, -half_length));
        let mut profile: Vec<_> = upper.chain(lower).collect();
        profile.dedup();
        let mut mesh = Self::turned(&profile);
        // A capsule is the same either way up, and the smaller turn is the more exact.
        let along = capsule.axis().normalize_or(DVec3::Y);
        let turn = DQuat::from_rotation_arc(DVec3::Y, along * along.y.signum());
        for point in &mut mesh.points {
            *point = capsule.middle() + turn * *point * capsule.radius;
        }
        mesh
    }

    /// Turns a profile of (radius, y) about Y. Its first and last points are the poles.
    fn turned(profile: &[(f64, f64)]) -> Self {
        let bands = profile.len() as u32 - 1;
        let mut points = Vec::from([0, bands as usize].map(|pole| DVec3::Y * profile[pole].1));
        for &(radius, y) in &profile[1..bands as usize] {
            for step in 0..STEPS {
                let (z, x) = sin_cos_of(step);
                points.push(DVec3::new(radius * x, y, radius * z));
            }
        }
        let vertex = |ring: u32, step: u32| match ring {
            0 => 0,
            _ if ring == bands => 1,
            _ => 2 + (ring - 1) * STEPS + step % STEPS,
        };
        let mut triangles = Vec::new();
        for ring in 0..bands {
            for step in 0..STEPS {
                // At a pole, one of a quad's two triangles has no area.
                if ring > 0 {
                    triangles.push([vertex(ring, step), vertex(ring, step + 1), vertex(ring + 1, step + 1)]);
                }
                if ring + 1 < bands {
                    triangles.push([vertex(ring, step), vertex(ring + 1, step + 1), vertex(ring + 1, step)]);
                }
            }
        }
        Self { points, triangles }
    }
}

/// The sine and cosine of the angle that this many bands span.
fn sin_cos_of(bands: u32) -> (f64, f64) {
    (f64::from(bands) * PI / f64::from(RINGS)).sin_cos()
}
