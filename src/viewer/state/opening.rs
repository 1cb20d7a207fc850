//! Chooses how a scene is first shown, based on its contents: the up axis, a safe tool, and colours for a point cloud
//! that has none.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, UVec2};

use crate::geometry::Camera;
use crate::scene::{Coloring, Look, ObjectId, Scene, Up, classes};

/// Colouring a cloud makes a copy of it, so a cloud with more points than this is coloured only when the user asks.
const MAX_COLORED_POINTS: usize = 5_000_000;

/// The objects that have a look: the scene's point clouds and molecules.
pub(crate) fn with_looks(scene: &Scene) -> Vec<ObjectId> {
    scene.objects().filter(|&object| scene.look(object).is_some()).collect()
}

/// For each cloud whose points have classes: each class that occurs, with its number of points.
pub(crate) fn class_counts(scene: &Scene) -> BTreeMap<ObjectId, Vec<(u8, usize)>> {
    let count = |cloud: ObjectId| {
        let columns = scene.columns(cloud);
        let column = &columns[classes::column(columns)?];
        let mut counts = [0; 256];
        for class in (0..column.numbers.len()).filter_map(|point| classes::of_point(column, point)) {
            counts[usize::from(class)] += 1;
        }
        let present: Vec<_> = (0..=u8::MAX).zip(counts).filter(|&(_, count)| count > 0).collect();
        Some((cloud, present))
    };
    with_looks(scene).into_iter().filter_map(count).collect()
}

/// The scene's one object, if that is a scan or a molecule.
pub(super) fn lone_scan_or_molecule(scene: &Scene) -> Option<ObjectId> {
    with_looks(scene)
        .first()
        .copied()
        .filter(|_| scene.census().objects == 1)
}

/// The scene's default camera, rotated to have Z up if that is the scene's up axis.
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

/// Replaces a calibrated camera with a plain perspective one whose target is at the depth of the scene's centre. A
/// calibrated camera suits only one image size, and has no meaningful point to orbit about. Other cameras are returned
/// unchanged.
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
        // If there is not enough memory for the colours, the cloud stays grey.
        _ = scene.set_look(cloud, Look { coloring, ..look });
    }
}

/// Whether a scene has a model in one of the formats that slicers use.
pub(super) fn is_for_printing(scene: &Scene) -> bool {
    let is_printable =
        |extension: &std::ffi::OsStr| ["stl", "3mf"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    scene
        .tree()
        .holders()
        .any(|(_, holder)| holder.model.path.extension().is_some_and(is_printable))
}
