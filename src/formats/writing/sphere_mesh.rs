//! A sphere as triangles, for the formats that have no spheres.

use std::f64::consts::PI;

use glam::DVec3;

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
        let mut points = vec![DVec3::Y, DVec3::NEG_Y];
        for ring in 1..RINGS {
            let (radius, y) = (f64::from(ring) * PI / f64::from(RINGS)).sin_cos();
            for step in 0..STEPS {
                let (z, x) = (f64::from(step) * PI / f64::from(RINGS)).sin_cos();
                points.push(DVec3::new(radius * x, y, radius * z));
            }
        }
        let vertex = |ring: u32, step: u32| match ring {
            0 => 0,
            RINGS => 1,
            _ => 2 + (ring - 1) * STEPS + step % STEPS,
        };
        let mut triangles = Vec::new();
        for ring in 0..RINGS {
            for step in 0..STEPS {
                // At a pole, one of a quad's two triangles has no area.
                if ring > 0 {
                    triangles.push([vertex(ring, step), vertex(ring, step + 1), vertex(ring + 1, step + 1)]);
                }
                if ring + 1 < RINGS {
                    triangles.push([vertex(ring, step), vertex(ring + 1, step + 1), vertex(ring + 1, step)]);
                }
            }
        }
        Self { points, triangles }
    }
}
