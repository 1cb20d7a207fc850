//! Rays and normals on the true faces of a placed STEP solid. Its shape is one set of facets.

use glam::DVec3;

use super::placed::Placed;
use crate::geometry::{Order, Ray, Span};
use crate::scene::{Facet, Slot};

/// No model is aligned with it.
const OBLIQUE: DVec3 = DVec3::new(0.5377, 0.7192, 0.4399);
/// A crossing is the one that a ray starts from if it is within this fraction of the solid's diagonal.
const AT_THE_START: f64 = 1e-9;

impl Placed {
    /// Whether distances are measured to its true faces. A transform that stretches it leaves only the facets for that.
    pub fn has_true_distances(&self) -> bool {
        self.brep.is_some() && self.is_even
    }

    /// How far, in the world, the surface that it answers on may lie from its facets.
    pub fn deviation(&self) -> f64 {
        let brep = self.brep.as_ref().filter(|_| self.is_even);
        brep.map_or(0.0, |brep| brep.reach() * self.greatest_scale())
    }

    /// The true face's unit normal at a point near a facet. It points out of the solid, and is `None` on a sheet.
    pub fn true_normal(&self, slot: Slot, point: DVec3) -> Option<DVec3> {
        let solid = self.solid();
        let number = solid.wall(Facet { set: 0, slot })?;
        let front = self.true_front(slot, point)?;
        Some(if solid.is_flipped(number) { -front } else { front } + 0.0)
    }

    /// The true face's unit normal at a point near a facet, on the facet's front side.
    pub fn true_front(&self, slot: Slot, point: DVec3) -> Option<DVec3> {
        let foot = self.lazy.sets()[0].true_facet(slot)?.foot(self.local(point));
        self.placement.normal(foot.normal).try_normalize()
    }

    pub(super) fn truly_contains(&self, point: DVec3) -> bool {
        let ray = Ray {
            origin: point,
            direction: OBLIQUE,
        };
        self.first_passage(&ray, 0.0, |_| true)
            .is_some_and(|(_, leaves)| leaves)
    }

    /// How far it is from a point of the solid, along a unit vector, to where the ray leaves it.
    pub(super) fn run_to_true_face(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let start = AT_THE_START * self.bounds().size().length() + 8.0 * f64::EPSILON * origin.length();
        let (t, _) = self.first_passage(&Ray { origin, direction }, start, |leaves| leaves)?;
        Some(t)
    }

    /// The first place from `near` on where a ray passes through a wall, and whether it leaves the solid there. `accept`
    /// chooses by that.
    fn first_passage(&self, ray: &Ray, near: f64, accept: impl Fn(bool) -> bool) -> Option<(f64, bool)> {
        let solid = self.solid();
        let set = &self.lazy.sets()[0];
        let ray = self.placement.local_ray(ray);
        let mut first = None;
        set.cast(
            &ray,
            Span { near, far: f64::MAX },
            Order::NearestFirst,
            |slot, mut far| {
                if let Some((facet, number)) = set.true_facet(slot).zip(solid.wall(Facet { set: 0, slot })) {
                    facet.intersect(&ray, |at| {
                        let leaves = at.front == solid.is_flipped(number);
                        if (near..far).contains(&at.t) && accept(leaves) {
                            far = at.t;
                            first = Some((at.t, leaves));
                        }
                    });
                }
                far
            },
        );
        first
    }
}
