"""Time rays, occlusion tests, nearest points and maps from Python, beside Open3D's RaycastingScene.

Prints a Markdown table. It needs the truepick and open3d packages, which get the same triangles and the same queries.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import open3d
import truepick

sys.path.append(str(Path(__file__).parent / "peers"))
from formats import Array
from protocol import HEIGHT, WIDTH
from scenes import camera_framing

from maps import intrinsics, pose

ROUNDS = 5
COUNT = 1_000_000
LIDAR_ROWS = 500
# A point of a scan lies about this fraction of the model's diagonal from its surface.
NOISE = 0.01
# Open3D computes in f32. Two lengths count as the same within this fraction of the diagonal.
SAME = 1e-4
# Open3D's occlusion test must be told to skip this fraction of a segment at each end, where the points' own surfaces are.
ENDS = 1e-4


class Job(NamedTuple):
    """Each side returns an array of lengths, or of booleans."""

    name: str
    ours: Callable[[], Array]
    theirs: Callable[[], Array]


def world_meshes(scene: truepick.Scene) -> Iterator[tuple[Array, Array]]:
    for part in scene.objects():
        try:
            vertices, triangles = scene.mesh(part)
        except ValueError:
            continue  # It is a group.
        matrix = scene.world_transform(part)
        yield (vertices @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32), triangles


def lidar(bounds: Array) -> tuple[Array, Array]:
    """Return a sensor's place beside the model, and its directions, row by row over the model."""
    centre = bounds.mean(axis=0)
    radius = np.linalg.norm(bounds[1] - centre)
    pitch, yaw = np.meshgrid(
        np.linspace(-0.4, 0.4, LIDAR_ROWS), np.linspace(-0.6, 0.6, COUNT // LIDAR_ROWS), indexing="ij"
    )
    directions = np.stack([np.sin(yaw) * np.cos(pitch), np.sin(pitch), -np.cos(yaw) * np.cos(pitch)], axis=-1)
    return centre + [0, 0, 1.5 * radius], directions.reshape(-1, 3)


def rays_of(origins: Array, directions: Array) -> Any:
    return open3d.core.Tensor(np.hstack(np.broadcast_arrays(origins, directions)).astype(np.float32))


def jobs(scene: truepick.Scene) -> Iterator[Job]:
    peer = open3d.t.geometry.RaycastingScene()
    meshes = list(world_meshes(scene))
    for vertices, triangles in meshes:
        peer.add_triangles(open3d.core.Tensor(vertices), open3d.core.Tensor(triangles))
    bounds = scene.bounds()
    rng = np.random.default_rng(0)

    sensor, directions = lidar(bounds)
    sweep = rays_of(sensor[None], directions)
    # Open3D always gives triangles and normals too.
    yield Job(
        "Lidar rays",
        lambda: scene.cast_rays(sensor, directions, layers=["triangles", "normals"]).depth,
        lambda: peer.cast_rays(sweep)["t_hit"].numpy(),
    )

    seen = scene.cast_rays(sensor, directions, layers=["points"]).points
    assert seen is not None
    seen = seen[np.isfinite(seen[:, 0])]
    starts, ends = rng.choice(seen, COUNT), rng.uniform(bounds[0], bounds[1], (COUNT, 3))
    segments = rays_of(starts, ends - starts)
    yield Job(
        "Occlusion tests",
        lambda: scene.occluded(starts, ends),
        lambda: peer.test_occlusions(segments, tnear=ENDS, tfar=1 - ENDS).numpy(),
    )

    scan = starts + rng.normal(0, NOISE * np.linalg.norm(bounds[1] - bounds[0]), (COUNT, 3))
    scan_tensor = open3d.core.Tensor(scan.astype(np.float32))
    # One call of ours gives the nearest point, its sign, its triangle and its normal. Open3D has a call for each.
    yield Job(
        "Nearest points",
        lambda: np.abs(scene.nearest(scan).distance),
        lambda: peer.compute_distance(scan_tensor).numpy(),
    )
    yield Job(
        "Signed distances",
        lambda: scene.nearest(scan).distance,
        lambda: peer.compute_signed_distance(scan_tensor).numpy(),
    )

    camera = camera_framing(np.vstack([vertices for vertices, _ in meshes]))
    picker = truepick.Picker("ray")
    calibrated = truepick.Camera.calibrated(intrinsics(camera, 0), pose(camera), (WIDTH, HEIGHT))
    pinhole = partial(peer.create_rays_pinhole, intrinsics(camera, 0.5), pose(camera), WIDTH, HEIGHT)
    yield Job(
        "Id and depth maps",
        lambda: picker.maps(scene, calibrated).depth,
        lambda: peer.cast_rays(pinhole())["t_hit"].numpy(),
    )


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(model: Path) -> None:
    scene = truepick.Scene.open(model)
    diagonal = np.linalg.norm(np.ptp(scene.bounds(), axis=0))
    for job in jobs(scene):
        # These first calls also let both build what they need.
        ours, theirs = job.ours(), job.theirs()
        same = ours == theirs if ours.dtype == bool else np.isclose(ours, theirs, rtol=0, atol=SAME * diagonal)
        # They take turns, so that a busy moment slows both alike.
        rounds = [(seconds(job.ours), seconds(job.theirs)) for _ in range(ROUNDS)]
        our_time, their_time = (statistics.median(times) for times in zip(*rounds))
        figures = f"{our_time * 1e3:.0f} | {their_time * 1e3:.0f} | {their_time / our_time:.2f} | {same.mean():.2%}"
        print(f"| {model.stem} | {job.name} | {figures} |", flush=True)


def time_clashes(model: Path) -> None:
    loading = statistics.median(seconds(partial(truepick.Scene.open, model)) for _ in range(ROUNDS))
    scene = truepick.Scene.open(model)
    began = time.perf_counter()
    count = len(scene.clashes())
    search = time.perf_counter() - began
    print(f"\n{model.stem}: {count} clashes in {search:.2f} s, which is {search / loading:.0f} times its loading")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--clashes", type=Path, help="also time all clashes of this model, beside its loading")
    arguments = parser.parse_args()
    print("| Model | Job | truepick ms | Open3D ms | Open3D ÷ truepick | Same answers |")
    print("| --- | --- | --: | --: | --: | --: |")
    for model in arguments.models:
        compare(model)
    if arguments.clashes:
        time_clashes(arguments.clashes)


if __name__ == "__main__":
    main()
