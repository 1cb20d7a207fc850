//! Finds how far some objects extend in a direction. Resting objects on a floor and framing a view both need this.

use glam::DVec3;

use crate::geometry::{Cell, Geometry, Primitive};
use crate::scene::{Item, ObjectId, Scene, Slot};

impl Scene {
    /// The greatest dot product of `direction` with a visible point of these objects and their descendants, or minus
    /// infinity if nothing is visible. The BVH lets the search skip most primitives.
    pub(crate) fn extent_along(&self, objects: impl IntoIterator<Item = ObjectId>, direction: DVec3) -> f64 {
        let mut greatest = f64::NEG_INFINITY;
        for object in objects {
            if let Some(atom) = self.attached_atom(object) {
                let world_from_parent = self.world_from_parent(object);
                let local = world_from_parent.matrix3.transpose() * direction;
                let extent = reach(&Primitive::Sphere(atom), local) + direction.dot(world_from_parent.translation);
                greatest = greatest.max(extent);
            }
            for (_, item) in self.items_under(object) {
                let world_from_local = &item.placement.world_from_local;
                let local = world_from_local.matrix3.transpose() * direction;
                let offset = direction.dot(world_from_local.translation);
                let mut in_item = greatest - offset;
                search(item, item.primitives.bvh.root(), local, &mut in_item);
                greatest = greatest.max(in_item + offset);
            }
        }
        greatest
    }
}

fn search(item: &Item, cell: Cell, direction: DVec3, greatest: &mut f64) {
    let bvh = &item.primitives.bvh;
    let most = |bounds: crate::geometry::Bounds| (bounds.min * direction).max(bounds.max * direction).element_sum();
    let mut children: arrayvec::ArrayVec<_, 4> = bvh
        .children(cell)
        .map(|(child, bounds)| (most(bounds), child))
        .collect();
    if children.is_empty() {
        for slot in bvh.slots(cell).map(Slot).filter(|&slot| !item.is_masked(slot)) {
            *greatest = greatest.max(reach(&item.primitives.get(slot), direction));
        }
    }
    children.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    for (most, child) in children {
        if most > *greatest {
            search(item, child, direction, greatest);
        }
    }
}

fn reach(primitive: &Primitive, direction: DVec3) -> f64 {
    let reaches = primitive.core().iter().map(|vertex| vertex.dot(direction));
    reaches.fold(f64::NEG_INFINITY, f64::max) + primitive.radius() * direction.length()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Node, Shape};

    #[test]
    fn a_sphere_extends_to_its_surface() {
        let mut scene = Scene::new();
        let node = Node::new("ball").shape(Shape::sphere(2.0).unwrap()).at([0.0, 5.0, 0.0]);
        let ball = scene.add(None, node).unwrap();
        assert_eq!(scene.extent_along([ball], DVec3::NEG_Y), -3.0);
    }
}
