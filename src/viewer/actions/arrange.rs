//! Transforms that depend on an object's shape: dropping it to the floor, laying it on a face, and rotating or scaling
//! it about its own centre.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};

use crate::error::Result;
use crate::interact::{Drag, Grip, outermost};
use crate::query::Hit;
use crate::scene::{ObjectId, Scene};

/// Moves each object along `up` until its lowest visible point is at height 0. Atoms of one molecule move together.
/// Commit the returned grip to the history to make an undo step.
pub(crate) fn drop_to_floor(scene: &mut Scene, objects: &[ObjectId], up: DVec3) -> Result<Grip> {
    let grip = Grip::new(scene, objects.iter().copied())?;
    let mut tops = outermost(scene, objects.iter().copied());
    tops.sort();
    for body in tops.chunk_by(|a, b| a.key == b.key) {
        let depth = scene.extent_along(body.iter().copied(), -up);
        if depth.is_finite() {
            Grip::new(scene, body.iter().copied())?.translate(scene, up * depth)?;
        }
    }
    Ok(grip)
}

/// Turns an object about its centre until a face's outward normal points down, and drops it to the floor.
pub(crate) fn lay_on_face(scene: &mut Scene, object: ObjectId, normal: DVec3, up: DVec3) -> Result<Grip> {
    let grip = Grip::new(scene, [object])?;
    let world_from_local = scene.world_from_local(object).unwrap_or_default();
    let center = world_from_local.transform_point3(own_center(scene, object));
    let turn = DAffine3::from_quat(DQuat::from_rotation_arc(normal, -up));
    grip.transform(
        scene,
        DAffine3::from_translation(center) * turn * DAffine3::from_translation(-center),
    )?;
    drop_to_floor(scene, &[object], up)?;
    Ok(grip)
}

/// Gives an object another rotation and scale, and keeps its centre where it is.
pub(crate) fn reshape(scene: &mut Scene, object: ObjectId, matrix3: DMat3) -> Result<()> {
    let center = own_center(scene, object);
    let old = scene.parent_from_local(object).unwrap_or_default();
    let translation = old.translation + (old.matrix3 - matrix3) * center;
    scene.set_parent_from_local(object, DAffine3 { matrix3, translation })
}

/// The centre of an object's bounding box in its local space, so it does not depend on the object's rotation. Returns
/// the local origin if no part of the object is visible.
fn own_center(scene: &Scene, object: ObjectId) -> DVec3 {
    let world_from_local = scene.world_from_local(object).unwrap_or_default();
    let local_from_world = world_from_local.matrix3.inverse();
    let middle = |axis: usize| {
        let along = local_from_world.row(axis);
        let in_world = (scene.extent_along([object], along) - scene.extent_along([object], -along)) / 2.0;
        in_world - along.dot(world_from_local.translation)
    };
    let center = DVec3::from([0, 1, 2].map(middle));
    if center.is_finite() { center } else { DVec3::ZERO }
}

impl Grip {
    /// Moves the gripped objects with a drag. In surface mode they rest on the tangent plane of the surface under the
    /// cursor.
    pub(crate) fn follow_resting(&self, scene: &mut Scene, drag: &mut Drag, cursor: DVec2) -> Result<DVec3> {
        let grabbed = drag.point();
        let offset = drag.follow(cursor, |view, position| {
            let Hit { point, normal, .. } = self.landing(scene, view, position)?;
            let lowest = -scene.extent_along(self.held.iter().copied(), -normal);
            Some(point + normal * (normal.dot(grabbed) - lowest))
        });
        self.translate(scene, offset)?;
        Ok(offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Node, Shape};
    use crate::support::paper::assert_near;

    /// A 1 × 2 × 4 box about (10, 5, 3), under a group at the origin.
    fn box_off_its_origin() -> (Scene, ObjectId) {
        let mut scene = Scene::new();
        let group = scene.add(None, Node::new("group")).unwrap();
        let part = Node::new("box").shape(Shape::cuboid([1.0, 2.0, 4.0]).unwrap());
        scene.add(Some(group), part.at([10.0, 5.0, 3.0])).unwrap();
        (scene, group)
    }

    #[test]
    fn a_turn_keeps_the_centre_and_laying_puts_the_face_on_the_floor() {
        let (mut scene, group) = box_off_its_origin();
        let turn = DMat3::from_axis_angle(DVec3::ONE.normalize(), 0.7);
        reshape(&mut scene, group, turn).unwrap();
        assert_near(scene.bounds_of([group]).center(), [10.0, 5.0, 3.0]);

        lay_on_face(&mut scene, group, turn.x_axis, DVec3::Z).unwrap();
        let bounds = scene.bounds_of([group]);
        assert_near(bounds.center(), [10.0, 5.0, 0.5]);
        assert!(bounds.min.z.abs() < 1e-12);
    }

    #[test]
    fn each_object_drops_by_itself() {
        let (mut scene, group) = box_off_its_origin();
        let sunken = Node::new("ball")
            .shape(Shape::sphere(2.0).unwrap())
            .at([0.0, -7.0, 0.0]);
        let ball = scene.add(None, sunken).unwrap();
        drop_to_floor(&mut scene, &[group, ball], DVec3::Y).unwrap();
        assert_eq!([group, ball].map(|object| scene.bounds_of([object]).min.y), [0.0; 2]);
    }
}
