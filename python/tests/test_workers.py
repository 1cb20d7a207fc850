"""Pickling, forking and interrupting."""

import copy
import json
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from truepick import Camera, Picker, Scene

OBJ = "mtllib red.mtl\nusemtl red\no wedge\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n"
ABOVE = Camera.look_at([0, 0, 10], [0, 0, 0], (61, 41))
FORKED = """
import multiprocessing, pickle, truepick
scene = truepick.Scene.demo()
camera = scene.default_camera((160, 90))
inherited = truepick.Picker("id")
def covered(method):
    copy = pickle.loads(pickle.dumps(scene))
    return int((truepick.Picker(method).maps(copy, camera).ids > 0).sum())
def refusal(_):
    try:
        inherited.maps(scene, camera)
    except truepick.DeviceError as error:
        return str(error)
alone = covered("ray")
inherited.maps(scene, camera)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert alone > 0 and pool.map(covered, ["ray", "id"] * 2) == [alone] * 4
    assert "fork" in pool.apply(refusal, [0])
"""
ENDLESS = """
import numpy, signal, truepick
# A shell's background job starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
scene = truepick.Scene()
scene.add_spheres(numpy.random.default_rng(0).normal(size=(500, 3)), 9)
directions = numpy.ones((2_000_000, 3))
print(flush=True)
scene.cast_rays([0, 0, 0], directions, skip=1)
"""


def test_forked_workers_work_after_their_parent_has():
    subprocess.run(["timeout", "60", sys.executable, "-c", FORKED], check=True)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_is_whole_and_keeps_its_objects_after_the_files_are_gone(duplicate, tmp_path):
    (tmp_path / "a.obj").write_text(OBJ)
    (tmp_path / "red.mtl").write_text("newmtl red\nKd 1 0 0\n")
    scene = Scene.open(tmp_path / "a.obj")
    scene.remove(scene.add_points([[0, 0, 0]]))
    beads = scene.add_spheres([[2, 0, 0], [-2, 0, 0]], 0.5, name="bead")
    bead = Picker("ray").pick(scene, ABOVE, ABOVE.project([2, 0, 0]).round().astype(int)).object
    scene.add_spheres([[0, 2, 0]], 0.5, name="rider", parent=bead)
    for file in tmp_path.iterdir():
        file.unlink()
    pose = np.column_stack([cv2.Rodrigues(np.array([3.0, 0.1, 0.2]))[0], [0, 0, 9]])
    lens = Camera.calibrated([[60, 0, 30], [0, 60, 20], [0, 0, 1]], pose, (61, 41), distortion=[0.1, 0, 0, 0], far=20)
    for camera in ABOVE, lens, Camera.look_at([0, 0, 9], [0, 0, 0], (61, 41), ortho_height=6):
        layers = ["color", "objects", "points"]
        before = Picker("ray").maps(scene, camera, layers)
        other, other_camera = duplicate((scene, camera))
        after = duplicate(Picker("ray").maps(other, other_camera, layers))
        assert len(before.legend) == 4 and after.legend == before.legend
        for name in ["ids", "depth", *layers]:
            np.testing.assert_array_equal(getattr(after, name), getattr(before, name))
    other.remove(beads)
    assert scene.label(bead) == "bead 0"


def test_a_model_from_bytes_is_kept_in_a_scene_file(tmp_path):
    scene = Scene.from_bytes("obj", OBJ.split("\n", 2)[2].encode())
    scene.translate(scene.find("wedge"), [0, 0, 2])
    scene.save(tmp_path / "a.json")
    hit = Picker("ray").pick(Scene.open(tmp_path / "a.json"), ABOVE, (30, 20))
    assert (hit.label, hit.distance) == ("wedge", 8)


def test_ctrl_c_ends_a_long_batch():
    # Left alone, the batch would run for minutes, and end without an exception.
    with subprocess.Popen([sys.executable, "-c", ENDLESS], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        time.sleep(0.5)
        run.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in run.communicate(timeout=60)[1]


def test_the_bop_example_writes_masks_that_fit_its_poses(tmp_path):
    subprocess.run([sys.executable, Path(__file__).parents[1] / "examples/bop.py", tmp_path], check=True)
    truths = json.loads((tmp_path / "scene_gt.json").read_text())
    matrix = np.reshape(json.loads((tmp_path / "scene_camera.json").read_text())["0"]["cam_K"], (3, 3))
    hidden = 0
    for image, poses in truths.items():
        for index, pose in enumerate(poses):
            name = f"{int(image):06}_{index:06}.png"
            whole, visible = (cv2.imread(tmp_path / kind / name, 0) > 0 for kind in ("mask", "mask_visib"))
            x, y, w = matrix @ pose["cam_t_m2c"]
            assert whole[round(y / w), round(x / w)] and not (visible & ~whole).any()
            hidden += (whole & ~visible).sum()
    assert len(truths) == 4 and hidden > 0
