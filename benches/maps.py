"""Time id and depth maps of mesh-1m beside Open3D and pyrender, and give each one's error. Prints a Markdown table.

It needs the truepick package, and runs whichever of open3d and pyrender can be imported. pyrender needs a display.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import truepick

sys.path.append(str(Path(__file__).parent / "peers"))
from formats import Array
from protocol import HEIGHT, WIDTH, Camera
from reference import BATCH, Tracer, triangle_batch
from scenes import bumpy_torus, camera_framing

ROUNDS = 15
SAMPLES = 3000
# Each round has a camera of its own, so that nothing is answered from the last.
STEP = np.array([0.002, 0, 0])
OPENCV_FROM_OPENGL = np.diag([1.0, -1, -1, 1])


class Mesh(NamedTuple):
    vertices: Array
    triangles: Array


class Images(NamedTuple):
    covered: Array
    depth: Array


Draw = Callable[[Camera], Images]


def pose(camera: Camera) -> Array:
    """Return camera_from_world in OpenCV's conventions."""
    right, up, forward = np.array(camera.axes())
    matrix = np.eye(4)
    matrix[:3, :3] = right, -up, forward
    matrix[:3, 3] = -matrix[:3, :3] @ camera.eye
    return matrix


def intrinsics(camera: Camera, first_centre: float) -> Array:
    """Return the camera matrix for a program that has the first pixel's centre at this coordinate."""
    x, y = np.array([WIDTH, HEIGHT]) / 2 - 0.5 + first_centre
    return np.array([[camera.focal_pixels, 0, x], [0, camera.focal_pixels, y], [0, 0, 1]])


def start_truepick(mesh: Mesh, picker: truepick.Picker) -> Draw:
    scene = truepick.Scene()
    scene.add_mesh(*mesh)

    def draw(camera: Camera) -> Images:
        maps = picker.maps(scene, truepick.Camera.calibrated(intrinsics(camera, 0), pose(camera), (WIDTH, HEIGHT)))
        return Images(maps.ids != 0, maps.depth)

    return draw


def start_open3d(mesh: Mesh) -> Draw:
    import open3d

    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(open3d.core.Tensor(mesh.vertices), open3d.core.Tensor(mesh.triangles))

    def draw(camera: Camera) -> Images:
        found = scene.cast_rays(scene.create_rays_pinhole(intrinsics(camera, 0.5), pose(camera), WIDTH, HEIGHT))
        return Images(found["geometry_ids"].numpy() != scene.INVALID_ID, found["t_hit"].numpy())

    return draw


def start_pyrender(mesh: Mesh) -> Draw:
    import pyrender

    scene = pyrender.Scene(bg_color=(0, 0, 0, 0))
    node = scene.add(pyrender.Mesh([pyrender.Primitive(mesh.vertices, indices=mesh.triangles)]))
    renderer = pyrender.OffscreenRenderer(WIDTH, HEIGHT)

    def draw(camera: Camera) -> Images:
        (focal, _, x), (_, _, y), _ = intrinsics(camera, 0.5)
        lens = pyrender.IntrinsicsCamera(focal, focal, x, y, *camera.depth_range)
        eye = scene.add(lens, pose=np.linalg.inv(pose(camera)) @ OPENCV_FROM_OPENGL)
        _, depth = renderer.render(scene, pyrender.RenderFlags.SEG, {node: (255, 0, 0)})
        scene.remove_node(eye)
        return Images(depth > 0, depth)

    return draw


def reference_depths(mesh: Mesh, camera: Camera, pixels: Array) -> Array:
    """Return each pixel's depth by NumPy in float64, and infinity on the background."""
    vertices = mesh.vertices.astype(float)
    starts = range(0, len(mesh.triangles), BATCH)
    tracer = Tracer([triangle_batch(vertices, mesh.triangles[k : k + BATCH], np.eye(4), 0, k) for k in starts])
    forward = camera.axes()[2]
    hits = (tracer.pick(camera, x, y) for x, y in pixels)
    return np.array([np.subtract(hit.point, camera.eye) @ forward if hit and hit.point else np.inf for hit in hits])


def errors(images: Images, pixels: Array, expected: Array) -> list[str]:
    columns, rows = pixels.T
    covered = images.covered[rows, columns]
    both = covered & np.isfinite(expected)
    error = np.abs(images.depth[rows, columns][both] / expected[both] - 1)
    return [f"{np.median(error):.1e}", f"{error.max():.1e}", str((covered != np.isfinite(expected)).sum())]


def main() -> None:
    mesh = Mesh(*bumpy_torus(1000, 500, tube=0.6, bumps=9))
    camera = camera_framing(mesh.vertices)
    vulkan = truepick.Picker("id")
    starters: dict[str, Callable[[Mesh], Draw]] = {
        "truepick, ray": lambda mesh: start_truepick(mesh, truepick.Picker("ray")),
        "truepick, id": lambda mesh: start_truepick(mesh, vulkan),
        "Open3D": start_open3d,
        "pyrender": start_pyrender,
    }
    draws: dict[str, Draw] = {}
    firsts: dict[str, Images] = {}
    for name, start in starters.items():
        try:
            draws[name] = start(mesh)
        except ImportError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
            continue
        firsts[name] = draws[name](camera)

    # They take turns, so that a busy moment slows all alike.
    seconds: dict[str, list[float]] = {name: [] for name in draws}
    for step in range(1, ROUNDS + 1):
        eye: Any = tuple(camera.eye + step * STEP)
        for name, draw in draws.items():
            began = time.perf_counter()
            draw(camera._replace(eye=eye))
            seconds[name].append(time.perf_counter() - began)

    middle = np.array([WIDTH, HEIGHT]) // 2
    pixels = middle + np.random.default_rng(0).integers(-HEIGHT // 2, HEIGHT // 2, (SAMPLES, 2))
    expected = reference_depths(mesh, camera, pixels)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print(f"{os.cpu_count()} cores, {vulkan.device}; {np.isfinite(expected).sum()} of {SAMPLES} pixels hit\n")
    print("| | ms | Over the fastest | Depth error, median | Largest | Wrongly covered or empty |")
    print("| --- " * 6 + "|")
    for name, median in medians.items():
        timing = [f"{1000 * median:.0f}", f"{median / min(medians.values()):.2f}"]
        print("|", " | ".join([name, *timing, *errors(firsts[name], pixels, expected)]), "|")


if __name__ == "__main__":
    main()
