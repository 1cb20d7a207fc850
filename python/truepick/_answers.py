"""What picks, maps and other queries return. All of it is plain data, and pickles."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Hit:
    """Where a pick hit an object.

    `primitive` is the index of the triangle, segment or point, and None on a sphere. `face` is the entity number of a
    STEP file's face. `point` and `normal` are in world space, and the normal faces the ray. `distance` is along the
    ray. A hit from the "ray" method is exact, and counts as confirmed. `reason` says why a pick was refuted.
    """

    object: int
    label: str | None
    primitive: int | None
    face: int | None
    pixel: tuple[int, int] | None
    point: Floats
    normal: Floats
    distance: float
    verdict: Literal["confirmed", "edge", "refuted"]
    reason: str | None


@dataclass(frozen=True, eq=False)
class Maps:
    """What each pixel or ray hits first. The arrays are height x width, or have the shape of the rays.

    `ids` is 0 for the background. `depth` is along the camera's z axis, or the distance along a free ray, and is
    infinity for the background. `legend` has the object of each id in `ids`. The other maps exist if they were asked for.
    """

    ids: NDArray[np.uint32]
    depth: NDArray[np.float32]
    legend: dict[int, int]
    layers: dict[str, NDArray[Any]] = field(repr=False)

    def _layer(self, name: str) -> NDArray[Any]:
        if name not in self.layers:
            raise AttributeError(f'"{name}" was not among the layers that were asked for')
        return self.layers[name]

    @property
    def triangles(self) -> NDArray[np.int32]:
        """Each triangle's index in its object's mesh; -1 is the background, or a primitive that is not a triangle."""
        return self._layer("triangles")

    @property
    def objects(self) -> NDArray[np.int64]:
        """The objects; 0 is the background. Where objects share an id, this says whose triangle was hit."""
        return self._layer("objects")

    @property
    def points(self) -> Floats:
        """Hit points in world space; NaN is the background."""
        return self._layer("points")

    @property
    def normals(self) -> NDArray[np.float32]:
        """Normals in world space, facing the ray; NaN is the background."""
        return self._layer("normals")

    @property
    def verdicts(self) -> NDArray[np.uint8]:
        """0 background, 1 confirmed, 2 edge, 3 refuted."""
        return self._layer("verdicts")

    @property
    def color(self) -> NDArray[np.uint8]:
        """The lit picture as sRGB red, green and blue; black is the background."""
        return self._layer("color")


@dataclass(frozen=True, eq=False)
class Nearest:
    """The nearest place on a surface to each point.

    `distance` is negative inside a solid. `normals` point out of a solid, and on a sheet towards the point. `triangles`
    has the index of the triangle, segment or point, and -1 on a sphere.
    """

    points: Floats
    distance: Floats
    inside: NDArray[np.bool_]
    ids: NDArray[np.uint32]
    objects: NDArray[np.int64]
    triangles: NDArray[np.int32]
    normals: Floats


@dataclass(frozen=True, eq=False)
class Clash:
    """Two objects that overlap, touch or are near.

    `ends` has the point of each that is nearest to the other. `depth` is how far either reaches into the other.
    """

    objects: tuple[int, int]
    contact: Literal["apart", "touching", "overlapping"]
    distance: float
    ends: Floats
    depth: float | None


@dataclass(frozen=True, eq=False)
class Feature:
    """The face or edge at a hit. A field that its kind does not have is None.

    `direction` is a plane's normal, or else the axis. `concave` is true for a bore. `residual` is how far the mesh is
    from the fitted shape. `thickness` is that of the wall behind the hit. A cone's `angle` is in degrees.
    """

    hit: Hit
    kind: Literal["plane", "cylinder", "sphere", "cone", "torus", "circle", "line", "other"]
    residual: float | None
    center: Floats | None
    direction: Floats | None
    radius: float | None
    length: float | None
    area: float | None
    concave: bool | None
    apex: Floats | None
    angle: float | None
    major_radius: float | None
    thickness: float | None


@dataclass(frozen=True)
class Audit:
    """Pixel counts from comparing the ID buffer with the ray cast. agree + edge + disagree = pixels."""

    pixels: int
    hits: int
    agree: int
    edge: int
    ties: int
    disagree: int
