"""Free rays, lenses, solids, and geometry that comes back."""

import cv2
import numpy as np
import pytest

from truepick import Camera, Picker, Scene

K = np.array([[310.5, 0, 150.25], [0, 290.0, 110.75], [0, 0, 1]])
CUBE = np.array([[x, y, z] for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)])
QUADS = [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]]
FACES = [face for a, b, c, d in QUADS for face in ([a, b, c], [a, c, d])]
AHEAD = Camera.calibrated(K, np.eye(4), (320, 240))


def block_and_ball():
    scene = Scene()
    block = scene.add_mesh(CUBE + np.array([0, 0, 5]), FACES, id=1, colors=[1.0, 0, 0])
    return scene, block, scene.add_spheres([[0, 0, 2]], 0.25, id=2)


@pytest.mark.parametrize("terms", [[-0.25, 0.08, 0.002, -0.001, -0.01], [5.1, 3.2, 1e-4, 2e-4, 0.16, 5.4, 4.9, 0.86]])
def test_a_lens_agrees_with_opencv(terms):
    scene = Scene()
    scene.add_mesh(9 * CUBE, FACES)
    camera = Camera.calibrated(K, np.eye(4), (320, 240), distortion=np.array([terms]))
    points = Picker("ray").maps(scene, camera, ["points"]).points
    pixels = np.dstack(np.meshgrid(range(320), range(240)))
    projected = cv2.projectPoints(points.reshape(-1, 3), np.zeros(3), np.zeros(3), K, np.array(terms))[0]
    # A ray lands within 1e-12 of its pixel's distance from the principal point.
    np.testing.assert_allclose(projected.reshape(pixels.shape), pixels, rtol=0, atol=2.2e-10)
    np.testing.assert_allclose(camera.project(points), pixels, rtol=0, atol=2.2e-10)
    np.testing.assert_allclose(scene.cast_rays(*camera.rays(pixels)).points, points, rtol=0, atol=1e-13)
    with pytest.raises(ValueError, match="k1"):
        Picker("id").maps(scene, camera)


def test_rays_broadcast_and_have_ranges_and_layers():
    scene, block, _ = block_and_ball()
    ahead = np.broadcast_to([0, 0, 2], (3, 1, 3))
    assert scene.cast_rays([0, 0, 0], ahead, near=[0, 2, 3, 5], far=5.5).depth.tolist() == [[1.75, 2.25, 4, np.inf]] * 3
    assert [scene.cast_rays([0, 0, 0], [0, 0, 1], skip=k).depth.item() for k in (2, 3, 4)] == [4, 6, np.inf]
    assert scene.cast_rays([0, 0, 3], [[0, 0, 1]]).objects.tolist() == [block]
    assert not hasattr(scene.cast_rays([0, 0, 0], ahead, layers=[]), "points")
    for direction in [0, 0, 0], [np.nan, 0, 1]:
        with pytest.raises(ValueError, match="direction"):
            scene.cast_rays([0, 0, 0], [[0, 0, 1], direction])


def test_a_ray_meets_a_point_only_if_it_is_aimed_at_it():
    points = np.random.default_rng(0).normal(size=(40_000, 3))
    scene = Scene()
    scene.add_points(points)
    eye = np.array([7.1, -3.3, 9.7])
    np.testing.assert_array_equal(scene.cast_rays(eye, points - eye).points, points)
    assert not scene.cast_rays(eye, points - eye + 1e-9).ids.any()


def test_occlusion_ignores_a_points_own_surface_and_is_symmetric():
    scene, _, _ = block_and_ball()
    points = Picker("ray").maps(scene, AHEAD, ["points"]).points
    seen = points[~np.isnan(points[..., 0])]
    assert not scene.occluded(seen, [0, 0, 0]).any() and not scene.occluded([0, 0, 0], seen.astype("f4")).any()
    assert scene.occluded(seen, [0, 0, 9]).all()
    a, b = np.random.default_rng(0).uniform([-2, -2, 1], [2, 2, 7], (2, 50_000, 3))
    np.testing.assert_array_equal(scene.occluded(a, b), scene.occluded(b, a))


@pytest.mark.parametrize("method", ["id", "ray"])
def test_a_picture_and_a_whole_mask(method):
    scene, block, _ = block_and_ball()
    maps = Picker(method).maps(scene, AHEAD, ["color"], only=np.array([block]))
    red, green, _ = maps.color[110, 150]
    assert maps.ids[110, 150] == 1 and red > 100 > green
    np.testing.assert_array_equal(maps.color.any(axis=2), maps.ids > 0)


def test_nearest_points_clashes_and_features():
    scene, block, ball = block_and_ball()
    found = scene.nearest([[[3, 0, 5], [0, 0.5, 5]]])
    assert (found.distance.tolist(), found.inside.tolist()) == ([[2, -0.5]], [[False, True]])
    assert (found.ids.tolist(), found.objects.tolist()) == ([[1, 1]], [[block, block]])
    feature = Picker("ray").feature(scene, AHEAD, (150, 110))
    assert (feature.kind, feature.radius, scene.clashes()) == ("sphere", 0.25, [])
    scene.translate(ball, [0, 0, 1.875])
    (clash,) = scene.clashes()
    assert (clash.contact, clash.depth, block in clash.objects) == ("overlapping", 0.125, True)


def test_geometry_comes_back_and_an_id_is_no_object():
    scene, block, _ = block_and_ball()
    scene.translate(np.int64(block), [1, 0, 0])
    vertices, triangles = scene.mesh(block)
    assert triangles.tolist() == FACES and vertices[7].tolist() == [1, 1, 6]
    assert scene.bounds(block).tolist() == [[0, -1, 4], [2, 1, 6]]
    assert scene.world_transform(block)[0, 3] == 1
    with pytest.raises(KeyError, match="legend"):
        scene.label(np.uint32(1))
