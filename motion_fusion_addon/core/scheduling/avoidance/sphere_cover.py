"""Bounding spheres for a moving mesh: a few dozen, each following the part that it encloses."""

from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...model.shot import Mover

MOST_PARTS = 32
"""The most spheres for one mesh."""
SMALLEST_PART = 0.2
"""m. Parts are split until every sample is this near the seed of its own."""
_SAMPLES = 3000
"""Points sampled on the surface."""


@dataclass(frozen=True, eq=False)
class Cover:
    """Points on a mesh's surface in barycentric form, sorted by the sphere (part) that they belong to.

    Attributes:
        corners, weights: (samples, 3), each sample's vertex indices and barycentric weights.
        starts: (parts,), each part's first sample.
        radii: (parts,), in metres.
    """

    corners: Ints
    weights: Floats
    starts: Ints
    radii: Floats

    def centres(self, vertices: Floats) -> Floats:
        """The spheres' centres (parts, 3), from the same mesh's vertices (n, 3) in any place or pose."""
        return _means(np.einsum("sc,scx->sx", self.weights, vertices[self.corners]), self.starts)

    def mover(self, name: str, centres: Floats) -> Mover:
        """The obstacle of upright cylinders round the spheres, from their centres (frames, parts, 3)."""
        half = float(self.radii.max())
        return Mover(name, centres - (0, 0, half), self.radii, 2 * half)


def cover_of(vertices: Floats, triangles: Ints, thickness: float = 0.0) -> Cover:
    """Cluster a mesh by farthest-point sampling. Vertices (n, 3) and the padding `thickness` are metres."""
    corners, weights = _samples(vertices, triangles)
    points = np.einsum("sc,scx->sx", weights, vertices[corners])
    # Each new part starts from the sample that is furthest from all so far.
    part, nearest = np.zeros(len(points), int), rot.norm(points - points.mean(0))
    for index in range(MOST_PARTS):
        if index and nearest.max() < SMALLEST_PART:
            break
        distance = rot.norm(points - points[nearest.argmax()])
        nearer = distance < nearest if index else np.ones(len(points), bool)
        part[nearer], nearest[nearer] = index, distance[nearer]
    order = np.argsort(part, kind="stable")
    _, starts, part = np.unique(part[order], return_index=True, return_inverse=True)
    radii = np.maximum.reduceat(rot.norm(points[order] - _means(points[order], starts)[part]), starts)
    return Cover(corners[order], weights[order], starts, radii + thickness)


def _samples(vertices: Floats, triangles: Ints) -> tuple[Ints, Floats]:
    """Triangles (samples, 3) chosen by area, and seeded barycentric weights (samples, 3) within them."""
    a, b, c = vertices[triangles.T]
    area = np.cumsum(rot.norm(rot.cross(b - a, c - a)) + 1e-12)
    chosen = np.searchsorted(area, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * area[-1])
    return triangles[chosen], np.random.default_rng(0).dirichlet((1, 1, 1), _SAMPLES)


def _means(points: Floats, starts: Ints) -> Floats:
    return np.add.reduceat(points, starts) / np.diff(starts, append=len(points))[:, None]
