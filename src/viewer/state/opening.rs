//! How a scene is first shown, by what it holds: which way is up, which tool is safe, and a bare scan's colours.

use glam::{DQuat, DVec3, UVec2};

use crate::geometry::Camera;
use crate::scene::{Coloring, Look, ObjectId, Scene, Up};

/// Colours take a copy of a cloud, so a larger one gets them only when the user asks.
const MAX_COLORED_POINTS: usize = 5_000_000;

/// Its clouds and molecules.
pub(crate) fn with_looks(scene: &Scene) -> Vec<ObjectId> {
    scene.objects().filter(|&object| scene.look(object).is_some()).collect()
}

/// The scene's one object, if that is a scan or a molecule.
pub(super) fn lone_scan_or_molecule(scene: &Scene) -> Option<ObjectId> {
    with_looks(scene)
        .first()
        .copied()
        .filter(|_| scene.census().objects == 1)
}

/// The default camera, stood up on Z if that is the scene's up axis.
pub(super) fn first_camera(scene: &Scene, size: UVec2) -> Camera {
    let camera = scene.default_camera(size);
    if scene.space.up != Some(Up::Z) {
        return camera;
    }
    Camera {
        eye: camera.target + DQuat::from_rotation_arc(DVec3::Y, DVec3::Z) * (camera.eye - camera.target),
        up: DVec3::Z,
        ..camera
    }
}

/// A calibrated camera suits one size of image, and says nothing of what to orbit about. Any other stays as it is.
pub(super) fn for_navigating(camera: Camera, scene: &Scene, size: UVec2) -> Camera {
    let mut plain = camera.uncalibrated(size);
    let depth = (scene.bounds().center() - camera.eye).dot(camera.forward());
    if plain != camera && depth > 0.0 {
        plain.target = camera.eye + camera.forward() * depth;
    }
    plain
}

/// Colours a cloud that has no colours by its height along an axis.
pub(super) fn color_by_height(scene: &mut Scene, cloud: ObjectId, axis: usize) {
    let is_bare = scene
        .cloud_points(cloud)
        .is_some_and(|points| points.colors.is_empty() && points.positions.len() <= MAX_COLORED_POINTS);
    if is_bare && let Some(look) = scene.look(cloud).filter(|look| look.coloring == Coloring::Own) {
        let coloring = Coloring::Axis(axis);
        // Without the memory for it, the cloud stays grey.
        _ = scene.set_look(cloud, Look { coloring, ..look });
    }
}
