"""Bounding spheres for a moving mesh: a few dozen, each following the part that it encloses.

Spheres round a door's leaf would fill half its doorway, so what is thin in plan also gets slim columns.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...model.shot import Mover

MOST_PARTS = 32
"""The most spheres for one mesh."""
SMALLEST_PART = 0.2
"""m. Parts are split until every sample is this near the seed of its own."""
SLIMMEST_COLUMN, STOUTEST_COLUMN = 0.05, 0.12
"""m. The same for columns, in plan; and the radius up to which they serve."""
_SAMPLES = 3000
"""Points sampled on the surface."""


@dataclass(frozen=True, eq=False)
class Cover:
    """Points on a mesh's surface in barycentric form, sorted by the sphere (part) that they belong to.

    Attributes:
        corners, weights: (samples, 3), each sample's vertex indices and barycentric weights.
        starts: (parts,), each part's first sample.
        radii: (parts,), in metres.
        span: Of columns: from each one's centre down to the mesh's lowest point (parts,), and their height.
    """

    corners: Ints
    weights: Floats
    starts: Ints
    radii: Floats
    span: tuple[Floats, float] | None = None

    def centres(self, vertices: Floats) -> Floats:
        """The spheres' centres (parts, 3), from the same mesh's vertices (n, 3) in any place or pose."""
        return _means(np.einsum("sc,scx->sx", self.weights, vertices[self.corners]), self.starts)

    def mover(self, name: str, centres: Floats) -> Mover:
        """The obstacle of upright cylinders round the spheres, from their centres (frames, parts, 3)."""
        if self.span:
            return Mover(name, centres - self.span[0][:, None] * rot.Z, self.radii, self.span[1])
        half = float(self.radii.max())
        return Mover(name, centres - (0, 0, half), self.radii, 2 * half)


def cover_of(vertices: Floats, triangles: Ints, thickness: float = 0.0) -> Cover:
    """Cluster a mesh by farthest-point sampling. Vertices (n, 3) and the padding `thickness` are metres."""
    cover = _clustered(vertices, triangles, SMALLEST_PART)
    return replace(cover, radii=cover.radii + thickness)


def columns_of(vertices: Floats, triangles: Ints) -> Cover | None:
    """A cover that holds while the mesh stays upright, or None if it is too thick in plan for one."""
    cover = _clustered(vertices, triangles, SLIMMEST_COLUMN, (1, 1, 0))
    if cover.radii.max() > STOUTEST_COLUMN:
        return None
    heights = vertices[:, 2]
    return replace(cover, span=(cover.centres(vertices)[:, 2] - heights.min(), float(np.ptp(heights))))


def _clustered(
    vertices: Floats, triangles: Ints, smallest: float, axes: tuple[int, ...] = (1, 1, 1)
) -> Cover:
    """Distances count along the `axes` that are 1."""
    corners, weights = _samples(vertices, triangles)
    points = np.einsum("sc,scx->sx", weights, vertices[corners]) * axes
    # Each new part starts from the sample that is furthest from all so far.
    part, nearest = np.zeros(len(points), int), rot.norm(points - points.mean(0))
    for index in range(MOST_PARTS):
        if index and nearest.max() < smallest:
            break
        distance = rot.norm(points - points[nearest.argmax()])
        nearer = distance < nearest if index else np.ones(len(points), bool)
        part[nearer], nearest[nearer] = index, distance[nearer]
    order = np.argsort(part, kind="stable")
    _, starts, part = np.unique(part[order], return_index=True, return_inverse=True)
    radii = np.maximum.reduceat(rot.norm(points[order] - _means(points[order], starts)[part]), starts)
    return Cover(corners[order], weights[order], starts, radii)


def _samples(vertices: Floats, triangles: Ints) -> tuple[Ints, Floats]:
    """Triangles (samples, 3) chosen by area, and seeded barycentric weights (samples, 3) within them."""
    a, b, c = vertices[triangles.T]
    area = np.cumsum(rot.norm(rot.cross(b - a, c - a)) + 1e-12)
    chosen = np.searchsorted(area, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * area[-1])
    return triangles[chosen], np.random.default_rng(0).dirichlet((1, 1, 1), _SAMPLES)


def _means(points: Floats, starts: Ints) -> Floats:
    return np.add.reduceat(points, starts) / np.diff(starts, append=len(points))[:, None]
