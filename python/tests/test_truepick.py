import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

from truepick import Camera, DeviceError, Picker, Scene

K = np.array([[310.5, 0, 150.25], [0, 290.0, 110.75], [0, 0, 1]])
SIZE = (320, 240)
TURN = np.array([0.3, -0.5, 0.2])
LAYERS = ["triangles", "points", "normals", "verdicts"]
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
FACES = [[0, 1, 2], [0, 2, 3]]
ABOVE = Camera.look_at([0, 0, 10], [0, 0, 0], (101, 81))


@pytest.fixture(scope="module", params=["id", "ray"])
def picker(request):
    return Picker(request.param)


def card():
    scene = Scene()
    return scene, scene.add_mesh(SQUARE, FACES, name="card")


@pytest.mark.parametrize("place", [(0, 0, 0), (512_345.678, 5_412_345.678, 321.0)])
def test_each_pixel_is_where_opencv_projects_its_point(picker, place):
    scene = Scene()
    scene.add_mesh(3 * SQUARE + place, FACES)
    scene.add_spheres([np.add(place, [0.5, 0, -1])], 0.7)
    rotation = cv2.Rodrigues(TURN)[0]
    shift = [0.2, -0.1, 8] - rotation @ place
    camera = Camera.calibrated(K, np.column_stack([rotation, shift]), SIZE)

    maps = picker.maps(scene, camera, LAYERS)
    rows, columns = np.nonzero(maps.verdicts == 1)
    points = maps.points[rows, columns]
    assert len(points) > 20_000 and set(np.unique(maps.ids)) == {0, 1, 2}
    projected = cv2.projectPoints(points, TURN, shift, K, None)[0][:, 0]
    # f64 rounds the point, the eye and OpenCV's sum, each by a few steps of the largest coordinate.
    tolerance = 16 * np.spacing(max(*place, 8.0)) * K[0, 0] / maps.depth.min()
    assert np.abs(projected - np.column_stack([columns, rows])).max() < tolerance
    assert np.abs(projected - camera.project(points)).max() < tolerance
    np.testing.assert_allclose(maps.depth[rows, columns], (points @ rotation.T + shift)[:, 2], rtol=2**-23)


def test_maps_have_their_types_and_backgrounds(picker):
    scene, object = card()
    maps = picker.maps(scene, ABOVE, LAYERS)
    expected = {
        "ids": (np.uint32, 0, 1),
        "depth": (np.float32, np.inf, 10),
        "triangles": (np.int32, -1, 0),
        "normals": (np.float32, [np.nan] * 3, [0, 0, 1]),
        "verdicts": (np.uint8, 0, 1),
    }
    for name, (dtype, background, on_card) in expected.items():
        array = getattr(maps, name)
        assert (array.dtype, array.shape[:2]) == (dtype, (81, 101))
        np.testing.assert_array_equal(array[0, 0], background)
        np.testing.assert_array_equal(array[43, 55], on_card)
    assert maps.legend == {1: object}
    np.testing.assert_array_equal(maps.points[43, 55], picker.pick(scene, ABOVE, (55, 43)).point)
    assert not hasattr(picker.maps(scene, ABOVE), "points")


def test_objects_move_hide_and_keep_their_ids(picker, tmp_path):
    scene, object = card()
    scene.set_id(object, 42)
    scene.translate(object, [0, 0, 2])
    hit = picker.pick(scene, ABOVE, (50, 40))
    assert (hit.object, hit.label, hit.distance, hit.verdict) == (object, "card", 8, "confirmed")
    transform = scene.transform(object)
    transform[2, 3] += 1
    scene.set_transform(object, transform)
    scene.save(tmp_path / "a.json")
    maps = picker.maps(Scene.open(tmp_path / "a.json"), ABOVE)
    assert (maps.ids[40, 50], maps.depth[40, 50]) == (42, 7)
    scene.set_visible(object, False)
    assert picker.pick(scene, ABOVE, (50, 40)) is None


def test_arrays_of_any_type_and_layout_give_the_same_mesh():
    expected = Picker("ray").maps(card()[0], ABOVE, ["triangles"]).triangles
    for vertices in SQUARE.astype("f4"), SQUARE.astype(">f8"), np.asfortranarray(SQUARE), np.tile(SQUARE, 2)[:, 3:]:
        scene = Scene()
        scene.add_mesh(vertices, np.asfortranarray(FACES, "u2"))
        np.testing.assert_array_equal(Picker("ray").maps(scene, ABOVE, ["triangles"]).triangles, expected)


