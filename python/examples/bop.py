"""Write a small data set in the BOP format from a pool of processes: python bop.py FOLDER

Each image has its colour and depth, each object's visible and whole mask, and the poses. Lengths are in millimetres.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import truepick

K = np.array([[572.4, 0, 325.3], [0, 573.6, 242.0], [0, 0, 1]])
CAMERA = truepick.Camera.calibrated(K, np.eye(4), (640, 480))
IMAGES = 4
DEPTH_SCALE = 0.1
CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
FACES = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]


def write_image(folder: Path, scene: truepick.Scene, image: int) -> list[dict[str, Any]]:
    """Pose the objects at random, write one image's files, and return the poses."""
    random = np.random.default_rng(image)
    truths = []
    for number, part in enumerate(scene.objects(), 1):
        rotation = cv2.Rodrigues(random.normal(size=3))[0]
        shift = random.uniform([-50, -50, 400], [50, 50, 700])
        scene.set_transform(part, np.column_stack([rotation, shift]))
        truths.append({"obj_id": number, "cam_R_m2c": rotation.ravel().tolist(), "cam_t_m2c": shift.tolist()})

    picker = truepick.Picker("ray")
    maps = picker.maps(scene, CAMERA, ["color", "objects"])
    depth = np.where(maps.ids > 0, maps.depth / DEPTH_SCALE, 0).round().astype(np.uint16)
    cv2.imwrite(f"{folder}/rgb/{image:06}.png", maps.color[..., ::-1])
    cv2.imwrite(f"{folder}/depth/{image:06}.png", depth)
    for index, part in enumerate(scene.objects()):
        whole = picker.maps(scene, CAMERA, only=[part]).ids > 0
        for kind, mask in ("mask", whole), ("mask_visib", maps.objects == part):
            cv2.imwrite(f"{folder}/{kind}/{image:06}_{index:06}.png", 255 * mask.astype(np.uint8))
    return truths


def main(folder: Path) -> None:
    scene = truepick.Scene()  # or scene.add_file(...) for each model
    for size, color in (40, [220, 80, 60]), (50, [70, 160, 220]), (60, [230, 200, 70]):
        scene.add_mesh(size * CORNERS, FACES, colors=color)
    for kind in "rgb", "depth", "mask", "mask_visib":
        (folder / kind).mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        truths = dict(enumerate(pool.map(partial(write_image, folder, scene), range(IMAGES))))
    cameras = {image: {"cam_K": K.ravel().tolist(), "depth_scale": DEPTH_SCALE} for image in truths}
    (folder / "scene_gt.json").write_text(json.dumps(truths))
    (folder / "scene_camera.json").write_text(json.dumps(cameras))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
