//! One object of an assembly: its true shape in the world.

use glam::DVec3;

use super::placed::Placed;
use crate::geometry::distance::Ellipsoid;
use crate::geometry::{Bounds, Capsule, Geometry, in_range};
use crate::scene::{ObjectId, Scene, Scope, Slot, TrueShape};

/// Two surfaces touch if they are apart, or overlap, by less than this fraction of the smaller object's diagonal, beyond
/// the rounding of their coordinates. Transforms that a file stores as f32 are no more exact than that.
const TOUCHING: f64 = 1e-6;

#[derive(Debug, Clone)]
pub(crate) struct Member {
    pub object: ObjectId,
    pub bounds: Bounds,
    pub form: Form,
    pub is_chemical_atom: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Form {
    /// Triangles, lines or points.
    Flat(Box<Placed>),
    Round(Ellipsoid),
    Capsule(Capsule),
}

impl Member {
    /// `None` if the object has no shape of its own, or that is beyond the coordinate limit.
    pub fn of(scene: &Scene, object: ObjectId, scope: Scope) -> Option<Self> {
        let (bounds, form) = match scene.true_shape(object, scope)? {
            TrueShape::Flat(solid, placement) => {
                let placed = Placed::new(solid, placement);
                (placed.bounds(), Form::Flat(Box::new(placed)))
            }
            TrueShape::Round(ellipsoid) => (ellipsoid.bounds(), Form::Round(ellipsoid)),
            TrueShape::Capsule(capsule) => (capsule.bounds(), Form::Capsule(capsule)),
        };
        (in_range(bounds.min) && in_range(bounds.max)).then(|| Self {
            object,
            bounds,
            form,
            is_chemical_atom: scene.is_chemical_atom(object),
        })
    }

    pub fn placed(&self) -> Option<&Placed> {
        match &self.form {
            Form::Flat(placed) => Some(placed),
            Form::Round(_) | Form::Capsule(_) => None,
        }
    }

    /// Its centre and radius, if it is a sphere that is not stretched.
    pub fn sphere(&self) -> Option<(DVec3, f64)> {
        match &self.form {
            Form::Round(ellipsoid) => Some((ellipsoid.center, ellipsoid.radius()?)),
            Form::Flat(_) | Form::Capsule(_) => None,
        }
    }

    /// How far the surface that it answers on may lie from its facets. It is 0 unless it has true faces.
    pub fn deviation(&self) -> f64 {
        self.placed().map_or(0.0, Placed::deviation)
    }

    /// A copy that answers on its facets.
    pub fn faceted(&self) -> Self {
        let mut copy = self.clone();
        if let Form::Flat(placed) = &mut copy.form {
            placed.brep = None;
        }
        copy
    }

    /// The outward unit normal at a point of its surface. On a sheet it points to either side.
    pub fn outward_normal(&self, point: DVec3) -> Option<DVec3> {
        match &self.form {
            Form::Flat(placed) => Some(placed.normal_at(&placed.nearest(point, f64::MAX)?)),
            Form::Round(ellipsoid) => Some(ellipsoid.normal(point)),
            Form::Capsule(capsule) => Some(capsule.normal(point)),
        }
    }

    /// Whether it has an inside.
    pub fn is_solid(&self) -> bool {
        self.placed()
            .is_none_or(|placed| !placed.solid().closed_bounds.is_empty())
    }

    pub fn contains(&self, point: DVec3) -> bool {
        match &self.form {
            Form::Flat(placed) => placed.contains(point),
            Form::Round(ellipsoid) => ellipsoid.contains(point),
            Form::Capsule(capsule) => capsule.contains(point),
        }
    }

    /// The nearest point on its surface, buried or not, if that is nearer than `limit`.
    pub fn nearest(&self, point: DVec3, limit: f64) -> Option<DVec3> {
        match &self.form {
            Form::Flat(placed) => placed.nearest(point, limit).map(|spot| spot.point),
            Form::Round(ellipsoid) => Some(ellipsoid.nearest(point)).filter(|nearest| nearest.distance(point) < limit),
            Form::Capsule(capsule) => Some(capsule.nearest(point)).filter(|nearest| nearest.distance(point) < limit),
        }
    }

    /// A point on each connected piece of its surface that may reach into a box, as long as `is_wanted` refuses them.
    pub fn find_anchor(&self, within: &Bounds, is_wanted: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        let is_wanted = |&point: &DVec3| within.meets(&Bounds::of([point])) && is_wanted(point);
        let placed = match &self.form {
            Form::Flat(placed) => placed,
            Form::Round(ellipsoid) => return Some(ellipsoid.point(DVec3::X)).filter(is_wanted),
            Form::Capsule(capsule) => return Some(capsule.support(DVec3::X)).filter(is_wanted),
        };
        let solid = placed.solid();
        let of_bodies = solid
            .bodies()
            .iter()
            .map(|body| solid.as_written(body.triangles[0]).corners[0]);
        let mut found = of_bodies.map(|point| placed.placement.point(point)).find(is_wanted);
        let local = placed.local_bounds(within);
        for set in solid.sets.iter().filter(|set| set.is_wide()) {
            set.bvh.search(&|bounds| bounds.meets(&local), &mut |slots| {
                let mut points = slots.map(|slot| placed.placement.point(set.get(Slot(slot)).core()[0]));
                found = found.or_else(|| points.find(is_wanted));
            });
        }
        found
    }

    /// How far the rounding of coordinates may have moved its surface.
    fn rounding(&self) -> f64 {
        let in_world = 8.0 * f64::EPSILON * self.bounds.min.abs().max(self.bounds.max.abs()).length();
        let of_faces = |placed: &Placed| placed.brep.as_ref().map_or(0.0, |brep| brep.tolerance());
        let in_file = |placed: &Placed| (placed.lazy.rounding() + of_faces(placed)) * placed.greatest_scale();
        in_world + self.placed().map_or(0.0, in_file)
    }

    /// A bound on [`tolerance_with`](Self::tolerance_with): that is at most the sum of the two members' margins.
    pub fn margin(&self) -> f64 {
        TOUCHING * self.bounds.size().length() + self.rounding()
    }

    /// The gap or overlap up to which it counts as touching another member.
    pub fn tolerance_with(&self, other: &Self) -> f64 {
        let size = |member: &Self| {
            match member.placed() {
                // A far body of the same mesh must not make the mesh count as large.
                Some(placed) => placed
                    .solid()
                    .largest_body()
                    .map(|diagonal| diagonal * placed.greatest_scale()),
                None => None,
            }
            .unwrap_or(f64::MAX)
            .min(member.bounds.size().length())
        };
        TOUCHING * size(self).min(size(other)) + self.rounding() + other.rounding()
    }
}