def test_a_batch_of_rays():
    scene, _ = card()
    rays = scene.cast_rays([[0.5, 0, 3], [-0.5, 0, -2], [5, 0, 3]], [[0, 0, -9], [0, 0, 1], [0, 0, -1]])
    assert rays.depth.tolist() == [3, 2, np.inf]
    assert rays.triangles.tolist() == [0, 1, -1]
    assert rays.normals[:2].tolist() == [[0, 0, 1], [0, 0, -1]]
    assert scene.cast_rays([0, 0, 0], np.empty((0, 3))).points.shape == (0, 3)


def test_mistakes_raise_ordinary_exceptions(picker, tmp_path):
    scene, object = card()
    shifted = np.eye(4) + np.eye(4, k=3)
    for error, words, call in [
        (FileNotFoundError, "a.stl", lambda: Scene.open(tmp_path / "a.stl")),
        (ValueError, "a.ply", lambda: Scene.from_bytes("a.ply", b"nonsense")),
        (ValueError, "shape", lambda: scene.add_mesh(SQUARE.T, FACES)),
        (ValueError, "index -1", lambda: scene.add_mesh(SQUARE, [[0, 1, -1]])),
        (ValueError, "index 4", lambda: scene.add_mesh(SQUARE, [[0, 1, 4]])),
        (TypeError, "integers", lambda: scene.add_mesh(SQUARE, [[0, 1, 1.5]])),
        (ValueError, "transposed", lambda: Camera.calibrated(K, shifted.T, SIZE)),
        (ValueError, "transposed", lambda: Camera.calibrated(K.T, shifted, SIZE)),
        (ValueError, "transposed", lambda: scene.set_transform(object, shifted.T)),
        (IndexError, "outside", lambda: picker.pick(scene, ABOVE, (101, 0))),
        (IndexError, "outside", lambda: picker.pick(scene, ABOVE, (-1, 0))),
        (KeyError, "not in this scene", lambda: Scene().remove(object)),
        (KeyError, "other", lambda: scene.find("other")),
        (ValueError, "colour", lambda: picker.maps(scene, ABOVE, ["colour"])),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_what_a_file_skips_is_a_warning():
    with pytest.warns(UserWarning, match="a.mtl"):
        Scene.from_bytes("a.obj", b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")


def test_a_sphere_leads_to_its_set_and_one_with_no_size_is_a_warning(picker):
    scene = Scene()
    with pytest.warns(UserWarning, match="skipped 1"):
        beads = scene.add_spheres([[0, 0, 5], [0, 0, 0]], [-1, 1], name="bead")
    hit = picker.pick(scene, ABOVE, (50, 40))
    assert (hit.label, scene.parent(hit.object), scene.parent(beads)) == ("bead 1", beads, None)


def test_the_ray_method_needs_no_vulkan():
    program = (
        "import truepick as t; s = t.Scene.demo(); c = s.default_camera((64, 36));"
        "print(t.Picker('ray').maps(s, c).ids.any()); t.Picker('id')"
    )
    no_driver = os.environ | {"VK_DRIVER_FILES": os.devnull, "VK_ICD_FILENAMES": os.devnull}
    run = subprocess.run([sys.executable, "-c", program], env=no_driver, capture_output=True, text=True, check=False)
    assert run.stdout == "True\n" and DeviceError.__name__ in run.stderr


def test_the_gil_is_released(tmp_path):
    # The save waits for this thread to read, so with the GIL held neither would go on.
    os.mkfifo(tmp_path / "a.stl")
    saving = threading.Thread(target=card()[0].save, args=[tmp_path / "a.stl"])
    saving.start()
    assert len((tmp_path / "a.stl").read_bytes()) == 84 + 2 * 50
    saving.join()


def test_threads_share_a_scene_and_a_picker(picker):
    scene, object = card()

    def work(_):
        scene.translate(object, [0, 0, 0.125])
        return picker.maps(scene, ABOVE).ids[40, 50]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(32))) == {1}
    assert picker.pick(scene, ABOVE, (50, 40)).distance == 6


def test_the_readme_runs():
    readme = (Path(__file__).parent.parent / "README.md").read_text()
    program = "".join(re.findall(r"```python\n(.*?)```", readme, re.DOTALL))
    assert "assert" in program
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_released_readme_runs():
    subprocess.run([sys.executable, Path(__file__).parents[2] / "tests/released/manual.py"], check=True)
