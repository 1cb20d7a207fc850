"""The example of python/README.md at commit 6161c69, unchanged. python/tests runs it."""

import numpy as np
import truepick

scene = truepick.Scene()  # or truepick.Scene.open("engine.glb")
wall = scene.add_mesh([[-9, -9, 5], [9, -9, 5], [0, 9, 5]], [[0, 1, 2]], name="wall", id=7)
ball = scene.add_spheres([[0, 0, 3]], 0.5, name="ball", id=20)

K = [[600, 0, 320], [0, 600, 240], [0, 0, 1]]
camera = truepick.Camera.calibrated(K, np.eye(4), (640, 480))  # [R | t], as 4 x 4 or 3 x 4

picker = truepick.Picker("ray")  # or "id", through Vulkan
maps = picker.maps(scene, camera, ["points", "normals"])
assert maps.ids[240, 320] == 20 and maps.depth[240, 320] == 2.5

scene.translate(ball, [2, 0, 0])
hit = picker.pick(scene, camera, (320, 240))
assert hit.object == wall and hit.point.tolist() == [0, 0, 5]

rays = scene.cast_rays([0, 0, 0], [[0, 0, 1], [0, 0, -1]])
assert rays.depth.tolist() == [5, np.inf]

assert truepick.Picker("id").validate(scene, camera).disagree == 0
