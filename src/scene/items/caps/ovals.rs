//! Caps for capsules. Each cut is convex, and is approximated by a polygon whose corners lie on the true outline.

use glam::DVec3;

use super::{Face, Sheet};
use crate::geometry::{Capsule, Plane, Primitive};
use crate::scene::Item;

/// How far a side may be from the true outline, in radii. A sphere's cap is as close.
const SAGITTA: f64 = 8e-5;
/// A side is halved at most this often. Seven times are enough, unless rounding hides the outline.
const MAX_HALVINGS: u32 = 12;

/// A capsule, and a plane with a unit normal that passes through it, both in the capsule's own space.
struct Cut {
    capsule: Capsule,
    plane: Plane,
}

/// Adds the cuts through an item's capsules to a cap.
pub(super) fn add(item: &Item, sheet: &Sheet, face: &mut Face) {
    let world_from_local = &item.placement.world_from_local;
    let (normal, scale) = world_from_local
        .matrix3
        .transpose_mul_vec3(sheet.plane.normal)
        .normalize_and_length();
    let offset = sheet.plane.height(world_from_local.translation) / scale;
    let plane = Plane { normal, offset };
    sheet.crossed(&item.primitives, &item.placement, |slot| {
        let Primitive::Capsule(capsule) = item.primitives.get(slot) else {
            return;
        };
        if plane.height(capsule.support(normal)) <= 0.0 || plane.height(capsule.support(-normal)) >= 0.0 {
            return;
        }
        let mut corners = Cut { capsule, plane }.outline();
        if item.placement.mirrored {
            corners.reverse();
        }
        let fan = (2..corners.len() as u32).map(|last| [0, last - 1, last]);
        let on_sheet = |&corner| sheet.lift(sheet.flatten(item.placement.point(corner)));
        face.add(corners.iter().map(on_sheet), fan, slot);
    });
}

impl Cut {
    /// The polygon's corners, counter-clockwise about the plane's normal.
    fn outline(&self) -> Vec<DVec3> {
        let across = self.plane.normal.any_orthonormal_vector();
        let [first, second] = [across, -across].map(|direction| self.farthest(direction));
        let mut corners = Vec::new();
        self.add_arc(first, second, MAX_HALVINGS, &mut corners);
        self.add_arc(second, first, MAX_HALVINGS, &mut corners);
        corners
    }

    /// Adds the corners from `from` up to, but without, `to`.
    fn add_arc(&self, from: DVec3, to: DVec3, halvings: u32, corners: &mut Vec<DVec3>) {
        let outward = (to - from).cross(self.plane.normal).normalize_or_zero();
        let between = self.farthest(outward);
        if halvings > 0 && outward.dot(between - from) > SAGITTA * self.capsule.radius {
            self.add_arc(from, between, halvings - 1, corners);
            self.add_arc(between, to, halvings - 1, corners);
        } else {
            corners.push(from);
        }
    }

    /// The cut's farthest point along a unit vector in the plane. The capsule is a row of spheres, and the point is on the
    /// disc of the one sphere beyond which the discs shrink faster than they advance.
    fn farthest(&self, direction: DVec3) -> DVec3 {
        let Self { capsule, plane } = self;
        let advance = capsule.axis().dot(direction);
        let rise = capsule.axis().dot(plane.normal);
        let share = if rise == 0.0 {
            f64::from(advance > 0.0)
        } else {
            let best_height = capsule.radius * advance * rise.signum() / advance.hypot(rise);
            ((best_height - plane.height(capsule.ends[0])) / rise).clamp(0.0, 1.0)
        };
        let center = capsule.ends[0].lerp(capsule.ends[1], share);
        let height = plane.height(center);
        center - plane.normal * height + direction * (capsule.radius.powi(2) - height * height).max(0.0).sqrt()
    }
}
